package arrow

import (
	"strings"
	"testing"

	"pigpipe/lib/io/format/dataset/datasettest"
)

// The samples are pyarrow's.
var samples = []string{"types.arrows", "lz4.arrow", "zstd.arrow"}

func read(data []byte) (string, error) { return datasettest.Read(Open, data) }

func TestRead(t *testing.T) {
	const small = "\n(1,a text of more than twelve bytes é,x)\n(,b,x)"
	for name, want := range map[string]string{
		"lz4.arrow": small, "zstd.arrow": small,
		"types.arrows": ",1969-12-31,1969-12-31,12:00:01,12:00:01,12:00:01,12:00:01,2024-03-04T12:00:01,",
	} {
		got, err := read(datasettest.Sample(t, name))
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestDamage(t *testing.T) {
	for _, name := range samples {
		datasettest.Damage(t, datasettest.Sample(t, name), read)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range samples {
		f.Add(datasettest.Sample(f, name))
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = read(data) })
}
