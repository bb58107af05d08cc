package pigjoin

import (
	"slices"
	"sync"
	"sync/atomic"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// matchesToDecode is how many matches there must have been for each row held.
const matchesToDecode = 8

// decodedRows has the fields of a build side as columns. If its rows are matched often,
// that costs less than to split and parse the line of each match.
type decodedRows struct {
	layout *stream.Layout
	// lines are by their entries' numbers. A last one follows them if the side may be absent.
	lines   func() []string
	columns []func() *column.Column
	matches atomic.Int64
	// pays is asked once there have been enough matches.
	pays func() bool
	// room is the memory that further columns may take.
	room atomic.Int64
}

// newDecodedRows returns nil if the rows must stay lines.
func (h hashJoin) newDecodedRows() *decodedRows {
	build := h.buildSides()
	s, index := h.sides[build[0]], h.indexes[build[0]]
	const lineBytes = 16
	room := h.call.Memory()/16 - index.Numbers()*lineBytes
	if len(build) > 1 || h.result.layouts == nil || s.keepUnmatched || room < 0 {
		return nil
	}
	layout := h.result.layouts[build[0]]
	layout = layout.WithSchema(layout.Schema) // a copy, or the input would be blamed for the fields that an absent row lacks
	d := &decodedRows{layout: layout, columns: make([]func() *column.Column, h.result.widths[build[0]])}
	d.room.Store(int64(room))
	d.matches.Store(int64(-matchesToDecode * index.Numbers()))
	start, size := stream.BytesRead.Load(), h.sides[h.probe].input.Size
	d.pays = sync.OnceValue(func() bool { return size < 0 || stream.BytesRead.Load()-start < size/2 }) // as many again are to come
	d.lines = sync.OnceValue(func() []string {
		lines := make([]string, index.Numbers(), index.Numbers()+1)
		for chunk := range index.Chunks() {
			for entry := range index.Entries(chunk) {
				lines[entry.Number()] = entry.Row()
			}
		}
		if h.sides[h.probe].keepUnmatched {
			lines = append(lines, s.absent)
		}
		return lines
	})
	for field := range d.columns {
		d.columns[field] = sync.OnceValue(func() *column.Column { return d.decode(field) })
	}
	return d
}

// isDue counts n more matches, and reports whether to decode. d may be nil.
func (d *decodedRows) isDue(n int) bool {
	return d != nil && (d.matches.Load() >= 0 || d.matches.Add(int64(n)) >= 0) && d.pays()
}

// Field implements column.Source.
func (d *decodedRows) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	if all := d.columns[i](); all != nil {
		return all.Gather(ctx, rows)
	}
	lines := ctx.Header(column.Column{Kind: schema.Bytearray, N: len(d.lines()), Strs: d.lines()})
	return d.layout.Unpack(ctx, lines.Gather(ctx, rows).Strs).Column(ctx, i)
}

// Widths implements column.Source.
func (d *decodedRows) Widths(ctx *column.Context, rows []int32) []int32 {
	return column.SameWidths(ctx, len(d.columns), len(rows))
}

// CanSkip implements column.Skippable. Rows go to a writer as they are only if packing them has counted their faults.
func (*decodedRows) CanSkip(int) bool { return true }

// decode returns nil if the field is boxed, takes too much memory, or has a fault, which counts only in a row that is matched.
func (d *decodedRows) decode(field int) *column.Column {
	const rowBytes = 24
	lines, kind := d.lines(), d.layout.Schema.TypeAt(field, d.layout.Untyped).Kind
	if d.room.Add(int64(-rowBytes*len(lines))) < 0 {
		return nil
	}
	scratch, texts := &column.Context{Strict: true}, new(distinctTexts)
	defer texts.table.Free()
	all := &column.Column{Kind: kind, N: len(lines)}
	for part := range slices.Chunk(lines, decodedAtOnce(lines)) {
		scratch.Release(column.Mark{})
		c := d.layout.Unpack(scratch, part).Column(scratch, field)
		if c.Kind != kind || kind == schema.Any || scratch.Err() != nil {
			return nil
		}
		if kind.IsText() {
			if d.room.Add(int64(-texts.add(scratch, c))) < 0 {
				return nil
			}
			continue
		}
		if c.Nulls != nil {
			all.Nulls = append(withFalse(all.Nulls, len(all.Ints)+len(all.Floats)), c.Nulls...)
		}
		all.Ints, all.Floats = append(all.Ints, c.Ints...), append(all.Floats, c.Floats...)
	}
	if kind.IsText() {
		all = texts.column(kind)
	} else if all.Nulls != nil {
		all.Nulls = withFalse(all.Nulls, all.N)
	}
	all.ReadFrom(nil, nil, d.layout.Schema.Label(field))
	return all
}

// decodedAtOnce returns how many lines surely fit in a batch.
func decodedAtOnce(lines []string) int {
	longest := len(slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) }))
	return min(batchRows, 1+batchBytes/(longest+1))
}

func withFalse(marks []bool, n int) []bool { return append(marks, make([]bool, n-len(marks))...) }

// distinctTexts gathers a column of text as a dictionary, so that a grouping by it hashes each text once.
type distinctTexts struct {
	table  hash.Table
	memory column.Context
	values column.Column
	codes  []int32
}

// add returns about how many more bytes are held.
func (t *distinctTexts) add(ctx *column.Context, c *column.Column) (bytes int) {
	const textBytes = 64
	ids := make([]uint32, c.N)
	t.table.Insert(hash.Keys(ctx, []schema.Type{schema.Of(schema.Chararray)}, []*column.Column{c.As(ctx, schema.Chararray)}), ids)
	for row, id := range ids {
		t.codes = append(t.codes, int32(id))
		if int(id) == len(t.values.Strs) {
			t.values.Strs, t.values.Nulls = append(t.values.Strs, t.memory.Clone(c.Strs[row])), append(t.values.Nulls, c.IsNull(row))
			bytes += textBytes + 2*len(c.Strs[row])
		}
	}
	return bytes
}

func (t *distinctTexts) column(kind schema.Kind) *column.Column {
	t.values.Kind, t.values.N = kind, len(t.values.Strs)
	if !slices.Contains(t.values.Nulls, true) {
		t.values.Nulls = nil
	}
	t.values.MarkDictionary()
	return t.values.Gather(&t.memory, t.codes)
}
