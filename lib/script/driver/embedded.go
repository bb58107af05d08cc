package driver

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/base/process"
	"pigpipe/lib/command"
	"pigpipe/lib/udf/jvm"
)

// This file starts a program that embeds Pig Latin. The program runs in a JVM, and calls pig again for each of its
// pipelines, which pipeline.go carries out.

// hostLanguage is a language that can embed Pig Latin.
type hostLanguage struct {
	engine, extension string
	// interpreters are its names on a #! line.
	interpreters []string
}

var hostLanguages = []hostLanguage{
	{"jython", ".py", []string{"python", "python2", "jython"}},
	{"javascript", ".js", nil},
	{"groovy", ".groovy", []string{"groovy"}},
	{"jruby", ".rb", []string{"ruby", "jruby"}},
}

// program is a call of pig with a file in a host language.
type program struct {
	engine, file string
	// options are pig's own, and argv is the rest of the command line.
	options, argv []string
}

// findProgram returns the program that a command line runs, or nil. As in Pig, options after its name are the program's.
func findProgram(args []string) *program {
	if !slices.ContainsFunc(args, mayNameProgram) {
		return nil
	}
	o, end := new(options), 0
	for i := range args {
		parsed := new(options)
		operands, err := parsed.declare().Parse(args[:i+1])
		if len(operands) > 0 {
			break
		}
		if err == nil {
			o, end = parsed, i+1
		}
	}
	p := &program{file: o.file, options: slices.DeleteFunc(slices.Clone(args[:end]), isEndOfOptions), argv: args[end:]}
	if p.file == "" && len(p.argv) > 0 {
		p.file = p.argv[0]
	}
	p.engine = cmp.Or(strings.ToLower(o.embedded), engineOf(p.file))
	if p.engine == "" || p.file == "" || strings.HasPrefix(p.file, "-") || !o.takesScript() {
		return nil
	}
	return p
}

func isEndOfOptions(arg string) bool { return arg == "--" }

// mayNameProgram keeps the usual command line from being parsed more than once.
func mayNameProgram(arg string) bool {
	option, file, _ := strings.Cut(arg, "=")
	if !strings.HasPrefix(arg, "-") {
		return engineOf(arg) != ""
	}
	return slices.Contains([]string{"g", "embedded"}, strings.TrimLeft(option, "-")) || engineOf(file) != ""
}

// engineOf returns the engine that a file's #! line or else its name asks for, or "".
func engineOf(path string) string {
	interpreter := interpreterOf(path)
	i := slices.IndexFunc(hostLanguages, func(l hostLanguage) bool { return slices.Contains(l.interpreters, interpreter) })
	if i < 0 {
		i = slices.IndexFunc(hostLanguages, func(l hostLanguage) bool { return l.extension == filepath.Ext(path) })
	}
	if i < 0 {
		return ""
	}
	return hostLanguages[i].engine
}

// interpreterOf returns the last name on a file's #! line. It leaves a pipe unread.
func interpreterOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()              // it is only read
	line, _ := bufio.NewReader(file).ReadSlice('\n') // a line without an end will do
	words := strings.Fields(string(line))
	if len(words) == 0 || !strings.HasPrefix(words[0], "#!") {
		return ""
	}
	return filepath.Base(words[len(words)-1])
}

// runProgram runs the program to its end, and returns an exitStatus if that is not 0.
func (o *options) runProgram(p *program) error {
	if _, err := o.declare().Parse(p.options); err != nil {
		return err
	}
	if o.emit || o.check || o.dryRun {
		return command.Usagef("--emit, -check and -dryrun need Pig Latin, but %s is a program in %s, whose pipelines are known only as it runs", p.file, p.engine)
	}
	if _, err := readSource(p.file); err != nil {
		return command.Usagef("%w", err)
	}
	pig, err := os.Executable()
	if err != nil {
		return err
	}
	cmd, err := jvm.ProgramCommand()
	if err != nil {
		return fmt.Errorf("%s: %w", p.file, err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = o.Stdin, o.Stdout, o.Stderr
	signals := process.Catch()
	err = signals.ReleaseAfter(inTemporaryFolder(func(folder string) error {
		// In a file, since the JVM would decode its arguments by the locale.
		words := slices.Concat([]string{pig, p.engine, p.file}, p.options, []string{"--"}, p.argv)
		if err := os.WriteFile(filepath.Join(folder, "program"), nulTerminated(words), 0o600); err != nil {
			return err
		}
		cmd.Args = append(cmd.Args, folder)
		return signals.RunScript(cmd, clusterStopTimeout)
	}))
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.Exited() {
		return exitStatus(exit.ExitCode())
	}
	return err
}

// takesScript reports whether an operand names a script.
func (o *options) takesScript() bool {
	return !o.execute && !o.help && !o.version && !o.functions && !o.fileCommand && o.snapshot+o.replace+o.pipeline == ""
}

// exitStatus is that of a program which has said why it failed.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

func nulTerminated(words []string) (text []byte) {
	for _, word := range words {
		text = append(append(text, word...), 0)
	}
	return text
}
