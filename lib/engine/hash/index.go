package hash

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/base/number"
)

// sharedParts is how many parts an index for several workers has. Each is built by one worker, in its cache.
const sharedParts = 64

// mostBloomKeys keeps an index's Bloom filter near the cache. A larger one would cost the miss that it is meant to save.
const mostBloomKeys = 1<<20 - 1

// Index holds rows under their keys. Workers Add to it, then Build its parts, and then Find in it.
type Index struct {
	workers []indexWorker
	parts   []part
	added   atomic.Uint32

	// chunks are those of all workers, in input order. The first Build gathers them.
	chunks   []chunk
	gathered sync.Once
	rows     int  // with a key
	large    bool // too large for the cache
	// bloom, if it has words, rules out most keys that the index lacks, and is more likely to be in the cache.
	bloom Bloom
}

type indexWorker struct {
	pile     memory.Pile
	chunks   []chunk
	reserved int // for building
	probes   []probe
	_        [64]byte // keeps two workers off one cache line
}

// chunk is the rows of one call of Add.
type chunk struct {
	position uint64
	entries  []byte
	// refs[starts[i]:starts[i+1]] are the entries that belong in part i, in their order.
	refs   []entryRef
	starts []uint32
}

// entryRef is an entry's hash and offset, with which the hash build can insert the entry without reading it.
type entryRef struct{ hash, offset uint32 }

// NewIndex returns an empty index that so many workers fill, with up to about the given bytes.
func NewIndex(workers, bytes int) *Index {
	x := &Index{workers: make([]indexWorker, workers), parts: make([]part, sharedParts)}
	for i := range x.workers {
		x.workers[i].pile.Limit = bytes / workers
	}
	return x
}

// NewSmallIndex returns an index of one part, which one worker fills and builds.
func NewSmallIndex(bytes int) *Index {
	x := NewIndex(1, bytes)
	x.parts = x.parts[:1]
	return x
}

// IndexBytes returns the most memory that an index needs for so many rows.
func IndexBytes(rows, keyBytes, rowBytes int) int {
	return rows*(entryBytes(0, 3)+int(unsafe.Sizeof(entryRef{}))) + keyBytes + rowBytes + buildBytes(rows, keyBytes)
}

// Add copies rows with their keys. Those marked null, which may be nil, are held but never found.
// position orders the calls as their rows stand in the input.
func (x *Index) Add(worker int, position uint64, keys, rows []string, null []bool) {
	w := &x.workers[worker]
	w.probes = slices.Grow(w.probes[:0], len(keys))
	probes := prepare(keys, w.probes)
	var next [sharedParts + 1]uint32
	size, keyBytes := 0, 0
	for i, key := range keys {
		if null != nil && null[i] {
			key = ""
		} else {
			next[x.partOf(probes[i].hash)+1]++
		}
		size, keyBytes = size+entryBytes(len(key), len(rows[i])), keyBytes+len(key)
	}
	for i := range x.parts {
		next[i+1] += next[i]
	}
	c := chunk{position, w.pile.Take(size), memory.TakeItems[entryRef](&w.pile, int(next[len(x.parts)])), memory.TakeItems[uint32](&w.pile, len(x.parts)+1)}
	copy(c.starts, next[:])
	offset, first := 0, x.added.Add(uint32(len(keys)))-uint32(len(keys))
	for i, key := range keys {
		var flags uint32
		if hash := probes[i].hash; null != nil && null[i] {
			key, flags = "", hasNullKey
		} else {
			at := &next[x.partOf(hash)]
			c.refs[*at] = entryRef{hash, uint32(offset)}
			*at++
		}
		putEntry(c.entries[offset:], key, flags, len(rows[i]), first+uint32(i))
		copy(c.entries[offset+headerBytes+len(key):], rows[i])
		offset += entryBytes(len(key), len(rows[i]))
	}
	w.chunks = append(w.chunks, c)
	w.reserved += buildBytes(len(c.refs), keyBytes) + 4*int(unsafe.Sizeof(c))
}

func (x *Index) partOf(hash uint32) int { return int(uint64(hash) * uint64(len(x.parts)) >> 32) }

// Bytes returns the most memory that a worker's rows will need, once the index is built.
func (x *Index) Bytes(worker int) int {
	return x.workers[worker].pile.Bytes() + x.workers[worker].reserved
}

