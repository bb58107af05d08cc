package stream

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
)

func TestPipeWriter(t *testing.T) {
	want := make([]byte, 12<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	r, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	got := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(io.LimitReader(r, int64(len(want))))
		_ = r.Close()
		got <- all
	}()
	w := PipeWriter(pipe)
	for piece := range slices.Chunk(want, 300_001) {
		for _, part := range [][]byte{piece[:7], piece[7:]} {
			if n, err := w.Write(part); n != len(part) || err != nil {
				t.Fatal(n, err)
			}
		}
	}
	if !bytes.Equal(<-got, want) {
		t.Error("the bytes changed on the way")
	}
	if _, err := w.Write(want); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("writing after the reader has gone: %v", err)
	}
}
