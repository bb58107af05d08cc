package jsonl

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"pigpipe/lib/scan"
	"pigpipe/lib/value"
)

// Shapes reads the lines of a block that differ from an earlier line only in their values, as most lines do.
// One vector pass finds the quotes. A line then needs no parsing: if the text between its values
// stands at the same quotes as before, the values are in the gaps.
type Shapes struct {
	// HasBackslash says that the block may have escapes.
	HasBackslash bool

	text  string
	masks scan.Masks
	slab  value.Slab[int32]
	index scan.Index // of the quotes, backslashes and newlines
	known [16]shape  // by the number of marks in a line
}

type shape struct {
	marks  int32
	misses int
	pieces []piece
}

// piece is a value and the fixed text after it. The first piece of a line has no value.
type piece struct {
	mark, back  int32 // the fixed text starts back bytes before this mark of the line
	cell        int32 // of the value, or negative
	quoted      bool  // the value is a string, whose quotes belong to the fixed text
	words, mask [2]uint64
	fixed       string
}

// reach is how far past the start of a piece's fixed text, or of a number, Match may read.
const reach = 16

// Start begins a block. Shapes that were learned before stay.
func (s *Shapes) Start(text string) {
	classes := scan.Classes{First: [2]byte{'"', '\\'}, Second: [2]byte{'\n', '\n'}, Watched: [2]byte{'\\', '\\'}}
	s.HasBackslash = s.masks.Classify(unsafe.Slice(unsafe.StringData(text), len(text)), &classes)
	for i, newlines := range s.masks.Second {
		s.masks.First[i] |= newlines
	}
	s.slab.Release(value.Mark{})
	s.text, s.index = text, scan.Locate(s.masks.First, s.masks.Second, s.slab.Take)
}

// line returns the marks of a line and where it starts. It has none if it is too near the block's end.
func (s *Shapes) line(row int) (marks []int32, start int) {
	if row+1 >= len(s.index.Rows) {
		return nil, 0
	}
	marks = s.index.Marks[s.index.Rows[row] : s.index.Rows[row+1]+1]
	if int(marks[len(marks)-1])+reach > len(s.text) {
		return nil, 0
	}
	return marks[1:], int(marks[0]) + 1
}

func wordAt(text string, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))[:])
}

// Match puts the JSON text of a line's values into their cells, and returns where the next line starts.
// It returns 0, and may have filled some cells, if the line has no known shape.
func (s *Shapes) Match(row int, cells []string) (next int) {
	marks, at := s.line(row)
	known, text := &s.known[len(marks)%len(s.known)], s.text
	if len(marks) == 0 || int(known.marks) != len(marks) || int(marks[0]-known.pieces[0].back) != at {
		return 0
	}
	for i := range known.pieces {
		p := &known.pieces[i]
		end := int(marks[p.mark] - p.back)
		if end < at || (wordAt(text, end)^p.words[0])&p.mask[0]|(wordAt(text, end+8)^p.words[1])&p.mask[1] != 0 ||
			len(p.fixed) > reach && !strings.HasPrefix(text[end:], p.fixed) {
			return 0
		}
		if p.quoted {
			if p.cell >= 0 {
				cells[p.cell] = text[at-1 : end+1]
			}
		} else {
			if !isShortNumber(wordAt(text, at), end-at) && !isValue(text[at:end]) {
				return 0
			}
			if p.cell >= 0 {
				cells[p.cell] = text[at:end]
			}
		}
		at = end + len(p.fixed)
	}
	return at
}

// isShortNumber reports whether the first n bytes of word are digits, with at most one point among them.
func isShortNumber(word uint64, n int) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	used := uint64(highs) >> (uint(64-8*n) & 63)
	digits := word ^ ones*'0'
	others := (digits&^highs + ones*(0x80-10) | digits) & used
	// Whatever is no digit must be a single point, and at neither end.
	return uint(n-1) < 8 && others&(others-1)|others&^(used>>8&^0x80)|(word^ones*'.')&(others>>7*0xff) == 0
}

func isValue(text string) bool {
	p := parser{text: text}
	return p.value(0, 1) == len(text)
}

// Learn may take the shape of a line that Match did not know. cellOf gives each of the line's members its cell, or -1.
func (s *Shapes) Learn(row int, members []Member, cellOf func(member int) int) {
	// Lines that have no regular shape should not pay for learning each time.
	const missesBetween = 16
	marks, at := s.line(row)
	known := &s.known[len(marks)%len(s.known)]
	if known.misses++; len(marks) == 0 || len(members) == 0 || known.misses%missesBetween != 1 {
		return
	}
	line := s.text[:marks[len(marks)-1]+1]
	if strings.IndexByte(line[at:], '\\') >= 0 {
		return
	}
	known.marks, known.pieces = int32(len(marks)), known.pieces[:0]
	next := piece{cell: -1, quoted: true}
	fixedUpTo := func(end int) {
		for int(marks[next.mark]) < at {
			next.mark++
		}
		var words, mask [reach]byte
		for i := range copy(words[:], line[at:end]) {
			mask[i] = 0xff
		}
		for i := range next.words {
			next.words[i], next.mask[i] = binary.LittleEndian.Uint64(words[8*i:]), binary.LittleEndian.Uint64(mask[8*i:])
		}
		next.back, next.fixed = marks[next.mark]-int32(at), strings.Clone(line[at:end])
		known.pieces = append(known.pieces, next)
	}
	for i, m := range members {
		start := int(uintptr(unsafe.Pointer(unsafe.StringData(m.Value))) - uintptr(unsafe.Pointer(unsafe.StringData(line))))
		end, quoted := start+len(m.Value), m.Value[0] == '"'
		if quoted {
			start, end = start+1, end-1
		}
		fixedUpTo(start)
		at, next.cell, next.quoted = end, int32(cellOf(i)), quoted
	}
	fixedUpTo(len(line))
}
