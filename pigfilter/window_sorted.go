package pigfilter

import (
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/io/stream"
)

// sortKeys returns keys that bring together the rows of equal hash keys, and of equal further parts.
// Nil keys are all the same.
func sortKeys(ctx *column.Context, keys []string, n int, more ...[]string) []string {
	sorted := ctx.Strs(n)
	for row := range sorted {
		own := ""
		if keys != nil {
			own = keys[row]
		}
		sortKey := spill.AppendSized(ctx.Scratch(), own)
		for _, part := range more {
			sortKey = spill.AppendSized(sortKey, part[row])
		}
		sorted[row] = ctx.Keep(sortKey)
	}
	return sorted
}

// sortRows adds a batch to the sorter by key.
func (p *pass) sortRows(w *stream.Worker, byKey *spill.Sorter, keys []string, b *column.Batch) error {
	return byKey.Add(w.ID, keys, p.packRows(w.Context, b), statePosition+1+w.Positions(b.N))
}

// keyPiece is some sorted records, with a number for the key of each.
type keyPiece struct {
	spill.Batch
	ids []uint32
	// keys is one more than the highest number.
	keys int
	// isFresh says that the numbers start anew. Otherwise the piece goes on with the last key of the one before.
	isFresh bool
}

// pick returns the piece of the given rows, which ascend. It does not keep their sort keys.
func (k *keyPiece) pick(rows []int32) *keyPiece {
	if len(rows) == len(k.ids) {
		return k
	}
	picked := &keyPiece{keys: k.keys}
	for _, row := range rows {
		picked.Payloads, picked.Positions = append(picked.Payloads, k.Payloads[row]), append(picked.Positions, k.Positions[row])
		picked.ids = append(picked.ids, k.ids[row])
	}
	return picked
}

type (
	// pieceSource reads a partition, and may be called again.
	pieceSource func(each func(*keyPiece) error) error
	// pieceSink takes the packed results of each row of a piece.
	pieceSink func(piece *keyPiece, results []string) error
)

// readPieces numbers the keys of a partition anew for each batch, so that states are held only for those.
func readPieces(w *stream.Worker, byKey *spill.Sorter, partition int, each func(*keyPiece) error) error {
	last, keys := "", 0
	return byKey.Read(w.ID, partition, func(b *spill.Batch) error {
		defer w.Release(w.Mark())
		ids, continued := aggregate.Groups(w.Context, len(b.Keys)), 0
		for keys > 0 && continued < len(ids) && strings.HasPrefix(b.Keys[continued], last) {
			ids[continued] = uint32(keys - 1)
			continued++
		}
		piece := func(start, end int) error {
			records := spill.Batch{Keys: b.Keys[start:end], Payloads: b.Payloads[start:end], Positions: b.Positions[start:end]}
			if err := each(&keyPiece{records, ids[start:end], keys, start == continued}); err != nil {
				return err
			}
			return w.Err()
		}
		if continued > 0 {
			if err := piece(0, continued); err != nil || continued == len(ids) {
				return err
			}
		}
		keys = 0
		for row := continued; row < len(ids); row++ {
			if keys == 0 || !strings.HasPrefix(b.Keys[row], last) {
				last, keys = b.Keys[row][:spill.SizedLength(b.Keys[row])], keys+1
			}
			ids[row] = uint32(keys - 1)
		}
		last = strings.Clone(last)
		return piece(continued, len(ids))
	})
}

// finishSorted computes the results of rows that have been sorted by key, and visits the rows in their old order.
func (p *pass) finishSorted(byKey *spill.Sorter, compute func(*stream.Worker, pieceSource, pieceSink) error, visit command.Visitor) error {
	partitions, err := byKey.Finish()
	if err != nil {
		return err
	}
	byPosition := p.newSorter(nil)
	defer byPosition.Close()
	err = p.Pool.Each(partitions, func(w *stream.Worker, partition int) error {
		read := func(each func(*keyPiece) error) error { return readPieces(w, byKey, partition, each) }
		return compute(w, read, func(piece *keyPiece, results []string) error {
			keys, payloads := w.Strs(len(results)), w.Strs(len(results))
			for row, result := range results {
				keys[row] = w.Keep(key.AppendUint(w.Scratch(), piece.Positions[row]))
				payloads[row] = w.Keep(append(append(w.Scratch(), result...), piece.Payloads[row]...))
			}
			return byPosition.Add(w.ID, keys, payloads, 0)
		})
	})
	if err != nil {
		return err
	}
	byKey.Close()
	partitions, err = byPosition.Finish()
	if err != nil {
		return err
	}
	return p.Pool.Each(partitions, func(w *stream.Worker, partition int) error {
		w.KeepTurn = true // a partition may give several batches
		return byPosition.Read(w.ID, partition, func(records *spill.Batch) error {
			defer w.Release(w.Mark())
			rows := append(w.Strs(len(records.Payloads))[:0], records.Payloads...)
			results := unpackColumns(w.Context, rows, len(p.windows))
			return visit(w, p.attach(w.Context, p.unpackRows(w.Context, rows), results))
		})
	})
}
