// Package datasettest has what the tests of binary formats share.
package datasettest

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/stream"
)

// Sample returns a file of testdata.
func Sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Read returns a file's schema and its first rows, a line for each, under the least budget.
func Read(open dataset.Opener, data []byte) (string, error) {
	const enough = 1 << 20
	file, err := stream.NewFile(stream.StdinName, io.NopCloser(bytes.NewReader(data)), false)
	if err != nil {
		return "", err
	}
	source, err := dataset.Open(dataset.Request{Open: open, Paths: []string{"-"}, First: file, HasAuto: true})
	if err != nil {
		return "", err
	}
	text := []byte(source.Schema.String())
	err = source.Each(stream.NewPool(1, false, nil), func(w *stream.Worker, b *column.Batch) error {
		for _, row := range b.Tuples(w.Context, source.Schema) {
			text = value.AppendPlain(append(text, '\n'), row)
		}
		if len(text) > enough {
			return stream.ErrEnough
		}
		return nil
	})
	return string(text), err
}

// Damage shows read copies of a file that are cut short, which it must refuse unless it gives a start of the right
// text, and copies with wrong bytes, on which it must not panic.
func Damage(t *testing.T, data []byte, read func([]byte) (string, error)) {
	const tries = 150
	whole, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for range tries {
		size := 1 + random.IntN(len(data)-1)
		text, err := read(data[:size])
		if err != nil {
			refused++
		} else if !strings.HasPrefix(whole, text) {
			t.Errorf("the first %d bytes give %q", size, text)
		}
		damaged := bytes.Clone(data)
		damaged[random.IntN(len(data))] = byte(random.Uint32())
		_, _ = read(damaged)
	}
	if refused < tries*9/10 {
		t.Errorf("only %d of %d files that were cut short were refused", refused, tries)
	}
}
