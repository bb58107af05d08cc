package column

import (
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Source is where a batch gets its columns. In every method rows picks, and may repeat,
// the source's rows; nil means all of them.
type Source interface {
	// Field returns field i, which is null in rows that are too narrow to have it.
	Field(ctx *Context, i int, rows []int32) *Column
	// Widths returns each row's number of fields.
	Widths(ctx *Context, rows []int32) []int32
}

// LineSource is a source whose rows are still the lines that were read.
type LineSource interface {
	Source
	Placer
	// Lines returns the lines without their ends.
	Lines(ctx *Context, rows []int32) []string
}

// Skippable is a source that knows which of its fields need not be made just for their warnings.
type Skippable interface {
	CanSkip(field int) bool
}

// Batch is N rows. It makes each column when that is first asked for, and only for its own rows,
// so a field that nothing uses is never parsed and kernels never meet a selection vector.
type Batch struct {
	N int

	source  Source
	rows    []int32 // in the source
	parent  *Batch
	picked  []int32 // in the parent
	columns []*Column
	// far has the first few fields that lie well past the end of columns. Each expression of a wide GENERATE may
	// read one through a batch of its own, and a place for all the fields before it would take quadratic time.
	far []farField
	// attached are the columns that Attach gave it.
	attached []*Column
}

type farField struct {
	field  int
	column *Column
}

const farGap, mostFar = 64, 8

// NewBatch returns a batch of all n rows of a source.
func NewBatch(source Source, n int) *Batch { return &Batch{N: n, source: source} }

// Source returns the batch's source and which of its rows the batch has (nil for all).
func (b *Batch) Source() (Source, []int32) { return b.source, b.rows }

// Select returns a batch of the given rows, which may repeat. Nil means every row.
func (b *Batch) Select(ctx *Context, rows []int32) *Batch {
	if rows == nil {
		return b
	}
	return &Batch{N: len(rows), source: b.source, rows: Compose(ctx, b.rows, rows), parent: b, picked: rows}
}

// Filter is Select for rows that ascend without repeats, where keeping all of them is free.
func (b *Batch) Filter(ctx *Context, rows []int32) *Batch {
	if len(rows) == b.N {
		return b
	}
	return b.Select(ctx, rows)
}

// Slice returns the rows from start up to end.
func (b *Batch) Slice(ctx *Context, start, end int) *Batch {
	return b.Filter(ctx, ctx.AllRows(end)[start:])
}

// mostCached keeps a position such as $2000000000 from filling memory with the places of those before it.
const mostCached = 1 << 20

// Column returns field i.
func (b *Batch) Column(ctx *Context, i int) *Column {
	if c := b.cached(i); c != nil {
		return c
	}
	c := b.inherited(ctx, i)
	if c == nil {
		c = b.source.Field(ctx, i, b.rows)
	}
	if i >= mostCached {
		return c
	}
	b.cache(i, c)
	ctx.cached = append(ctx.cached, cacheEntry{batch: b, field: i})
	return c
}

// cached returns field i if it has been made, and else nil.
func (b *Batch) cached(i int) *Column {
	if i < len(b.columns) && b.columns[i] != nil {
		return b.columns[i]
	}
	for _, f := range b.far {
		if f.field == i {
			return f.column
		}
	}
	return nil
}

// cache keeps field i, or with nil forgets it.
func (b *Batch) cache(i int, c *Column) {
	for at := range b.far {
		if b.far[at].field == i {
			b.far[at].column = c
			return
		}
	}
	if i >= len(b.columns)+farGap && len(b.far) < mostFar {
		b.far = append(b.far, farField{i, c})
		return
	}
	if i >= len(b.columns) {
		b.columns = append(b.columns, make([]*Column, max(i+1-len(b.columns), 8))...)
	}
	b.columns[i] = c
}

// inherited returns field i if a larger batch has made it already, which saves parsing it again.
func (b *Batch) inherited(ctx *Context, i int) *Column {
	owner := b.parent
	for owner != nil && owner.cached(i) == nil {
		owner = owner.parent
	}
	if owner == nil {
		return nil
	}
	rows := b.picked
	for between := b.parent; between != owner; between = between.parent {
		rows = Compose(ctx, between.picked, rows)
	}
	return owner.cached(i).Gather(ctx, rows)
}

// CanSkip reports whether no warning is lost if field i is never made.
func (b *Batch) CanSkip(i int) bool {
	source, ok := b.source.(Skippable)
	return ok && source.CanSkip(i)
}

// Widths returns each row's number of fields.
func (b *Batch) Widths(ctx *Context) []int32 { return b.source.Widths(ctx, b.rows) }

// Tuples returns each row as a tuple: of the schema's fields, or of its own if that is unknown.
func (b *Batch) Tuples(ctx *Context, s schema.Schema) []value.Value {
	if from, ok := b.source.(*tupleSource); ok && !s.Known() {
		return ctx.Header(Column{Kind: schema.Any, N: len(from.tuples), Vals: from.tuples}).Gather(ctx, b.rows).Vals
	}
	if s.Known() {
		return b.evenTuples(ctx, len(s))
	}
	return b.tuplesOfWidths(ctx, b.Widths(ctx))
}

// HasExtraCells reports whether some row, as it was read, goes on past the fields that a header names.
func (b *Batch) HasExtraCells(ctx *Context) bool {
	source, ok := b.source.(interface{ HasExtraCells(*Context) bool })
	return ok && source.HasExtraCells(ctx)
}

// WholeTuples is Tuples for a writer, which keeps the extra cells too.
func (b *Batch) WholeTuples(ctx *Context, s schema.Schema) []value.Value {
	if !s.Known() || !b.HasExtraCells(ctx) {
		return b.Tuples(ctx, s)
	}
	widths := b.Widths(ctx)
	for row, width := range widths {
		widths[row] = max(width, int32(len(s)))
	}
	return b.tuplesOfWidths(ctx, widths)
}

func (b *Batch) tuplesOfWidths(ctx *Context, widths []int32) []value.Value {
	if b.N > 0 && slices.Min(widths) == slices.Max(widths) {
		return b.evenTuples(ctx, int(widths[0]))
	}
	tuples := ctx.Values(b.N)
	for row, width := range widths {
		tuples[row] = value.Tuple(ctx.Values(int(width)))
	}
	// Narrow rows drop out as the field number grows, so one very wide row costs only its own fields.
	rows, wide := ctx.AllRows(b.N), b
	for field, narrowest := 0, 0; ; field++ {
		if field == narrowest {
			rows, narrowest = widerThan(ctx, field, rows, widths)
			if len(rows) == 0 {
				return tuples
			}
			wide = b.Filter(ctx, rows)
		}
		c := wide.Column(ctx, field)
		for i, row := range rows {
			tuples[row].Items()[field] = c.Value(i)
		}
	}
}

// evenTuples returns tuples of one width, whose fields lie together.
func (b *Batch) evenTuples(ctx *Context, width int) []value.Value {
	tuples, fields := ctx.Values(b.N), ctx.Values(b.N*width)
	for row := range tuples {
		tuples[row] = value.Tuple(fields[row*width:][:width])
	}
	for i := range min(width, len(fields)) {
		b.Column(ctx, i).box(fields[i:], width)
	}
	return tuples
}

// widerThan returns those of the rows that have the given field, and the least of their widths.
func widerThan(ctx *Context, field int, rows, widths []int32) (kept []int32, narrowest int) {
	kept = ctx.Rows(len(rows))[:0]
	for _, row := range rows {
		if width := int(widths[row]); width > field {
			if len(kept) == 0 || width < narrowest {
				narrowest = width
			}
			kept = append(kept, row)
		}
	}
	return kept, narrowest
}
