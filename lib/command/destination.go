package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/staging"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/udf/loadstore"
)

// destination is where a command's rows go: standard output, the file of -o, or a script's folder.
type destination struct {
	encoding
	call *Call
	// named is the path whose extension selects the compression, or "".
	named string

	// Rows go from sink through the compressor, packed, to file, which is nil for standard output.
	sink         store.Sink
	packed, file io.WriteCloser
	staged       *staging.Set
	// java takes the rows in place of all those, once a Java storer has begun.
	java   loadstore.Writer
	schema schema.Schema
	// isTypedPipe says that a typed stream has begun on standard output, and that another command is likely to read it.
	isTypedPipe bool
	// isTerminal says that the rows go to a terminal.
	isTerminal bool
}

// outputPath returns the file of -o, or "" for standard output.
func (o *Options) outputPath() string {
	if o.Output == "-" {
		return ""
	}
	return o.Output
}

// CheckOutputName refuses a file of -o whose name says a format that can't be written. A Java class may write any.
func (o *Options) CheckOutputName() error {
	if isJavaClass(o.Store) {
		return nil
	}
	_, err := o.Write.Format(o.outputPath())
	return err
}

func (c *Call) chooseDestination() (d *destination, err error) {
	d = &destination{call: c, encoding: encoding{typed: c.wouldBeTyped()}}
	if c.Options.Store == "dump" {
		d.format = format.Named("dump")
		return d, nil
	}
	if c.Options.Store != "" {
		d.storer, err = storage(c.Options.Store, format.Storer)
		if err != nil {
			return nil, err
		}
	}
	isStorer := c.definition.Role == Storer
	if d.storer != nil && d.storer.IsCommand {
		if err := c.Options.usePigstore(d.storer); err != nil {
			return nil, err
		}
		d.storer, d.dropsAliases, isStorer = nil, true, true
	}
	path := c.Options.outputPath()
	if d.storer != nil {
		if err := d.storer.Configure(c.Env.Settings.Properties); err != nil {
			return nil, UsageError{err}
		}
		if d.storer.Java != nil {
			return d, nil
		}
		if path == "" && c.Options.Into != "" {
			path = d.storer.PartPath(c.Options.Into, c.Options.Part)
		}
		d.named = path
		return d, codec.CheckWritable(path)
	}
	named := path
	if path == "" && !c.Pig && (d.typed || isStorer || c.Options.Write.To != "") {
		path = stream.PathOf(c.Stdout)
		if c.Options.Write.To == "" || format.OfPath(path) == format.Named("svg") {
			named = path
		}
	}
	d.format, err = c.Options.Write.Format(named)
	if err != nil {
		return nil, err
	}
	switch {
	case d.format != nil:
	case !c.Options.Typed && (isStorer || d.typed && c.Options.outputPath() != ""):
		d.format, d.isStream = format.Named("tsv"), c.Options.outputPath() == ""
	case path == "" && d.typed && !c.Pig && term.IsTerminal(int(c.Stdout.Fd())):
		d.format, d.maxWidth = format.Named("table"), store.TerminalWidth()
	}
	d.named = path
	return d, codec.CheckWritable(path)
}

// open writes the header at once, so that the next command can check its expressions while this one works.
func (d *destination) open(out *Output) (err error) {
	c := d.call
	if d.java != nil {
		c.Pool.Sink = d.java
		return nil
	}
	stdout := &standardOutput{call: c}
	var target io.Writer = stdout
	d.file, err = d.create()
	if err != nil {
		return err
	}
	if d.file != nil {
		target = d.file
	}
	d.schema, d.isTerminal = out.steps.Schema, d.file == nil && term.IsTerminal(int(c.Stdout.Fd()))
	d.packed, err = codec.NewWriter(target, d.named, len(c.Pool.Workers))
	if err != nil {
		return err
	}
	if d.continuesFile(out.writer.Header) {
		out.writer.Header = nil
	}
	d.sink, err = out.writer.Open(d.packed)
	if err != nil {
		return err
	}
	if screen, ok := d.sink.(interface{ UseTerminal() }); ok && d.isTerminal {
		screen.UseTerminal()
	}
	c.Pool.Sink, stdout.isPastHeader = d.sink, true
	canSpareBuffers := c.workingBytes >= stream.UsualWorkingBytes
	if canSpareBuffers && d.file == nil && out.writer.Wrap == nil && codec.Named(d.named) == nil && isPipe(c.Stdout) {
		c.Pool.Sink = stream.LendTo(c.Stdout, d.sink, out.Encoder)
	}
	d.isTypedPipe = c.wrote.Load() && codec.Named(d.named) == nil && out.Encoder != nil && out.Encoder.Form == stream.Typed && isPipe(c.Stdout)
	return nil
}

