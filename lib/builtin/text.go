package builtin

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// Java counts text in UTF-16 units, so a rune past U+FFFF counts twice. An invalid byte counts once.

const (
	eachByte    = 0x0101010101010101
	eachHighBit = 0x8080808080808080
)

// loadWord returns the first eight bytes of s, the first one lowest.
func loadWord(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// shortWord is loadWord for fewer than eight bytes, which it pads with zeros. Its loads
// overlap, so that lengths from 1 to 3 and from 4 to 7 each take the same branches.
func shortWord(s string) uint64 {
	load4 := func(s string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(s[:4]))) }
	switch n := uint(len(s)); {
	case n >= 4:
		return load4(s) | load4(s[n-4:])<<(8*(n-4)&63)
	case n > 0:
		return uint64(s[0]) | uint64(s[n/2])<<(8*(n/2)&63) | uint64(s[n-1])<<(8*(n-1)&63)
	}
	return 0
}

// wordAt returns the eight bytes of s from i on, padded with zeros.
func wordAt(s string, i int) uint64 {
	if len(s) < 8 {
		return shortWord(s)
	}
	at := min(i, len(s)-8)
	return loadWord(s[at:]) >> (8 * (i - at) & 63)
}

// bytesBetween sets the high bit of each byte of word that is from low to high, which are ASCII.
func bytesBetween(word uint64, low, high byte) uint64 {
	ascii := word &^ eachHighBit
	return (ascii + eachByte*uint64(0x80-low)) &^ (ascii + eachByte*uint64(0x7f-high)) &^ word & eachHighBit
}

func isASCII(s string) bool {
	if len(s) < 8 {
		return shortWord(s)&eachHighBit == 0
	}
	all := loadWord(s[len(s)-8:])
	for ; len(s) > 8; s = s[8:] {
		all |= loadWord(s)
	}
	return all&eachHighBit == 0
}

// utf16Len is Java's String.length.
func utf16Len(s string) int {
	if isASCII(s) {
		return len(s)
	}
	if runes, sure := countRunes(s); sure {
		return runes
	}
	units := 0
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// countRunes counts a word at a time. It is sure if all runes have one to three bytes, and none starts with a byte
// that may also start an overlong form or a surrogate.
func countRunes(s string) (runes int, sure bool) {
	var doubts, awaited uint64 // awaited marks the continuation bytes that the last word still lacks
	runes = len(s)
	for i := 0; i < len(s); i += 8 {
		word := wordAt(s, i)
		leads := word & (word << 1) & eachHighBit
		continuations, longLeads := word&eachHighBit^leads, leads&(word<<2)
		low := word ^ eachHighBit
		usual := bytesBetween(low, 0x42, 0x5f) | bytesBetween(low, 0x61, 0x6c) | bytesBetween(low, 0x6e, 0x6f)
		doubts |= (continuations ^ (awaited | leads<<8 | longLeads<<16)) | leads&^usual
		awaited = leads>>56 | longLeads>>48
		runes -= bits.OnesCount64(continuations)
	}
	return runes, doubts|awaited == 0
}

// unitsBefore turns a byte offset into Java's index. It leaves -1 as it is.
func unitsBefore(s string, offset int) int32 {
	if offset < 0 {
		return -1
	}
	return int32(utf16Len(s[:offset]))
}

// unitOffset turns Java's index into a byte offset, at most len(s).
// If the index cuts a surrogate pair, the offset is that after the pair.
func unitOffset(s string, units int) (offset int, cuts bool) {
	if offset = min(units, len(s)); isASCII(s[:offset]) {
		return offset, false
	}
	for offset = 0; units > 0 && offset < len(s); {
		r, width := utf8.DecodeRuneInString(s[offset:])
		units, offset = units-utf16.RuneLen(r), offset+width
	}
	return offset, units < 0
}
