package hash

import (
	"unsafe"

	"pigpipe/lib/memory"
)

// records holds keys one after another in words. A record is a header (the key's length
// above a 32-bit tag of its owner's) and then the key. Word 0 is unused, so that no record is at 0,
// and spareWords follow the last record, so that every head can be read and written whole.
type records []uint64

const spareWords = 2

func recordWords(keyBytes int) int { return 1 + (keyBytes+7)/8 }

// reserve makes room for the given number of words more.
func (r *records) reserve(words int) {
	used := max(len(*r), 1)
	need := used + words + spareWords
	if need <= cap(*r) {
		return
	}
	// Untouched pages cost nothing, so large tables leap ahead and are seldom copied.
	const largeWords = 1 << 17
	if need > largeWords {
		need = max(need, 8*used)
	}
	*r = memory.Grow(*r, need)[:used]
}

// add appends a record and returns where it is.
func (r *records) add(key string, h head, tag uint32) uint32 {
	words := recordWords(len(key))
	if len(*r)+words+spareWords > cap(*r) {
		r.reserve(words)
	}
	at := len(*r)
	record := (*r)[at : at+words+spareWords]
	record[0], record[1], record[2] = uint64(len(key))<<32|uint64(tag), h.low, h.high
	if len(key) > headBytes {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&record[1])), len(key)), key)
	}
	*r = (*r)[:at+words]
	return uint32(at)
}

// addWord appends a word of the owner's, which then precedes the next record.
func (r *records) addWord(word uint64) {
	r.reserve(1)
	*r = append(*r, word)
}

func (r records) tag(at uint32) uint32 { return uint32(r[at]) }

func (r records) key(at uint32) string {
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(&r[at]), 8)), r[at]>>32)
}

func (r records) head(at uint32) head { return *(*head)(unsafe.Add(unsafe.Pointer(&r[at]), 8)) }

// startsLike reports whether the record at the given place has this length and head.
func (r records) startsLike(at uint32, length int, h head) bool {
	found := r.head(at).keep(length)
	return (r[at]>>32^uint64(length))|(found.low^h.low)|(found.high^h.high) == 0
}

// endsLike reports whether a record that startsLike key, which is longer than a head, is that key.
func (r records) endsLike(at uint32, key string) bool {
	held := r.key(at)
	if last := len(key) - headBytes; last <= headBytes {
		return overread(held[last:]) == overread(key[last:])
	}
	return held == key
}
