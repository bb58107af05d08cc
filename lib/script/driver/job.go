package driver

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/base/process"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/grunt"
	"pigpipe/lib/script/plan"
	"pigpipe/lib/script/shell"
	"pigpipe/lib/udf"
)

// job is the bash script of one run of pig, and what all of its sessions share.
//
// The script grows until every statement has been checked, and only then runs. The exception is a
// statement that can't be checked without a file that the script so far may change: catchUp runs that part first.
type job struct {
	options    *options
	settings   shell.Options
	properties map[string]string
	udfs       udf.Runtimes // checks calls; the stages have their own
	dir        string       // where cd has led; empty at first
	home       string       // where a cluster's paths start from; empty in local mode
	now        int64        // CurrentTime(), in milliseconds

	runs              bool // false if the script is only to be printed or checked
	eager             bool // each statement runs at once, as in Grunt
	statementsOnStdin bool
	keepsFiles        bool         // a piped statement has failed, so no later one may remove files
	usedUp            []*plan.Load // pipes that a part of the script that has run has read

	onSpark         bool
	ownsApplication bool // the Spark application is to end with this run

	missing missingCode    // under -check
	profile *profile       // nil unless the stages are to record what they did
	stores  []*plan.Output // of all batches so far

	script  *shell.Script
	batches []*plan.Plan
	written bool     // the script has something in it
	changes []string // paths that the script may change, and all below them
}

func (j *job) startScript() {
	j.script, j.batches, j.written, j.changes = shell.New(j.settings), nil, false, nil
}

func (j *job) addBatch(batch *plan.Plan) {
	j.script.AddPlan(batch)
	j.batches, j.written = append(j.batches, batch), true
	for _, output := range batch.Outputs {
		if output.IsFolder() {
			j.changes, j.stores = append(j.changes, output.Path), append(j.stores, output)
		}
	}
}

// noteChange says that the last command may change a path or glob, and all below it.
func (j *job) noteChange(path string) {
	j.changes = append(j.changes, path)
	j.script.NoteChange(path)
}

func (j *job) addCommand(statement syntax.Statement, bash string) {
	j.script.AddCommand(statement.Text(), bash)
	j.written = true
}

// print goes through the script, so that the lines come out in their turn, and from an emitted script too.
func (j *job) print(statement syntax.Statement, lines ...string) {
	if len(lines) > 0 {
		j.addCommand(statement, shell.UnlessReaderGone(printCommand(lines)))
	}
}

func printCommand(lines []string) string {
	separator := " "
	if len(lines) > 1 {
		separator = " \\\n  "
	}
	return `printf '%s\n'` + separator + strings.Join(quoteAll(lines), separator)
}

func quoteAll(words []string) []string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Quote(word)
	}
	return quoted
}

// catchUp runs the script so far, and starts a new one.
func (j *job) catchUp() error {
	if !j.runs || !j.written {
		return nil
	}
	if err := cmp.Or(j.checkOverwrites(), j.usePipes()); err != nil {
		return err
	}
	script := j.script
	j.startScript()
	signals := process.Catch() // for as long as there are temporary files
	run := func() error {
		return j.withBash(script, func(cmd *exec.Cmd) error { return j.runBash(signals, script, cmd) })
	}
	if j.profile == nil {
		return signals.ReleaseAfter(run())
	}
	return signals.ReleaseAfter(inTemporaryFolder(func(folder string) error {
		j.profile.folder, script.Profile = folder, j.profile.add
		return cmp.Or(run(), j.profile.collect())
	}))
}

// keptFilesError is for an action that would remove files after a piped statement has failed.
func keptFilesError(pos syntax.Pos, action string) error {
	return syntax.Errorf(pos, "%s is skipped, since an earlier statement has failed", action)
}

func (j *job) checkOverwrites() error {
	for _, batch := range j.batches {
		for _, out := range batch.Outputs {
			if out.Overwrite && j.keepsFiles {
				return keptFilesError(out.Pos, "STORE with -overwrite")
			}
		}
	}
	return nil
}

