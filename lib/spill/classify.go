package spill

import (
	"encoding/binary"
	"math/bits"
	"sort"
	"strings"
	"unsafe"

	"pigpipe/lib/memory"
)

// prefix is 32 bytes of a sort key, padded with zeros, as numbers in the same order.
type prefix [4]uint64

// below returns 1 if p is lower than q, and else 0, without a branch.
func (p *prefix) below(q *prefix) uint64 {
	_, borrow := bits.Sub64(p[3], q[3], 0)
	_, borrow = bits.Sub64(p[2], q[2], borrow)
	_, borrow = bits.Sub64(p[1], q[1], borrow)
	_, borrow = bits.Sub64(p[0], q[0], borrow)
	return borrow
}

// classifier finds the range of each record: the number of splitters that are not above its key.
type classifier struct {
	splitters []string
	shared    string   // what all splitters start with, if that is worth skipping
	prefixes  []prefix // what follows it in each
}

func newClassifier(splitters []string) *classifier {
	c := &classifier{splitters: splitters, prefixes: make([]prefix, len(splitters))}
	if len(splitters) > 0 {
		c.shared = splitters[0][:sharedPrefix(splitters[0], splitters[len(splitters)-1])&^7]
	}
	for i, splitter := range splitters {
		var padded [unsafe.Sizeof(prefix{})]byte
		copy(padded[:], splitter[len(c.shared):])
		for j := range c.prefixes[i] {
			c.prefixes[i][j] = binary.BigEndian.Uint64(padded[8*j:])
		}
	}
	return c
}

// searchesAtOnce is how many binary searches go in step, so that the processor overlaps their loads.
const searchesAtOnce = 16

// classify sets ranges, which are zero, to those of the records.
func (c *classifier) classify(records []record, ranges []uint32) {
	if len(c.splitters) == 0 {
		return
	}
	var keys [searchesAtOnce]prefix
	depth := len(c.shared)
	for start := 0; start < len(records); start += searchesAtOnce {
		n := min(searchesAtOnce, len(records)-start)
		for i, r := range records[start : start+n] {
			ahead := records[min(start+i+2*searchesAtOnce, len(records)-1)]
			memory.Prefetch(unsafe.Pointer(ahead.at(0)))
			memory.Prefetch(unsafe.Pointer(ahead.at(headerBytes + depth + 31)))
			key := &keys[i]
			key[0], key[1], key[2], key[3] = r.word(depth), r.word(depth+8), r.word(depth+16), r.word(depth+24)
		}
		counts := countBelow(c.prefixes, &keys)
		for i, r := range records[start : start+n] {
			found := int(counts[i])
			if depth > 0 && !strings.HasPrefix(r.sortKey(), c.shared) {
				found = c.search(r.sortKey(), 0)
			} else if found < len(c.prefixes) && keys[i].below(&c.prefixes[found]) == 0 {
				found = c.search(r.sortKey(), found)
			}
			ranges[start+i] = uint32(found)
		}
	}
}

// countBelow returns for each key the number of sorted prefixes that are below it. It has no branch
// that depends on the keys, which would be mispredicted half the time, and no bounds checks.
func countBelow(sorted []prefix, keys *[searchesAtOnce]prefix) (counts [searchesAtOnce]uint64) {
	for left := uint64(len(sorted)); left > 0; left /= 2 {
		step := (left + 1) / 2
		middle := unsafe.Pointer(&sorted[step-1])
		for i := range keys {
			probe := (*prefix)(unsafe.Add(middle, uintptr(counts[i])*unsafe.Sizeof(prefix{})))
			counts[i] += step & -probe.below(&keys[i])
		}
	}
	return counts
}

// search compares whole keys, from the first splitter that may be above key.
func (c *classifier) search(key string, first int) int {
	end := first + 1
	for end < len(c.splitters) && c.splitters[end-1] <= key { // the answer is usually near
		end = min(first+2*(end-first), len(c.splitters))
	}
	return first + sort.Search(end-first, func(i int) bool { return c.splitters[first+i] > key })
}
