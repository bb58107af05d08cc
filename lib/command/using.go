package command

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"pigpipe/lib/base/option"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// This file has a script's USING pigload('OPTIONS') and USING pigstore('OPTIONS').

// parseWords fills a group of options from a function's words, with the two that pigload and pigstore add to it.
func parseWords(function *format.Storage, declare func(*option.Set)) (formatName string, noHeader bool, err error) {
	var set option.Set
	set.String(&formatName, "format f", "")
	set.Bool(&noHeader, "no-header", "")
	declare(&set)
	operands, err := set.Parse(function.Words)
	if err == nil && len(operands) > 0 {
		err = fmt.Errorf("%s is no option; the statement names the file", operands[0])
	}
	if err != nil {
		return "", false, Usagef("%s: %v", function.Name, err)
	}
	return formatName, noHeader, nil
}

// pigloadOptions are an input's, and the one that holds for the whole command.
type pigloadOptions struct {
	InputOptions
	rejects string
}

func (o *pigloadOptions) declare(set *option.Set) {
	set.String(&o.rejects, "rejects", "")
	o.Declare(set)
}

// RejectsOf returns the file of a pigload's --rejects, which a script must give to the command that reads the input.
func RejectsOf(loader *format.Storage) (string, error) {
	var o pigloadOptions
	_, _, err := parseWords(loader, o.declare)
	return o.rejects, err
}

// planPigload replaces the plan of an input whose loader is pigload by that of the loader's own options.
func (c *Call) planPigload(p *inputPlan) error {
	var own pigloadOptions
	formatName, noHeader, err := parseWords(p.loader, own.declare)
	o := own.InputOptions
	if err != nil {
		return err
	}
	if o.Where+o.Map+o.Before+o.Load+o.RecordDelimiter != "" {
		return Usagef("pigload takes only the options of a format here: use FILTER and FOREACH")
	}
	p.expected, err = parseAutoSchema(p.Schema)
	if err != nil {
		return err
	}
	o.Read.From = cmp.Or(o.Read.From, formatName, format.Auto)
	o.Load, o.Where, o.Map, o.Before = p.Load, p.Where, p.Map, p.Before
	p.InputOptions, p.loader = o, nil
	if err := c.planFormat(p); err != nil {
		return err
	}
	p.request.NoHeader, p.layout.Untyped = noHeader, schema.Auto
	p.layout.Schema, err = parseAutoSchema(o.Schema)
	return err
}

func parseAutoSchema(given *string) (schema.Schema, error) {
	text, err := Code(option.OrZero(given))
	if err != nil {
		return nil, err
	}
	return syntax.ParseSchema(text, schema.Auto)
}

// fitToScript returns the step that gives a source the fields that its script was checked against, if it needs one.
// They may be in another order by now, and a cluster's task sees only some of the files, which may lack some.
func (c *Call) fitToScript(s *Source) ([]syntax.Step, error) {
	expected := s.plan.expected
	if !expected.Known() || expected.Declare(",") == s.schema.Declare(",") {
		return nil, nil
	}
	fit := &syntax.Generate{}
	for i, want := range expected {
		at := slices.IndexFunc(s.schema, func(f schema.Field) bool { return f.Name == want.Name })
		if want.Name == "" && (i < len(s.schema) || !s.schema.Known()) {
			at = i
		}
		var x syntax.Expr = &syntax.Index{Index: at}
		if at < 0 {
			if !s.Empty && c.Env.Settings.Task == "" {
				return nil, fmt.Errorf("%s has no field %s, which the script expects; --as names fields that may be missing", s.paths[0], expected.Label(i))
			}
			x = &syntax.Literal{Kind: schema.Null, Text: "null"}
		}
		item := &syntax.Item{X: &syntax.Cast{Type: want.Type, X: x}}
		if want.Name != "" {
			item.As = schema.Schema{{Name: want.Name}}
		}
		fit.Items = append(fit.Items, item)
	}
	return []syntax.Step{fit}, nil
}

// LoadedFields returns the fields that a script's pigload finds at the locations.
// With none, they are those that its options settle, if they do.
func LoadedFields(using syntax.FuncSpec, locations ...string) (schema.Schema, error) {
	c := &Call{Pig: true, definition: &Definition{}, Env: &expr.Env{}, workingBytes: stream.UsualWorkingBytes}
	c.Pool, c.TmpDir = stream.NewPool(runtime.GOMAXPROCS(0), false, nil), files.TempDir()
	c.Memory, _ = memoryBudget("", 1) // the default is valid
	plan, err := c.planInput(InputOptions{Load: syntax.String(using)})
	if err != nil {
		return nil, err
	}
	source, err := c.openSource(locations, plan)
	if err != nil {
		return nil, err
	}
	defer source.suspend()
	if source.schema.Known() {
		return source.schema, nil
	}
	// Rows of no schema would get Pig's type, bytearray.
	width, err := c.widestRow(source)
	return slices.Repeat(schema.Schema{{Type: schema.Of(schema.Auto)}}, width), err
}

func (c *Call) widestRow(s *Source) (width int, err error) {
	err = s.each(c.Pool, func(w *stream.Worker, b *column.Batch) error {
		widest := int(slices.Max(b.Widths(w.Context)))
		return w.InOrder(func() error { width = max(width, widest); return nil })
	})
	return width, err
}

func parsePigstore(storer *format.Storage) (o format.WriteOptions, noHeader bool, err error) {
	formatName, noHeader, err := parseWords(storer, o.Declare)
	o.To = cmp.Or(o.To, formatName)
	return o, noHeader, err
}

// usePigstore takes the options of a script's pigstore for the command's own.
func (o *Options) usePigstore(storer *format.Storage) (err error) {
	if o.Into != "" {
		o.Output = filepath.Join(o.Into, o.Part)
	}
	o.Write, o.NoHeader, err = parsePigstore(storer)
	return err
}

// CheckPigstore reports why a script's pigstore can't write a file, or with an empty path standard output.
// It also says whether the rows would have names.
func CheckPigstore(storer *format.Storage, path string) (writesNames bool, err error) {
	o, noHeader, err := parsePigstore(storer)
	if err == nil {
		_, err = o.Format(path)
	}
	return !noHeader, err
}