// continuesFile reports whether standard output adds to a CSV or TSV file that starts with this very header, as after >>.
// A second one would be read as a row.
func (d *destination) continuesFile(header []byte) bool {
	if d.file != nil || d.format == nil || d.format.Delimiters == "" || len(header) == 0 {
		return false
	}
	file, err := os.Open(stream.PathOf(d.call.Stdout))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // nothing was written
	start := make([]byte, len(header))
	_, err = io.ReadFull(file, start)
	return err == nil && bytes.Equal(start, header) && writesAtEnd(d.call.Stdout)
}

// writesAtEnd reports whether what is written to a regular file comes after all that it holds.
func writesAtEnd(f *os.File) bool {
	flags, _ := unix.FcntlInt(f.Fd(), unix.F_GETFL, 0) // neither call fails on an open regular file
	offset, _ := f.Seek(0, io.SeekCurrent)
	return flags&unix.O_APPEND != 0 || offset > 0
}

func isPipe(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

// create opens the file that the rows go to, if there is one.
func (d *destination) create() (io.WriteCloser, error) {
	o := &d.call.Options
	path := o.outputPath()
	if path != "" {
		d.staged = staging.NewSet()
		file, err := d.staged.Add(path)
		if err != nil {
			return nil, err
		}
		return noneOnError(file.Open())
	}
	if d.storer == nil || o.Into == "" || d.storer.PartPath(o.Into, o.Part) == "" {
		return nil, nil
	}
	// The folder is the driver's, which hides it until the whole script has succeeded.
	return noneOnError(os.OpenFile(d.storer.PartPath(o.Into, o.Part), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666))
}

func noneOnError(file io.WriteCloser, err error) (io.WriteCloser, error) {
	if err != nil {
		return nil, err
	}
	return file, nil
}

// close ends the output of a run that has returned err. Only after success does a file get its name.
func (d *destination) close(err error) error {
	if d.java != nil {
		return d.closeJava(err)
	}
	if d.staged != nil {
		defer d.staged.Close()
	}
	switch {
	case d.sink == nil:
	case err != nil:
		_ = d.sink.Flush() // the run's own error says more
	default:
		err = cmp.Or(d.sink.Close(), d.packed.Close())
	}
	if d.file != nil {
		err = cmp.Or(err, d.file.Close())
	}
	switch {
	case err != nil:
		return err
	case d.staged != nil:
		return d.call.Commit(d.staged)
	case d.storer != nil && d.call.Options.Into != "":
		return d.storer.WriteSideFiles(d.call.Options.Into, d.schema)
	}
	return nil
}

// errReaderGone ends a command quietly when the reader has closed its output.
var errReaderGone = errors.New("the reader closed the pipe")

type standardOutput struct {
	call *Call
	// isPastHeader says that rows are being written, so the progress line must not be mixed in with them.
	isPastHeader bool
}

func (s *standardOutput) Write(p []byte) (int, error) {
	if s.isPastHeader {
		s.call.progress.beforeOutput()
	}
	s.call.wrote.Store(true)
	n, err := s.call.Stdout.Write(p)
	return n, readerGone(err)
}

func readerGone(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return errReaderGone
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write the output: %w", failure.Err)
	}
	return err
}

// writeNothing ends a run whose inputs were too empty to check its expressions against. A file of -o becomes empty too.
func (c *Call) writeNothing() (err error) {
	if c.destination == nil && c.Options.outputPath() == "" && c.Options.Write.To == "" {
		return nil
	}
	if c.destination == nil {
		c.after = nil
		_, err = c.Output(nil)
	}
	if c.destination == nil {
		return err
	}
	return c.destination.close(err)
}
