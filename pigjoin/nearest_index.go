package pigjoin

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/io/stream"
)

// nearestIndex holds the right side of a nearestJoin in memory.
type nearestIndex struct {
	*nearestJoin
	keys hash.Table
	pile memory.Pile
	// rows are in input order.
	rows []indexedRow
	// sorted has the readable rows by group and span, and starts the start of each, which is all that a search reads.
	sorted []sortedRow
	starts []point
	// groups has where each group begins in those. A group is one family of one key.
	groups []int32
	// directories has one for each group of the first key that has rows. Without keys, those are all the groups.
	directories [families]*directory
}

type indexedRow struct {
	span
	// packed is in the pile, which keeps it alive.
	packed    string
	key       uint32
	isMatched atomic.Bool
}

type sortedRow struct {
	span
	packed string
	row    int32
	// outer is the place of the last row of the narrowest other span that holds this one, or noRow.
	outer int32
	// ties is how many rows before it match whenever it does.
	ties int32
}

const noRow = -1

func newNearestIndex(n *nearestJoin) *nearestIndex {
	return &nearestIndex{nearestJoin: n, pile: memory.Pile{Limit: n.call.Memory() / 2}}
}

func groupOf(key uint32, f family) int { return int(key)*families + int(f) - 1 }

// add copies rows, and reports whether the index still fits in memory.
func (x *nearestIndex) add(ctx *column.Context, p placed, packed []string) bool {
	ids := aggregate.Groups(ctx, len(packed))
	clear(ids)
	x.keys.Insert(p.keys, ids)
	first := len(x.rows)
	x.rows = memory.Grow(x.rows, first+len(packed))
	for i, text := range packed {
		row, data := &x.rows[first+i], x.pile.Take(len(text))
		copy(data, text)
		row.span, row.packed, row.key = p.spans[i], value.View(data), ids[i]
	}
	const rowBytes = int(unsafe.Sizeof(indexedRow{}) + unsafe.Sizeof(sortedRow{}) + unsafe.Sizeof(point{}))
	// The rest of the budget is for growing, and for the sorter that would take the rows over.
	return x.pile.Bytes()+2*x.keys.Bytes()+len(x.rows)*rowBytes <= min(x.call.Memory()*3/5, hash.MaxBytes)
}

// moveTo hands the rows over to a join that sorts.
func (x *nearestIndex) moveTo(w *stream.Worker, sorted *sortedNearest) error {
	defer x.free()
	keys := memory.Make[string](x.keys.Len())[:0] // the table keeps them alive
	defer memory.Free(keys)
	keys = slices.AppendSeq(keys, x.keys.Keys)
	for first := 0; first < len(x.rows); first += batchRows {
		mark := w.Mark()
		n := min(batchRows, len(x.rows)-first)
		p, packed := placed{spans: newSpans(w.Context, n)}, w.Strs(n)
		for i := range n {
			row := &x.rows[first+i]
			p.spans[i], packed[i] = row.span, row.packed
			if len(keys) > 0 {
				p.keys = append(p.keys, keys[row.key])
			}
		}
		if err := sorted.add(w, 1, p, packed, uint64(first)); err != nil {
			return err
		}
		w.Release(mark)
	}
	return nil
}

func (x *nearestIndex) free() {
	x.keys.Free()
	x.pile.Free()
	memory.Free(x.rows)
	memory.Free(x.sorted)
	memory.Free(x.starts)
	memory.Free(x.groups)
	x.rows, x.sorted, x.starts, x.groups = nil, nil, nil, nil
}

// build sorts the rows: by group with a counting sort, and then each group that is not in order already.
func (x *nearestIndex) build() error {
	groups := max(x.keys.Len(), 1) * families
	// Counting two places ahead leaves the starts in their places once the rows have been dealt out.
	x.groups = memory.Make[int32](groups + 2)
	for i := range x.rows {
		if row := &x.rows[i]; row.family != unreadable {
			x.groups[groupOf(row.key, row.family)+2]++
		}
	}
	for g := range groups {
		x.groups[g+2] += x.groups[g+1]
	}
	// The search of an empty group looks at the place where it would start.
	places := int(x.groups[groups+1]) + 1
	x.sorted, x.starts = memory.Make[sortedRow](places), memory.Make[point](places)
	for i := range x.rows {
		if row := &x.rows[i]; row.family != unreadable {
			next := &x.groups[groupOf(row.key, row.family)+1]
			x.sorted[*next] = sortedRow{row.span, row.packed, int32(i), noRow, 0}
			*next++
		}
	}
	tasks := min(groups, 8*len(x.call.Pool.Workers))
	return x.call.Pool.Each(tasks, func(_ *stream.Worker, task int) error {
		for g := groups * task / tasks; g < groups*(task+1)/tasks; g++ {
			x.buildGroup(x.groups[g], x.groups[g+1])
			if g < families && x.groups[g] < x.groups[g+1] {
				x.directories[g] = newDirectory(x.starts, x.groups[g], x.groups[g+1])
			}
		}
		return nil
	})
}

