package stream

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

func drawValue(t *rapid.T, kind schema.Kind) value.Value {
	if rapid.IntRange(0, 4).Draw(t, "null") == 0 {
		return value.Value{}
	}
	text := rapid.StringMatching(`[a7\\\t\n\r(]{0,3}|x{40}`).Draw(t, "text")
	switch kind {
	case schema.Boolean, schema.Int, schema.Long:
		return value.Whole(kind, int64(len(text)%2))
	case schema.Double:
		return value.Double(rapid.Float64().Draw(t, "double"))
	case schema.Tuple:
		return value.Tuple([]value.Value{value.Chararray(text), value.Int(7)})
	case schema.Bytearray:
		if text == "7" {
			return value.Int(7)
		}
	}
	return value.Text(kind, text)
}

// drawBatch returns rows of the schema, or if that is unknown of two fields, some of which come from dictionaries.
func drawBatch(t *rapid.T, s schema.Schema) *column.Batch {
	ctx, n := new(column.Context), rapid.IntRange(1, 12).Draw(t, "rows")
	columns := make([]*column.Column, max(len(s), 2))
	for i := range columns {
		kind, values := s.TypeAt(i, schema.Bytearray).Kind, make([]value.Value, n)
		for row := range values {
			values[row] = drawValue(t, kind)
		}
		columns[i] = column.FromValues(ctx, kind, values)
		if n > 1 && rapid.Bool().Draw(t, "from a dictionary") {
			columns[i] = column.FromValues(ctx, kind, values[:2])
			columns[i].MarkDictionary()
			columns[i] = columns[i].Gather(ctx, rapid.SliceOfN(rapid.Int32Range(0, 1), n, n).Draw(t, "codes"))
		}
	}
	return column.Computed(n, len(columns), func(_ *column.Context, i int, _ []int32) *column.Column { return columns[i] })
}

// readFields returns each wanted field of each row, as read alone and among the others.
func readFields(t *rapid.T, data []byte, o *offer) (got []string, err error) {
	table, err := OpenTyped(pipeOf(t, string(data), rapid.IntRange(1, 500).Draw(t, "piece")), schema.Bytearray)
	if err != nil {
		t.Fatal(err)
	}
	table.first.frameMark = o.markBytes()
	err = table.Each(NewPool(1, false, nil), func(w *Worker, b *column.Batch) error {
		for row := range b.N {
			for i := range min(len(o.declined), 5) {
				if !o.declined[i] {
					alone, among := b.Select(w.Context, []int32{int32(row)}).Column(w.Context, i), column.NewBatch(sourceOf(b), b.N).Column(w.Context, i)
					got = append(got, fmt.Sprintf("%d %q %q", among.Value(row).Kind, value.AppendPig(nil, alone.Value(0)), value.AppendPig(nil, among.Value(row))))
				}
			}
		}
		return w.Err()
	})
	return got, err
}

func sourceOf(b *column.Batch) column.Source {
	source, _ := b.Source()
	return source
}

func TestFramesReadAsTheirLinesDo(t *testing.T) {
	kinds := rapid.SampledFrom([]schema.Kind{schema.Boolean, schema.Int, schema.Long, schema.Double, schema.Chararray, schema.Bytearray, schema.Tuple})
	rapid.Check(t, func(t *rapid.T) {
		var s schema.Schema
		for i := range rapid.SampledFrom([]int{0, 2, 4}).Draw(t, "fields") {
			s = append(s, schema.Field{Name: fmt.Sprint("f", i), Type: schema.Of(kinds.Draw(t, "kind"))})
		}
		o := &offer{mark: newMark(), declined: rapid.SliceOfN(rapid.Bool(), offeredFields(s), offeredFields(s)).Draw(t, "declined")}
		plain, framing := TypedLayout(s, schema.Bytearray).Encoder(), TypedLayout(s, schema.Bytearray).Encoder()
		framing.Offer = &Offer{current: new(atomic.Pointer[offer])}
		ctx, lines := new(column.Context), []byte(TypedHeader(s))
		mixed := slices.Clone(lines)
		// The offer comes and goes, and stands at the end.
		for _, stands := range append(rapid.SliceOfN(rapid.Bool(), 0, 5).Draw(t, "stands"), true) {
			framing.Offer.current.Store(map[bool]*offer{true: o}[stands])
			b := drawBatch(t, s)
			lines, mixed = plain.Append(ctx, lines, b), framing.Append(ctx, mixed, b)
		}
		want, wantErr := readFields(t, lines, o)
		got, err := readFields(t, mixed, o)
		if err != nil || wantErr != nil || !slices.Equal(got, want) {
			t.Fatalf("frames give %v, %v, and lines %v, %v", got, err, want, wantErr)
		}
		if _, err := readFields(t, mixed[:len(mixed)-rapid.IntRange(1, frameHeadBytes).Draw(t, "cut")], o); !errors.Is(err, errBrokenFrame) {
			t.Fatalf("a frame that breaks off gives %v", err)
		}
	})
}
