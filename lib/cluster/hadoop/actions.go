package hadoop

import (
	"fmt"
	"io"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/io/hdfs"
)

// action is one thing that pighadoop does.
type action struct {
	name string
	// operands has a word for each operand that the action needs.
	operands string
	summary  string
	run      func(call) error
	// declare is nil if the action has no options.
	declare func(*options, *option.Set)
}

var actions = []action{
	{"submit", "", "run a job whose tasks are the bash functions on standard input", submit, (*options).declareSubmit},
	{"task", "KIND", "run one mapper or reducer, on a node", runTask, nil},
	{"print", "FOLDER", "write a job's part files to standard output", printParts, nil},
	{"refuse-existing", "PATH", "fail if an output exists", refuseExisting, (*options).declareLine},
	{"draft", "PATH", "print a hidden folder in which to write an output", printDraft, nil},
	{"commit", "DRAFT PATH", "give DRAFT/rows its name", commit, (*options).declareCommit},
	{"clean", "FOLDER...", "stop the running job, and remove temporary folders", clean, (*options).declareRunning},
	{"home", "", "print the folder that Hadoop takes paths against", printHome, (*options).declareHome},
}

// options are those of all actions.
type options struct {
	line, running       string
	replace, assumeHDFS bool
	submit              submitOptions
}

func (o *options) declareLine(set *option.Set) {
	set.String(&o.line, "line", "put `PLACE`, the statement's, into messages")
}

func (o *options) declareRunning(set *option.Set) {
	set.String(&o.running, "running", "`FILE` holds the id of the job while it runs")
}

func (o *options) declareCommit(set *option.Set) {
	o.declareLine(set)
	set.Bool(&o.replace, "replace", "replace what is there")
}

func (o *options) declareHome(set *option.Set) {
	set.Bool(&o.assumeHDFS, "assume-hdfs", "if there are no settings, print the user's folder on the default name node")
}

// call is one run of an action.
type call struct {
	command.Streams
	options
	operands []string
	system   *hdfs.System
}

func (a action) usage() string { return strings.TrimSpace(a.name + " " + a.operands) }

func (a action) call(args []string, streams command.Streams) (err error) {
	c, set, help := call{Streams: streams}, new(option.Set), false
	if a.declare != nil {
		a.declare(&c.options, set)
	}
	set.Bool(&help, "help h", "show this help")
	c.operands, err = command.ParseArguments(set, args)
	switch {
	case err != nil:
		return err
	case help:
		var page strings.Builder
		fmt.Fprintf(&page, "%s %s: %s\n", Name, a.usage(), a.summary)
		set.WriteHelp(&page, "", "Options")
		_, err = io.WriteString(c.Stdout, page.String())
		return err
	case len(c.operands) < len(strings.Fields(a.operands)):
		return command.Usagef("usage: %s %s", Name, a.usage())
	case a.name == "task":
		return a.run(c) // its settings come with its job
	}
	c.system, err = hdfs.Shared()
	if err != nil {
		return err
	}
	return a.run(c)
}
