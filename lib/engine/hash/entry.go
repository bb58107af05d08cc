package hash

import (
	"sync/atomic"
	"unsafe"

	"pigpipe/lib/base/memory"
)

// Entry is the address of a key and its row in an Index, whose memory never moves. They lie side by side
// after a header, so that the cache miss that checks the key brings the row too.
type Entry uint64

// NoEntry stands for a key that the index lacks.
const NoEntry Entry = 0

type header struct {
	// key is the key's length, with isList or hasNullKey.
	key uint32
	// row is the row's length, with isMatched. In a list it is the number of entries.
	row atomic.Uint32
	// number is one that no other row of the index has.
	number uint32
}

const (
	headerBytes = int(unsafe.Sizeof(header{}))

	// isList marks an entry that has, in place of a row, the entries that share its key.
	isList = 1 << 31
	// hasNullKey marks a row whose key is null, and which nothing finds.
	hasNullKey = 1 << 30
	isMatched  = 1 << 31
)

// entryBytes keeps headers aligned for their atomic word.
func entryBytes(key, row int) int { return (headerBytes + key + row + 3) &^ 3 }

// putEntry writes an entry's header and key at the start of room.
func putEntry(room []byte, key string, flags uint32, row int, number uint32) Entry {
	*(*[3]uint32)(unsafe.Pointer(&room[0])) = [3]uint32{uint32(len(key)) | flags, uint32(row), number}
	copy(room[headerBytes:], key)
	return entryAt(room, 0)
}

func entryAt(room []byte, offset int) Entry { return Entry(uintptr(unsafe.Pointer(&room[offset]))) }

// at turns the address back into a pointer. The Pile keeps the memory alive, which checkptr cannot know.
//
//go:nocheckptr
func (e Entry) at(offset int) unsafe.Pointer { return unsafe.Add(nil, int(e)+offset) }

func (e Entry) header() *header { return (*header)(e.at(0)) }

func (e Entry) keyLength() int { return int(e.header().key &^ (isList | hasNullKey)) }

// Key returns the entry's key, which is empty if it is null.
func (e Entry) Key() string { return unsafe.String((*byte)(e.at(headerBytes)), e.keyLength()) }

// IsNull reports whether the entry's key is null.
func (e Entry) IsNull() bool { return e.header().key&hasNullKey != 0 }

// IsList reports whether an entry that Find gave stands for several, which List returns. It then has no row.
func (e Entry) IsList() bool { return e.header().key&isList != 0 }

// List returns the entries that share a key, in input order.
func (e Entry) List() []Entry {
	return unsafe.Slice((*Entry)(e.at(headerBytes+e.keyLength())), e.header().row.Load())
}

// push adds to a list that has room for it.
func (e Entry) push(member Entry) {
	length := (*uint32)(unsafe.Pointer(&e.header().row)) // only its builder knows of the list yet
	*(*Entry)(e.at(headerBytes + e.keyLength() + 8*int(*length))) = member
	*length++
}

// Row returns the entry's row.
func (e Entry) Row() string {
	return unsafe.String((*byte)(e.at(headerBytes+e.keyLength())), e.header().row.Load()&^isMatched)
}

// Number returns the row's number, which is below Index.Numbers.
func (e Entry) Number() int { return int(e.header().number) }

// Match notes that the row has been matched. Any number of workers may do so at once.
func (e Entry) Match() {
	if !e.Matched() {
		e.header().row.Or(isMatched)
	}
}

// Matched reports whether Match has been called.
func (e Entry) Matched() bool { return e.header().row.Load()&isMatched != 0 }

// hasKey reports whether the entry's key is that of the probe.
func (e Entry) hasKey(p *probe, key string) bool {
	found := overread(unsafe.String((*byte)(e.at(headerBytes)), headBytes)).keep(int(p.length))
	return uint64(e.header().key&^isList^p.length)|(found.low^p.low)|(found.high^p.high) == 0 && (p.length <= headBytes || e.Key() == key)
}

// prefetchEntries starts to load each entry's header and the 64 bytes that copying even a short row reads.
func prefetchEntries(entries []Entry) {
	memory.PrefetchSpans(unsafe.Slice((*uintptr)(unsafe.Pointer(unsafe.SliceData(entries))), len(entries)), 80)
}
