//go:build !purego

package ascii

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

const vectorBytes = 32

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// indexByVectors is Index for a part of two bytes or more. It reports false for a text that is too short, or too repetitive.
func indexByVectors(s, part string) (at int, ok bool) {
	places := len(s) - len(part) + 1
	if !useAVX2 || places < vectorBytes {
		return 0, false
	}
	for from, misses := 0, 0; misses <= from/8+4; misses++ {
		from = likelyPlace(unsafe.StringData(s), from, places, part)
		if from < 0 || s[from:from+len(part)] == part {
			return from, true
		}
		from++
	}
	return 0, false
}

// likelyPlace returns the first of the places from the given one on where four bytes of part match, or -1.
//
//go:noescape
func likelyPlace(text *byte, from, places int, part string) int
