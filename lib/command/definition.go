// Package command is what every operator's binary shares: the common options, the inputs and
// the output with their row steps, the closing warning and the exit status.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/base/option"
	"pigpipe/lib/base/process"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/loadstore"
)

// The release, and the date on its man pages. The Makefile reads Version from here.
const (
	Version     = "0.1.0"
	ReleaseDate = "2027-01-02"
)

// Definition declares a command once, for running it, for --help and for its manual page.
type Definition struct {
	Name    string
	Summary string
	// Usage is what follows the name and options: "COND [FILE...]".
	Usage       string
	Description string
	Examples    []Example
	// Spills says that the command holds rows up to --memory. The others keep to a small fixed size.
	Spills bool
	Role   Role
	// TakesAnyKeys says that a Loader reads rest fields itself, and so needs no first reading to find a file's keys.
	TakesAnyKeys bool
	// Produces and Consumes say that the command may stand before and after --then.
	Produces, Consumes bool
	// NewSpec returns a Spec that holds the defaults.
	NewSpec func() Spec
}

// Role says whether a command is a loader, a storer or neither.
type Role int

// A Loader reads a format by default, and a Storer writes one.
const (
	Operator Role = iota
	Loader
	Storer
)

// Spec is what the command line asks of one operator: a struct with a field for each of its own options.
type Spec interface {
	// Declare binds the fields. An option that has the name of a common one replaces it.
	Declare(*option.Set)
	Run(*Call) error
}

// Example is a command line that runs in the examples folder.
type Example struct {
	Comment, Command string
}

// The exit statuses.
const (
	statusFailed    = 1
	statusWrongCall = 2
)

// UsageError is a wrong call, as opposed to a failure while running.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef returns an error that ends the command with status 2.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Main runs the command on the arguments that follow its name, and returns its exit status.
func (d *Definition) Main(ctx context.Context, args []string, streams Streams) int {
	// Nothing has been read, marked or caught yet, so an exec loses nothing. A caller that passes other arguments than the process's own is not replaced.
	if slices.Equal(args, os.Args[1:]) {
		heavy.ExecIfMentioned(d.Name, args, stream.PathOf(streams.Stdout))
		if namesJavaStorage(args) {
			loadstore.Code.ExecIfUnlinked(d.Name, args)
		}
	}
	defer profileCPU()()
	signal.Ignore(syscall.SIGPIPE)
	stream.Stdin = streams.Stdin
	markEnded := stream.MarkRunning(streams.Stdout)
	d, args, producer := d.splitAtThen(args)
	call := &Call{Context: ctx, Streams: streams, prefix: d.Name + ": ", producer: producer}
	defer call.filterCrashes()()
	defer call.removeTemporaries()
	status := d.runAndReport(call, args)
	outcome := call.upstream()
	if status != 0 {
		outcome = stream.Failed
	}
	markEnded(outcome, call.wrote.Load())
	return status
}

func (d *Definition) runAndReport(call *Call, args []string) int {
	began := time.Now()
	err := d.run(call, args)
	p := call.producer
	if p != nil && p.stop != nil {
		p.stop()
	}
	call.progress.stop()
	if call.Env != nil {
		err = cmp.Or(err, call.udfs.Close())
		path := call.Options.Profile
		if path != "" {
			err = cmp.Or(err, call.writeProfile(path, time.Since(began)))
		}
	}
	if interrupted, ok := errors.AsType[*process.Interrupted](err); ok {
		return process.EndBy(interrupted.Signal) // quietly, as a command with no child to stop does
	}
	if errors.Is(err, errReaderGone) {
		call.closeWithWarnings(call.warnings())
		return 0
	}
	err = call.rootCause(err)
	if err == nil {
		err = call.reportToTask(call.prefix)
	}
	if err == nil {
		call.closeWithWarnings(call.warnings())
		call.passOnCause(nil)
		return 0
	}
	call.closeWithWarnings(nil)
	if failure, ok := errors.AsType[producerError](err); ok {
		call.prefix = failure.prefix
	}
	if !errors.Is(err, errUpstream) {
		call.report(err.Error())
	}
	call.passOnCause(err)
	return Status(err)
}

// Status returns the exit status for an error.
func Status(err error) int {
	_, wrongCall := errors.AsType[UsageError](err)
	_, wrongOption := errors.AsType[option.Error](err)
	_, wrongCode := errors.AsType[*syntax.Error](err)
	if wrongCall || wrongOption || wrongCode {
		return statusWrongCall
	}
	return statusFailed
}

func (d *Definition) run(call *Call, args []string) (err error) {
	spec := d.NewSpec()
	options := declare(spec, &call.Options)
	call.Operands, err = ParseArguments(options, args)
	switch {
	case err != nil:
		return err
	case call.Options.Help:
		_, err := io.WriteString(call.Stdout, d.Help(options))
		return readerGone(err)
	case call.Options.Version:
		_, err := fmt.Fprintf(call.Stdout, "%s (pigpipe) %s\n", d.Name, Version)
		return readerGone(err)
	}
	if err := call.start(d); err != nil {
		return err
	}
	if call.Pig {
		process.EndQuietlyOnFaultSignals() // the script says which stage was killed
	}
	call.rejects, err = call.openRejects()
	if err != nil {
		return err
	}
	err = call.runSeekingNames(spec)
	if call.lacksOnlyNames(err) {
		return call.rejects.close(call, call.writeNothing())
	}
	if err == nil {
		err = call.finishFunctions()
	}
	err = call.rejects.close(call, err) // first, since a failure here must keep the output from replacing anything
	if call.destination != nil {
		err = call.destination.close(err)
	}
	if err != nil {
		return err
	}
	return call.checkStrict()
}

// Options returns the command's own options and the common ones, for the manual.
func (d *Definition) Options() *option.Set { return declare(d.NewSpec(), new(Options)) }

func declare(spec Spec, common *Options) *option.Set {
	set := new(option.Set)
	spec.Declare(set)
	common.Declare(set)
	return set
}
