package pigfilter

import (
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// totals has an accumulator for each aggregate of a pass.
type totals struct {
	*pass
	accumulators []aggregate.Accumulator
}

func (p *pass) newTotals() totals {
	t := totals{pass: p}
	for _, w := range p.windows {
		t.accumulators = append(t.accumulators, w.Aggregate.New())
	}
	return t
}

// rowArgs returns the arguments of the aggregates that are known to be over rows.
func (p *pass) rowArgs(ctx *column.Context, b *column.Batch) []*column.Column {
	args := make([]*column.Column, len(p.windows))
	for i, w := range p.windows {
		if w.Meaning.Load() == expr.OverRows {
			args[i] = w.Arg(ctx, b)
		}
	}
	return args
}

// add takes rows of so many keys. An aggregate that is not over rows, or has had only nulls, can do without them.
func (t totals) add(ctx *column.Context, keys int, rows aggregate.Rows, args []*column.Column) {
	for i, accumulator := range t.accumulators {
		accumulator.Grow(keys)
		w := t.windows[i]
		if len(rows.Groups) > 0 && (args[i] != nil || w.Aggregate.Param.Kind == schema.Null) {
			rows.Arg = args[i]
			accumulator.Add(ctx, rows)
		}
	}
}

func (t totals) results(ctx *column.Context, keys int) []*column.Column {
	results := make([]*column.Column, len(t.accumulators))
	for i, accumulator := range t.accumulators {
		results[i] = accumulator.Results(ctx, 0, keys)
	}
	return results
}

func (t totals) bytes() (n int) {
	for _, accumulator := range t.accumulators {
		n += accumulator.Bytes()
	}
	return n
}

func (t totals) free() {
	for _, accumulator := range t.accumulators {
		accumulator.Free()
	}
}

// isDistinct reports whether the pass's one aggregate takes each value of a key once.
func (p *pass) isDistinct() bool { return p.windows[0].Aggregate.Distinct }

// valueKeys returns a hash key for each value of a distinct aggregate.
func (p *pass) valueKeys(ctx *column.Context, arg *column.Column) []string {
	return hash.Keys(ctx, []schema.Type{p.windows[0].Aggregate.Param}, []*column.Column{arg})
}

// keepRows returns the given rows of a distinct aggregate's input.
func keepRows(ctx *column.Context, ids []uint32, arg *column.Column, rows []int32) (aggregate.Rows, []*column.Column) {
	kept := aggregate.Groups(ctx, len(rows))
	for i, row := range rows {
		kept[i] = ids[row]
	}
	return aggregate.Rows{Groups: kept}, []*column.Column{arg.Gather(ctx, rows)}
}

func (p *pass) anyMeans(meaning expr.Meaning) bool {
	return slices.ContainsFunc(p.windows, func(w *expr.Window) bool { return w.Meaning.Load() == meaning })
}

// settle finds what the aggregates mean. It reports whether b can go on at once, as all are over the items of
// each row's own array, and no earlier row has had to wait.
func (p *pass) settle(w *stream.Worker, b *column.Batch, isHolding *atomic.Bool) (passes bool, err error) {
	if !p.anyMeans(expr.Unsettled) && p.anyMeans(expr.OverRows) {
		return false, nil
	}
	err = w.InLane(isHolding, func() error {
		for _, window := range p.windows {
			if window.Meaning.Load() == expr.Unsettled {
				window.Settle(w.Context, b)
			}
		}
		passes = !isHolding.Load() && !p.anyMeans(expr.Unsettled) && !p.anyMeans(expr.OverRows)
		isHolding.Store(!passes)
		return nil
	})
	return passes, err
}

// total computes aggregates. It holds the rows while it adds them up, and sorts them if the states outgrow the budget.
func (p *pass) total(read rowSource, visit command.Visitor) error {
	var table keyTable
	var seen hash.Table // the pairs of a key and a value, for a distinct aggregate
	var isFull, isHolding atomic.Bool
	t, held, keys := p.newTotals(), p.newHeldRows(), 0
	free := func() { table.Free(); seen.Free(); t.free() }
	defer free()
	defer held.close()
	err := read(func(w *stream.Worker, b *column.Batch) error {
		passes, err := p.settle(w, b, &isHolding)
		switch {
		case err != nil:
			return err
		case passes:
			return visit(w, b)
		case isFull.Load():
			return held.add(w, b, nil)
		}
		own, args := p.hashKeys(w.Context, b), p.rowArgs(w.Context, b)
		var pairs []string
		if p.isDistinct() && args[0] != nil {
			pairs = sortKeys(w.Context, own, b.N, p.valueKeys(w.Context, args[0]))
		}
		k := hashAhead(w.Context, own, b.N)
		rows := aggregate.Rows{Groups: k.ids, Positions: aggregate.Positions(w.Context, w.Positions(b.N), b.N)}
		err = w.InLane(&table, func() error {
			if isFull.Load() {
				return nil
			}
			keys = table.number(k)
			if pairs != nil {
				rows, args = keepRows(w.Context, k.ids, args[0], firstSeen(w.Context, &seen, pairs))
			}
			t.add(w.Context, keys, rows, args)
			resultBytes := 2 * keys * len(p.windows) * int(unsafe.Sizeof(value.Value{}))
			if table.Bytes()+seen.Bytes()+t.bytes()+resultBytes > p.stateLimit() {
				isFull.Store(true)
				free()
			}
			return nil
		})
		if err != nil {
			return err
		}
		return held.add(w, b, k.ids)
	})
	if err != nil || keys == 0 {
		return err
	}
	if isFull.Load() {
		return p.totalSorted(held, visit)
	}
	table.Free()
	seen.Free()
	return t.replay(held, keys, visit)
}

// firstSeen adds keys to a table, and returns the rows whose keys were new.
func firstSeen(ctx *column.Context, seen *hash.Table, keys []string) []int32 {
	known, ids, rows := seen.Len(), aggregate.Groups(ctx, len(keys)), ctx.Rows(len(keys))[:0]
	seen.Insert(keys, ids)
	for row, id := range ids {
		if int(id) == known+len(rows) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// replay visits the held rows with the results of their keys.
func (t totals) replay(held *heldRows, keys int, visit command.Visitor) error {
	var results []*column.Column
	// The results outlast the task, which is there to count their faults.
	var lasting value.Arena
	err := t.Pool.Each(1, func(w *stream.Worker, _ int) error {
		for _, c := range t.results(w.Context, keys) {
			results = append(results, c.Clone(&lasting))
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.free()
	return held.replay(false, func(w *stream.Worker, b *column.Batch, ids []uint32) error {
		rows := unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(ids))), len(ids))
		own := make([]*column.Column, len(results))
		for i, c := range results {
			own[i] = c.Gather(w.Context, rows)
		}
		return visit(w, t.attach(w.Context, b, own))
	})
}

func (p *pass) totalSorted(held *heldRows, visit command.Visitor) error {
	byKey := p.newSorter(spill.SizedLength)
	defer byKey.Close()
	err := held.replay(false, func(w *stream.Worker, b *column.Batch, _ []uint32) error {
		var values [][]string
		if p.isDistinct() && p.anyMeans(expr.OverRows) {
			values = append(values, p.valueKeys(w.Context, p.windows[0].Arg(w.Context, b)))
		}
		return p.sortRows(w, byKey, sortKeys(w.Context, p.hashKeys(w.Context, b), b.N, values...), b)
	})
	if err != nil {
		return err
	}
	return p.finishSorted(byKey, p.totalPartition, visit)
}

// totalPartition reads a partition twice: for the result of each key, and to give that to its rows.
func (p *pass) totalPartition(w *stream.Worker, read pieceSource, emit pieceSink) error {
	packed, err := p.addUpPartition(w, read)
	if err != nil {
		return err
	}
	var ofKey []string
	return read(func(piece *keyPiece) error {
		if piece.isFresh {
			ofKey = ofKey[:0]
			for range piece.keys {
				result, rest := spill.CutSized(packed)
				ofKey, packed = append(ofKey, result), rest
			}
		}
		results := w.Strs(len(piece.ids))
		for row, id := range piece.ids {
			results[row] = ofKey[id]
		}
		return emit(piece, results)
	})
}

// addUpPartition returns the packed results of one key after another.
func (p *pass) addUpPartition(w *stream.Worker, read pieceSource) (string, error) {
	t, keys, lastPair := p.newTotals(), 0, ""
	defer t.free()
	var packed []byte
	flush := func() {
		if keys == 0 {
			return
		}
		for _, result := range packColumns(w.Context, t.results(w.Context, keys), keys) {
			packed = spill.AppendSized(packed, result)
		}
		for _, accumulator := range t.accumulators {
			accumulator.Reset()
		}
	}
	err := read(func(piece *keyPiece) error {
		if piece.isFresh {
			flush()
		}
		keys = piece.keys
		rows, args := aggregate.Rows{Groups: piece.ids, Positions: piece.Positions}, p.rowArgs(w.Context, p.unpackRows(w.Context, piece.Payloads))
		if p.isDistinct() && args[0] != nil {
			firsts := w.Rows(len(piece.ids))[:0]
			for row, pair := range piece.Keys {
				if pair != lastPair {
					firsts, lastPair = append(firsts, int32(row)), pair
				}
			}
			lastPair = strings.Clone(lastPair)
			rows, args = keepRows(w.Context, piece.ids, args[0], firsts)
		}
		t.add(w.Context, keys, rows, args)
		return t.spillHolders()
	})
	if err == nil {
		flush()
	}
	return value.View(packed), err
}

// spillHolders moves the values of a hot key, which is the last, to a temporary file.
func (t totals) spillHolders() error {
	if t.bytes() <= t.memory/8/len(t.Pool.Workers) {
		return nil
	}
	for _, accumulator := range t.accumulators {
		if holder, ok := accumulator.(aggregate.Holder); ok {
			if err := holder.Spill(t.TmpDir); err != nil {
				return err
			}
		}
	}
	return nil
}
