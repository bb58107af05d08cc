package expr

import (
	"iter"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Transform is a step that is Go code, for a change of the rows' shape that no expression can spell.
type Transform struct {
	// Filter is empty, and only makes this a syntax.Step.
	syntax.Filter
	// Schema is that of the results.
	Schema schema.Schema
	// Fanout is about how many results a row gives, if that is not one. The step then gets a batch in slices.
	Fanout int
	// Apply returns the results, and the row that each came from, or nil for the same row.
	Apply func(ctx *column.Context, b *column.Batch) (results *column.Batch, from []int32)
}

type transformer struct {
	*Transform
	scope *scope
}

func (t *transformer) input() *scope { return t.scope }

func (t *transformer) run(ctx *column.Context, f *frame, _ int) iter.Seq2[*column.Batch, []int32] {
	return func(yield func(*column.Batch, []int32) bool) { yield(t.Apply(ctx, f.Batch)) }
}
