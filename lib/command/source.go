package command

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pigpipe/lib/base/option"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/load"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/loadstore"
)

// Source is the open files of one input: a plain or typed stream, or the rows of some format.
type Source struct {
	// Reader is nil for the rows of the command before --then, and those of a Java loader.
	Reader Pacer
	// Table is nil unless the files are a stream, or a script's text.
	Table *stream.Table
	// Size is the length of the files, or -1 if one is a pipe.
	Size int64
	// Empty says that no file had even a header.
	Empty bool
	// AsStored says that the first file is a local one that needs no decompression, and so is cheap to read again.
	AsStored bool

	decoded  *load.Source     // where Table is nil
	dataset  *dataset.Source  // in its place, for a binary format
	java     loadstore.Reader // or for a Java loader
	producer *producer        // where all are nil
	schema   schema.Schema
	plan     inputPlan
	paths    []string
	where    string // the location, if it is a script's
	// lateKeys are those that the schema lacks, once they have been looked for, in neededRows rows if that is not 0.
	lateKeys   *rest.Keys
	neededRows int64
	// actsPlain marks a binary format under -d or -w. It can't be split as told, but the output stays plain, as a CSV file's would.
	actsPlain bool
	started   bool // to be read
}

// Pacer controls how a source's rows are cut into tasks. stream.Reader describes the methods.
type Pacer interface {
	ShrinkBlocks(rows int)
	StopAt(deadline time.Time)
	Done() bool
}

// inputPlan is an input's options, parsed.
type inputPlan struct {
	InputOptions
	layout   *stream.Layout
	request  load.Request
	encoding codec.Encoding
	// loader is a script's.
	loader *format.Storage
	// expected are the fields that a script has found for its pigload.
	expected schema.Schema
	steps    []syntax.Step
}

// planInputs parses what describes the inputs, so that a mistake shows before any input is waited for.
func (c *Call) planInputs(n int) ([]inputPlan, error) {
	given, err := c.Options.Input.For(n)
	if err != nil {
		return nil, err
	}
	plans := make([]inputPlan, n)
	for i, o := range given {
		plans[i], err = c.planInput(o)
		if err != nil {
			return nil, err
		}
	}
	return plans, nil
}

func (c *Call) planInput(o InputOptions) (p inputPlan, err error) {
	o.Read.From, o.Load = cmp.Or(o.Read.From, c.InputDefaults.Read.From), cmp.Or(o.Load, c.InputDefaults.Load)
	p.InputOptions = o
	p.layout = &stream.Layout{Delimiter: '\t', Blanks: c.Options.Blanks && o.Delimiter == ""}
	if o.Load != "" {
		err = c.planLoader(&p)
	} else {
		err = c.planFormat(&p)
	}
	if err != nil {
		return p, err
	}
	if p.loader != nil && p.loader.IsCommand {
		err = c.planPigload(&p)
	} else {
		p.layout.Untyped = c.Env.Untyped()
		p.layout.Schema, err = c.ParseSchema(option.OrZero(o.Schema))
	}
	if err != nil {
		return p, err
	}
	p.encoding, err = p.Read.Decoder()
	if err != nil {
		return p, err
	}
	p.request.Schema = p.layout.Schema
	p.steps, err = c.parseSteps(o.Where, o.Map, "", o.Before)
	return p, err
}

func (c *Call) planLoader(p *inputPlan) (err error) {
	p.loader, err = storage(p.Load, format.Loader)
	if err != nil {
		return err
	}
	p.loader.DelimitRecords(p.RecordDelimiter)
	p.layout = cmp.Or(p.loader.Layout(), p.layout)
	return nil
}

func (c *Call) planFormat(p *inputPlan) (err error) {
	if p.layout.Blanks && c.asksForFormat(p) {
		return Usagef("-w splits plain input, and cannot go with a format: for a table with names, use -w -H on another command than pigload")
	}
	p.Read.Picks, err = Code(p.Read.Picks)
	if err != nil {
		return err
	}
	p.request, err = p.Read.Request()
	if err != nil {
		return err
	}
	p.request.Now, p.request.LookAhead = c.Env.Settings.Now, c.LookAhead
	p.request.Memory, p.request.TmpDir = c.Memory, c.TmpDir
	p.request.NoHeader = c.Options.NoHeader && c.definition.Role != Storer
	// A script is checked against fixed fields.
	p.request.KeepsRest, p.request.NamesAllKeys = !c.Pig && p.Load == "", c.namesAllKeys()
	if p.Delimiter == "" {
		return nil
	}
	p.layout.Lead, p.layout.Delimiter, err = format.ParseLongDelimiter(p.Delimiter)
	p.layout.Quoted = !p.Read.IsPlain() && p.layout.Lead == "" && (p.layout.Delimiter == ',' || p.layout.Delimiter == ';')
	p.request.DelimiterLead, p.request.Delimiter = p.layout.Lead, p.layout.Delimiter
	return err
}

func (c *Call) asksForFormat(p *inputPlan) bool {
	return p.Read.AsksForFormat() || c.definition.Role == Loader && !p.Read.IsPlain()
}

func storage(text string, read func(name string, args []string) (*format.Storage, error)) (*format.Storage, error) {
	spec, err := syntax.ParseFuncSpec(text, syntax.Script)
	if err != nil {
		return nil, err
	}
	storage, err := read(spec.Name, spec.Args)
	if err != nil {
		return nil, UsageError{err}
	}
	return storage, nil
}

