package pigjoin

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"pigpipe/lib/value"
)

// A chunk holds a batch of a hashed side as records: a header, the packed row, the key, and padding.
// The key is there for the case that the side turns out not to fit, and must be sorted after all.
type header struct {
	rowLength uint32
	// keyLength is one more than the key's length, or 0 for a null key. Its top bit says that the row has been matched.
	keyLength atomic.Uint32
}

const (
	headerBytes = int(unsafe.Sizeof(header{}))
	matchedBit  = 1 << 31
)

func recordSize(row, key int) int { return (headerBytes + row + key + 3) &^ 3 }

// chunkSize returns the length of the chunk that fillChunk makes.
func chunkSize(rows, keys []string) (size int) {
	for i, row := range rows {
		size += recordSize(len(row), len(keys[i]))
	}
	return size
}

// fillChunk writes the records, and notes in offsets where each starts. Null keys are empty.
func fillChunk(chunk []byte, rows, keys []string, k keyed, offsets []uint64) {
	at := 0
	for i, row := range rows {
		keyLength := uint32(len(keys[i]) + 1)
		if k.isNull(i) {
			keyLength = 0
		}
		record := chunk[at:]
		binary.NativeEndian.PutUint32(record, uint32(len(row)))
		binary.NativeEndian.PutUint32(record[4:], keyLength)
		copy(record[headerBytes:], row)
		copy(record[headerBytes+len(row):], keys[i])
		offsets[i] = uint64(at)
		at += recordSize(len(row), len(keys[i]))
	}
}

func headerAt(chunk []byte, offset uint32) *header { return (*header)(unsafe.Pointer(&chunk[offset])) }

func rowAt(chunk []byte, offset uint32) string {
	return value.View(chunk[int(offset)+headerBytes:][:headerAt(chunk, offset).rowLength])
}

type record struct {
	row, key      string
	null, matched bool
}

// records yields a chunk's records in order.
func records(chunk []byte) func(func(record) bool) {
	return func(yield func(record) bool) {
		for len(chunk) > 0 {
			flags := headerAt(chunk, 0).keyLength.Load()
			keyLength := int(flags &^ matchedBit)
			r := record{row: rowAt(chunk, 0), null: keyLength == 0, matched: flags&matchedBit != 0}
			r.key = value.View(chunk[headerBytes+len(r.row):][:max(keyLength-1, 0)])
			if !yield(r) {
				return
			}
			chunk = chunk[recordSize(len(r.row), len(r.key)):]
		}
	}
}
