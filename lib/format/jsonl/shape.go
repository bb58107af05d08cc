package jsonl

import (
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
	marks, misses int
	start         spot
	fixed         []stretch // all of the line but its values
	bare          []gap     // the values that are not strings
	wanted        []gap
}

// spot is a place in a line, some bytes from one of its marks.
type spot struct{ mark, shift int32 }

func (s spot) in(marks []int32) int { return int(marks[s.mark] + s.shift) }

// stretch is up to reach bytes that must stand at a spot.
type stretch struct {
	at          spot
	bytes, mask [reach]byte
}

// gap is where a value stands.
type gap struct {
	from, to spot
	cell     int
}

// reach is how many bytes check reads at a spot.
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

// Match puts the JSON text of a line's values into their cells, and returns where the next line starts.
// It returns 0 if the line has no known shape.
func (s *Shapes) Match(row int, cells []string) (next int) {
	marks, start := s.line(row)
	known, text := &s.known[len(marks)%len(s.known)], s.text
	if len(marks) == 0 || known.marks != len(marks) || known.start.in(marks) != start {
		return 0
	}
	numbers := check(text, marks, known)
	if numbers < 0 {
		return 0
	}
	for _, g := range known.bare[numbers:] {
		if from, to := g.from.in(marks), g.to.in(marks); from >= to || !isValue(text[from:to]) {
			return 0
		}
	}
	for i := range known.wanted {
		g := &known.wanted[i]
		cells[g.cell] = text[g.from.in(marks):g.to.in(marks)]
	}
	return int(marks[len(marks)-1]) + 1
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
	*known = shape{marks: len(marks), misses: known.misses, fixed: known.fixed[:0], bare: known.bare[:0], wanted: known.wanted[:0]}
	// Each run of fixed text has a mark, if only the newline, and the first one anchors it.
	anchor := 0
	spotOf := func(offset int) spot { return spot{int32(anchor), int32(offset) - marks[anchor]} }
	known.start = spotOf(at)
	for i, m := range members {
		from := int(uintptr(unsafe.Pointer(unsafe.StringData(m.Value))) - uintptr(unsafe.Pointer(unsafe.StringData(line))))
		to, quote := from+len(m.Value), 0
		if m.Value[0] == '"' {
			quote = 1 // the quotes are fixed text
		}
		known.require(line[at:from+quote], spotOf(at))
		g := gap{from: spotOf(from), cell: cellOf(i)}
		for at = to - quote; int(marks[anchor]) < at; {
			anchor++
		}
		if g.to = spotOf(to); quote == 0 {
			known.bare = append(known.bare, g)
		}
		if g.cell >= 0 {
			known.wanted = append(known.wanted, g)
		}
	}
	known.require(line[at:], spotOf(at))
}

func (s *shape) require(text string, at spot) {
	for ; text != ""; at.shift += reach {
		fixed := stretch{at: at}
		for i := range copy(fixed.bytes[:], text) {
			fixed.mask[i] = 0xff
		}
		s.fixed = append(s.fixed, fixed)
		text = text[min(len(text), reach):]
	}
}
