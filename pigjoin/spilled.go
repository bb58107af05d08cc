package pigjoin

import (
	"encoding/binary"

	"pigpipe/lib/column"
	"pigpipe/lib/spill"
	"pigpipe/lib/stream"
)

// sorted is a join of inputs that do not fit in memory: all rows go through the external sorter, and are then merged.
type sorted struct {
	*join
	sorter *spill.Sorter
}

func newSorted(j *join) *sorted {
	return &sorted{j, spill.NewSorter(spill.Options{
		Memory:  j.call.Memory() * 2 / 5,
		Workers: len(j.call.Pool.Workers),
		Dir:     j.call.TmpDir,
		Group:   func(key string) int { return len(key) - 1 },
	})}
}

// rank orders the sides within a key, with the probe side last.
func (j *join) rank(side int) byte {
	return byte((side - j.probe - 1 + len(j.sides)) % len(j.sides))
}

func (j *join) sideOfRank(rank byte) int { return (int(rank) + j.probe + 1) % len(j.sides) }

// sortKey is the hash key after its length, and then the side's rank. Equal keys need only come together,
// in no particular order. A null key has the length 0, and any other its own and one.
func sortKey(ctx *column.Context, key string, null bool, rank byte) string {
	if null {
		return ctx.Keep(append(ctx.Scratch(), 0, rank))
	}
	return ctx.Keep(append(append(binary.AppendUvarint(ctx.Scratch(), uint64(len(key)+1)), key...), rank))
}

func (s *sorted) addBatch(w *stream.Worker, side int, b *column.Batch) error {
	k := s.sides[side].evalKeys(w.Context, b)
	keys, rank := w.Strs(b.N), s.rank(side)
	for row, key := range s.sides[side].hashKeys(w.Context, k) {
		keys[row] = sortKey(w.Context, key, k.isNull(row), rank)
	}
	return s.add(w, keys, s.sides[side].pack(w.Context, b))
}

func (s *sorted) add(w *stream.Worker, keys, rows []string) error {
	return s.sorter.Add(w.ID, keys, rows, w.Positions(len(keys)))
}

// finish adds the probe side, which comes last, and writes the result.
func (s *sorted) finish() error {
	defer s.sorter.Close()
	err := s.sides[s.probe].each(func(w *stream.Worker, b *column.Batch) error { return s.addBatch(w, s.probe, b) })
	if err != nil {
		return err
	}
	partitions, err := s.sorter.Finish()
	if err != nil {
		return err
	}
	pool := s.call.Pool
	return pool.Each(partitions, func(w *stream.Worker, partition int) error {
		m := column.Local(w.Context, s, func() *merger { return s.newMerger(w, s.call.Memory()/4/len(pool.Workers)) })
		err := s.sorter.Read(w.ID, partition, func(b *spill.Batch) error {
			for i, key := range b.Keys {
				if side := s.sideOfRank(key[len(key)-1]); key[0] == 0 {
					m.takeNull(side, b.Payloads[i])
				} else {
					m.take(side, key[:len(key)-1], b.Payloads[i])
				}
			}
			return m.flush()
		})
		if err != nil {
			return err
		}
		return m.finish()
	})
}
