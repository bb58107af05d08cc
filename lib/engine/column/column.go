// Package column holds rows a column at a time: dense typed columns, batches that
// make their columns on first use, and the context in which a worker computes them.
package column

import (
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Column is N values of one kind. A finished column is never changed, so columns may share slices.
type Column struct {
	// Kind says which slice holds the values: see kindFor.
	Kind schema.Kind
	N    int
	// Nulls marks the null rows; nil means that there are none.
	// A null row holds "" in Strs and any number in Ints or Floats. Vals holds its own nulls, and has no Nulls.
	Nulls  []bool
	Ints   []int64       // boolean, int, long
	Floats []float64     // float, double
	Strs   []string      // chararray, bytearray, auto
	Vals   []value.Value // Any

	origin   origin
	numbers  *Column          // the result of Numbers, which several aggregates may ask for
	decimals *parsedDecimals  // likewise of Decimals
	exact    *number.Decimals // what FromDecimals boxed
	// sourceText is the text that SourceText returns. A gathered column looks it up only when asked.
	sourceText   []string
	gatheredFrom *Column
	gathered     []int32
	// dictionary is set by MarkDictionary.
	dictionary uint64
	// fields are the columns from which TuplesOf made this one.
	fields []*Column
}

// kindFor returns the kind of column that holds values of kind k: k itself if they are unboxed, else Any.
func kindFor(k schema.Kind) schema.Kind {
	if k >= schema.Boolean && k <= schema.Double || k.IsText() {
		return k
	}
	return schema.Any
}

// New returns a column for n values of the given kind, all of which the caller must set.
func (ctx *Context) New(kind schema.Kind, n int) *Column {
	c := ctx.Header(Column{Kind: kindFor(kind), N: n})
	switch c.Kind {
	case schema.Boolean, schema.Int, schema.Long:
		c.Ints = ctx.Ints(n)
	case schema.Float, schema.Double:
		c.Floats = ctx.Floats(n)
	case schema.Any:
		c.Vals = ctx.Values(n)
	default:
		c.Strs = ctx.Strs(n)
	}
	return c
}

// Header returns a column made of existing slices.
func (ctx *Context) Header(parts Column) *Column {
	c := &ctx.columns.Take(1)[0]
	*c = parts
	c.numbers, c.decimals, c.exact, c.sourceText, c.gatheredFrom, c.fields = nil, nil, nil, nil, nil, nil
	c.dictionary = 0
	return c
}

// IsNull reports whether row i is null.
func (c *Column) IsNull(i int) bool {
	if c.Kind == schema.Any {
		return c.Vals[i].IsNull()
	}
	return c.Nulls != nil && c.Nulls[i]
}

// SetNull makes row i of an unfinished column null.
func (c *Column) SetNull(ctx *Context, i int) {
	if c.Kind == schema.Any {
		c.Vals[i] = value.Value{}
		return
	}
	if c.Nulls == nil {
		c.Nulls = ctx.Bools(c.N)
	}
	c.Nulls[i] = true
	if c.Strs != nil {
		c.Strs[i] = ""
	}
}

// Value returns row i in a box.
func (c *Column) Value(i int) value.Value {
	switch {
	case c.Kind == schema.Any:
		return c.Vals[i]
	case c.Nulls != nil && c.Nulls[i]:
		return value.Value{}
	case c.Kind <= schema.Long:
		return value.Whole(c.Kind, c.Ints[i])
	case c.Kind <= schema.Double:
		return value.Fraction(c.Kind, c.Floats[i])
	}
	return value.Text(c.Kind, c.Strs[i])
}

// Set stores v, which is null or of the column's kind, in row i of an unfinished column.
func (c *Column) Set(ctx *Context, i int, v value.Value) {
	switch {
	case c.Kind == schema.Any:
		c.Vals[i] = v
	case v.IsNull():
		c.SetNull(ctx, i)
	case c.Kind <= schema.Long:
		c.Ints[i] = v.Int64()
	case c.Kind <= schema.Double:
		c.Floats[i] = v.Float64()
	default:
		c.Strs[i] = v.Str()
	}
}

// Boxed returns every row in a box.
func (c *Column) Boxed(ctx *Context) []value.Value {
	if c.Kind == schema.Any {
		return c.Vals
	}
	vals := ctx.Values(c.N)
	c.box(vals, 1)
	return vals
}

// box puts row i in vals[i*stride].
func (c *Column) box(vals []value.Value, stride int) {
	switch kind := c.Kind; {
	case kind == schema.Any:
		for i, v := range c.Vals {
			vals[i*stride] = v
		}
	case kind <= schema.Long:
		for i, n := range c.Ints {
			vals[i*stride] = value.Whole(kind, n)
		}
	case kind <= schema.Double:
		for i, f := range c.Floats {
			vals[i*stride] = value.Fraction(kind, f)
		}
	default:
		for i, s := range c.Strs {
			vals[i*stride] = value.Text(kind, s)
		}
	}
	for i, null := range c.Nulls {
		if null {
			vals[i*stride] = value.Value{}
		}
	}
}

// FromValues returns a column of the values, whose declared kind is given. It is unboxed where they allow:
// untyped values that are all text, or all of one other kind, take that kind's column.
func FromValues(ctx *Context, declared schema.Kind, vals []value.Value) *Column {
	kind := kindFor(declared)
	if declared.IsUntyped() {
		kind = commonKind(declared, vals)
	}
	if kind == schema.Any {
		return ctx.Header(Column{Kind: kind, N: len(vals), Vals: vals})
	}
	c := ctx.New(kind, len(vals))
	for i, v := range vals {
		if v.Kind != kind && !v.IsNull() && !declared.IsUntyped() {
			// A function may return other than it declares, as STRSPLIT's pieces under AS do.
			v = castValue(ctx, c, i, v, schema.Of(declared))
		}
		c.Set(ctx, i, v)
	}
	return c
}

func commonKind(untyped schema.Kind, vals []value.Value) schema.Kind {
	found := schema.Null
	for _, v := range vals {
		if v.IsQuoted() {
			return schema.Any // only a box keeps that
		}
		if v.Kind != found && !v.IsNull() {
			if found != schema.Null {
				return schema.Any
			}
			found = v.Kind
		}
	}
	switch {
	case found == schema.Null || found.IsUntyped():
		return untyped
	case untyped == schema.Auto && found != schema.Long:
		return schema.Any
	}
	return kindFor(found)
}

// Repeat returns a column that holds v, of the declared kind, n times.
func Repeat(ctx *Context, declared schema.Kind, v value.Value, n int) *Column {
	one := ctx.Values(1)
	one[0] = v
	rows := ctx.Rows(n)
	clear(rows)
	return FromValues(ctx, declared, one).Gather(ctx, rows)
}

// Gather returns the given rows of c, which may repeat. Nil means every row.
func (c *Column) Gather(ctx *Context, rows []int32) *Column {
	if rows == nil {
		return c
	}
	out := ctx.New(c.Kind, len(rows))
	out.origin, out.gatheredFrom, out.gathered = origin{from: c, rows: rows}, c, rows
	gather(out.Ints, c.Ints, rows)
	gather(out.Floats, c.Floats, rows)
	gather(out.Strs, c.Strs, rows)
	gather(out.Vals, c.Vals, rows)
	if c.Nulls != nil {
		out.Nulls = ctx.bools.Take(len(rows))
		gather(out.Nulls, c.Nulls, rows)
	}
	return out
}

func gather[T any](dst, src []T, rows []int32) {
	for i, row := range rows[:len(dst)] {
		dst[i] = src[row]
	}
}

// Part is a column and the rows of a larger one that it belongs in.
type Part struct {
	Rows   []int32
	Column *Column
}

// Scatter returns n rows of the declared kind, put together from parts that do not overlap.
// A row that no part has is null.
func Scatter(ctx *Context, declared schema.Kind, n int, parts ...Part) *Column {
	kind, filled := kindFor(declared), 0
	for _, part := range parts {
		if filled == 0 {
			kind = part.Column.Kind
		} else if part.Column.N > 0 && part.Column.Kind != kind {
			kind = schema.Any
		}
		filled += part.Column.N
	}
	out := ctx.New(kind, n)
	if filled < n {
		for i := range n {
			out.SetNull(ctx, i)
		}
	}
	for _, part := range parts {
		c := part.Column
		if kind == schema.Any {
			scatter(out.Vals, c.Boxed(ctx), part.Rows)
			continue
		}
		scatter(out.Ints, c.Ints, part.Rows)
		scatter(out.Floats, c.Floats, part.Rows)
		scatter(out.Strs, c.Strs, part.Rows)
		if c.Nulls != nil && out.Nulls == nil {
			out.Nulls = ctx.Bools(n)
		}
		if out.Nulls != nil {
			for i, row := range part.Rows {
				out.Nulls[row] = c.Nulls != nil && c.Nulls[i]
			}
		}
	}
	return out
}

func scatter[T any](dst, src []T, rows []int32) {
	for i, row := range rows[:len(src)] {
		dst[row] = src[i]
	}
}
