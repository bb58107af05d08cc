package spill

import (
	"sort"
	"strings"
)

// samplesPerRange keeps ranges within about a third of the size asked for.
const samplesPerRange = 8

// maxRanges keeps the index of a segment's ranges small beside the segment.
const maxRanges = 1 << 13

// maxSplitterBytes keeps long keys from being copied as the ends of ranges.
const maxSplitterBytes = 1 << 20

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
	sort.Slice(samples, func(i, j int) bool { return samples[i].key < samples[j].key })
	total := 0
	for _, s := range samples {
		total += s.bytes
	}
	bytes = max(bytes, total/maxRanges+1)
	r := ranges{partitions: []int{0}}
	last, filled := "", 0
	for _, s := range samples {
		if filled >= bytes && len(s.key) <= maxSplitterBytes && s.key > last {
			cut := s.key
			if group != nil {
				cut = cut[:group(cut[:len(cut)-positionBytes])]
			}
			if cut > last {
				r.partitions = append(r.partitions, len(r.splitters)+1)
			} else {
				cut = s.key
			}
			r.splitters, last, filled = append(r.splitters, strings.Clone(cut)), cut, 0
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
