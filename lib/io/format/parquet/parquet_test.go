package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/stream"
)

// readRows returns the rows of a file as text. choose picks the rows of each batch before any column is made.
func readRows(path string, batchRows int, choose func(n int) []int32) (rows []string, err error) {
	source, err := dataset.Open(dataset.Request{Open: Open, Paths: []string{path}, HasAuto: true})
	if err != nil {
		return nil, err
	}
	defer source.Suspend()
	source.ShrinkBlocks(batchRows)
	err = source.Each(stream.NewPool(3, false, nil), func(w *stream.Worker, b *column.Batch) error {
		var texts []string
		for _, row := range b.Select(w.Context, choose(b.N)).Tuples(w.Context, source.Schema) {
			texts = append(texts, string(value.AppendPlain(nil, row)))
		}
		return w.InOrder(func() error {
			rows = append(rows, texts...)
			if len(rows) > 10_000 {
				return stream.ErrEnough
			}
			return nil
		})
	})
	return rows, err
}

func everyRow(int) []int32 { return nil }

func samples(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/*.parquet")
	if len(paths) == 0 {
		t.Fatal("there are no samples")
	}
	return paths
}

// testdata/make.py has written the same rows in each way, and what they are.
func TestSamplesHaveTheirRows(t *testing.T) {
	text, err := os.ReadFile("testdata/rows.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	for _, path := range samples(t) {
		for _, batchRows := range []int{1, 7, 4096} {
			got, err := readRows(path, batchRows, everyRow)
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s in batches of %d: %v\n%s", path, batchRows, err, strings.Join(got, "\n"))
			}
		}
	}
}

func TestPickedRowsAreThoseOfTheWhole(t *testing.T) {
	for _, path := range samples(t) {
		all, _ := readRows(path, 4096, everyRow)
		for _, picks := range [][]int32{{0}, {9, 3, 3, 4}, {24}, {1, 2, 3, 11, 12, 20, 23}} {
			got, err := readRows(path, 4096, func(int) []int32 { return picks })
			for i, row := range picks {
				if err != nil || got[i] != all[row] {
					t.Fatalf("%s, rows %v: %v, %q", path, picks, err, got)
				}
			}
		}
	}
}

func readBytes(t *testing.T, folder string, data []byte) error {
	path := filepath.Join(folder, "f.parquet")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := readRows(path, 16, everyRow)
	if err != nil && (strings.Contains(err.Error(), "\n") || !strings.Contains(err.Error(), path)) {
		t.Fatalf("the message is not one line that names the file: %q", err)
	}
	return err
}

func TestDamageGetsOneMessage(t *testing.T) {
	r, folder := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	for _, path := range samples(t) {
		whole, _ := os.ReadFile(path)
		if readBytes(t, folder, whole[:1+r.IntN(len(whole)-1)]) == nil {
			t.Errorf("a part of %s was read", path)
		}
		for range 100 {
			data := slices.Clone(whole)
			data[r.IntN(len(data))] = byte(r.Uint32())
			_ = readBytes(t, folder, data) // a changed value is no error
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range samples(f) {
		data, _ := os.ReadFile(path)
		f.Add(data)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) { _ = readBytes(t, folder, data) })
}

// forge returns a file of one optional column in one page, of which the headers say what they are told to.
func forge(codec format.CompressionCodec, rows int64, plainBytes int32, body string) []byte {
	protocol := new(thrift.CompactProtocol)
	header, _ := thrift.Marshal(protocol, &writtenHeader{
		PlainBytes: plainBytes, StoredBytes: int32(len(body)), Checksum: checksum([]byte(body)),
		V1: thrift.New(headerV1{int32(min(rows, 1<<31-1)), format.Plain, format.RLE, format.RLE}),
	})
	chunk := format.ColumnMetaData{Type: format.Int64, Codec: codec, NumValues: rows, DataPageOffset: 4}
	footer, _ := thrift.Marshal(protocol, &format.FileMetaData{
		Schema: []format.SchemaElement{
			{NumChildren: thrift.New[int32](1)},
			{Name: "n", Type: thrift.New(format.Int64), RepetitionType: thrift.New(format.Optional)},
		},
		RowGroups: []format.RowGroup{{NumRows: rows, Columns: []format.ColumnChunk{{MetaData: chunk}}}},
	})
	return withFooter(append(header, body...), footer)
}

func withFooter(pages, footer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(slices.Concat([]byte(magic), pages, footer), uint32(len(footer))), magic...)
}

func TestHugeClaimsAreRefused(t *testing.T) {
	const manyNulls = "\x06\x00\x00\x00\xfe\xff\xff\xff\x0f\x00"
	for i, test := range []struct {
		data []byte
		want string
	}{
		{forge(format.Snappy, 1, 1<<31-1, "abcd"), "claims to hold"},
		{forge(format.Brotli, 1, 1<<31-1, strings.Repeat("x", 200)), "--memory"},
		{forge(format.Uncompressed, 1<<31-1, 10, manyNulls), "--memory"},
		{forge(format.Uncompressed, 1<<40, 10, "\x06\x00\x00\x00\xfe\xff\xff\xff\x0f\x01"), "fewer values"},
		{[]byte("PAR1\x15\x00\xff\xff\xff\x7fPAR1"), "footer claims"},
		{withFooter(nil, []byte("\x49\xfc\xff\xff\xff\xff\x07")), "cannot be decoded"},
		{withFooter(nil, bytes.Repeat([]byte{0xcc}, 1<<20)), "cannot be decoded"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := readBytes(t, t.TempDir(), test.data)
		runtime.ReadMemStats(&after)
		if !strings.Contains(fmt.Sprint(err), test.want) || after.TotalAlloc-before.TotalAlloc > 16<<20 || after.StackSys > 16<<20 {
			t.Errorf("file %d: %v, after %d bytes", i, err, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestRunsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		width, numbers := 1+r.IntN(31), []int32{0}
		for range r.IntN(30) {
			numbers = append(numbers, slices.Repeat([]int32{r.Int32() >> (31 - width)}, 1+r.IntN(1<<r.IntN(8)))...)
		}
		var index runs
		if err := index.index(slices.Grow(appendRuns(nil, numbers, width), slack), uint(width), len(numbers)); err != nil {
			t.Fatal(err)
		}
		start := r.IntN(len(numbers))
		got := make([]int32, r.IntN(len(numbers)-start+1))
		index.unpack(got, start)
		if !slices.Equal(got, numbers[start:][:len(got)]) {
			t.Fatalf("%v from %d gave %v", numbers, start, got)
		}
	}
}
