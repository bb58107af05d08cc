package parquet

import (
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// groupRows is the source of a batch: n rows of a group, from start on.
type groupRows struct {
	*group
	start int64
	n     int
}

func (r *groupRows) Widths(ctx *column.Context, rows []int32) []int32 {
	return column.SameWidths(ctx, len(r.file.fields), column.Count(rows, r.n))
}

func (r *groupRows) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	kind := schema.Auto
	if i < len(r.file.fields) {
		field := r.file.fields[i]
		c, err := r.column(ctx, field, rows)
		if err == nil {
			return c
		}
		ctx.Fail(r.file.input.Error(r.explain(field.Name, err)))
		kind = field.Kind
	}
	return column.Repeat(ctx, kind, value.Value{}, column.Count(rows, r.n))
}

// Codes implements column.Coded. It leaves errors for Field to report.
func (r *groupRows) Codes(ctx *column.Context, i int, rows []int32) column.Codes {
	defer recoverDamage(new(error))
	if i >= len(r.file.fields) || r.file.fields[i].children != nil {
		return column.Codes{}
	}
	start, end, rows := r.span(ctx, rows, false)
	return r.chunk(r.file.fields[i].leaf).codes(ctx, start, end, rows)
}

// span returns the group's rows that must be read for some of the batch's, and where among them those are.
// A few rows may need only some of the pages, and a nested field is built for all the rows between them.
func (r *groupRows) span(ctx *column.Context, rows []int32, isNested bool) (start, end int64, picks []int32) {
	const sparse = 8
	if rows == nil || len(rows) >= r.n/sparse && !isNested {
		return r.start, r.start + int64(r.n), rows
	}
	least, shifted := slices.Min(rows), ctx.Rows(len(rows))
	for i, row := range rows {
		shifted[i] = row - least
	}
	return r.start + int64(least), r.start + int64(slices.Max(rows)) + 1, shifted
}

func (r *groupRows) column(ctx *column.Context, field *node, rows []int32) (_ *column.Column, err error) {
	defer recoverDamage(&err)
	if rows != nil && len(rows) == 0 {
		return ctx.New(field.Kind, 0), nil
	}
	start, end, rows := r.span(ctx, rows, field.children != nil)
	if field.children == nil {
		e, err := r.chunk(field.leaf).read(ctx, start, end, rows)
		return e.Column, err
	}
	a := assembler{ctx: ctx, leaves: map[*leaf]entries{}}
	a.read = func(l *leaf) (entries, error) { return r.chunk(l).read(ctx, start, end, nil) }
	values, err := a.values(field, slots{})
	if err != nil {
		return nil, err
	}
	if int64(len(values)) != end-start {
		return nil, errMisaligned
	}
	return ctx.Header(column.Column{Kind: schema.Any, N: len(values), Vals: values}).Gather(ctx, rows), nil
}
