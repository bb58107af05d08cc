package shell

import (
	"slices"
	"strings"

	"pigpipe/lib/script/plan"
)

// Engine is the back end for one kind of cluster. It gives the commands that a script calls to run jobs there.
// They may use two folders that the script makes: $tmp on this machine, and $work on the cluster.
type Engine interface {
	// jobKind names the engine's jobs in comments.
	jobKind() string
	// submit returns the command that runs a job to its end. It gets the job's tasks on standard input.
	submit(job submission) (command string, args []string)
	// print returns the command that writes the part files of a job's folder to standard output.
	print(folder string) string
	// cleanUp returns the command that stops a running job, and then removes the folders that are added as its arguments.
	cleanUp() string
}

// submission is a job together with the script's names for its folders. Those are to go between double quotes.
//
// The tasks are bash functions: map_1, map_2 and so on, and reduce. The engine calls each with its plan.Spool arguments,
// and sets $out to a folder for its files, $part to their name, and $relations to the folder of the broadcast spools.
type submission struct {
	job    *plan.Job
	output string
	// spools has the folder of each spool that has been written.
	spools map[*plan.Spool]string
	// broadcast are the folders of the spools that every task reads whole.
	broadcast []string
	// commands are the binaries that the tasks run.
	commands []string
	// needsClock says that the tasks need the script's $now.
	needsClock bool
	// properties are those of SET and -D, as they were at the end of the job's batch.
	properties map[string]string
}

// Mode is a value of -x.
type Mode struct {
	// Names are in lower case. Messages suggest the first.
	Names []string
	// Engine is nil if the script runs on this machine.
	Engine Engine
	// Command is the engine's program, which also knows the folder that paths are taken against.
	Command string
}

var modes = []Mode{
	{Names: []string{"local", "tez_local", "spark_local"}},
	{Names: []string{"mapreduce", "mapred"}, Engine: hadoop{}, Command: HadoopCommand},
	{Names: []string{"spark"}, Engine: spark{}, Command: SparkCommand},
	{Names: []string{"tez"}, Engine: hadoop{framework: "yarn-tez"}, Command: HadoopCommand},
}

// FindMode returns the mode that has a name, in any letter case.
func FindMode(name string) (Mode, bool) {
	for _, mode := range modes {
		if slices.Contains(mode.Names, strings.ToLower(name)) {
			return mode, true
		}
	}
	return Mode{}, false
}

// ModeNames returns a name for each mode.
func ModeNames() (names []string) {
	for _, mode := range modes {
		names = append(names, mode.Names[0])
	}
	return names
}
