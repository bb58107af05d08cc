package expr

import (
	"iter"

	"pigpipe/lib/engine/column"
)

// A step that makes much of each row takes a batch in slices, and frees each one's results before the next.
const (
	// A GENERATE of more than wideRow fields makes about sliceCells values at a time.
	wideRow, sliceCells = 256, 1 << 19
	leastSliceRows      = 64
	// smallCross is the most pairs that the held CROSSes of a row may have for it to share a slice with other rows.
	smallCross = 128
)

// takesSlices reports whether a step may have no room for a whole batch.
func takesSlices(st step) bool { return st.input().crosses.held() || mostRows(st) < pieceRows }

// mostRows returns how many rows a step should put out at a time.
func mostRows(st step) int {
	if g, ok := st.(*generator); ok && len(g.schema) > wideRow {
		return max(sliceCells/len(g.schema), leastSliceRows)
	}
	if t, ok := st.(*transformer); ok && max(t.Fanout, len(t.Schema)/wideRow) > 1 {
		return max(pieceRows/max(t.Fanout, len(t.Schema)/wideRow), 1)
	}
	return pieceRows
}

// slicesFor yields the start and end of each slice in which a step takes a batch.
func slicesFor(ctx *column.Context, st step, b *column.Batch) iter.Seq2[int, int] {
	most, pairs := mostRows(st), st.input().crosses.pairs(ctx, b)
	return func(yield func(start, end int) bool) {
		for start := 0; start < b.N; {
			end := min(start+most, b.N)
			if pairs != nil {
				end = start + smallRows(pairs[start:end])
			}
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// smallRows returns how many of some rows, given their CROSSes' sizes, fit in one slice. That is at least one.
func smallRows(pairs []int64) int {
	total := int64(0)
	for row, n := range pairs {
		total += n
		if n > smallCross || total > pieceRows {
			return max(row, 1)
		}
	}
	return len(pairs)
}

// pairs returns a bound on the size of each row's CROSSes, as far as it is small. It returns nil if none is held.
func (c crosses) pairs(ctx *column.Context, b *column.Batch) []int64 {
	if !c.held() {
		return nil
	}
	const large = smallCross + 1
	totals, products, sizes := ctx.Ints(b.N), ctx.Ints(b.N), ctx.Ints(b.N)
	clear(totals)
	for _, bags := range c.ceilings {
		for row := range products {
			products[row] = 1
		}
		for _, bag := range bags {
			bag.countItems(ctx, b, sizes, large)
			for row, size := range sizes {
				products[row] = min(products[row]*size, large)
			}
		}
		for row, product := range products {
			totals[row] += product
		}
	}
	return totals
}

// countItems sets the size of each row's bag, for a relation that is a field of the rows. For nil it sets unknown.
func (r *relation) countItems(ctx *column.Context, b *column.Batch, sizes []int64, unknown int64) {
	if r == nil {
		for row := range sizes {
			sizes[row] = unknown
		}
		return
	}
	clear(sizes)
	for _, owner := range r.items(ctx, &frame{Batch: b}).owners {
		sizes[owner]++
	}
}
