package command

import (
	"slices"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

var nullPart = heavy.NewPart[func(schema.Schema, []string) syntax.Step]("--null", "-null")

// RegisterNull fills the heavy part of --null.
func RegisterNull() { nullPart.Register(nullStep) }

// nullStep is --null. It is a step and no part of a reader, so that it works on every format and on streams.
func nullStep(fields schema.Schema, texts []string) syntax.Step {
	return &expr.Transform{Schema: fields, Apply: func(_ *column.Context, b *column.Batch) (*column.Batch, []int32) {
		return column.NewBatch(&nulledRows{b, texts}, b.N), nil
	}}
}

// nulledRows is a column.Source in which the fields that have one of the texts are null.
type nulledRows struct {
	rows  *column.Batch
	texts []string
}

func (n *nulledRows) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	c := n.rows.Select(ctx, rows).Column(ctx, i)
	var nulled *column.Column
	for row := range c.N {
		v := c.Value(row)
		if v.IsNull() || v.Kind.IsNested() || !slices.Contains(n.texts, v.Text(&ctx.Arena)) {
			continue
		}
		if nulled == nil {
			nulled = ctx.New(c.Kind, c.N)
			nulled.MadeFrom(c)
			for other := range c.N {
				nulled.Set(ctx, other, c.Value(other))
			}
		}
		nulled.SetNull(ctx, row)
	}
	if nulled == nil {
		return c
	}
	return nulled
}

func (n *nulledRows) Widths(ctx *column.Context, rows []int32) []int32 {
	return n.rows.Select(ctx, rows).Widths(ctx)
}

func (n *nulledRows) HasExtraCells(ctx *column.Context) bool { return n.rows.HasExtraCells(ctx) }

// Place keeps $NR and $FILENAME known.
func (n *nulledRows) Place(row int) column.Place {
	source, rows := n.rows.Source()
	placer, ok := source.(column.Placer)
	if !ok {
		return column.Place{}
	}
	if rows != nil {
		row = int(rows[row])
	}
	return placer.Place(row)
}
