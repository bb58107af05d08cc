package spill

import (
	"encoding/binary"

	"pigpipe/lib/base/number"
)

// AppendSized appends text after its length, so that no such text is a prefix of another, as a Sorter's keys need.
func AppendSized(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// CutSized returns the text that AppendSized wrote at the start of s, and what follows it.
func CutSized(s string) (text, rest string) {
	size, rest := number.CutUvarint(s)
	return rest[:size], rest[size:]
}

// SizedLength returns how many bytes AppendSized wrote at the start of a key. It suits Options.Group.
func SizedLength(key string) int {
	_, rest := CutSized(key)
	return len(key) - len(rest)
}
