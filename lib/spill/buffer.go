package spill

import (
	"math/rand/v2"
	"slices"
	"unsafe"

	"pigpipe/lib/memory"
)

const (
	// bookkeepingBytes is what a record costs beside itself: its address, twice, and its range.
	bookkeepingBytes = 8 + 8 + 4
	// sortingBytes is what a record costs while its range is sorted.
	sortingBytes = 2*int(unsafe.Sizeof(entry{})) + 8
	// prefetchRecords is how many records are on their way into the cache at once.
	prefetchRecords  = 16
	maxPrefetchBytes = 256
	// maxCopiedBytes is the largest record that is worth a copy while its range is sorted.
	maxCopiedBytes = 64
)

// buffer holds the records that one worker has in memory.
type buffer struct {
	pile    memory.Pile
	records []record

	// After distribute, byRange[starts[i]:starts[i+1]] are the records of range i.
	byRange []record
	starts  []int
}

func (b *buffer) bytes() int { return b.pile.Bytes() + len(b.records)*bookkeepingBytes }

func (b *buffer) add(key, payload string, position uint64) {
	room := b.pile.Take(recordBytes(key, payload))
	putRecord(room, key, payload, position)
	n := len(b.records)
	if n == cap(b.records) {
		b.records = memory.Grow(b.records, n+1)
	}
	b.records = b.records[:n+1]
	b.records[n] = recordAt(room)
}

// sample appends enough keys to choose ranges of the given size.
func (b *buffer) sample(samples []sample, rangeBytes int) []sample {
	n := len(b.records)
	wanted := (b.pile.Bytes()+n*sortingBytes)*samplesPerRange/rangeBytes + 1
	step := max(n/wanted, 1)
	for i := 0; i < n; i += step {
		stretch := min(step, n-i)
		r := b.records[i+rand.IntN(stretch)] // at random, since input can be periodic
		samples = append(samples, sample{r.sortKey(), stretch * (r.size() + sortingBytes)})
	}
	return samples
}

// distribute orders the records by range, and keeps their order within each.
func (b *buffer) distribute(c *classifier) {
	rangeOf := memory.Make[uint32](len(b.records))
	defer memory.Free(rangeOf)
	next := make([]int, len(c.splitters)+2)
	c.classify(b.records, rangeOf)
	for _, n := range rangeOf {
		next[n+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	b.starts, b.byRange = slices.Clone(next), memory.Make[record](len(b.records))
	for i, n := range rangeOf {
		b.byRange[next[n]] = b.records[i]
		next[n]++
	}
}

// prefetchAhead fetches the first bytes of the group of records after the one that starts at i.
func prefetchAhead(records []record, i, bytes int) {
	group := records[min(i+prefetchRecords, len(records)):min(i+2*prefetchRecords, len(records))]
	memory.PrefetchSpans(unsafe.Slice((*uintptr)(unsafe.SliceData(group)), len(group)), bytes)
}

// reset empties the buffer, and keeps the memory that adding needs.
func (b *buffer) reset() {
	memory.Free(b.byRange)
	b.pile.Reset()
	b.records, b.byRange = b.records[:0], nil
}

func (b *buffer) free() {
	b.reset()
	b.pile.Free()
	memory.Free(b.records)
	b.records = nil
}

// rangeSorter sorts one range at a time. A range fits in the cache, so each record
// is fetched from memory once: for its key, for every tie, and for whoever reads it next.
type rangeSorter struct {
	radix   radixSorter
	entries []entry
	records []record
	// copies has the small records side by side. Where they were, each lies on a page of its own, and every visit misses the TLB.
	copies memory.Pile
}

// sort returns the records of range i of the buffers, in order. They are valid until the next call.
func (s *rangeSorter) sort(buffers []*buffer, r ranges, i int) []record {
	records, recordBytes := s.records[:0], 1
	for _, b := range buffers {
		records = append(records, b.byRange[b.starts[i]:b.starts[i+1]]...)
		recordBytes = max(recordBytes, b.pile.Bytes()/len(b.byRange))
	}
	entries := slices.Grow(s.entries[:0], len(records))[:len(records)]
	depth := r.span(i, i+1).depth()
	s.copies.Reset()
	for j, record := range records {
		if j%prefetchRecords == 0 {
			prefetchAhead(records, j, min(recordBytes, maxPrefetchBytes))
		}
		entries[j] = entry{record.word(depth), record}
		if size := record.size(); size <= maxCopiedBytes {
			room := s.copies.Take(size)
			copy(room, record.bytes())
			entries[j].record = recordAt(room)
		}
	}
	s.radix.sort(entries, depth)
	for j, e := range entries {
		records[j] = e.record
	}
	s.records, s.entries = records, entries
	return records
}
