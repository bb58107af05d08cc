package pigjoin

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"pigpipe/lib/column"
	"pigpipe/lib/hash"
	"pigpipe/lib/memory"
	"pigpipe/lib/stream"
)

// table is a side that is held in memory. A row's reference is its chunk's number and then its offset there,
// so references rise in input order.
type table struct {
	index  *hash.Index
	piles  []memory.Pile // one for each worker
	chunks [][]byte
}

// hashed is a join by hash tables, which gives way to sorting if they outgrow the budget.
type hashed struct {
	*join
	tables []*table // by side
	used   atomic.Int64
	// overflow takes all further rows once the tables are full.
	overflow atomic.Pointer[sorted]
}

func (j *join) hash() error {
	h := &hashed{join: j, tables: make([]*table, len(j.sides))}
	pool := j.call.Pool
	for _, side := range j.held() {
		h.tables[side] = &table{index: hash.NewIndex(len(pool.Workers)), piles: make([]memory.Pile, len(pool.Workers))}
		if err := j.sides[side].each(func(w *stream.Worker, b *column.Batch) error { return h.hold(w, side, b) }); err != nil {
			return err
		}
	}
	if overflow := h.overflow.Load(); overflow != nil {
		return h.giveWay(overflow)
	}
	for _, side := range j.held() {
		index := h.tables[side].index
		if err := pool.Each(index.Parts(), func(_ *stream.Worker, part int) error { index.Build(part); return nil }); err != nil {
			return err
		}
	}
	if err := j.sides[j.probe].each(h.probeBatch); err != nil {
		return err
	}
	return h.writeUnmatched()
}

func (h *hashed) hold(w *stream.Worker, side int, b *column.Batch) error {
	if overflow := h.overflow.Load(); overflow != nil {
		return overflow.addBatch(w, side, b)
	}
	s, t := h.sides[side], h.tables[side]
	k := s.evalKeys(w.Context, b)
	rows, keys := s.pack(w.Context, b), s.hashKeys(w.Context, k)
	if k.null != nil {
		keys = slices.Clone(keys)
		for row, null := range k.null {
			if null {
				keys[row] = ""
			}
		}
	}
	pile := &t.piles[w.ID]
	pile.Limit = h.call.Memory() / len(t.piles)
	before := pile.Bytes() + t.index.Bytes(w.ID)
	chunk, refs := pile.Take(chunkSize(rows, keys)), column.Words[uint64](w.Context, b.N)
	fillChunk(chunk, rows, keys, k, refs)
	var number uint64
	err := w.InOrder(func() error {
		number, t.chunks = uint64(len(t.chunks)), append(t.chunks, chunk)
		return nil
	})
	kept := 0
	for row, offset := range refs {
		if !k.isNull(row) {
			refs[kept] = number<<32 | offset
			if kept != row {
				keys[kept] = keys[row]
			}
			kept++
		}
	}
	t.index.Add(w.ID, keys[:kept], refs[:kept])
	// The sorter needs room beside the tables until they have been emptied into it.
	if int(h.used.Add(int64(pile.Bytes()+t.index.Bytes(w.ID)-before))) > min(h.call.Memory()*3/4, hash.MaxBytes) {
		h.overflow.CompareAndSwap(nil, newSorted(h.join))
	}
	return err
}

// giveWay empties the tables into the sorter, and finishes the join there.
func (h *hashed) giveWay(overflow *sorted) error {
	for _, side := range h.held() {
		t := h.tables[side]
		t.index.Free()
		err := h.call.Pool.Each(len(t.chunks), func(w *stream.Worker, i int) error {
			var rows, keys []string
			for r := range records(t.chunks[i]) {
				rows, keys = append(rows, r.row), append(keys, sortKey(w.Context, r.key, r.null, h.rank(side)))
			}
			return overflow.add(w, keys, rows)
		})
		if err != nil {
			return err
		}
		for i := range t.piles {
			t.piles[i].Free()
		}
	}
	return overflow.finish()
}

func (h *hashed) probeBatch(w *stream.Worker, b *column.Batch) error {
	s := h.sides[h.probe]
	k := s.evalKeys(w.Context, b)
	keys, held := s.hashKeys(w.Context, k), h.held()
	matches := make([][]hash.Match, len(h.sides))
	for _, side := range held {
		matches[side] = column.Words[hash.Match](w.Context, b.N)
		h.tables[side].index.Find(keys, matches[side])
		for row, null := range k.null {
			if null {
				matches[side][row] = hash.NoMatch
			}
		}
		if h.pairs {
			h.tables[side].prefetch(w.Context, matches[side])
		}
	}
	e := h.emitter(w)
	packed := e.startProbing(b)
	for row := 0; row < b.N && e.err == nil; row++ {
		e.pickProbeRow(packed, row)
		switch {
		case matches[held[0]][row] == hash.NoMatch:
			e.addUnmatched(h.probe)
		case h.pairs:
			h.addMatches(e, matches, row, held)
		case h.keepMatched:
			e.add()
		}
	}
	return e.endProbing()
}

// prefetch starts loading the rows of a batch's matches, so that their cache misses overlap.
func (t *table) prefetch(ctx *column.Context, matches []hash.Match) {
	addresses := unsafe.Slice((*uintptr)(unsafe.Pointer(&ctx.Ints(len(matches))[0])), len(matches))[:0]
	for _, match := range matches {
		if ref, ok := match.One(); ok {
			addresses = append(addresses, uintptr(unsafe.Pointer(&t.chunks[ref>>32][uint32(ref)])))
		}
	}
	memory.PrefetchSpans(addresses, 80) // the header, and the 64 bytes that copying even a short row loads
}

// addMatches takes the probe row with every combination of its matches in the given sides.
func (h *hashed) addMatches(e *emitter, matches [][]hash.Match, row int, sides []int) {
	side := sides[0]
	t, marks := h.tables[side], h.sides[side].keepUnmatched
	for _, ref := range t.index.Refs(&matches[side][row]) {
		chunk, offset := t.chunks[ref>>32], uint32(ref)
		if flags := &headerAt(chunk, offset).keyLength; marks && flags.Load()&matchedBit == 0 {
			flags.Or(matchedBit)
		}
		if e.row[side] = rowAt(chunk, offset); len(sides) == 1 {
			e.add()
		} else {
			h.addMatches(e, matches, row, sides[1:])
		}
	}
}

// writeUnmatched ends an outer join with the held rows that nothing matched.
func (h *hashed) writeUnmatched() error {
	side := h.held()[0]
	if !h.sides[side].keepUnmatched {
		return nil
	}
	chunks := h.tables[side].chunks
	return h.call.Pool.Each(len(chunks), func(w *stream.Worker, i int) error {
		e := h.emitter(w)
		for r := range records(chunks[i]) {
			if e.row[side] = r.row; !r.matched {
				e.addUnmatched(side)
			}
		}
		return e.flush()
	})
}
