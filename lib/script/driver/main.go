// Package driver is the pig command. It reads a script or Grunt's statements, has them checked and planned,
// and runs the bash script that results. It executes no operator itself.
package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"pigpipe/lib/base/process"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/grunt"
	"pigpipe/lib/udf/jvm"
)

// Main runs pig with the given arguments, and returns its exit status.
func Main(args []string, streams command.Streams) int {
	markEnded := stream.MarkRunning(streams.Stdout)
	folder := files.TempDir()
	if folder != os.TempDir() {
		_ = os.Setenv("TMPDIR", folder) // for the script's spools; the name and the value are well formed
	}
	status := runAndReport(args, streams)
	stream.ReadMark(streams.Stdin)
	outcome := stream.Upstream()
	if status != 0 {
		outcome = stream.Failed
	}
	markEnded(outcome, true)
	return status
}

func runAndReport(args []string, streams command.Streams) int {
	o := &options{Streams: streams}
	err := o.parseAndRun(args)
	if status, exited := errors.AsType[exitStatus](err); exited {
		return int(status)
	}
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if interrupted, ok := errors.AsType[*process.Interrupted](err); ok {
		_, _ = fmt.Fprintln(o.Stderr, "pig:", interrupted)
		return process.EndBy(interrupted.Signal)
	}
	if !errors.Is(err, grunt.ErrReported) {
		o.Report("pig: " + err.Error())
	}
	return command.Status(err)
}

func (o *options) parseAndRun(args []string) error {
	if p := findProgram(args); p != nil {
		return o.runProgram(p)
	}
	operands, err := command.ParseArguments(o.declare(), markOperands(args))
	if err != nil {
		return err
	}
	return o.run(operands)
}

func (o *options) run(operands []string) error {
	switch {
	case o.help:
		_, err := io.WriteString(o.Stdout, Definition().Help(Options()))
		return err
	case o.version:
		_, err := fmt.Fprintln(o.Stdout, "pig (pigpipe)", command.Version)
		return err
	case o.setupJava:
		return jvm.Setup(o.Stderr)
	case o.functions:
		return listFunctions(o.Stdout, operands)
	case o.pipeline != "":
		return o.runPipeline(operands)
	case o.snapshot != "":
		return takeSnapshot(o.line, o.snapshot, operands)
	case o.replace != "":
		return replaceOutput(o.Stdin, o.line, o.replace, operands)
	case o.upload != "":
		return uploadOutput(o.line, o.upload, operands)
	case o.fileCommand:
		signal.Ignore(syscall.SIGPIPE) // a reader that has had enough is no failure
		return runFileCommand(o.Stdout, o.line, o.remoteDir, operands)
	}
	if o.file == "" && !o.execute && len(operands) > 0 {
		o.file, operands = operands[0], operands[1:]
	}
	if o.execute && (o.file != "" || len(operands) == 0) {
		return command.Usagef("-e needs statements, and takes no script")
	} else if !o.execute && len(operands) > 0 {
		return command.Usagef("only one script can run, but %q follows %s", operands[0], o.file)
	}

	s, err := o.newSession()
	if err != nil {
		return err
	}
	defer s.stopApplication()
	defer s.stopChecking()
	if o.execute {
		return s.runMain(&syntax.Source{Text: strings.Join(operands, " ")})
	}
	s.statementsOnStdin = o.file == "" || o.file == "-"
	if s.statementsOnStdin && s.runs {
		return s.runGrunt(term.IsTerminal(int(o.Stdin.Fd())))
	}
	source, err := o.readScript()
	if err != nil {
		return command.Usagef("%w", err)
	}
	if err := s.bootUp(); err != nil {
		return err
	}
	return s.runMain(source)
}

func (o *options) readScript() (*syntax.Source, error) {
	if o.file != "" && o.file != "-" {
		return readSource(o.file)
	}
	text, err := io.ReadAll(o.Stdin)
	return &syntax.Source{Name: "stdin", Text: string(text)}, err
}

// runMain runs, emits or checks the whole of a script.
func (s *session) runMain(source *syntax.Source) (err error) {
	defer func() { err = cmp.Or(err, s.profile.report(s.options.Stderr)) }()
	// Pig takes the statements of -e as they are, so there a dollar is special only if parameters are in use.
	if !s.options.execute || len(s.options.params)+len(s.options.paramFiles) > 0 || declares(source.Text) {
		source, err = s.text.Substitute(source)
		if err != nil {
			return err
		}
	}
	if s.options.dryRun {
		return s.dryRun(source)
	}
	err = s.executeSubstituted(source)
	if err := cmp.Or(s.missing.err(), err); err != nil {
		return err
	}
	s.endBatch()
	for _, fault := range s.plan.Faults() {
		s.options.Report("pig: warning: skipping what no output needs: " + fault.Error())
	}
	switch {
	case s.options.check:
		_, _ = fmt.Fprintln(s.options.Stderr, strings.TrimSpace(source.Name+" syntax OK"))
	case s.options.emit:
		_, err = io.WriteString(s.options.Stdout, s.script.String())
	default:
		s.stopChecking() // the stages need the memory
		err = s.catchUp()
	}
	return err
}

func declares(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "%declare") || strings.Contains(text, "%default")
}
