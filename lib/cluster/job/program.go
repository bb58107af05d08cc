// Package job is what every cluster engine shares: a job's splits and files, its tasks, their messages, and the commit
// of its output. Where to cut a plan is lib/script/plan's to say.
//
// Tasks read their splits and write their part files themselves, so every format works as in local mode.
// The engine schedules, shuffles, retries, and keeps the files of one attempt at each task.
package job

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
)

// Program is an engine's command, which scripts and the engine's nodes call.
type Program struct {
	Name, Summary, Description string
	// Mode is the value of pig -x whose scripts call it.
	Mode string
	// NewEngine finds the engine on this machine.
	NewEngine func(*Submission) (Engine, error)
	// Stop ends what the script has running on the cluster, if anything.
	Stop func(Call) error
	// Actions are added to those that all engines have. The nodes call one of them to run a Task.
	Actions []Action
}

// Main runs the program with the given arguments, and returns its exit status.
func (p *Program) Main(args []string, streams command.Streams) int {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // caught, not ignored, so that children are not deaf to it
	err := p.run(args, streams)
	if interrupted, ok := errors.AsType[*process.Interrupted](err); ok {
		return process.EndBy(interrupted.Signal)
	}
	if err == nil || errors.Is(err, errReaderGone) {
		return 0
	}
	for line := range strings.SplitSeq("pig: "+err.Error(), "\n") { // it may quote a task's messages or the engine's log
		streams.Report(line)
	}
	return command.Status(err)
}

func (p *Program) run(args []string, streams command.Streams) (err error) {
	if len(args) == 0 || slices.Contains([]string{"-h", "--help", "help"}, args[0]) {
		_, err = io.WriteString(streams.Stdout, p.Definition().Help(new(option.Set)))
		return err
	}
	if args[0] == "--version" {
		_, err = fmt.Fprintln(streams.Stdout, p.Name, "(pigpipe)", command.Version)
		return err
	}
	for _, a := range p.actions() {
		if a.Name == args[0] {
			return a.call(p, args[1:], streams)
		}
	}
	return command.Usagef("there is no action %s: see %s --help", args[0], p.Name)
}

// Definition returns what --help and the manual say of the program.
func (p *Program) Definition() *command.Definition {
	d := &command.Definition{
		Name:        p.Name,
		Summary:     p.Summary,
		Usage:       "ACTION [ARGUMENT...]",
		Description: p.Description + "\n" + p.Name + " ACTION --help lists an action's options.",
		Examples:    []command.Example{{Comment: "see how a script calls it", Command: "pig -x " + p.Mode + " --emit report.pig"}},
	}
	for _, a := range p.actions() {
		d.Description += "\n\n" + a.usage() + ": " + a.Summary + "."
	}
	return d
}
