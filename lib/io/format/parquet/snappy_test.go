package parquet

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
)

// repetitive returns bytes that need literals and copies of every length and offset.
func repetitive(r *rand.Rand) (data []byte) {
	for range r.IntN(200) {
		for range r.IntN(1 << r.IntN(9)) {
			data = append(data, byte(r.Uint32()))
		}
		offset := 1 + r.IntN(1<<r.IntN(13))
		for n := r.IntN(1 << r.IntN(8)); n > 0 && offset <= len(data); n-- {
			data = append(data, data[len(data)-offset])
		}
	}
	return data
}

func TestSnappyAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		data := repetitive(r)
		packed := s2.EncodeSnappyBetter(nil, data)
		if round%2 == 1 && len(packed) > 3 {
			packed[3+r.IntN(len(packed)-3)] = byte(r.Uint32())
		}
		want, wantErr := snappy.DecodeStrict(nil, packed)
		room := make([]byte, len(data)+slack)
		err := unsnappy(room[:len(data)], packed)
		if wantErr == nil && (err != nil || !bytes.Equal(room[:len(data)], want)) {
			t.Fatalf("round %d: other bytes, or %v", round, err)
		}
		if _, s2Err := s2.Decode(nil, packed); s2Err != nil && err == nil {
			t.Fatalf("round %d: damage was not noticed", round)
		}
		if !bytes.Equal(room[len(data):], make([]byte, slack)) {
			t.Fatalf("round %d: bytes past the end were written", round)
		}
	}
}