// Parts returns how many parts there are to build.
func (x *Index) Parts() int { return len(x.parts) }

// Chunks returns into how many chunks the rows fall. No more may be added.
func (x *Index) Chunks() int {
	x.gathered.Do(func() {
		bytes := 0
		for i := range x.workers {
			x.chunks, bytes = append(x.chunks, x.workers[i].chunks...), bytes+x.workers[i].pile.Bytes()
		}
		slices.SortFunc(x.chunks, func(a, b chunk) int { return cmp.Compare(a.position, b.position) })
		x.large = bytes > cachedBytes
		x.rows = 0
		for _, c := range x.chunks {
			x.rows += len(c.refs)
		}
		if len(x.parts) > 1 && x.rows <= mostBloomKeys { // a small index is probed by the one partition that it was built for
			x.bloom.resize(x.rows)
		}
	})
	return len(x.chunks)
}

// Rows returns how many rows of a built index have a key.
func (x *Index) Rows() int { return x.rows }

// Numbers returns how many rows have been added, with a key or without.
func (x *Index) Numbers() int { return int(x.added.Load()) }

// Entries yields the entries of one chunk, in input order.
func (x *Index) Entries(chunk int) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for rest := x.chunks[chunk].entries; len(rest) > 0; {
			e := entryAt(rest, 0)
			if !yield(e) {
				return
			}
			rest = rest[entryBytes(e.keyLength(), len(e.Row())):]
		}
	}
}

// Build builds one part. Different workers may build different parts at once.
func (x *Index) Build(worker, part int) {
	x.Chunks()
	b := builder{part: &x.parts[part], number: part, chunks: x.chunks, pile: &x.workers[worker].pile}
	for i := 0; x.bloom.words != nil && i < len(x.chunks); i++ {
		for _, ref := range b.refs(&x.chunks[i]) {
			x.bloom.set(ref.hash)
		}
	}
	b.build(uint32(len(x.parts)))
}

// Find sets each key's entry, and starts to load it. Any number of workers may call it once every part is built.
func (x *Index) Find(keys []string, entries []Entry) {
	var room [chunkKeys]probe
	var guesses, loads [chunkKeys]Entry
	filters := x.bloom.words != nil
	for keys := range slices.Chunk(keys, chunkKeys) {
		probes, found := prepare(keys, room[:]), entries[:len(keys)]
		entries = entries[len(keys):]
		if filters {
			for i := range found {
				found[i] = NoEntry
			}
			probes = x.bloom.keep(probes)
			filters = 4*len(probes) < 3*len(keys) // if most keys are there, it saves nothing on the rest
		}
		if x.large {
			var homes [chunkKeys]uintptr
			for i := range probes {
				p := &x.parts[x.partOf(probes[i].hash)]
				homes[i%chunkKeys] = uintptr(unsafe.Pointer(&p.buckets[p.home(probes[i].hash)]))
			}
			memory.PrefetchSpans(homes[:len(probes)], lineBytes+1) // one search in ten goes on in the next line
		}
		n := 0
		for i := range probes {
			e := x.parts[x.partOf(probes[i].hash)].guess(probes[i].hash)
			guesses[i%chunkKeys], loads[n%chunkKeys] = e, e
			n += number.Bit(e != NoEntry)
		}
		if x.large {
			prefetchEntries(loads[:n])
		}
		for i, e := range guesses[:len(probes)] {
			p := &probes[i]
			if e != NoEntry && !e.hasKey(p, keys[p.row]) {
				_, e = x.parts[x.partOf(p.hash)].search(keys[p.row], p.hash)
			}
			found[p.row] = e
		}
	}
}

// Reset forgets every row, and keeps the memory.
func (x *Index) Reset() {
	for i := range x.workers {
		w := &x.workers[i]
		w.pile.Reset()
		w.chunks, w.reserved = w.chunks[:0], 0
	}
	x.chunks, x.gathered = x.chunks[:0], sync.Once{}
	x.added.Store(0)
}

// Free forgets every row, and releases the memory.
func (x *Index) Free() {
	x.Reset()
	x.bloom.Free()
	for i := range x.workers {
		x.workers[i].pile.Free()
	}
}
