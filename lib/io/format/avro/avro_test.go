package avro

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"pigpipe/lib/io/format/dataset/datasettest"
)

// The samples are fastavro's.
var packedSamples = []string{"deflate.avro", "snappy.avro", "zstandard.avro", "bzip2.avro", "xz.avro", "lz4.avro"}

func read(data []byte) (string, error) { return datasettest.Read(Open, data) }

func TestCodecs(t *testing.T) {
	for _, name := range packedSamples {
		got, err := read(datasettest.Sample(t, name))
		if err != nil || !strings.HasSuffix(got, "\n(1,aaaaaaaaaaaaaaaaaaaa)\n(2,b)") {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestDamage(t *testing.T) {
	for _, name := range []string{"types.avro", "deflate.avro", "snappy.avro"} {
		datasettest.Damage(t, datasettest.Sample(t, name), read)
	}
}

// fileOf returns a file of one block.
func fileOf(t testing.TB, source string, rows int64, block []byte) []byte {
	root, err := parseSchema(source)
	if err != nil {
		t.Fatal(err)
	}
	h := newHeader(root, "null")
	return append(appendText(binary.AppendVarint(h.bytes(), rows), string(block)), h.sync[:]...)
}

func TestHugeClaims(t *testing.T) {
	huge := binary.AppendVarint(nil, 1<<50)
	doubling := `"int"`
	for i := range 40 {
		earlier := fmt.Sprintf(`"r%d"`, i-1)
		if i == 0 {
			earlier = doubling
		}
		doubling = fmt.Sprintf(`{"type":"record","name":"r%d","fields":[{"name":"a","type":%s},{"name":"b","type":%s}]}`, i, doubling, earlier)
	}
	for want, data := range map[string][]byte{
		"more values than fit": fileOf(t, `{"type":"array","items":"null"}`, 1, huge),
		"does not fit":         fileOf(t, `"string"`, 1, huge),
		"wrong count":          fileOf(t, `"null"`, 1<<50, nil),
		"nested too deeply":    fileOf(t, `{"type":"record","name":"r","fields":[{"name":"a","type":"r"}]}`, 1, nil),
		"schema is too large":  fileOf(t, doubling, 1, nil),
		"needs more than":      append([]byte(magic+"\x02"), huge...),
	} {
		if _, err := read(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range append([]string{"types.avro"}, packedSamples...) {
		f.Add(datasettest.Sample(f, name))
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = read(data) })
}
