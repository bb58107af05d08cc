// Package hadoop is pighadoop: it submits the jobs of pig -x mapreduce to Hadoop Streaming, runs their tasks on the
// nodes, and commits their outputs and those that a script stores in HDFS. Where to cut a plan is lib/script/plan's to say.
//
// A job's input is a list of splits, a line for each mapper. Tasks read their splits and write their part files
// themselves, so every format works as in local mode. Hadoop schedules, shuffles, retries, and commits each task's files.
package hadoop

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"pigpipe/lib/base/option"
	"pigpipe/lib/base/process"
	"pigpipe/lib/command"
	"pigpipe/lib/io/hdfs"
)

// Name is the command's.
const Name = "pighadoop"

// Main runs pighadoop with the given arguments, and returns its exit status.
func Main(args []string, streams command.Streams) int {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // caught, not ignored, so that children are not deaf to it
	err := run(args, streams)
	if interrupted, ok := errors.AsType[*process.Interrupted](err); ok {
		return process.EndBy(interrupted.Signal)
	}
	if err == nil || errors.Is(err, errReaderGone) {
		return 0
	}
	for line := range strings.SplitSeq("pig: "+err.Error(), "\n") { // it may quote a task's messages or Hadoop's log
		streams.Report(line)
	}
	return command.Status(err)
}

func run(args []string, streams command.Streams) (err error) {
	if len(args) == 0 || slices.Contains([]string{"-h", "--help", "help"}, args[0]) {
		_, err = io.WriteString(streams.Stdout, Definition().Help(new(option.Set)))
		return err
	}
	if args[0] == "--version" {
		_, err = fmt.Fprintln(streams.Stdout, Name, "(pigpipe)", command.Version)
		return err
	}
	for _, a := range actions {
		if a.name == args[0] {
			return a.call(args[1:], streams)
		}
	}
	return command.Usagef("there is no action %s: see %s --help", args[0], Name)
}

// Definition returns what --help and the manual say of pighadoop.
func Definition() *command.Definition {
	d := &command.Definition{
		Name:    Name,
		Summary: "run Hadoop jobs and commit remote outputs for pig",
		Usage:   "ACTION [ARGUMENT...]",
		Description: "pig calls it under -x mapreduce, and for a STORE to hdfs://. Its settings come from HADOOP_CONF_DIR.\n" +
			"pighadoop ACTION --help lists an action's options.",
		Examples: []command.Example{{Comment: "see how a script calls it", Command: "pig -x mapreduce --emit report.pig"}},
	}
	for _, a := range actions {
		d.Description += "\n\n" + a.usage() + ": " + a.summary + "."
	}
	return d
}

func printHome(c call) error {
	home, err := c.system.Home()
	if errors.Is(err, hdfs.ErrNoSettings) && c.assumeHDFS {
		home, err = c.system.UsualHome(), nil
	}
	if err == nil {
		_, err = fmt.Fprintln(c.Stdout, home)
	}
	return err
}
