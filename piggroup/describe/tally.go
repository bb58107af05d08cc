package describe

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/io/stream"
)

const (
	// mostExact is how many different values of a field are counted exactly.
	mostExact = 100_000
	// The sample has from half as many rows as this up to as many.
	sampleRows = 1 << 13
	// piece is how many values leave a table at a time.
	piece = 1024
)

// tally is what one worker knows of one field.
type tally struct {
	field   *field
	index   hash.Table
	counts  []int64
	firsts  []uint64 // the row in which each value was first met
	summary summary
}

func (t *tally) bytes() int {
	if t == nil {
		return 0
	}
	return t.index.Bytes() + 16*cap(t.counts)
}

func (t *tally) add(ctx *column.Context, texts []string, rows []int32, first int64) {
	if t.field.isEstimated.Load() {
		t.summarize(ctx)
		t.summary.add(ctx, texts, nil)
		t.summary.sketchAll(texts)
		return
	}
	ids, known := aggregate.Groups(ctx, len(texts)), t.index.Len()
	t.index.Insert(texts, ids)
	if t.index.Len() > known {
		t.counts, t.firsts = memory.Grow(t.counts, t.index.Len()), memory.Grow(t.firsts, t.index.Len())
		for i := 0; known < t.index.Len(); i++ {
			if int(ids[i]) == known {
				t.counts[known], t.firsts[known] = 0, uint64(first)+uint64(rows[i])
				known++
			}
		}
	}
	counts := t.counts
	for _, id := range ids {
		counts[id]++
	}
	if t.index.Len() > mostExact {
		t.field.isEstimated.Store(true)
	}
}

// drain empties the table a piece at a time. Each piece comes with the number of its first value.
func (t *tally) drain(ctx *column.Context, visit func(texts []string, start int)) {
	if t.index.Len() == 0 {
		return
	}
	texts, start := make([]string, 0, min(piece, t.index.Len())), 0
	for text := range t.index.Keys {
		texts = append(texts, text)
		if len(texts) == piece || start+len(texts) == t.index.Len() {
			mark := ctx.Mark()
			visit(texts, start)
			ctx.Release(mark)
			texts, start = texts[:0], start+len(texts)
		}
	}
	t.free()
}

// summarize gives up the table of a field that has too many values.
func (t *tally) summarize(ctx *column.Context) {
	t.drain(ctx, func(texts []string, start int) {
		t.summary.add(ctx, texts, t.counts[start:])
		t.summary.sketchAll(texts)
	})
}

// flush gives the sorter a record for each value. Its payload is the count, and its position is the first row.
func (t *tally) flush(w *stream.Worker, sorter *spill.Sorter) (err error) {
	if t.field.isEstimated.Load() {
		t.summarize(w.Context)
		return nil
	}
	t.drain(w.Context, func(texts []string, start int) {
		keys, payloads := w.Strs(len(texts)), w.Strs(len(texts))
		for i, text := range texts {
			keys[i] = recordKey(w.Context, t.field, text)
			payloads[i] = w.Keep(binary.AppendUvarint(append(w.Scratch(), counted), uint64(t.counts[start+i])))
		}
		if err == nil {
			err = sorter.AddAt(w.ID, keys, payloads, t.firsts[start:])
		}
	})
	return err
}

func (t *tally) free() {
	t.index.Free()
	memory.Free(t.counts)
	memory.Free(t.firsts)
	t.counts, t.firsts = nil, nil
}

// counted starts the payload of a table's record. That of a sampled row is its level, which is never 0.
const counted = 0

// recordKey returns the field's number, the text's length and the text. So no key is the start of another.
func recordKey(ctx *column.Context, f *field, text string) string {
	key := binary.AppendUvarint(binary.AppendUvarint(ctx.Scratch(), uint64(f.number)), uint64(len(text)))
	return ctx.Keep(append(key, text...))
}

// sampled is a row that may end up in the sample. One row in 2^n has a level of n or more, and the more rows the input
// proves to have, the higher the level that counts.
type sampled struct {
	row   int32
	level byte
}

// levelFor returns the least level that counts in an input of so many rows. One of up to mostExact needs no sample.
func levelFor(rows int64) byte { return byte(bits.Len64(uint64(max(rows, mostExact) / sampleRows))) }

// sampleLevels returns those of n rows that are in the sample so far. A row's level is a hash of its number.
func sampleLevels(first int64, n int) (rows []sampled) {
	least := levelFor(first)
	for row := range n {
		x := uint64(first+int64(row)+1) * 0x9e3779b97f4a7c15
		level := byte(bits.LeadingZeros64((x ^ x>>32) * 0xbf58476d1ce4e5b9))
		if level >= least {
			rows = append(rows, sampled{int32(row), level})
		}
	}
	return rows
}

// addSample gives the sorter the sampled ones among a field's texts, which are those of the given rows.
func (s *scan) addSample(w *stream.Worker, f *field, texts []string, rows []int32, levels []sampled) error {
	keys, payloads := w.Strs(len(levels))[:0], w.Strs(len(levels))[:0]
	for _, sample := range levels {
		at, hasValue := int(sample.row), true
		if rows != nil {
			at, hasValue = slices.BinarySearch(rows, sample.row)
		}
		if hasValue {
			level := append(w.Buffer(1)[:0], sample.level)
			keys, payloads = append(keys, recordKey(w.Context, f, texts[at])), append(payloads, value.View(level))
		}
	}
	return s.sorter.Add(w.ID, keys, payloads, 0)
}
