package typedfile

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
)

// recorder is a format that notes its one field's type and values.
type recorder struct {
	field Type
	cells []string
}

func (r *recorder) Close() error { return nil }

func (r *recorder) Encode(ctx *column.Context, g *Group) (func() error, error) {
	v := g.Column(ctx, 0)
	return func() error {
		for row := range v.N {
			r.cells = append(r.cells, show(v, row, &r.field))
		}
		return nil
	}, nil
}

func show(v *Vector, row int, t *Type) string {
	var parts []string
	switch {
	case v.IsNull(row):
		return "null"
	case t.Kind == List:
		for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
			parts = append(parts, show(v.Children[0], int(i), t.Elem))
		}
	case t.Kind == Struct:
		for i, f := range t.Fields {
			parts = append(parts, f.Name+"="+show(v.Children[i], row, &f.Type))
		}
	case t.Precision == LongPrecision:
		return fmt.Sprintf("%x", v.Strs[row])
	case v.Strs != nil:
		return strconv.Quote(v.Strs[row])
	case v.Floats != nil:
		return fmt.Sprint(v.Floats[row])
	default:
		return strconv.FormatInt(v.Ints[row], 10)
	}
	return fmt.Sprint(parts)
}

// write stores the texts as an auto field, perBatch at a time, under the least budget. "null" is null.
func write(t *testing.T, texts []string, perBatch int) *recorder {
	r := new(recorder)
	format := Format{GroupRows: 1000, GroupBytes: 1 << 20, Open: func(_ io.Writer, fields []Field) (Encoder, error) {
		r.field = fields[0].Type
		return r, nil
	}}
	w := format.Writer(&store.Request{
		Schema: schema.Schema{{Name: "a", Type: schema.Of(schema.Auto)}}, Untyped: schema.Auto,
		Threads: 3, Memory: func() int { return 1 }, TmpDir: t.TempDir(),
	})
	sink, ctx := w.Wrap(io.Discard), new(column.Context)
	for start := 0; start < len(texts); start += perBatch {
		var vals []value.Value
		for _, text := range texts[start:min(start+perBatch, len(texts))] {
			vals = append(vals, value.Text(schema.Auto, text))
			if text == "null" {
				vals[len(vals)-1] = value.Value{}
			}
		}
		if _, err := sink.Write(w.Encode(ctx, nil, column.FromColumns(len(vals), column.FromValues(ctx, schema.Auto, vals)))); err != nil {
			t.Fatal(err)
		}
	}
	if err := sink.Close(); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestNarrowestType(t *testing.T) {
	for _, c := range []struct {
		texts string
		kind  Kind
		want  string
	}{
		{"1|null|-9223372036854775808", Long, "1|null|-9223372036854775808"},
		{"1|007", String, `"1"|"007"`},
		{"1|+2", String, `"1"|"+2"`},
		{"1|", String, `"1"|""`},
		{"1|1e5", String, `"1"|"1e5"`},
		{"1.0|2.25|3|1e-07|NaN|0.30000000000000004", Double, "1|2.25|3|1e-07|NaN|0.30000000000000004"},
		{"1.50|-2.25|3", Decimal, "150|-225|300"},
		{"1.1|1.10", String, `"1.1"|"1.10"`},
		{"0.5|9007199254740993", Decimal, "5|90071992547409930"},
		{"18446744073709551616|-1", Decimal, "00000000000000010000000000000000|ffffffffffffffffffffffffffffffff"},
		{"1.0e999", String, `"1.0e999"`},
		{"true|false", Boolean, "1|0"},
		{"true|TRUE", String, `"true"|"TRUE"`},
		{"1970-01-02|1969-12-31", Date, "1|-1"},
		{"2023-02-29", String, `"2023-02-29"`},
		{"1970-01-01T00:00:01.000002Z", Timestamp, "1000002"},
		{"1970-01-01 00:00:01|1970-01-01T00:00:01Z", String, `"1970-01-01 00:00:01"|"1970-01-01T00:00:01Z"`},
		{"1970-01-01T00:00:01+02:00", String, `"1970-01-01T00:00:01+02:00"`},
		{"1970-01-01T00:00:01.000000001Z", String, `"1970-01-01T00:00:01.000000001Z"`},
		{`[1,null]|[]|null`, List, "[1 null]|[]|null"},
		{`{"a":"1"}|{"b":[2.5]}`, Struct, `[a="1" b=null]|[a=null b=[2.5]]`},
		{`{"a":1}|[1]|{}`, String, `"{\"a\":1}"|"[1]"|"{}"`},
	} {
		for _, perBatch := range []int{1, 10} {
			r := write(t, strings.Split(c.texts, "|"), perBatch)
			got := strings.Join(r.cells, "|")
			if r.field.Kind != c.kind || got != c.want {
				t.Errorf("%s: got kind %d with %s, want %d with %s", c.texts, r.field.Kind, got, c.kind, c.want)
			}
		}
	}
}

func TestLateRowAfterSpilling(t *testing.T) {
	var texts []string
	for i := range 200_000 {
		texts = append(texts, strconv.Itoa(1e15+i))
	}
	texts = append(texts, strings.Repeat("late", 100))
	r := write(t, texts, 777)
	if len(r.cells) != len(texts) {
		t.Fatalf("%d rows of %d", len(r.cells), len(texts))
	}
	for i, text := range texts {
		if r.cells[i] != strconv.Quote(text) {
			t.Fatalf("row %d is %s, want %s", i, r.cells[i], text)
		}
	}
}
