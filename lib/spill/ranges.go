package spill

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

// samplesPerRange keeps ranges within about a third of the size asked for.
const samplesPerRange = 8

// sample is a sort key that stands for some bytes of records.
type sample struct {
	key   string
	bytes int
}

// ranges cuts the sort keys into consecutive ranges: range i ends just before splitters[i].
type ranges struct {
	splitters []string
	// partitions holds the first range of each partition, and then the number of ranges.
	partitions []int
}

// chooseRanges makes ranges of about the given size. Each is a partition of its own,
// unless group forbids a cut there.
func chooseRanges(samples []sample, bytes int, group func(key string) int) ranges {
	slices.SortFunc(samples, func(a, b sample) int { return strings.Compare(a.key, b.key) })
	r := ranges{partitions: []int{0}}
	last, filled := "", 0
	for _, s := range samples {
		if filled >= bytes && s.key > last {
			cut := s.key
			if group != nil {
				cut = cut[:group(cut[:len(cut)-positionBytes])]
			}
			if cut > last {
				r.partitions = append(r.partitions, len(r.splitters)+1)
			} else {
				cut = s.key
			}
			r.splitters, last, filled = append(r.splitters, cut), cut, 0
		}
		filled += s.bytes
	}
	r.partitions = append(r.partitions, r.count())
	return r
}

func (r ranges) count() int { return len(r.splitters) + 1 }

// span holds the keys from lower up to but without upper. An empty bound is open.
type span struct{ lower, upper string }

// span returns the keys of the ranges from first up to but without end.
func (r ranges) span(first, end int) (s span) {
	if first > 0 {
		s.lower = r.splitters[first-1]
	}
	if end < r.count() {
		s.upper = r.splitters[end-1]
	}
	return s
}

// depth returns the number of leading bytes that all keys in the span share.
func (s span) depth() int { return sharedPrefix(s.lower, s.upper) }

// classifierLevels is how many words of a key are searched as numbers, before strings are compared.
const classifierLevels = 6

// classifier finds the range of a record.
type classifier struct {
	splitters []string
	depth     int // the bytes that all splitters share
	levels    [classifierLevels]level
}

// level holds one word of each splitter.
type level struct {
	words []uint64
	// tieEnds[i] is the first splitter after i that differs from it in this word or an earlier one.
	tieEnds []int32
}

func newClassifier(splitters []string) *classifier {
	c := &classifier{splitters: splitters}
	n := len(splitters)
	if n == 0 {
		return c
	}
	c.depth = sharedPrefix(splitters[0], splitters[n-1]) &^ 7
	for l := range c.levels {
		words, tieEnds := make([]uint64, n), make([]int32, n)
		for i := n - 1; i >= 0; i-- {
			var padded [8]byte
			copy(padded[:], splitters[i][min(c.depth+8*l, len(splitters[i])):])
			words[i], tieEnds[i] = binary.BigEndian.Uint64(padded[:]), int32(i+1)
			if i+1 < n && words[i] == words[i+1] && (l == 0 || int(c.levels[l-1].tieEnds[i]) > i+1) {
				tieEnds[i] = tieEnds[i+1]
			}
		}
		c.levels[l] = level{words, tieEnds}
	}
	return c
}

// rangeOf returns the number of splitters that are not above the record's key.
func (c *classifier) rangeOf(r record) int {
	first, end := 0, len(c.splitters)
	if end > 0 && (c.depth == 0 || strings.HasPrefix(r.sortKey(), c.splitters[0][:c.depth])) {
		for l := range c.levels {
			level, word := &c.levels[l], r.word(c.depth+8*l)
			first += countBelow(level.words[first:end], word)
			if first == end || level.words[first] != word {
				return first
			}
			end = int(level.tieEnds[first])
		}
	}
	return first + sort.Search(end-first, func(i int) bool { return c.splitters[first+i] > r.sortKey() })
}

// countBelow is a binary search without branches, which random keys would mispredict. words is not empty.
func countBelow(words []uint64, word uint64) int {
	base := 0
	for n := len(words); n > 1; {
		half := n / 2
		_, below := bits.Sub64(words[base+half-1], word, 0)
		base += half & -int(below)
		n -= half
	}
	_, below := bits.Sub64(words[base], word, 0)
	return base + int(below)
}
