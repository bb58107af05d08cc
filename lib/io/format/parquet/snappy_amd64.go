//go:build !purego

package parquet

import (
	"encoding/binary"
	"math"

	"golang.org/x/sys/cpu"
)

// Pages of numbers are mostly Snappy elements of a few bytes, in no order that a processor can predict.
// The library's decoder branches on each, and took a third of a scan. This one looks up what an element does.
// It then waits mostly to learn where the next tag is, so a vector pass first finds that, two elements ahead, for every byte.

// snappyTables says what each tag byte means.
type snappyTables struct {
	// length is that of the output, and step that of the element itself. Both are for Go to find if length is longElement.
	length, step [256]int
	// A copy's offset is high plus the bytes after the tag, under mask.
	high, mask [256]uint32
	// leastOffset is the offset from which one move of 16 bytes does the element.
	leastOffset [256]uint32
	// patterns repeat the first so many bytes. The one for 0 only counts.
	patterns [16][64]byte
}

const (
	snappyLiteral = 0
	longElement   = 1 << 15
	// snappyWindow is how much input the vector pass takes at once.
	snappyWindow = 2048
	// snappyMargin is more than the assembly reads or writes past the start of a pair of elements.
	snappyMargin = 96
)

func newSnappyTables() (t snappyTables) {
	for tag := range t.length {
		length := tag>>2 + 1
		switch tag & 3 {
		case snappyLiteral:
			t.step[tag] = 1 + length
			if length > 60 {
				length = longElement
			}
		case 1:
			length = 4 + tag>>2&7
			t.step[tag], t.high[tag], t.mask[tag], t.leastOffset[tag] = 2, uint32(tag>>5<<8), 0xff, uint32(length)
		case 2:
			t.step[tag], t.mask[tag], t.leastOffset[tag] = 3, 0xffff, uint32(length)
		case 3:
			length = longElement
		}
		t.length[tag] = length
		if length > 16 || t.step[tag] > 16 {
			t.leastOffset[tag] = math.MaxUint32
		}
	}
	for offset := range t.patterns {
		for i := range t.patterns[offset] {
			t.patterns[offset][i] = byte(i)
			if offset > 0 && i >= offset {
				t.patterns[offset][i] = t.patterns[offset][i-offset]
			}
		}
	}
	return t
}

var snappyTable = newSnappyTables()

func unsnappy(dst, src []byte) error {
	if !cpu.X86.HasAVX2 {
		return unsnappyPortable(dst, src)
	}
	size, in := binary.Uvarint(src)
	if in <= 0 || size != uint64(len(dst)) {
		return errLength
	}
	var steps [snappyWindow]byte
	out, start, end := 0, 0, 0
	for in < len(src) {
		if in >= end && in < len(src)-snappyMargin {
			start, end = in, min(in+snappyWindow, len(src)-snappyMargin)
			findPairSteps(&steps, src[start:end])
		}
		if in < end {
			in, out = unsnappyShort(dst, src[:end], in, out, &steps[in-start])
		}
		var ok bool
		in, out, ok = unsnappyOne(dst, src, in, out)
		if !ok {
			return errLength
		}
	}
	return checkLength(out, len(dst), nil)
}

// findPairSteps sets, for each byte, the length of the two elements that would start there. That is right if the first is of up to 16 bytes.
//
//go:noescape
func findPairSteps(steps *[snappyWindow]byte, src []byte)

// unsnappyShort decodes elements of up to 64 bytes. It stops at any other, at a fault, past the end of src or near that of dst.
// steps points to the pair step of src[in].
//
//go:noescape
func unsnappyShort(dst, src []byte, in, out int, steps *byte) (newIn, newOut int)

// unsnappyOne decodes any one element.
func unsnappyOne(dst, src []byte, in, out int) (_, _ int, ok bool) {
	tag := int(src[in])
	length, extra := snappyTable.length[tag], [4]int{0, 1, 2, 4}[tag&3]
	isLongLiteral := length == longElement && tag&3 == snappyLiteral
	if isLongLiteral {
		extra = tag>>2 - 59
	}
	in++
	if in+extra > len(src) {
		return 0, 0, false
	}
	number := 0
	for i, b := range src[in : in+extra] {
		number |= int(b) << (8 * i)
	}
	in += extra
	if isLongLiteral {
		length = number + 1
	} else if length == longElement {
		length = tag>>2 + 1
	}
	if length > len(dst)-out {
		return 0, 0, false
	}
	if tag&3 == snappyLiteral {
		return in + length, out + length, copy(dst[out:out+length], src[in:]) == length
	}
	start := out - int(snappyTable.high[tag]) - number
	if start < 0 || start == out {
		return 0, 0, false
	}
	for end := out + length; out < end; {
		out += copy(dst[out:end], dst[start:out])
	}
	return in, out, true
}
