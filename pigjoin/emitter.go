package pigjoin

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/io/stream"
)

// A hot key or a cross can make far more rows than came in, so they are written in batches of this size.
const (
	batchRows  = 4096
	batchBytes = 512 << 10
)

// emitter gathers one worker's joined rows into batches. It keeps its first error, which flush returns.
type emitter struct {
	*join
	w *stream.Worker
	// row is the joined row being put together: a packed row of each side.
	row []string
	// probeBatch, if set, holds the probe side's rows unpacked, and probeRow is the current one.
	probeBatch *column.Batch
	probeRow   int32

	parts  [][]string
	picked []int32
	n      int
	bytes  int
	err    error
}

func (j *join) emitter(w *stream.Worker) *emitter {
	return column.Local(w.Context, j, func() *emitter {
		e := &emitter{join: j, w: w, row: make([]string, len(j.sides)), picked: make([]int32, batchRows)}
		for range j.sides {
			e.parts = append(e.parts, make([]string, batchRows))
		}
		return e
	})
}

// startProbing takes a batch of the probe side. It returns the packed rows, or nil if the result can do without them.
func (e *emitter) startProbing(b *column.Batch) []string {
	if e.result.prefersBatches() {
		e.probeBatch, e.row[e.probe] = b, ""
		return nil
	}
	return e.sides[e.probe].pack(e.w.Context, b)
}

func (e *emitter) pickProbeRow(packed []string, row int) {
	e.probeRow = int32(row)
	if packed != nil {
		e.row[e.probe] = packed[row]
	}
}

func (e *emitter) endProbing() error {
	err := e.flush()
	e.probeBatch = nil
	return err
}

// add emits the current row.
func (e *emitter) add() {
	n := e.n
	for side, packed := range e.row {
		e.parts[side][n] = packed
		e.bytes += len(packed)
	}
	e.picked[n] = e.probeRow
	e.n++
	if e.n == batchRows || e.bytes > batchBytes {
		_ = e.flush() // the error stays in e.err
	}
}

// addSoleMatches is add for the probe rows from the given one on, for as long as each has just one match in the only
// build side and the batch has room to spare. It returns where it stopped.
func (e *emitter) addSoleMatches(side int, found []hash.Entry, packed []string, row int) int {
	start, bytes := row, e.bytes
	found = found[:min(len(found), start+batchRows-1-e.n)]
	matches, picked := e.parts[side][e.n:], e.picked[e.n:]
	for ; row < len(found) && found[row] != hash.NoEntry && !found[row].IsList() && bytes <= batchBytes; row++ {
		match := found[row].Row()
		matches[row-start], picked[row-start] = match, int32(row)
		bytes += len(match)
		if packed != nil {
			bytes += len(packed[row])
		}
	}
	if packed != nil {
		copy(e.parts[e.probe][e.n:], packed[start:row])
	}
	e.n, e.bytes = e.n+row-start, bytes
	return row
}

// addUnmatched emits the given side's current row, if such rows are kept, with the other sides absent.
func (e *emitter) addUnmatched(side int) {
	if !e.sides[side].keepUnmatched {
		return
	}
	for other, s := range e.sides {
		if other != side {
			e.row[other] = s.absent
		}
	}
	e.add()
}

// addProduct emits the current probe row with every combination of the rows that lists has for the given sides.
func (e *emitter) addProduct(lists []*spill.Spool, sides []int) {
	list, rest := lists[sides[0]], sides[1:]
	for block := 0; block < list.Blocks() && e.err == nil; block++ {
		var mark column.Mark
		if list.OnDisk(block) {
			mark = e.w.Mark()
		}
		var rows []string
		rows, e.err = list.Read(e.w.Context, block)
		for _, row := range rows {
			e.row[sides[0]] = row
			if len(rest) == 0 {
				e.add()
			} else {
				e.addProduct(lists, rest)
			}
		}
		if list.OnDisk(block) {
			_ = e.flush() // the error stays in e.err
			e.w.Release(mark)
		}
	}
}

// flush writes the rows emitted so far.
func (e *emitter) flush() error {
	n := e.n
	e.n, e.bytes = 0, 0
	if n == 0 || e.err != nil {
		return e.err
	}
	defer e.w.Release(e.w.Mark())
	parts := make([][]string, len(e.parts))
	for side := range parts {
		parts[side] = e.parts[side][:n]
	}
	if e.probeBatch != nil {
		e.err = e.writeBeside(e.w, parts, e.probeBatch.Select(e.w.Context, e.picked[:n]))
	} else {
		e.err = e.result.write(e.w, parts)
	}
	return e.err
}
