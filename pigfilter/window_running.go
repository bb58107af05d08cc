package pigfilter

import (
	"errors"
	"sync/atomic"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/window"
	"pigpipe/lib/io/stream"
)

// runningStates has the state of each window of a running pass.
type runningStates []window.State

func (p *pass) newStates() (states runningStates) {
	for _, w := range p.windows {
		states = append(states, w.Func.New())
	}
	return states
}

func (p *pass) prepare(ctx *column.Context, b *column.Batch) []window.Arg {
	args := make([]window.Arg, len(p.windows))
	for i, w := range p.windows {
		args[i] = w.Func.Prepare(ctx, w.Arg(ctx, b))
	}
	return args
}

func (s runningStates) step(ctx *column.Context, keys int, ids []uint32, args []window.Arg) []*column.Column {
	results := make([]*column.Column, len(s))
	for i, state := range s {
		state.Grow(keys)
		results[i] = state.Step(ctx, ids, args[i])
	}
	return results
}

func (s runningStates) bytes() (n int) {
	for _, state := range s {
		n += state.Bytes()
	}
	return n
}

func (s runningStates) free() {
	for _, state := range s {
		state.Free()
	}
}

// running computes windows that look only backwards. Rows stream through until the states outgrow the budget.
// The states then go to a sorter, each ahead of the remaining rows of its key.
func (p *pass) running(read rowSource) rowSource {
	return func(visit command.Visitor) error {
		var table keyTable
		var isFull, hadEnough atomic.Bool
		var byKey *spill.Sorter
		states := p.newStates()
		err := read(func(w *stream.Worker, b *column.Batch) error {
			keys := p.hashKeys(w.Context, b)
			var results []*column.Column
			if !isFull.Load() {
				args := p.prepare(w.Context, b)
				k := hashAhead(w.Context, keys, b.N)
				err := w.InLane(&table, func() error {
					if isFull.Load() {
						return nil
					}
					results = states.step(w.Context, table.number(k), k.ids, args)
					if table.Len() <= 1 || table.Bytes()+states.bytes() <= p.stateLimit() {
						return w.Err()
					}
					byKey = p.newSorter(spill.SizedLength)
					defer isFull.Store(true)
					return exportStates(w, &table, states, byKey)
				})
				if err != nil {
					return err
				}
			}
			if results == nil {
				return p.sortRows(w, byKey, sortKeys(w.Context, keys, b.N), b)
			}
			err := visit(w, p.attach(w.Context, b, results))
			if errors.Is(err, stream.ErrEnough) {
				hadEnough.Store(true)
			}
			return err
		})
		table.Free()
		states.free()
		if byKey == nil {
			return err
		}
		defer byKey.Close()
		if err != nil || hadEnough.Load() {
			return err
		}
		return p.finishSorted(byKey, p.runPartition, visit)
	}
}

// statePosition is the position in the sorter of a key's state. Those of rows are higher.
const statePosition = 0

// exportStates moves the states to the sorter.
func exportStates(w *stream.Worker, table *keyTable, states runningStates, byKey *spill.Sorter) error {
	defer table.Free()
	defer states.free()
	var sortKey, payload, exported []byte
	id := 0
	for key := range table.Keys {
		sortKey, payload = spill.AppendSized(sortKey[:0], key), payload[:0]
		for _, state := range states {
			exported = state.Export(exported[:0], id)
			payload = spill.AppendSized(payload, value.View(exported))
		}
		if err := byKey.Add(w.ID, []string{value.View(sortKey)}, []string{value.View(payload)}, statePosition); err != nil {
			return err
		}
		id++
	}
	return nil
}

// runPartition computes the results of one partition of the sorted rows.
func (p *pass) runPartition(w *stream.Worker, read pieceSource, emit pieceSink) error {
	states := p.newStates()
	defer states.free()
	return read(func(piece *keyPiece) error {
		for _, state := range states {
			if piece.isFresh {
				state.Reset()
			}
			state.Grow(piece.keys)
		}
		rows := w.Rows(len(piece.ids))[:0]
		for row, position := range piece.Positions {
			if position != statePosition {
				rows = append(rows, int32(row))
				continue
			}
			exported := piece.Payloads[row]
			for _, state := range states {
				var own string
				own, exported = spill.CutSized(exported)
				state.Import(w.Context, int(piece.ids[row]), own)
			}
		}
		if len(rows) == 0 {
			return nil
		}
		piece = piece.pick(rows)
		args := p.prepare(w.Context, p.unpackRows(w.Context, piece.Payloads))
		return emit(piece, packColumns(w.Context, states.step(w.Context, piece.keys, piece.ids, args), len(rows)))
	})
}
