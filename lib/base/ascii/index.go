package ascii

import (
	"math/bits"
	"strings"
)

// shortText is the length up to which a search by words beats strings.Index, which stops at each occurrence of the first byte.
const shortText = 256

// Index is strings.Index, made for fields. It tests several bytes of part at 8 or 32 places at once.
func Index(s, part string) int {
	last := len(part) - 1
	places := len(s) - last
	if last < 1 || places < 8 {
		return strings.Index(s, part)
	}
	if at, ok := indexByVectors(s, part); ok {
		return at
	}
	if len(s) > shortText {
		return strings.Index(s, part)
	}
	firsts, lasts := EachByte*uint64(part[0]), EachByte*uint64(part[last])
	for next := 0; next < places; next += 8 {
		start := min(next, places-8)
		differs := (Word(s[start:]) ^ firsts) | (Word(s[start+last:]) ^ lasts)
		for zeros := (differs - EachByte) &^ differs & HighBits; zeros != 0; zeros &= zeros - 1 {
			at := start + bits.TrailingZeros64(zeros)/8
			if s[at:at+len(part)] == part {
				return at
			}
		}
	}
	return -1
}

// Contains is strings.Contains, by Index.
func Contains(s, part string) bool { return Index(s, part) >= 0 }
