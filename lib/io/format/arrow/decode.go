package arrow

import (
	"math"
	"slices"
	"sort"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/codec/bounded"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

const (
	viewSize = 16
	// A view holds a text of up to inlineSize bytes itself.
	inlineSize = 12
	valueBytes = 24
)

func bit(bitmap []byte, i int) int64 { return int64(bitmap[i>>3] >> (i & 7) & 1) }

func (a *array) isNull(i int) bool { return a.validity != nil && bit(a.validity, i) == 0 }

func (a *array) bytesAt(i int) []byte { return a.buffers[0][i*a.width:][:a.width] }

// whole returns number i of the first buffer.
func (a *array) whole(i int) int64 {
	n := signed(a.bytesAt(i))
	if a.isUnsigned && a.width < 8 {
		n &= 1<<(8*a.width) - 1
	}
	return n
}

func (a *array) fraction(i int) float64 {
	switch n := signed(a.bytesAt(i)); a.width {
	case 8:
		return math.Float64frombits(uint64(n))
	case 4:
		return float64(math.Float32frombits(uint32(n)))
	default:
		return logical.HalfFloat(uint16(n))
	}
}

// decoder turns loaded arrays into values. After an error it gives nulls.
type decoder struct {
	ctx *column.Context
	// used is the memory that nested values have taken. Lists may share their items, and nulls take no bytes.
	used, limit int
	err         error
}

func (d *decoder) slice(data []byte, start, end int64) string {
	if start < 0 || end < start || end > int64(len(data)) {
		d.err = errDamaged
		return ""
	}
	return value.View(data[start:end])
}

func (d *decoder) text(a *array, i int) string {
	switch a.layout {
	case varying:
		return d.slice(a.buffers[1], a.whole(i), a.whole(i+1))
	case fixed:
		return value.View(a.bytesAt(i))
	}
	view := a.bytesAt(i)
	size, buffer, start := signed(view[:4]), signed(view[8:12]), signed(view[12:])
	switch {
	case size <= inlineSize:
		return d.slice(view, 4, 4+size)
	case buffer < 0 || buffer+1 >= int64(len(a.buffers)):
		d.err = errDamaged
		return ""
	}
	return d.slice(a.buffers[buffer+1], start, start+size)
}

// column decodes the given rows, which count from first.
func (d *decoder) column(a *array, first int, rows []int32) *column.Column {
	switch {
	case a.layout == indexes && len(a.entries) == 1 && a.entries[0].isPlain():
		return d.lookUp(a, first, rows)
	case !a.isPlain():
		vals := d.ctx.Values(len(rows))
		for at, row := range rows {
			vals[at] = d.value(a, first+int(row))
		}
		return column.FromValues(d.ctx, a.Kind, vals)
	}
	out := d.ctx.New(a.Kind, len(rows))
	if a.validity != nil {
		out.Nulls = d.ctx.Bools(len(rows))
		for at, row := range rows {
			out.Nulls[at] = a.isNull(first + int(row))
		}
	}
	switch {
	case a.layout == bits:
		for at, row := range rows {
			out.Ints[at] = bit(a.buffers[0], first+int(row))
		}
	case a.Kind <= schema.Long:
		for at, row := range rows {
			out.Ints[at] = a.whole(first + int(row))
		}
	case a.Kind <= schema.Double:
		for at, row := range rows {
			out.Floats[at] = a.fraction(first + int(row))
		}
	default:
		for at, row := range rows {
			out.Strs[at] = ""
			if out.Nulls == nil || !out.Nulls[at] {
				out.Strs[at] = d.text(a, first+int(row))
			}
		}
	}
	return out
}

// isPlain reports whether the values need no box.
func (a *array) isPlain() bool { return a.layout >= bits && a.layout <= views && a.logical == nil }

// lookUp is column for the usual dictionary.
func (d *decoder) lookUp(a *array, first int, rows []int32) *column.Column {
	entries, picked := a.entries[0], d.ctx.Rows(len(rows))
	for at, row := range rows {
		picked[at] = 0
		if a.isNull(first + int(row)) {
			continue
		}
		index := a.whole(first + int(row))
		if index < 0 || index >= int64(entries.n) {
			d.err = errDamaged
		}
		picked[at] = int32(index)
	}
	if d.err != nil || entries.n == 0 {
		return column.Repeat(d.ctx, a.Kind, value.Value{}, len(rows))
	}
	out := d.column(entries, 0, picked)
	for at := 0; a.validity != nil && at < len(rows); at++ {
		if a.isNull(first + int(rows[at])) {
			out.SetNull(d.ctx, at)
		}
	}
	return out
}

func (d *decoder) value(a *array, i int) value.Value {
	if i < 0 || i >= a.n {
		d.err = errDamaged
	}
	switch {
	case d.err != nil || a.layout == noValues || a.isNull(i):
		return value.Value{}
	case a.layout > views:
		return d.indirect(a, i)
	case a.layout == bits:
		return value.Boolean(bit(a.buffers[0], i) != 0)
	case a.logical != nil && a.logical.FromWhole != nil && a.width <= 8:
		return a.logical.FromWhole(&d.ctx.Arena, a.whole(i))
	case a.logical != nil:
		return a.logical.FromBytes(&d.ctx.Arena, value.View(a.bytesAt(i)))
	case a.Kind <= schema.Long:
		return value.Whole(a.Kind, a.whole(i))
	case a.Kind <= schema.Double:
		return value.Fraction(a.Kind, a.fraction(i))
	}
	return value.Text(a.Kind, d.text(a, i))
}

// indirect decodes a value that lies in other arrays.
func (d *decoder) indirect(a *array, i int) value.Value {
	switch a.layout {
	case lists:
		return d.items(a, int(a.whole(i)), int(a.whole(i+1)))
	case listViews:
		return d.items(a, int(a.whole(i)), int(a.whole(i)+signed(a.buffers[1][i*a.width:][:a.width])))
	case fixedLists:
		return d.items(a, i*a.width, (i+1)*a.width)
	case structs:
		fields := d.allocate(len(a.children))
		for at := range fields {
			fields[at] = d.value(a.children[at], i)
		}
		return value.Tuple(fields)
	case runs:
		ends := a.children[0]
		return d.value(a.children[1], sort.Search(ends.n, func(run int) bool { return ends.whole(run) > int64(i) }))
	case indexes:
		index := int(a.whole(i))
		for _, part := range a.entries {
			if index < part.n {
				return d.value(part, index)
			}
			index -= part.n
		}
		d.err = errDamaged
		return value.Value{}
	}
	return d.member(a, i)
}

// member returns the value of a union, as auto text.
func (d *decoder) member(a *array, i int) value.Value {
	child := slices.Index(a.codes, int(int8(a.buffers[0][i])))
	if child < 0 {
		d.err = errDamaged
		return value.Value{}
	}
	if a.layout == dense {
		i = int(signed(a.buffers[1][4*i:][:4]))
	}
	switch v := d.value(a.children[child], i); v.Kind {
	case schema.Null, schema.Auto:
		return v
	case schema.Chararray, schema.Bytearray:
		return value.Quoted(v.Str())
	default:
		return value.Text(schema.Auto, v.Text(&d.ctx.Arena))
	}
}

func (d *decoder) allocate(n int) []value.Value {
	d.used += n * valueBytes
	if d.used > d.limit {
		d.err = bounded.TooLarge("a nested Arrow value", d.limit)
		return nil
	}
	return d.ctx.Values(n)
}

func (d *decoder) items(a *array, start, end int) value.Value {
	child := a.children[0]
	if start < 0 || end < start || end > child.n {
		d.err = errDamaged
		return value.Value{}
	}
	if a.Kind == schema.Map {
		pairs := d.allocate(2 * (end - start))
		for at := range len(pairs) / 2 {
			pairs[2*at] = value.Chararray(d.value(child.children[0], start+at).Text(&d.ctx.Arena))
			pairs[2*at+1] = d.value(child.children[1], start+at)
		}
		return value.MapOfPairs(pairs)
	}
	tuples := d.allocate(end - start)
	for at := range tuples {
		tuples[at] = d.value(child, start+at)
		if child.Kind != schema.Tuple {
			tuples[at] = logical.Wrap(&d.ctx.Arena, tuples[at])
		}
	}
	return value.Bag(tuples)
}
