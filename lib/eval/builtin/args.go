package builtin

import (
	"errors"
	"fmt"
	"iter"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Args is one worker's view of a call: the batch at hand, the memory for results, and its own state.
type Args struct {
	*column.Context
	// N is the number of rows.
	N int
	// State is the code's to keep between batches.
	State any

	bound   *Bound
	call    *Call
	columns []*column.Column
	row     int    // the row that an adapter is at
	nulls   []bool // the rows whose result is null
	// kept holds the adapters' buffers and caches: one for each argument, and one for the result.
	kept []any
}

func (b *Bound) begin(ctx *column.Context, args []*column.Column, n int) *Args {
	a := column.Local(ctx, b, func() *Args {
		return &Args{Context: ctx, bound: b, call: &b.call, kept: make([]any, len(b.Params)+1)}
	})
	a.N, a.columns, a.nulls, a.row = n, args, nil, 0
	return a
}

// Pieces are the items of a bag in each row, where each item is a tuple of one field.
type Pieces struct {
	Field *column.Column
	// Owners says which row each item belongs to.
	Owners []int32
	// Nulls marks the rows whose bag is null. It is nil if there are none.
	Nulls []bool
}

// HasPieces reports whether EvalPieces may be used.
func (b *Bound) HasPieces() bool { return b.form.pieces != nil }

// EvalPieces is Eval for a caller that would take the bags apart again, as FLATTEN does.
func (b *Bound) EvalPieces(ctx *column.Context, args []*column.Column, n int) Pieces {
	return b.form.pieces(b.begin(ctx, args, n))
}

// Streams reports whether Stream may be used.
func (b *Bound) Streams() bool { return b.form.Stream != nil }

// Stream calls the function on one group, whose bag comes in pieces.
func (b *Bound) Stream(ctx *column.Context, args []value.Value, pieces iter.Seq[value.Value]) *column.Column {
	if b.Sequential && ctx.TakeTurn != nil {
		ctx.TakeTurn()
	}
	return b.form.Stream(ctx, args, pieces)
}

// Eval calls the function on n rows. An argument that is a constant may be nil.
func (b *Bound) Eval(ctx *column.Context, args []*column.Column, n int) *column.Column {
	a := b.begin(ctx, args, n)
	if b.Sequential && ctx.TakeTurn != nil {
		ctx.TakeTurn()
	}
	out := b.form.Kernel(a)
	if b.Result.Kind == schema.Auto {
		out = asAuto(ctx, out)
	}
	source := a.source()
	if source != nil {
		out = ctx.Header(*out)
		out.MadeFrom(source)
	}
	return out
}

// asAuto turns a result into the kinds that auto has at run time. As in a field, empty text is null.
func asAuto(ctx *column.Context, c *column.Column) *column.Column {
	switch c.Kind {
	case schema.Int:
		return c.As(ctx, schema.Long)
	case schema.Double:
		out := ctx.New(schema.Any, c.N)
		for i, f := range c.Floats {
			out.Vals[i] = value.Fraction(schema.Real, f)
			if c.IsNull(i) {
				out.Vals[i] = value.Value{}
			}
		}
		return out
	case schema.Chararray:
		out := c.As(ctx, schema.Auto)
		out.Nulls = nil
		for i, s := range out.Strs {
			if s == "" {
				out.SetNull(ctx, i)
			}
		}
		return out
	}
	return c
}

// Column returns argument i for every row, even if it is a constant.
func (a *Args) Column(i int) *column.Column {
	constant := a.call.Consts[i]
	if constant != nil {
		return column.Repeat(a.Context, a.bound.Params[i].Kind, *constant, a.N)
	}
	return a.columns[i]
}

// source returns the first argument that may lead back to the input, for messages.
func (a *Args) source() *column.Column {
	for i, c := range a.columns {
		if a.call.Consts[i] == nil {
			return c
		}
	}
	return nil
}

// setNull makes the result of a row null.
func (a *Args) setNull(row int) {
	if a.nulls == nil {
		a.nulls = a.Bools(a.N)
	}
	a.nulls[row] = true
}

func (a *Args) isNull(row int) bool { return a.nulls != nil && a.nulls[row] }

// fail stops the run with an error that names the function and the place of the row at hand.
func (a *Args) fail(err error) {
	if a.Err() != nil {
		return
	}
	place := ""
	source := a.source()
	if source != nil && a.row < source.N {
		place = source.Where(a.row)
	}
	a.Fail(fmt.Errorf("%s: %w%s", a.bound.name, err, place))
}

// unreadable counts argument i of the row at hand for the closing warning, as not being a wanted thing.
// An empty field is no fault.
func (a *Args) unreadable(i int, wanted string) {
	constant := a.call.Consts[i]
	if constant != nil {
		a.Bad(&column.Column{}, a.row, *constant, wanted)
		return
	}
	c := a.columns[i]
	if !c.IsNull(a.row) {
		a.Bad(c, a.row, c.Value(a.row), wanted)
	}
}

// unreadableNumber is unreadable for a number. One in disguise stops the run.
func (a *Args) unreadableNumber(i int, wanted string) {
	c := a.columns[i]
	if a.call.Consts[i] == nil && a.call.Args[i].Kind == schema.Auto && c.Value(a.row).Kind.IsText() {
		if a.RefuseDisguised(c, a.row, value.Text(schema.Auto, c.Value(a.row).Str())) {
			return
		}
	}
	a.unreadable(i, wanted)
}

// untypedText boxes text for a place that has no declared type, such as a piece of STRSPLIT.
func (a *Args) untypedText(s string) value.Value {
	switch {
	case a.call.Settings.Rules.UntypedIsBytearray:
		return value.Chararray(s)
	case s == "":
		return value.Value{}
	}
	return value.Text(schema.Auto, s)
}

// state returns the worker's own T for this call, which starts as the zero T.
func state[T any](a *Args) *T { return keptIn[T](&a.State) }

func keptIn[T any](place *any) *T {
	kept, ok := (*place).(*T)
	if !ok {
		kept = new(T)
		*place = kept
	}
	return kept
}

var errOverflow = errors.New("integer overflow")

// overflowed fails the run, unless the script asks for integers to wrap.
func (a *Args) overflowed() {
	if a.call.Settings.Properties["pig.overflow"] != "wrap" {
		a.fail(errOverflow)
	}
}

// cast converts a value inside the first argument. What can't be read is null, and is counted.
func (a *Args) cast(v value.Value, kind schema.Kind) value.Value {
	result, ok := value.Cast(&a.Arena, v, schema.Of(kind))
	if !ok {
		a.unreadable(0, "a bag of "+kind.String()+" values")
	}
	return result
}