func (x *nearestIndex) buildGroup(first, end int32) {
	slices.SortFunc(x.sorted[first:end], func(a, b sortedRow) int {
		if order := a.compare(&b.span); order != 0 {
			return order
		}
		return int(a.row - b.row)
	})
	for at := first; at < end; at++ {
		row := &x.sorted[at]
		x.starts[at] = row.start
		switch {
		case at == first || !x.keepsTies:
		case row.span == x.sorted[at-1].span:
			row.outer, row.ties = x.sorted[at-1].outer, x.sorted[at-1].ties+1
		default:
			row.outer = x.holder(at-1, row.start)
		}
	}
}

// holder returns the place of the narrowest span that holds p, given that of the last one that starts no later.
func (x *nearestIndex) holder(at int32, p point) int32 {
	for at != noRow && !x.sorted[at].holds(p) {
		at = x.sorted[at].outer
	}
	return at
}

// search returns the place of each row's match, or noRow. The binary searches of all rows take their steps together,
// so that no step waits for a branch or for the cache miss before it.
func (x *nearestIndex) search(ctx *column.Context, p placed) []int32 {
	n := len(p.spans)
	ids, found, sizes := aggregate.Groups(ctx, n), ctx.Rows(n), ctx.Rows(n)
	clear(ids)
	x.keys.Lookup(p.keys, ids)
	largest := int32(0)
	for row := range found {
		found[row], sizes[row] = 0, 0
		if f := p.spans[row].family; f != unreadable && ids[row] != hash.Absent {
			g := groupOf(ids[row], f)
			found[row], sizes[row] = x.groups[g], x.groups[g+1]-x.groups[g]
			if g < families && sizes[row] > 0 {
				found[row], sizes[row] = x.directories[g].narrow(p.spans[row].start)
			}
			largest = max(largest, sizes[row])
		}
	}
	starts, spans := x.starts, p.spans[:len(found)]
	for sizes := sizes[:len(found)]; largest > 1; largest -= largest / 2 {
		for row, at := range found {
			half := sizes[row] >> 1
			found[row] = at + half&-starts[at+half].notAfter(spans[row].start)
			sizes[row] -= half
		}
	}
	for row, at := range found {
		ids[row] = uint32(at)
	}
	memory.PrefetchAt(x.sorted, ids)
	for row, at := range found {
		switch {
		case sizes[row] == 0 || starts[at].notAfter(spans[row].start) == 0:
			found[row] = noRow
		case x.keepsTies:
			found[row] = x.holder(at, spans[row].start)
		}
		if found[row] != noRow {
			memory.Prefetch(unsafe.Pointer(unsafe.StringData(x.sorted[found[row]].packed)))
		}
	}
	return found
}

func (x *nearestIndex) finish() error {
	if err := x.build(); err != nil {
		return err
	}
	err := x.sides[0].each(func(w *stream.Worker, b *column.Batch) error {
		found := x.search(w.Context, x.place(w.Context, 0, b))
		e := x.emitter(w)
		packed := e.startProbing(b)
		for row, at := range found {
			e.pickProbeRow(packed, row)
			if at == noRow {
				e.addUnmatched(0)
			} else {
				x.emitMatches(e, at)
			}
		}
		return e.endProbing()
	})
	if err != nil || !x.sides[1].keepUnmatched {
		return err
	}
	return x.call.Pool.Each((len(x.rows)+batchRows-1)/batchRows, func(w *stream.Worker, chunk int) error {
		e := x.emitter(w)
		for i := chunk * batchRows; i < min((chunk+1)*batchRows, len(x.rows)); i++ {
			if row := &x.rows[i]; !row.isMatched.Load() {
				e.row[1] = row.packed
				e.addUnmatched(1)
			}
		}
		return e.flush()
	})
}

// emitMatches emits the current left row with the right row at a place, and with those that tie with it if they count.
func (x *nearestIndex) emitMatches(e *emitter, last int32) {
	for at := last - x.sorted[last].ties; at <= last; at++ {
		row := &x.sorted[at]
		if x.sides[1].keepUnmatched {
			setOnce(&x.rows[row.row].isMatched)
		}
		if !x.emitMatch(e, row.packed) {
			return
		}
	}
}
