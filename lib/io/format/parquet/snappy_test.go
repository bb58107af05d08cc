package parquet

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"golang.org/x/sys/unix"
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

// anyElements returns a valid block with elements that no encoder would choose, such as a short copy with four bytes of offset.
func anyElements(r *rand.Rand) []byte {
	var elements []byte
	size := 0
	for range r.IntN(300) {
		length, offset := 1+r.IntN(64), 1+r.IntN(min(max(size, 1), 1<<r.IntN(11)))
		switch kind := r.IntN(5); {
		case size == 0 || kind == 0:
			length = min(length, 60)
			elements = append(append(elements, byte(length-1)<<2), bytes.Repeat([]byte{byte(r.Uint32())}, length)...)
		case kind == 1:
			length = 4 + length%8
			elements = append(elements, byte(offset>>8<<5|(length-4)<<2|1), byte(offset))
		case kind == 2:
			elements = binary.LittleEndian.AppendUint16(append(elements, byte(length-1)<<2|2), uint16(offset))
		case kind == 3:
			elements = binary.LittleEndian.AppendUint32(append(elements, byte(length-1)<<2|3), uint32(offset))
		default:
			extra := r.IntN(4)
			elements = append(append(elements, byte(60+extra)<<2, byte(length-1)), make([]byte, extra)...)
			for range length {
				elements = append(elements, byte(r.Uint32()))
			}
		}
		size += length
	}
	return append(binary.AppendUvarint(nil, uint64(size)), elements...)
}

const guardedBytes = 1 << 17

// guarded returns memory between two pages that can be neither read nor written.
func guarded(t testing.TB) []byte {
	page := os.Getpagesize()
	mapped, err := unix.Mmap(-1, 0, guardedBytes+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(mapped) })
	room := mapped[page:][:guardedBytes:guardedBytes]
	if err := unix.Mprotect(room, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return room
}

// compareWithLibrary decodes a block right after the lower guard pages, and again right before the upper ones.
func compareWithLibrary(t *testing.T, input, output, packed []byte) {
	size, err := s2.DecodedLen(packed)
	if err != nil || max(size, len(packed)) > guardedBytes {
		return
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	_, strictErr := snappy.DecodeStrict(nil, packed)
	want, lenientErr := s2.Decode(nil, packed) // which also takes S2's repeats
	for _, at := range [][2]int{{0, 0}, {guardedBytes - len(packed), guardedBytes - size}} {
		src, dst := input[at[0]:][:len(packed):len(packed)], output[at[1]:][:size:size]
		copy(src, packed)
		clear(dst)
		err := unsnappy(dst, src)
		if err != nil && strictErr == nil || err == nil && (lenientErr != nil || !bytes.Equal(dst, want)) {
			t.Fatalf("%x gives other bytes, or %v where the library has %v", packed, err, strictErr)
		}
	}
}

func TestSnappyAgreesWithTheLibrary(t *testing.T) {
	r, input, output := rand.New(rand.NewPCG(1, 2)), guarded(t), guarded(t)
	for range 1000 {
		for _, packed := range [][]byte{s2.EncodeSnappyBetter(nil, repetitive(r)), anyElements(r)} {
			compareWithLibrary(t, input, output, packed)
			compareWithLibrary(t, input, output, packed[:r.IntN(len(packed))])
			size, n := binary.Uvarint(packed)
			compareWithLibrary(t, input, output, append(binary.AppendUvarint(nil, r.Uint64N(size+100)), packed[n:]...))
			packed[r.IntN(len(packed))] = byte(r.Uint32())
			compareWithLibrary(t, input, output, packed)
		}
	}
}

func FuzzSnappy(f *testing.F) {
	r, input, output := rand.New(rand.NewPCG(1, 2)), guarded(f), guarded(f)
	for range 8 {
		f.Add(anyElements(r))
	}
	f.Fuzz(func(t *testing.T, packed []byte) { compareWithLibrary(t, input, output, packed) })
}
