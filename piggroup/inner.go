package piggroup

import (
	"sort"
	"sync/atomic"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/io/stream"
)

// A COGROUP keeps only the keys that every INNER input has. So those inputs are read first, and a Bloom filter of
// their keys drops the rows of later inputs before their other fields are parsed. The merger drops what slips through.

// innerFilterShare is the part of the budget that each of up to two filters may take.
const innerFilterShare = 32

// innerFilter has the keys that may still be in the result.
type innerFilter struct {
	*grouping
	// known is nil until an INNER input has been read. next is being filled with the keys of the input at hand.
	known, next *hash.Bloom
	// seen and dropped count the rows of the input at hand.
	seen, dropped atomic.Int64
}

// mayFilterByInner reports whether it makes no difference in which order inputs are read, and whether all rows are.
// A key that is kept in an accumulator is written as in the first input that has it.
func (g *grouping) mayFilterByInner() bool {
	return len(g.keys.types) > 0 && g.keys.kept == 0 && !g.inOrder && !g.partial
}

// readingOrder returns the inputs, with the INNER ones first and the smaller of those before the larger.
func (g *grouping) readingOrder() []int {
	var inner, outer []int
	for input, s := range g.sources {
		if s.inner && g.mayFilterByInner() {
			inner = append(inner, input)
		} else {
			outer = append(outer, input)
		}
	}
	sort.SliceStable(inner, func(i, j int) bool { return g.sources[inner[i]].size < g.sources[inner[j]].size })
	return append(inner, outer...)
}

// read passes the rows of an input that may be in the result to visit.
func (f *innerFilter) read(input int, isLast bool, visit keyVisitor) error {
	s := f.sources[input]
	if s.inner && !isLast && f.mayFilterByInner() {
		f.next = hash.NewBloom(f.workers(), f.memory/innerFilterShare)
	}
	if f.known == nil && f.next == nil {
		return s.each(visit)
	}
	f.seen.Store(0)
	f.dropped.Store(0)
	err := s.each(func(w *stream.Worker, b *column.Batch, keys []*column.Column) error {
		b, keys = f.apply(w, b, keys)
		if b.N == 0 {
			return nil
		}
		return visit(w, b, keys)
	})
	if f.next != nil && f.next.Build() {
		f.free()
		f.known = f.next
	}
	f.next = nil
	return err
}

func (f *innerFilter) apply(w *stream.Worker, b *column.Batch, keys []*column.Column) (*column.Batch, []*column.Column) {
	ctx, tests := w.Context, f.known != nil && f.paysToTest(b.N)
	if !tests && f.next == nil {
		return b, keys
	}
	hashKeys := hash.Keys(ctx, f.keys.types, keys)
	if tests {
		rows := f.known.Select(ctx, hashKeys)
		f.dropped.Add(int64(b.N - len(rows)))
		if len(rows) < b.N {
			f.keys.encoder.SurveyAll(ctx, keys) // the dropped keys, too, say how to read dates
			b, keys = b.Filter(ctx, rows), gatherColumns(ctx, keys, rows)
			hashKeys = pick(ctx, (*column.Context).Strs, hashKeys, rows)
		}
	}
	if f.next != nil {
		f.next.Add(w.ID, hashKeys)
	}
	return b, keys
}

// paysToTest reports whether the filter has dropped enough rows so far. If not, it is still tried now and then.
func (f *innerFilter) paysToTest(rows int) bool {
	const oneIn = 16
	seen := f.seen.Add(int64(rows))
	return f.dropped.Load() >= seen/oneIn/2 || seen/trialRows%oneIn == 0
}

func (f *innerFilter) free() {
	if f.known != nil {
		f.known.Free()
	}
}
