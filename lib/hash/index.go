package hash

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"pigpipe/lib/memory"
)

// Match is what an index holds for a key: one reference, or the place of a list of them.
type Match uint64

const (
	// NoMatch stands for a key that the index lacks.
	NoMatch = ^Match(0)

	several  = Match(1) << 63 // the bits below it hold the part and the place in its lists
	partBits = 8
)

// One returns the reference if the key has exactly one.
func (m Match) One() (ref uint64, ok bool) { return uint64(m), m < several }

// Index maps keys to lists of references. Workers Add to it, then Build its parts, and then Find in it.
// The parts are ranges of one table, so building needs no lock and finding no second step.
type Index struct {
	table  Table // each record follows a word that holds its Match
	added  [][]indexInput
	lists  [][]uint64 // for each part: a count and that many references, again and again
	starts []int      // where each part's records begin
	sized  sync.Once
}

// indexInput is what one worker added to one part.
type indexInput struct {
	records records // tagged with their hashes; each follows its reference
	keys    int
}

// NewIndex returns an empty index for the given number of workers.
func NewIndex(workers int) *Index {
	parts := 1 << min(bits.Len(uint(workers-1)), partBits-2)
	x := &Index{added: make([][]indexInput, workers), lists: make([][]uint64, parts)}
	for worker := range x.added {
		// The spare capacity keeps two workers' counters off one cache line.
		x.added[worker] = make([]indexInput, parts, parts+2)
	}
	return x
}

// Parts returns how many parts there are to build.
func (x *Index) Parts() int { return len(x.lists) }

// Add copies keys with their references, which are below 1<<63. Each worker adds under its own number.
func (x *Index) Add(worker int, keys []string, refs []uint64) {
	var probes [chunkKeys]probe
	inputs := x.added[worker]
	for len(keys) > 0 {
		n := min(len(keys), chunkKeys)
		for i, p := range prepare(keys[:n], probes[:]) {
			in := &inputs[uint64(p.hash)*uint64(len(inputs))>>32]
			in.records.addWord(refs[i])
			in.records.add(keys[i], p.head, p.hash)
			in.keys++
		}
		keys, refs = keys[n:], refs[n:]
	}
}

// Bytes returns the most memory that a worker's keys will need, which is while the index is built.
func (x *Index) Bytes(worker int) int {
	const slotsPerKey = 3
	words := 0
	for _, in := range x.added[worker] {
		words += 2*len(in.records) + slotsPerKey*in.keys
	}
	return 8 * words
}

// allocate sizes the table for all that was added.
func (x *Index) allocate() {
	keys, words := 0, 1
	for part := range x.lists {
		x.starts = append(x.starts, words)
		for _, inputs := range x.added {
			keys += inputs[part].keys
			words += len(inputs[part].records)
		}
		words += spareWords
	}
	x.starts = append(x.starts, words)
	x.table.records = memory.Make[uint64](words)
	x.table.makeSlots(1 << bits.Len(uint(max(keys+keys/2, minSlots*x.Parts()))))
	x.table.wrap /= uint32(x.Parts())
}

// repeat is a further reference of the key whose record is at the given place.
type repeat struct {
	at  uint32
	ref uint64
}

// Build builds one part. Different parts may be built at once.
func (x *Index) Build(part int) {
	x.sized.Do(x.allocate)
	t := x.table
	t.records = t.records[:x.starts[part]:x.starts[part+1]]
	var repeats []repeat
	for _, inputs := range x.added {
		repeats = t.absorb(inputs[part].records, repeats)
		memory.Free(inputs[part].records)
		inputs[part] = indexInput{}
	}
	x.lists[part] = t.listRepeats(part, repeats)
	memory.Free(repeats)
}

// absorb adds the new keys of in to the table, and the others to repeats. A record's tag counts its repeats.
func (t *Table) absorb(in records, repeats []repeat) []repeat {
	var places, slots [chunkKeys]uint32
	for next := 1; next < len(in); {
		n := 0
		for ; n < chunkKeys && next < len(in); n++ {
			at := uint32(next + 1)
			places[n], slots[n] = at, t.home(in.tag(at))
			next += 1 + recordWords(len(in.key(at)))
		}
		memory.PrefetchAt(t.slots, slots[:n])
		for _, from := range places[:n] {
			key, ref := in.key(from), in[from-1]
			at, slot := t.search(key, in.tag(from))
			if at == 0 {
				t.records.addWord(ref)
				t.slots[slot] = uint64(in.tag(from))<<32 | uint64(t.records.add(key, in.head(from), 0))
				continue
			}
			t.records[at]++
			repeats = memory.Grow(repeats, len(repeats)+1)
			repeats[len(repeats)-1] = repeat{at, ref}
		}
	}
	return repeats
}

// listRepeats gathers the references of each key that has several, and points its Match to them.
func (t *Table) listRepeats(part int, repeats []repeat) (lists []uint64) {
	for _, r := range repeats {
		match := &t.records[r.at-1]
		if first, single := Match(*match).One(); single {
			start := len(lists)
			lists = memory.Grow(lists, start+2+int(t.records.tag(r.at)))
			lists[start], lists[start+1] = 1, first
			*match = uint64(several) | uint64(start)<<partBits | uint64(part)
		}
		list := lists[Match(*match)&^several>>partBits:]
		list[0]++
		list[list[0]] = r.ref
	}
	for rest := lists; len(rest) > 0; rest = rest[1+rest[0]:] {
		slices.Sort(rest[1 : 1+rest[0]])
	}
	return lists
}

// Find sets each key's match. Any number of workers may call it once every part is built.
func (x *Index) Find(keys []string, matches []Match) {
	var probes [chunkKeys]probe
	var places [chunkKeys]uint32
	for len(keys) > 0 {
		n := min(len(keys), chunkKeys)
		x.table.find(keys, prepare(keys[:n], probes[:]), places[:])
		for i, at := range places[:n] {
			matches[i] = NoMatch
			if at != 0 {
				matches[i] = Match(x.table.records[at-1])
			}
		}
		keys, matches = keys[n:], matches[n:]
	}
}

// Refs returns the references of a match in ascending order. They may lie in the match itself.
func (x *Index) Refs(m *Match) []uint64 {
	switch {
	case *m < several:
		return unsafe.Slice((*uint64)(m), 1)
	case *m == NoMatch:
		return nil
	}
	list := x.lists[*m&(1<<partBits-1)][*m&^several>>partBits:]
	return list[1 : 1+list[0]]
}

// Free releases the memory. The index cannot be used afterwards.
func (x *Index) Free() {
	x.table.Free()
	for _, list := range x.lists {
		memory.Free(list)
	}
	for _, inputs := range x.added {
		for _, in := range inputs {
			memory.Free(in.records)
		}
	}
	x.added, x.lists = nil, nil
}
