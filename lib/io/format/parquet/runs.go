package parquet

import (
	"encoding/binary"
	"errors"
	"sort"

	"github.com/parquet-go/bitpack"
)

// errShort says that a page ends before its values do.
var errShort = errors.New("a page has fewer values than its header says")

// runs is small numbers in the hybrid of run-length encoding and bit-packing, indexed so that any range can be unpacked.
type runs struct {
	data  []byte
	width uint
	list  []run
}

type run struct {
	// end is the number of values up to the run's end.
	end int32
	// at is where a packed run starts in data, and else its value.
	at       int32
	isPacked bool
}

// index finds the runs of the first n values.
func (r *runs) index(data []byte, width uint, n int) error {
	r.data, r.width, r.list = data, width, r.list[:0]
	if width > 32 {
		return errors.New("a page has numbers of more than 32 bits")
	}
	if width == 0 {
		r.list = append(r.list, run{end: int32(n)})
		return nil
	}
	for at, done := 0, 0; done < n; {
		header, size := binary.Uvarint(data[min(at, len(data)):])
		if size <= 0 || header >= 1<<40 {
			return errShort
		}
		at += size
		next := run{at: int32(at), isPacked: header&1 != 0}
		count, stored := min(int(header>>1), n-done), int(width+7)/8
		needed := stored
		if next.isPacked {
			count, stored = min(int(header>>1)*8, n-done), int(header>>1)*int(width)
			needed = (count*int(width) + 7) / 8 // the last run may lack its padding
		}
		if needed > len(data)-at {
			return errShort
		}
		if !next.isPacked {
			var number [4]byte
			copy(number[:], data[at:at+stored])
			next.at = int32(binary.LittleEndian.Uint32(number[:]))
		}
		at, done = at+stored, done+count
		next.end = int32(done)
		if count > 0 {
			r.list = append(r.list, next)
		}
	}
	return nil
}

// indexBits takes n bits that have no headers.
func (r *runs) indexBits(data []byte, n int) error {
	r.data, r.width, r.list = data, 1, append(r.list[:0], run{end: int32(n), isPacked: true})
	if n > 8*len(data) {
		return errShort
	}
	return nil
}

// repeats reports whether every run repeats the given number.
func (r *runs) repeats(number int32) bool {
	for _, each := range r.list {
		if each.isPacked || each.at != number {
			return false
		}
	}
	return true
}

// unpack fills dst with the values from start on.
func (r *runs) unpack(dst []int32, start int) {
	i := sort.Search(len(r.list), func(i int) bool { return int(r.list[i].end) > start })
	skip := start
	if i > 0 {
		skip -= int(r.list[i-1].end)
	}
	for ; len(dst) > 0; i, skip = i+1, 0 {
		each := r.list[i]
		part := dst[:min(int(each.end)-start, len(dst))]
		dst, start = dst[len(part):], start+len(part)
		if !each.isPacked {
			for j := range part {
				part[j] = each.at
			}
			continue
		}
		packed := r.data[int(each.at)+skip/8*int(r.width):]
		if skip%8 != 0 {
			var group [8]int32
			unpackBits(group[:], packed, r.width)
			part = part[copy(part, group[skip%8:]):]
			packed = packed[min(int(r.width), len(packed)):]
		}
		if len(part) > 0 {
			unpackBits(part, packed, r.width)
		}
	}
}

// unpackBits hands over the slack too, since bitpack's portable code reads whole words within the slice's length.
func unpackBits[T int32 | int64](dst []T, packed []byte, width uint) {
	bitpack.Unpack(dst, packed[:cap(packed)], width)
}
