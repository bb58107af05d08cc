package s3

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

func TestPartsHoldAHugeObject(t *testing.T) {
	var total int64
	for number := 1; number <= mostParts; number++ {
		size := partBytes(number)
		if size < 5<<20 || size > largestPart {
			t.Fatalf("part %d has %d bytes", number, size)
		}
		total += size
	}
	if total < 5<<40 {
		t.Errorf("the parts hold only %d bytes", total)
	}
}

func TestPartLargerThanItsMemory(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	want := make([]byte, partBytes(1001)+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	var p part
	for rest := want; len(rest) > 0; {
		n, err := p.add(rest[:min(len(rest), 300_007)])
		if err != nil || len(p.memory) > memoryBytes {
			t.Fatal(err, len(p.memory))
		}
		rest = rest[n:]
	}
	err := p.with(func(body func() io.Reader) error {
		for range 2 { // as for a retry
			if got, err := io.ReadAll(body()); err != nil || !bytes.Equal(got, want) {
				t.Errorf("got %d other bytes, %v", len(got), err)
			}
		}
		return nil
	})
	p.release()
	if left, _ := os.ReadDir(os.TempDir()); err != nil || len(left) > 0 {
		t.Errorf("%v, and %v is left", err, left)
	}
}
