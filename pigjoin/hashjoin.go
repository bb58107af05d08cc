package pigjoin

import (
	"sync"
	"sync/atomic"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/io/stream"
)

// hashJoin is a hash join in memory, of whole inputs or of one range of partitions.
type hashJoin struct {
	*join
	indexes []*hash.Index // by side
}

// hash joins by hash tables, and switches to a grace hash join if they outgrow the budget.
func (j *join) hash() error {
	h, pool := hashJoin{j, make([]*hash.Index, len(j.sides))}, j.call.Pool
	overflow := sync.OnceValue(func() *graceJoin { return newGraceJoin(j) })
	var used atomic.Int64
	// A quarter of the budget is left for the buffers that spill the tables.
	isFull := func() bool { return int(used.Load()) > min(j.call.Memory()*3/4, hash.MaxBytes) }
	for _, side := range j.buildSides() {
		index := hash.NewIndex(len(pool.Workers), j.call.Memory())
		h.indexes[side] = index
		err := j.sides[side].each(func(w *stream.Worker, b *column.Batch) error {
			rows := j.sides[side].packWithKeys(w.Context, b)
			if isFull() {
				return overflow().add(w, side, rows)
			}
			before := index.Bytes(w.ID)
			index.Add(w.ID, w.Positions(b.N), rows.keys, rows.packed, rows.null)
			used.Add(int64(index.Bytes(w.ID) - before))
			return nil
		})
		if err == nil && isFull() {
			err = overflow().partitioners[side].Flush()
		}
		if err != nil {
			return err
		}
	}
	if isFull() {
		return overflow().finish(h.indexes)
	}
	return h.finish()
}

// finish builds the hash tables and probes them.
func (h hashJoin) finish() error {
	pool, probe := h.call.Pool, h.sides[h.probe]
	for _, side := range h.buildSides() {
		index := h.indexes[side]
		if err := pool.Each(index.Parts(), func(w *stream.Worker, part int) error { index.Build(w.ID, part); return nil }); err != nil {
			return err
		}
	}
	lookup, decoded := new(rankedLookup), h.newDecodedRows()
	err := probe.each(func(w *stream.Worker, b *column.Batch) error {
		l := h.lookUp(w.Context, b, lookup)
		if l.N == 0 {
			return nil
		}
		if h.result.prefersBatches() && decoded.isDue(l.N) {
			if numbers := h.numbersOf(w.Context, l); numbers != nil {
				sides := make([]*column.Batch, len(h.sides))
				sides[h.probe], sides[h.buildSides()[0]] = l.Batch, column.NewBatch(decoded, 0).Select(w.Context, numbers)
				return h.result.writeBatches(w, sides)
			}
		}
		e := h.emitter(w)
		h.emitMatches(e, e.startProbing(l.Batch), h.matchesOf(w.Context, l))
		return e.endProbing()
	})
	if err != nil {
		return err
	}
	return pool.Each(h.chunksToScan(), func(w *stream.Worker, chunk int) error { return h.writeUnmatched(h.emitter(w), chunk) })
}

// emitMatches emits the probe side's rows with their matches. The packed rows are nil if the emitter has their batch.
func (h hashJoin) emitMatches(e *emitter, packed []string, found matches) {
	build := h.buildSides()
	first := found[build[0]]
	onlyPairs := h.pairs && len(build) == 1 && !h.sides[build[0]].keepUnmatched
	for row := 0; row < len(first) && e.err == nil; row++ {
		if onlyPairs {
			row = e.addSoleMatches(build[0], first, packed, row)
			if row == len(first) {
				return
			}
		}
		e.pickProbeRow(packed, row)
		switch {
		case first[row] == hash.NoEntry:
			e.addUnmatched(h.probe)
		case h.pairs:
			h.addMatches(e, found, row, build)
		case h.keepMatched:
			e.add()
		}
	}
}

// addMatches emits the probe row with every combination of its matches in the given sides.
func (h hashJoin) addMatches(e *emitter, found matches, row int, sides []int) {
	side := sides[0]
	entries := found[side][row : row+1]
	if entries[0] == hash.NoEntry {
		return
	}
	if entries[0].IsList() {
		entries = entries[0].List()
	}
	for _, entry := range entries {
		if h.sides[side].keepUnmatched {
			entry.Match()
		}
		e.row[side] = entry.Row()
		if len(sides) == 1 {
			e.add()
		} else {
			h.addMatches(e, found, row, sides[1:])
		}
	}
}

// chunksToScan returns how many chunks of build rows writeUnmatched has to look at.
func (h hashJoin) chunksToScan() int {
	if side := h.buildSides()[0]; h.sides[side].keepUnmatched {
		return h.indexes[side].Chunks()
	}
	return 0
}

// writeUnmatched ends an outer join with the build rows that nothing matched.
func (h hashJoin) writeUnmatched(e *emitter, chunk int) error {
	side := h.buildSides()[0]
	for entry := range h.indexes[side].Entries(chunk) {
		e.row[side] = entry.Row()
		if !entry.Matched() {
			e.addUnmatched(side)
		}
	}
	return e.flush()
}