func (c *Call) openSource(operands []string, plan inputPlan) (*Source, error) {
	if c.producer != nil {
		return c.producer.open(c, plan)
	}
	if plan.loader != nil && plan.loader.Java != nil {
		return c.openJava(operands, plan)
	}
	paths, err := location.Expand(operands, plan.Load != "")
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(paths, files.HasScheme) || files.HasScheme(c.Options.Output) {
		files.SetTransferBudget(c.transferBudget())
	}
	paths = expandFolders(paths, &plan)
	s := &Source{plan: plan, paths: paths, where: strings.Join(operands, ",")}
	s.Size, err = stream.CheckReadable(paths)
	if err != nil {
		return nil, err
	}
	return s, c.openFiles(s)
}

// transferBudget returns the memory for requests that are on their way.
func (c *Call) transferBudget() int64 {
	most := int64(files.DefaultTransferBudget)
	if c.definition.Spills {
		most *= 4
	}
	return min(int64(c.Memory())/8, most)
}

// openFiles chooses how to read a source.
func (c *Call) openFiles(s *Source) error {
	plan, files := &s.plan, &stream.Files{Paths: s.paths, Sniff: s.plan.loader == nil, Encoding: s.plan.encoding}
	const small = 1 << 20
	if s.Size > small {
		files.DecodeThreads, files.DecodeBytes = len(c.Pool.Workers), c.Memory()/8
	}
	if !c.definition.Spills { // such a command keeps to a small fixed size, whatever the budget
		files.DecodeBytes = min(files.DecodeBytes, 2*codec.LaneBytes)
	}
	if plan.loader == nil && !plan.Read.IsPlain() {
		files.Check = format.CheckReadable
	}
	if isBinary, err := c.openBinary(s, files); isBinary || err != nil {
		return err
	}
	if plan.loader != nil && plan.loader.Layout() == nil {
		as := &plan.layout.Schema
		if plan.Schema == nil {
			as = nil
		}
		return s.setDecoded(plan.loader.Open(files, s.where, as))
	}
	decodes, err := c.hasFormat(plan, files)
	if err != nil {
		return err
	}
	if decodes {
		return s.setDecoded(load.Open(files, plan.request))
	}
	return s.setTable(stream.OpenTable(files, plan.layout.WithSchema(plan.layout.Schema), c.Options.Header))
}

func (s *Source) setTable(table *stream.Table, err error) error {
	if err != nil {
		return err
	}
	s.Table = table
	s.Reader, s.schema, s.Empty, s.AsStored = s.Table.Reader, s.Table.Layout.Schema, s.Table.Empty, s.Table.AsStored
	return nil
}

// hasFormat reports whether an option or a file's name says that the input is in a format, and it is no typed stream.
func (c *Call) hasFormat(plan *inputPlan, files *stream.Files) (bool, error) {
	isSplitAsTold := plan.Delimiter != "" || c.Options.Blanks
	switch {
	case plan.loader != nil, plan.Read.IsPlain():
		return false, nil
	case plan.request.SeeksNames, plan.request.Reader.HasFixedFields():
		return true, nil
	case !c.asksForFormat(plan) && (isSplitAsTold || c.Pig || !format.NamesFormat(files.Paths)):
		first := files.Held() // openBinary has looked at it
		return first != nil && format.OfMagic(first) != nil, nil
	}
	first, err := files.Peek()
	if first == nil {
		return true, err
	}
	isTyped, err := first.IsTyped()
	return !isTyped, err
}

func (s *Source) setDecoded(decoded *load.Source, err error) error {
	if err != nil {
		return err
	}
	s.Table, s.decoded = nil, decoded
	s.Reader, s.schema, s.Empty, s.AsStored = decoded.Reader, decoded.Schema, decoded.Empty, decoded.AsStored
	return nil
}

func (s *Source) each(pool *stream.Pool, visit Visitor) error {
	s.started = true
	if s.producer != nil {
		return s.producer.each(visit)
	}
	if s.Table != nil {
		return s.Table.Each(pool, visit)
	}
	if s.java != nil {
		return s.java.Each(pool, visit)
	}
	if s.dataset != nil {
		return s.dataset.Each(pool, visit)
	}
	return s.decoded.Each(pool, visit)
}

func (s *Source) canReopen() bool {
	return s.Size >= 0 && s.java == nil && !slices.Contains(s.paths, "-")
}

// suspend closes the first file until the source is read.
func (s *Source) suspend() {
	switch {
	case s.Table != nil:
		s.Table.Suspend()
	case s.dataset != nil:
		s.dataset.Suspend()
	default:
		s.decoded.Suspend()
	}
}

// hasForm reports whether the files are read as lines of the given form.
func (s *Source) hasForm(form stream.Form) bool { return s.Table != nil && s.Table.Layout.Form == form }

// carriesNames reports whether the source makes a command's output a typed stream.
func (s *Source) carriesNames() bool {
	return !s.actsPlain && (s.Table == nil || s.hasForm(stream.Typed))
}

// IsVoid reports whether the files say nothing at all, not even which fields they have.
func (s *Source) IsVoid() bool { return s.Empty && !s.schema.Known() }
