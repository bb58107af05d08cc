//go:build !purego

package parquet

import "encoding/binary"

// Pages of numbers are mostly Snappy elements of a few bytes, in no order that a processor can predict.
// The library's decoder branches on each, and took a third of a scan. This one looks up what an element does.

// snappyElement is what a tag byte says.
type snappyElement struct {
	// length is that of the output, and is past any limit for a literal whose length follows the tag.
	length uint16
	// A copy's offset is high plus the bytes after the tag, under mask.
	high uint16
	mask uint32
}

const (
	snappyLiteral = 0
	longLiteral   = 1 << 15
)

func snappyElements() (table [256]snappyElement) {
	for tag := range table {
		length := uint16(tag>>2 + 1)
		switch tag & 3 {
		case snappyLiteral:
			if length > 60 {
				length = longLiteral
			}
			table[tag] = snappyElement{length: length}
		case 1:
			table[tag] = snappyElement{uint16(4 + tag>>2&7), uint16(tag >> 5 << 8), 0xff}
		case 2:
			table[tag] = snappyElement{length, 0, 0xffff}
		case 3:
			table[tag] = snappyElement{length, 0, 0} // no offset, so that the assembly leaves it to Go
		}
	}
	return table
}

var snappyTable = snappyElements()

func unsnappy(dst, src []byte) error {
	size, in := binary.Uvarint(src)
	if in <= 0 || size != uint64(len(dst)) {
		return errLength
	}
	for out := 0; ; {
		in, out = unsnappyShort(dst, src, in, out)
		if in == len(src) {
			return checkLength(out, len(dst), nil)
		}
		var ok bool
		in, out, ok = unsnappyOne(dst, src, in, out)
		if !ok {
			return errLength
		}
	}
}

// unsnappyShort decodes elements of up to 64 bytes, and stops at any other, at a fault, or near the end of either slice.
//
//go:noescape
func unsnappyShort(dst, src []byte, in, out int) (newIn, newOut int)

// unsnappyOne decodes any one element.
func unsnappyOne(dst, src []byte, in, out int) (_, _ int, ok bool) {
	tag := int(src[in])
	e := snappyTable[tag]
	length, extra := int(e.length), [4]int{0, 1, 2, 4}[tag&3]
	if length == longLiteral {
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
	if length == longLiteral {
		length = number + 1
	}
	if length > len(dst)-out {
		return 0, 0, false
	}
	if tag&3 == snappyLiteral {
		return in + length, out + length, copy(dst[out:out+length], src[in:]) == length
	}
	start := out - int(e.high) - number
	if start < 0 || start == out {
		return 0, 0, false
	}
	for end := out + length; out < end; {
		out += copy(dst[out:end], dst[start:out])
	}
	return in, out, true
}
