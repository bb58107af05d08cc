package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/engine/column"
)

func TestOnlySoundStatisticsAreBounds(t *testing.T) {
	whole := func(n int32) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	double := func(f float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)) }
	const none = -1
	for i, test := range []struct {
		physical  format.Type
		converted deprecated.ConvertedType
		stats     statistics
		want      string
	}{
		{format.Int32, none, statistics{LegacyMin: whole(-5), LegacyMax: whole(7)}, "-5 7"},
		{format.Int32, none, statistics{Min: whole(7), Max: whole(-5)}, ""},
		{format.Int32, none, statistics{Min: []byte{1}, Max: whole(5)}, ""},
		{format.Int32, deprecated.Uint32, statistics{LegacyMin: whole(1), LegacyMax: whole(7)}, ""},
		{format.Int32, deprecated.Uint32, statistics{Min: whole(1), Max: whole(-1)}, "1 4294967295"},
		{format.Int32, deprecated.Date, statistics{Min: whole(0), Max: whole(31)}, "1970-01-01 1970-02-01"},
		{format.Int32, deprecated.Date, statistics{Min: whole(0), Max: whole(1 << 24)}, ""},
		{format.Double, none, statistics{Min: double(1), Max: double(math.NaN())}, ""},
		{format.Double, none, statistics{Min: double(0), Max: double(math.Copysign(0, -1))}, "-0.0 0.0"},
		{format.ByteArray, deprecated.UTF8, statistics{LegacyMin: []byte("a"), LegacyMax: []byte("b")}, ""},
		{format.ByteArray, deprecated.UTF8, statistics{Min: []byte("a"), Max: []byte("b"), IsMaxExact: thrift.New(false)}, "a b"},
		{format.ByteArray, deprecated.Decimal, statistics{Min: []byte{0xff}, Max: []byte{1, 0}}, "-1 256"},
		{format.ByteArray, deprecated.Decimal, statistics{Min: []byte{1}, Max: []byte{2}, IsMaxExact: thrift.New(false)}, ""},
	} {
		fields, _, err := readSchema([]format.SchemaElement{
			{NumChildren: thrift.New[int32](1)},
			{Type: thrift.New(test.physical), ConvertedType: thrift.New(test.converted), RepetitionType: thrift.New(format.Optional)},
		}, true)
		if err != nil {
			t.Fatal(err)
		}
		g := &groupMeta{Rows: 9, Columns: []chunkEntry{{Meta: chunkMeta{Statistics: test.stats}}}}
		b, got := (&file{footer: new(footer)}).bounds(new(column.Context), g, fields[0]), ""
		if !b.Min.IsNull() {
			got = fmt.Sprint(b.Min, " ", b.Max)
		}
		if got != test.want || b.NoNulls || b.AllNull {
			t.Errorf("case %d gave %q, %+v", i, got, b)
		}
	}
}
