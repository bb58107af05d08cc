package hash

import (
	"math"
	"math/bits"
	"slices"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Ranks finds the entries of an Index whose keys are whole numbers that lie close together, as ids mostly do.
// A bitmap says which numbers are keys, and the count of the bits before one says where its entry is. So nothing is hashed or compared.
// Of keys that have several parts it knows only one part, and serves to rule rows out.
type Ranks struct {
	// Part is the part of the keys that is ranked.
	Part   int
	least  int64
	words  []rankWord // the last is empty, and stands for all numbers out of range
	count  int32      // of the bits
	isText bool
	// entries and numbers have a last item for a key that is not there. numbers is nil if some key has several rows.
	entries []Entry
	numbers []int32
}

type rankWord struct{ bits, before uint32 }

const (
	// The bitmap may have so many numbers for each key, or be as long as cachedNumbers.
	mostNumbersPerKey = 64
	cachedNumbers     = 4 * cachedBytes
	// RanksBytesPerKey is the most that Ranks take, besides cachedBytes, while they are built.
	RanksBytesPerKey = mostNumbersPerKey/4 + 4*8
)

// Ranks returns the ranks of a built index whose keys have parts of the declared types, or nil if they would not help.
func (x *Index) Ranks(declared []schema.Type) *Ranks {
	entries := x.keyEntries()
	for part, t := range declared {
		r := &Ranks{Part: part, isText: t.Kind == schema.Auto}
		if !r.isText && t.Kind != schema.Int && t.Kind != schema.Long {
			continue
		}
		keys, numbers := r.read(entries, len(declared))
		switch {
		case !r.mark(keys):
		case len(declared) == 1:
			r.arrange(keys, entries, numbers, int32(x.Numbers()))
			return r
		case int(r.count) < 32/2*(len(r.words)-2): // at most half of the numbers
			return r
		}
	}
	return nil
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

// read returns the ranked part of each entry's key, or nil if one is no whole number. The rows' numbers are nil if an entry is a list.
func (r *Ranks) read(entries []Entry, parts int) (keys []int64, numbers []int32) {
	keys, numbers = make([]int64, 0, len(entries)), make([]int32, 0, len(entries))
	for chunk := range slices.Chunk(entries, chunkKeys) {
		prefetchEntries(chunk)
		for _, e := range chunk {
			key, isWhole := r.number(keyPart(e.Key(), r.Part, parts))
			if !isWhole {
				return nil, nil
			}
			keys = append(keys, key)
			if !e.IsList() {
				numbers = append(numbers, int32(e.Number()))
			}
		}
	}
	if len(numbers) < len(keys) {
		numbers = nil
	}
	return keys, numbers
}

// number is the inverse of Keys.
func (r *Ranks) number(key string) (_ int64, isWhole bool) {
	if !r.isText {
		return int64(copyHead(key).low), len(key) == 8
	}
	v := value.AutoNumber(key)
	return v.Int64(), v.Kind == schema.Long && number.IsPlainWhole(key)
}

// mark makes the bitmap, unless there are no keys or they lie too far apart.
func (r *Ranks) mark(keys []int64) bool {
	if len(keys) == 0 {
		return false
	}
	r.least = slices.Min(keys)
	span := uint64(slices.Max(keys)) - uint64(r.least)
	if span > uint64(min(max(mostNumbersPerKey*len(keys), cachedNumbers), math.MaxInt32)) {
		return false
	}
	r.words = make([]rankWord, span/32+2)
	memory.Touch(r.words)
	for _, key := range keys {
		r.words[(key-r.least)/32].bits |= 1 << ((key - r.least) % 32)
	}
	for i, w := range r.words[:len(r.words)-1] {
		r.words[i+1].before = w.before + uint32(bits.OnesCount32(w.bits))
	}
	r.count = int32(r.words[len(r.words)-1].before)
	return true
}

// arrange puts the entries and their numbers in the order of their keys.
func (r *Ranks) arrange(keys []int64, entries []Entry, numbers []int32, noNumber int32) {
	r.entries = make([]Entry, len(keys)+1)
	if numbers != nil {
		r.numbers = make([]int32, len(keys)+1)
		r.numbers[len(keys)] = noNumber
	}
	for i, key := range keys {
		rank := r.rank(key)
		r.entries[rank] = entries[i]
		if numbers != nil {
			r.numbers[rank] = numbers[i]
		}
	}
}

// rank returns how many keys are below a number, or the count of them all if it is no key.
func (r *Ranks) rank(n int64) int32 {
	offset := uint64(n) - uint64(r.least)
	w, bit := r.words[min(offset/32, uint64(len(r.words)-1))], uint32(1)<<(offset%32)
	rank := int32(w.before) + int32(bits.OnesCount32(w.bits&(bit-1)))
	if w.bits&bit == 0 {
		rank = r.count
	}
	return rank
}

// Wholes returns a column of keys as numbers, among which those marked null are no key. It returns nil if they are not all whole numbers.
func (r *Ranks) Wholes(ctx *column.Context, keys *column.Column, null []bool) []int64 {
	if r.isText {
		keys = column.PlainWholes(ctx, keys)
	}
	if keys.Kind != schema.Long && (r.isText || keys.Kind != schema.Int) {
		return nil
	}
	if null == nil {
		return keys.Ints
	}
	wholes := append(ctx.Ints(keys.N)[:0], keys.Ints...)
	for row, isNull := range null {
		if isNull {
			wholes[row] = r.least - 1
		}
	}
	return wholes
}

// Select returns the rows whose number is a key.
func (r *Ranks) Select(ctx *column.Context, wholes []int64) []int32 {
	rows, n := ctx.Rows(len(wholes)), 0
	words, least, last := r.words, r.least, uint64(len(r.words)-1)
	for row, whole := range wholes {
		offset := uint64(whole) - uint64(least)
		rows[n] = int32(row)
		n += int(words[min(offset/32, last)].bits >> (offset % 32) & 1)
	}
	return rows[:n]
}

// Of returns the rank of each of the given rows.
func (r *Ranks) Of(ctx *column.Context, wholes []int64, rows []int32) []int32 {
	ranks := ctx.Rows(len(rows))
	for i, row := range rows {
		ranks[i] = r.rank(wholes[row])
	}
	return ranks
}

// Entries returns what Index.Find would for keys of these ranks.
func (r *Ranks) Entries(ctx *column.Context, ranks []int32) []Entry {
	entries := column.Words[Entry](ctx, len(ranks))
	for i, rank := range ranks {
		entries[i] = r.entries[rank]
	}
	if len(r.entries) > cachedBytes/lineBytes {
		prefetchEntries(entries)
	}
	return entries
}

// Numbers returns the Number of each of those entries, with Index.Numbers for NoEntry. It returns nil if some key has several rows.
func (r *Ranks) Numbers(ctx *column.Context, ranks []int32) []int32 {
	if r.numbers == nil {
		return nil
	}
	return column.Compose(ctx, r.numbers, ranks)
}
