package column

import (
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Computed returns a batch of n rows and the given width, whose columns come from field
// on first use, as in Source.Field.
func Computed(n, width int, field func(ctx *Context, i int, rows []int32) *Column) *Batch {
	return NewBatch(&computedSource{n, width, field}, n)
}

type computedSource struct {
	n, width int
	field    func(ctx *Context, i int, rows []int32) *Column
}

func (s *computedSource) Field(ctx *Context, i int, rows []int32) *Column {
	if i >= s.width {
		return Repeat(ctx, schema.Auto, value.Value{}, Count(rows, s.n))
	}
	return s.field(ctx, i, rows)
}

func (s *computedSource) Widths(ctx *Context, rows []int32) []int32 {
	return SameWidths(ctx, s.width, Count(rows, s.n))
}

// Count returns how many of a source's n rows the given rows pick.
func Count(rows []int32, n int) int {
	if rows == nil {
		return n
	}
	return len(rows)
}

// SameWidths returns the widths of n rows that are all as wide.
func SameWidths(ctx *Context, width, n int) []int32 {
	widths := ctx.Rows(n)
	for i := range widths {
		widths[i] = int32(width)
	}
	return widths
}

// FromColumns returns a batch of n rows with the given columns.
func FromColumns(n int, columns ...*Column) *Batch {
	return Computed(n, len(columns), func(ctx *Context, i int, rows []int32) *Column {
		return columns[i].Gather(ctx, rows)
	})
}

// TuplesOf returns a column of n tuples with the given fields.
func TuplesOf(ctx *Context, n int, fields []*Column) *Column {
	c := ctx.Header(Column{Kind: schema.Any, N: n, Vals: FromColumns(n, fields...).evenTuples(ctx, len(fields))})
	c.fields = fields
	return c
}

// KnownField returns field i of a column of tuples, or nil if it would have to be taken out of each.
func (c *Column) KnownField(i int) *Column {
	if i < len(c.fields) {
		return c.fields[i]
	}
	return nil
}

// Beside returns the first leftWidth fields of left, followed by rightWidth fields of right.
// Both batches have the same number of rows.
func Beside(left *Batch, leftWidth int, right *Batch, rightWidth int) *Batch {
	return NewBatch(&besideSource{left, right, leftWidth, leftWidth + rightWidth}, left.N)
}

type besideSource struct {
	left, right      *Batch
	leftWidth, width int
}

func (s *besideSource) Field(ctx *Context, i int, rows []int32) *Column {
	switch {
	case i < s.leftWidth:
		return s.left.Select(ctx, rows).Column(ctx, i)
	case i < s.width:
		return s.right.Select(ctx, rows).Column(ctx, i-s.leftWidth)
	}
	return Repeat(ctx, schema.Auto, value.Value{}, Count(rows, s.left.N))
}

func (s *besideSource) Widths(ctx *Context, rows []int32) []int32 {
	return SameWidths(ctx, s.width, Count(rows, s.left.N))
}

// CanSkip implements Skippable.
func (s *besideSource) CanSkip(i int) bool {
	if i < s.leftWidth {
		return s.left.CanSkip(i)
	}
	return s.right.CanSkip(i - s.leftWidth)
}

// FromTuples returns a batch with a row for each tuple; a null is a row of no fields.
// Fields that the schema does not reach have the kind untyped.
func FromTuples(tuples []value.Value, s schema.Schema, untyped schema.Kind) *Batch {
	return NewBatch(&tupleSource{tuples, s, untyped}, len(tuples))
}

type tupleSource struct {
	tuples  []value.Value
	schema  schema.Schema
	untyped schema.Kind
}

func (s *tupleSource) Field(ctx *Context, i int, rows []int32) *Column {
	rows = OrAll(ctx, rows, len(s.tuples))
	declared := s.schema.TypeAt(i, s.untyped).Kind
	if declared.IsText() {
		if c := s.textField(ctx, i, rows, declared); c != nil {
			return c
		}
	}
	vals := ctx.Values(len(rows))
	for at, row := range rows {
		vals[at] = s.tuples[row].Field(i)
	}
	return FromValues(ctx, declared, vals)
}

// textField takes the field in one pass, unless some value is not of the declared kind.
func (s *tupleSource) textField(ctx *Context, i int, rows []int32, declared schema.Kind) *Column {
	c := ctx.New(declared, len(rows))
	for at, row := range rows {
		switch v := s.tuples[row].Field(i); {
		case v.Kind == declared && !v.IsQuoted():
			c.Strs[at] = v.Str()
		case v.IsNull():
			c.SetNull(ctx, at)
		default:
			return nil
		}
	}
	return c
}

func (s *tupleSource) Widths(ctx *Context, rows []int32) []int32 {
	rows = OrAll(ctx, rows, len(s.tuples))
	widths := ctx.Rows(len(rows))
	for at, row := range rows {
		widths[at] = int32(len(s.tuples[row].Items()))
	}
	return widths
}
