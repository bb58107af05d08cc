package pigjoin

import (
	"slices"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// diff is --diff. Rows are compared whole, as lines of one layout, so the keys only put the result in order.
type diff struct {
	call   *command.Call
	layout *stream.Layout
	keys   []*expr.Expr
	order  *key.Encoder
	// changes has a record for each row of the result.
	changes *spill.Sorter
}

func (spec *joinSpec) parseDiffKeys(call *command.Call) ([]syntax.Expr, error) {
	switch {
	case spec.left || spec.right || spec.full || spec.semi || spec.anti || spec.sorted || spec.nearest.given():
		return nil, command.Usagef("--diff goes with no other kind of join; for one side's rows, add --having 'change == \"+\"'")
	case len(call.Operands) > 2:
		return nil, command.Usagef("--diff takes two inputs, not %d", len(call.Operands))
	case spec.on == nil && !spec.by.Given():
		return []syntax.Expr{&syntax.Star{}}, nil
	}
	keys, err := spec.parseKeys(call)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(keys[0], keys[1], func(a, b syntax.Expr) bool { return syntax.String(a) == syntax.String(b) }) {
		return nil, command.Usagef("--diff needs the same keys for both inputs: give their fields the same names with --map")
	}
	return keys[0], nil
}

func (spec *joinSpec) runDiff(call *command.Call) error {
	keys, err := spec.parseDiffKeys(call)
	if err != nil {
		return err
	}
	inputs, err := openDiffInputs(call)
	if err != nil {
		return err
	}
	fields, err := commonFields(call, inputs, keys)
	if err != nil {
		return err
	}
	d := &diff{call: call, layout: stream.TypedLayout(fields, call.Env.Untyped())}
	d.keys, err = call.Env.Keys(keys, fields)
	if err != nil {
		return err
	}
	var parts []key.Part
	for _, k := range d.keys {
		parts = append(parts, key.Part{Type: k.Field.Type})
	}
	d.order = key.New(parts...)
	result := withChange(fields)
	out, err := call.Output(result)
	if err != nil {
		return err
	}
	d.changes = spill.NewSorter(spill.Options{Memory: call.Memory() / 4, Workers: len(call.Pool.Workers), Dir: call.TmpDir})
	defer d.changes.Close()
	if err := d.compare(inputs); err != nil {
		return err
	}
	return d.write(out, stream.TypedLayout(result, call.Env.Untyped()))
}

// diffInput is an input whose Schema has a field for each key of its JSON, so that where a key stands does not count.
type diffInput struct {
	*command.Input
	Schema schema.Schema
	close  func(*column.Context, *column.Batch) *column.Batch
}

func openDiffInputs(call *command.Call) ([]diffInput, error) {
	opened, err := call.Inputs(2)
	if err != nil {
		return nil, err
	}
	var inputs []diffInput
	for _, in := range opened {
		own := diffInput{in, in.Schema, func(_ *column.Context, b *column.Batch) *column.Batch { return b }}
		if in.Schema.HasRest() {
			closer, err := call.Closer(in.Schema)
			if err != nil {
				return nil, err
			}
			own.Schema, own.close = closer.Schema, closer.Close
		}
		inputs = append(inputs, own)
	}
	return inputs, nil
}

// commonFields returns the left input's fields, and then those that only the right one has.
// A field whose types differ is compared as it prints.
func commonFields(call *command.Call, inputs []diffInput, keys []syntax.Expr) (fields schema.Schema, err error) {
	left, right := inputs[0], inputs[1]
	for i, in := range inputs {
		other := inputs[1-i]
		if in.IsVoid() {
			if err := call.WhyNoNames(); err != nil {
				return nil, err
			}
			if other.Schema.Known() {
				continue
			}
		}
		if _, err := call.Env.Keys(keys, in.Schema); err != nil {
			return nil, in.Blame(err)
		}
		if !in.Schema.Known() && other.Schema.Known() { // the search for names may find them
			return nil, in.Blame(&schema.UnknownNameError{Name: other.Schema.Label(0)})
		}
	}
	fields = slices.Clone(left.Schema)
	for i, f := range right.Schema {
		at := counterpart(right.Schema, i, left.Schema)
		switch {
		case at < 0:
			fields = append(fields, f)
		case !fields[at].Equal(f.Type):
			fields[at].Type = schema.Of(schema.Auto)
		}
	}
	return fields, nil
}

// counterpart returns the position in other of field i of s, or -1. That goes by its name, unless it has none or shares it.
func counterpart(s schema.Schema, i int, other schema.Schema) int {
	if i < len(other) && other[i].Name == s[i].Name {
		return i
	}
	if s[i].Name == "" {
		return -1
	}
	return slices.Index(other.Names(), s[i].Name)
}

// withChange puts the field "change" in front, under a name that no other has.
func withChange(fields schema.Schema) schema.Schema {
	if !fields.Known() {
		return nil
	}
	name := "change"
	for slices.Contains(fields.Names(), name) {
		name += "_"
	}
	return slices.Concat(schema.Schema{{Name: name, Type: schema.Of(schema.Chararray)}}, fields)
}

// aligner returns the function that gives an input's rows the common fields.
func (d *diff) aligner(in diffInput) func(*column.Batch) *column.Batch {
	fields := d.layout.Schema
	if slices.EqualFunc(fields, in.Schema, func(a, b schema.Field) bool { return a.Name == b.Name && a.Equal(b.Type) }) {
		return func(b *column.Batch) *column.Batch { return b }
	}
	sources := make([]int, len(fields))
	for i := range fields {
		sources[i] = counterpart(fields, i, in.Schema)
	}
	return func(b *column.Batch) *column.Batch {
		return column.Computed(b.N, len(fields), func(ctx *column.Context, i int, rows []int32) *column.Column {
			if sources[i] < 0 {
				return column.Repeat(ctx, fields[i].Kind, value.Value{}, column.Count(rows, b.N))
			}
			c := b.Select(ctx, rows).Column(ctx, sources[i])
			if in.Schema[sources[i]].Equal(fields[i].Type) {
				return c
			}
			return column.Cast(ctx, column.Cast(ctx, c, schema.Of(schema.Chararray)), fields[i].Type)
		})
	}
}

func (d *diff) compare(inputs []diffInput) error {
	tally, encoder := newTally(d.call), d.layout.Encoder()
	defer tally.free()
	for i, in := range inputs {
		align := d.aligner(in)
		err := in.Each(func(w *stream.Worker, b *column.Batch) error {
			return tally.add(w, encoder.Lines(w.Context, align(in.close(w.Context, b))), int64(2*i-1))
		})
		if err != nil {
			return err
		}
	}
	return tally.each(d.addChanges)
}

// addChanges sorts lines that came, if their counts are positive, or else went.
func (d *diff) addChanges(w *stream.Worker, lines []string, counts []int64) error {
	defer w.Release(w.Mark())
	keys := d.order.Encode(w.Context, expr.EvalAll(w.Context, d.keys, d.layout.Unpack(w.Context, lines)))
	payloads := w.Strs(len(lines))
	for i, line := range lines {
		rank, sign := byte(0), "-\t"
		if counts[i] > 0 {
			rank, sign = 1, "+\t"
		}
		// The line orders rows of equal keys, whose places in the input are not kept.
		keys[i] = w.Keep(append(append(append(append(w.Scratch(), keys[i]...), rank), line...), '\n'))
		payloads[i] = w.Keep(append(append(w.Scratch(), sign...), line...))
		counts[i] = max(counts[i], -counts[i])
	}
	for len(keys) > 0 {
		if err := d.changes.Add(w.ID, keys, payloads, 0); err != nil {
			return err
		}
		left := 0
		for i := range keys {
			if counts[i] > 1 {
				keys[left], payloads[left], counts[left] = keys[i], payloads[i], counts[i]-1
				left++
			}
		}
		keys, payloads = keys[:left], payloads[:left]
	}
	return nil
}

func (d *diff) write(out *command.Output, layout *stream.Layout) error {
	partitions, err := d.changes.Finish()
	if err != nil {
		return err
	}
	return d.call.Pool.Each(partitions, func(w *stream.Worker, partition int) error {
		w.KeepTurn = true // a partition has several batches
		return d.changes.Read(w.ID, partition, func(b *spill.Batch) error {
			defer w.Release(w.Mark())
			return out.Write(w, layout.Unpack(w.Context, b.Payloads))
		})
	})
}
