package job

import (
	"fmt"
	"io"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/io/hdfs"
)

// Action is one thing that a Program does.
type Action struct {
	Name string
	// Operands has a word for each operand that the action needs.
	Operands string
	Summary  string
	Run      func(Call) error
	// NoSettings says that the action is not to read this machine's settings for HDFS. A task's come with its job.
	NoSettings bool
	// declare is nil if the action has no options.
	declare func(*options, *option.Set)
}

func (p *Program) actions() []Action {
	return append([]Action{
		{Name: "submit", Summary: "run a job whose tasks are the bash functions on standard input", Run: submit, declare: (*options).declareSubmit},
		{Name: "print", Operands: "FOLDER", Summary: "write a job's part files to standard output", Run: printParts},
		{Name: "refuse-existing", Operands: "PATH", Summary: "fail if an output exists", Run: refuseExisting, declare: (*options).declareLine},
		{Name: "draft", Operands: "PATH", Summary: "print a hidden folder in which to write an output", Run: printDraft},
		{Name: "commit", Operands: "DRAFT PATH", Summary: "give DRAFT/rows its name", Run: commit, declare: (*options).declareCommit},
		{Name: "clean", Operands: "FOLDER...", Summary: "stop the running job, and remove temporary folders", Run: clean, declare: (*options).declareRunning},
	}, p.Actions...)
}

// HomeAction returns the action that tells pig which folder paths are taken against.
func HomeAction(find func(Call) (string, error)) Action {
	printHome := func(c Call) error {
		home, err := find(c)
		if err == nil {
			_, err = fmt.Fprintln(c.Stdout, home)
		}
		return err
	}
	return Action{Name: "home", Summary: "print the folder that paths are taken against", Run: printHome, declare: (*options).declareHome}
}

// options are those of all actions.
type options struct {
	// Running is a file in the script's local temporary folder, which names the job while it runs.
	Running string
	// AssumeHDFS says that the script is only printed or checked, and so needs no settings.
	AssumeHDFS bool
	line       string
	replace    bool
	submit     submitOptions
}

func (o *options) declareLine(set *option.Set) {
	set.String(&o.line, "line", "put `PLACE`, the statement's, into messages")
}

func (o *options) declareRunning(set *option.Set) {
	set.String(&o.Running, "running", "`FILE` holds the id of the job while it runs")
}

func (o *options) declareCommit(set *option.Set) {
	o.declareLine(set)
	set.Bool(&o.replace, "replace", "replace what is there")
}

func (o *options) declareHome(set *option.Set) {
	set.Bool(&o.AssumeHDFS, "assume-hdfs", "if there are no settings, print the user's folder on the default name node")
}

// Call is one run of an action.
type Call struct {
	command.Streams
	options
	program  *Program
	Operands []string
	// System is nil for an action with NoSettings.
	System *hdfs.System
}

func (a Action) usage() string { return strings.TrimSpace(a.Name + " " + a.Operands) }

func (a Action) call(p *Program, args []string, streams command.Streams) (err error) {
	c, set, help := Call{Streams: streams, program: p}, new(option.Set), false
	if a.declare != nil {
		a.declare(&c.options, set)
	}
	set.Bool(&help, "help h", "show this help")
	c.Operands, err = command.ParseArguments(set, args)
	switch {
	case err != nil:
		return err
	case help:
		var page strings.Builder
		fmt.Fprintf(&page, "%s %s: %s\n", p.Name, a.usage(), a.Summary)
		set.WriteHelp(&page, "", "Options")
		_, err = io.WriteString(c.Stdout, page.String())
		return err
	case len(c.Operands) < len(strings.Fields(a.Operands)):
		return command.Usagef("usage: %s %s", p.Name, a.usage())
	case a.NoSettings:
		return a.Run(c)
	}
	c.System, err = hdfs.Shared()
	if err != nil {
		return err
	}
	return a.Run(c)
}
