package hash

import (
	"math"
	"math/bits"
	"slices"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Ranks finds the entries of an Index whose keys are whole numbers that lie close together, as ids mostly do.
// A bitmap says which numbers are keys, and the count of the bits before one says where its entry is. So nothing is hashed or compared.
type Ranks struct {
	least   int64
	words   []rankWord // the last is empty, and stands for all numbers out of range
	entries []Entry    // the last is NoEntry
	isText  bool
}

type rankWord struct{ bits, before uint32 }

const (
	// The bitmap may have so many numbers for each key, or be as long as cachedNumbers.
	mostNumbersPerKey = 64
	cachedNumbers     = 4 * cachedBytes
	// RanksBytesPerKey is the most that Ranks take, besides cachedBytes, while they are built.
	RanksBytesPerKey = mostNumbersPerKey/4 + 3*8
)

// Ranks returns the ranks of a built index whose keys are one column of the declared kind, or nil if they are not close whole numbers.
func (x *Index) Ranks(declared schema.Kind) *Ranks {
	if declared != schema.Auto && declared != schema.Int && declared != schema.Long {
		return nil
	}
	r := &Ranks{least: math.MaxInt64, isText: declared == schema.Auto}
	entries := x.keyEntries()
	keys, most := make([]int64, 0, len(entries)), int64(math.MinInt64)
	for chunk := range slices.Chunk(entries, chunkKeys) {
		prefetchEntries(chunk)
		for _, e := range chunk {
			key, isWhole := r.number(e.Key())
			if !isWhole {
				return nil
			}
			keys, r.least, most = append(keys, key), min(r.least, key), max(most, key)
		}
	}
	span := uint64(most) - uint64(r.least)
	if len(keys) == 0 || span > uint64(max(mostNumbersPerKey*len(keys), cachedNumbers)) {
		return nil
	}
	r.words, r.entries = make([]rankWord, span/32+2), make([]Entry, len(keys)+1)
	for _, key := range keys {
		r.words[(key-r.least)/32].bits |= 1 << ((key - r.least) % 32)
	}
	for i, w := range r.words[:len(r.words)-1] {
		r.words[i+1].before = w.before + uint32(bits.OnesCount32(w.bits))
	}
	for i, key := range keys {
		r.entries[r.place(key)] = entries[i]
	}
	return r
}

// keyEntries returns the entry that Find gives for each key.
func (x *Index) keyEntries() []Entry {
	entries := make([]Entry, 0, x.Rows())
	for _, p := range x.parts {
		for i := range p.buckets {
			l := &p.buckets[i]
			for slot := range l.first(0) {
				entries = append(entries, l.entry(slot))
			}
		}
	}
	return entries
}

// number is the inverse of Keys.
func (r *Ranks) number(key string) (_ int64, isWhole bool) {
	if !r.isText {
		return int64(copyHead(key).low), len(key) == 8
	}
	v := value.AutoNumber(key)
	return v.Int64(), v.Kind == schema.Long && number.IsPlainWhole(key)
}

// place returns where a number's entry is, which is the last if it is no key.
func (r *Ranks) place(n int64) uint32 {
	offset := uint64(n) - uint64(r.least)
	w, bit := r.words[min(offset/32, uint64(len(r.words)-1))], uint32(1)<<(offset%32)
	place := w.before + uint32(bits.OnesCount32(w.bits&(bit-1)))
	if w.bits&bit == 0 {
		place = uint32(len(r.entries) - 1)
	}
	return place
}

// Find is Index.Find for a column of keys, in which a null finds anything. It reports false if they are not all whole numbers.
func (r *Ranks) Find(ctx *column.Context, keys *column.Column, entries []Entry) bool {
	if r.isText {
		keys = column.PlainWholes(ctx, keys)
	}
	if keys.Kind != schema.Long && (r.isText || keys.Kind != schema.Int) {
		return false
	}
	var loads [chunkKeys]Entry
	for chunk := range slices.Chunk(keys.Ints, chunkKeys) {
		n := 0
		for i, key := range chunk {
			e := r.entries[r.place(key)]
			entries[i], loads[n%chunkKeys] = e, e
			n += number.Bit(e != NoEntry)
		}
		if len(r.entries) > cachedBytes/lineBytes {
			prefetchEntries(loads[:n])
		}
		entries = entries[len(chunk):]
	}
	return true
}
