package pigjoin

import (
	"math"
	"math/bits"
)

// directory cuts the range of some sorted points into equal buckets, so that a search can skip its first steps.
type directory struct {
	lowest point
	// byLow says that the points differ only in their low words, as IPv4 addresses do.
	byLow bool
	shift int
	// firsts has the place of the first point in each bucket or a later one, and then the end.
	firsts []int32
}

// mostBucketBits keeps a directory at 256 KiB.
const mostBucketBits = 16

// newDirectory takes the places from first up to end, of which there is at least one.
func newDirectory(points []point, first, end int32) *directory {
	lowest, highest := points[first], points[end-1]
	d := &directory{lowest: lowest, byLow: lowest.high == highest.high}
	bucketBits := min(bits.Len32(uint32(end-first)), mostBucketBits)
	d.shift = max(bits.Len64(d.distance(highest))-bucketBits, 0)
	d.firsts = make([]int32, 1<<bucketBits+1)
	at := first
	for bucket := range d.firsts {
		for at < end && d.bucket(points[at]) < bucket {
			at++
		}
		d.firsts[bucket] = at
	}
	return d
}

// distance never falls as p rises.
func (d *directory) distance(p point) uint64 {
	switch {
	case d.lowest.notAfter(p) == 0:
		return 0
	case !d.byLow:
		return p.high - d.lowest.high
	case p.high > d.lowest.high:
		return math.MaxUint64
	}
	return p.low - d.lowest.low
}

func (d *directory) bucket(p point) int {
	return int(min(d.distance(p)>>d.shift, uint64(len(d.firsts)-2)))
}

// narrow returns the places among which the last point that is not after p must be, if there is one.
func (d *directory) narrow(p point) (first, size int32) {
	bucket := d.bucket(p)
	first = max(d.firsts[bucket]-1, d.firsts[0])
	return first, d.firsts[bucket+1] - first
}