// usePipes notes the pipes that the script so far reads, and refuses one that an earlier part has used up.
func (j *job) usePipes() error {
	var loads []*plan.Load
	for _, batch := range j.batches {
		for _, pipeline := range batch.Pipelines {
			loads = append(loads, slices.DeleteFunc(pipeline.Loads(), func(l *plan.Load) bool { return !l.ReadsOnce })...)
		}
	}
	for _, load := range loads {
		// A named pipe may get another writer, for another LOAD or for a person at the prompt.
		if slices.ContainsFunc(j.usedUp, func(used *plan.Load) bool {
			return used == load && !j.eager || used.Location == load.Location && location.HasDescriptor(load.Location)
		}) {
			return fmt.Errorf("LOAD %s is needed again, but an earlier batch has used it up; STORE it there, and LOAD that", syntax.Quote(load.Location))
		}
	}
	j.usedUp = append(j.usedUp, loads...)
	return nil
}

func inTemporaryFolder(work func(folder string) error) error {
	folder, err := os.MkdirTemp("", "pig-")
	if err != nil {
		return err
	}
	return cmp.Or(work(folder), os.RemoveAll(folder))
}

// withBash passes use a command that runs the script. Bash reads it from a file, which leaves standard input to LOAD '-'.
func (j *job) withBash(script *shell.Script, use func(*exec.Cmd) error) error {
	file, err := os.CreateTemp("", "pig-*.sh")
	if err != nil {
		return err
	}
	_, err = file.WriteString(script.String())
	err = errors.Join(err, file.Close())
	if err == nil {
		cmd := exec.Command("bash", file.Name())
		cmd.Env = append(os.Environ(), fmt.Sprint("PIG_NOW=", j.now))
		// Most of pig's memory is the code of its heavy parts, which a script's bound has no room for.
		const longJob = 100 * time.Millisecond
		defer time.AfterFunc(longJob, memory.DropCode).Stop()
		err = use(cmd)
	}
	removal := os.Remove(file.Name())
	if err == nil {
		err = removal
	}
	return err
}

// statusCannotFork is how bash ends when fork fails. What it says then is muted, as for a killed stage.
const statusCannotFork = 254

// clusterStopTimeout is how long a script has after a signal to stop its job and remove its temporary files from a cluster.
const clusterStopTimeout = 2 * time.Minute

func (j *job) runBash(signals process.Signals, script *shell.Script, cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = j.options.Stdout, j.options.Stderr
	if !j.statementsOnStdin {
		cmd.Stdin = j.options.Stdin
	}
	run := strconv.FormatUint(rand.Uint64(), 36) + "-"
	cmd.Env = append(cmd.Env, shell.RunVariable+"="+run)
	patience := clusterStopTimeout
	if script.IsLocal() {
		patience = process.Grace
	}
	err := signals.RunScript(cmd, patience)
	if _, interrupted := errors.AsType[*process.Interrupted](err); interrupted {
		script.Sweep(run)
	}
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case !failed:
		return err
	case exit.ExitCode() == 128+int(syscall.SIGINT):
		return errors.New("a stage was killed by SIGINT")
	case exit.ExitCode() == statusCannotFork:
		return errors.New("bash could not start a stage: the system has too many processes, or too little memory")
	case exit.Exited():
		return grunt.ErrReported // by the stage that failed
	}
	return fmt.Errorf("bash: %w", err)
}

// await runs the script so far if it may change what a location holds.
func (j *job) await(place string) error {
	if j.mayChange(place) {
		return j.catchUp()
	}
	return nil
}

// runBatch adds a batch, unless that is nil, and runs the script so far if it may change anything.
func (j *job) runBatch(batch *plan.Plan) error {
	if batch != nil {
		j.addBatch(batch)
	}
	if len(j.changes) == 0 {
		return nil
	}
	return j.catchUp()
}

// mayChange reports whether the script so far may change what a location holds.
func (j *job) mayChange(place string) bool {
	return len(j.changes) > 0 && slices.ContainsFunc(j.changes, location.ReachOf(place).Overlaps)
}

// beforeLoad is called before the planner looks for the schema that may be stored beside a LOAD's data.
func (j *job) beforeLoad(place string) error {
	if place != location.StandardInput {
		return j.await(place)
	}
	if j.statementsOnStdin && j.runs {
		return errors.New("LOAD '-' can't read standard input, because the statements come from there; put them in a file or after -e")
	}
	return nil
}

// CommandOutput runs a parameter's command, which may read whatever earlier statements write.
func (j *job) CommandOutput(command string) (string, error) {
	if err := j.catchUp(); err != nil {
		return "", err
	}
	var output strings.Builder
	cmd := exec.Command("bash", "-c", command)
	cmd.Stdout, cmd.Stderr = &output, j.options.Stderr
	err := process.Run(cmd)
	return output.String(), err
}
