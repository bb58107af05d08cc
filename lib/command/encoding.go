package command

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// encoding says what rows are to be written as: by a script's storer, in a format, or else as the command's own stream.
type encoding struct {
	storer *format.Storage
	format *format.Format
	// typed says which stream that would be.
	typed bool
	// dropsAliases is set for a script's pigstore.
	dropsAliases bool
	// maxWidth is that of the terminal which a table is to fit, or 0.
	maxWidth int
	// isFlushed says that the caller flushes the sink itself, so that it needs no timer on live input.
	isFlushed bool
	// isStream says that nothing has named the format, and so TSV is to be a plain stream.
	isStream bool
}

// wouldBeTyped reports whether the command's own stream carries names and types.
func (c *Call) wouldBeTyped() bool {
	return c.Pig || c.Options.Typed || slices.ContainsFunc(c.inputs, func(in *Input) bool { return in.carriesNames() })
}

// FormatOf returns the format of one of the command's own files, or nil if it holds the command's stream.
func (c *Call) FormatOf(path string) (*format.Format, error) {
	if c.Pig {
		return nil, nil
	}
	return c.Options.Write.Format(path)
}

// WriterFor returns the writer for the files of a format that FormatOf gave.
func (o *Output) WriterFor(f *format.Format) (*store.Writer, error) {
	return o.newWriter(encoding{format: f, typed: o.call.wouldBeTyped(), isFlushed: true})
}

func (o *Output) newWriter(e encoding) (*store.Writer, error) {
	if !o.steps.Schema.HasRest() || e.takesAnyKeys() {
		return o.writerOf(e, o.steps.Schema)
	}
	closer, err := o.call.Closer(o.steps.Schema)
	if err != nil {
		return nil, err
	}
	w, err := o.writerOf(e, closer.Schema)
	if err != nil {
		return nil, err
	}
	w.Encode, w.Lines = closer.Encode(w.Encode), nil
	return w, nil
}

func (e encoding) takesAnyKeys() bool {
	return e.storer == nil && (e.format == nil || e.format.TakesAnyKeys)
}

func (o *Output) writerOf(e encoding, s schema.Schema) (*store.Writer, error) {
	w, err := o.chooseWriter(e, s)
	if err != nil {
		return nil, err
	}
	if w.IsBinary && o.isStandardOutput(e) {
		return w, checkTakesBinary(o.call.Stdout)
	}
	return w, w.Err
}

func (o *Output) isStandardOutput(e encoding) bool {
	return !e.isFlushed && o.call.Options.outputPath() == "" && o.call.Options.Into == ""
}

func isRegular(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular()
}

func checkTakesBinary(out *os.File) error {
	if term.IsTerminal(int(out.Fd())) {
		return Usagef("a binary format is not written to a terminal: name a file with -o, or pipe it on")
	}
	info, err := out.Stat()
	if err == nil && info.Mode().IsRegular() && info.Size() > 0 && writesAtEnd(out) {
		return Usagef("a binary format cannot be added to the end of a file: write another file, and read them together")
	}
	return nil
}

func (o *Output) chooseWriter(e encoding, s schema.Schema) (*store.Writer, error) {
	c := o.call
	request := store.Request{
		Schema: s, Untyped: c.Env.Untyped(), Verbatim: c.Options.Write.Verbatim, MaxWidth: e.maxWidth, IsStream: e.isStream,
		Live:    !e.isFlushed && slices.ContainsFunc(c.inputs, func(in *Input) bool { return in.Size < 0 }),
		Threads: len(c.Pool.Workers), Memory: c.Memory, TmpDir: c.TmpDir, ToPipe: o.isStandardOutput(e) && !isRegular(c.Stdout),
	}
	if e.dropsAliases {
		request.Schema = format.WithoutAliases(request.Schema)
	}
	switch {
	case e.storer != nil && e.storer.Java != nil:
		return c.destination.javaWriter(request.Schema)
	case e.storer != nil:
		return e.storer.Writer(request, c.Options.Into, c.Options.Part)
	case e.format == nil && e.typed:
		return o.typedWriter(&request), nil
	case e.format == nil, !e.typed && o.linesHaveFormat(e.format):
		return o.plainWriter()
	}
	// A plain stream with no line of names gains none, so that a file can be rewritten in place.
	isNameless := !e.typed && !c.Options.Header && c.definition.Role != Storer && e.format.Delimiters != ""
	request.NoHeader = isNameless || c.Options.NoHeader && c.definition.Role != Loader
	var err error
	request.Separator, err = c.separator()
	return e.format.Writer(&request), err
}

// separator also takes pigstore's -d after a typed stream, where it can't be meant for the input.
func (c *Call) separator() (byte, error) {
	text := c.Options.Write.Separator
	if text == "" && c.definition.Role == Storer && c.inputs[0].hasForm(stream.Typed) {
		text = c.inputs[0].plan.Delimiter
	}
	if text == "" {
		return 0, nil
	}
	return format.ParseDelimiter(text)
}

func (o *Output) typedWriter(request *store.Request) *store.Writer {
	w := store.Typed(request)
	// With no header from an empty file, the next command need not know any names.
	if !o.call.Pig && !request.Schema.Known() && !slices.ContainsFunc(o.call.inputs, func(in *Input) bool { return in.Table != nil || !in.IsVoid() }) {
		w.Header = nil
	}
	return w
}

// wholeLines returns the layout of the plain input whose lines the output may pass on, or nil.
func (o *Output) wholeLines() *stream.Layout {
	if o.whole == nil || !o.whole.KeepsLines() || !o.steps.KeepsRows() || !o.whole.hasForm(stream.Plain) {
		return nil
	}
	return o.whole.Table.Layout
}

// linesHaveFormat reports whether the lines that are passed on are in a format already, and so can keep their bytes.
func (o *Output) linesHaveFormat(f *format.Format) bool {
	lines, asked := o.wholeLines(), o.call.Options.Write
	if lines == nil || lines.Blanks || lines.Lead != "" || asked.Separator != "" || o.call.Options.NoHeader {
		return false
	}
	at := strings.IndexByte(f.Delimiters, lines.Delimiter)
	return at == 0 || at > 0 && asked.To == ""
}

func (o *Output) plainWriter() (*store.Writer, error) {
	c := o.call
	e := &stream.Encoder{Delimiter: '\t', Schema: o.steps.Schema, Untyped: c.Env.Untyped(), Whole: o.wholeLines()}
	var header string
	switch {
	case !c.Options.Header || c.Options.NoHeader:
	case e.Whole != nil && o.whole.Table.NameLine != "":
		header = o.whole.Table.NameLine + "\n"
	case e.Whole != nil && e.Schema.Known():
		header = nameLine(e.Schema, e.Whole.Lead+string([]byte{e.Whole.Delimiter}))
	case e.Schema.Known():
		header = nameLine(e.Schema, "\t")
	case slices.ContainsFunc(c.inputs, func(in *Input) bool { return !in.IsVoid() }):
		return nil, Usagef("--header cannot name the result's fields, since their number varies; name them with AS (a, b, ...)")
	}
	return store.Lines(e, header), nil
}

func nameLine(s schema.Schema, delimiter string) string {
	names := make([]string, len(s))
	for i := range names {
		names[i] = string(value.AppendPlain(nil, value.Chararray(s.Label(i))))
	}
	return strings.Join(names, delimiter) + "\n"
}
