package csv

import (
	"math/bits"
	"slices"
	"strings"

	"pigpipe/lib/base/scan"
)

const chunkBytes = 64

// edits says, with a bit for each of 64 bytes, which become tabs, which are dropped and which are escaped.
type edits struct{ tabs, drops, escapes uint64 }

// Transcoder turns well-formed records straight into the rows of a typed stream, without making fields of them.
type Transcoder struct {
	quotesAndNewlines, delimitersAndBlanks, returnsAndEscapes scan.Masks
	edits                                                     []edits
}

// Append appends the rows of text, whose records must have width fields unless that is 0.
// It reports false on anything irregular, such as a blank row, a stray quote or an empty string, which is then a job for Index.
func (t *Transcoder) Append(dst []byte, text string, d Dialect, width int) ([]byte, bool) {
	if !strings.HasSuffix(text, "\n") || d.needsScanner(text) {
		return dst, false
	}
	plan := t.plan
	if isBare := t.classify(text, d); isBare {
		plan = t.planBare
	}
	t.edits = slices.Grow(t.edits[:0], len(t.quotesAndNewlines.First))[:len(t.quotesAndNewlines.First)]
	if !plan(text, d, width) {
		return dst, false
	}
	for todo := t.edits; len(todo) > 0; {
		plain := 0
		for plain < len(text)/chunkBytes && todo[plain].escapes == 0 {
			plain++
		}
		dst = appendChunks(slices.Grow(dst, len(text)+chunkBytes), text, todo[:plain])
		text, todo = text[plain*chunkBytes:], todo[plain:]
		if len(todo) > 0 {
			n := min(len(text), chunkBytes)
			dst, text, todo = appendChunk(dst, text[:n], todo[0]), text[n:], todo[1:]
		}
	}
	return dst, true
}

// classify makes the masks. It reports whether the text is bare: with no quote, return or byte to escape.
func (t *Transcoder) classify(text string, d Dialect) (isBare bool) {
	data, tab := bytesOf(text), byte('\t')
	if d.Delimiter == '\t' && !d.Quoted {
		tab = '\\'
	}
	odd := t.quotesAndNewlines.Classify(data, &scan.Classes{First: twice('"'), Second: twice('\n'), Watched: twice('\r')})
	escapes := [2]byte{'\\', tab}
	odd = t.delimitersAndBlanks.Classify(data, &scan.Classes{First: twice(d.Delimiter), Second: [2]byte{' ', '\t'}, Watched: escapes}) || odd
	if !d.Quoted {
		clear(t.quotesAndNewlines.First)
	}
	if !odd && !slices.ContainsFunc(t.quotesAndNewlines.First, func(quotes uint64) bool { return quotes != 0 }) {
		return true
	}
	m := &t.returnsAndEscapes
	if odd {
		m.Classify(data, &scan.Classes{First: twice('\r'), Second: escapes})
	} else {
		m.First = append(m.First[:0], make([]uint64, len(t.quotesAndNewlines.First))...)
		m.Second = append(m.Second[:0], m.First...)
	}
	return false
}

// planBare is plan for bare text, in which every delimiter and every newline counts.
func (t *Transcoder) planBare(text string, d Dialect, width int) bool {
	newlines := t.quotesAndNewlines.Second
	delimiters, blanks := t.delimitersAndBlanks.First[:len(newlines)], t.delimitersAndBlanks.Second[:len(newlines)]
	var misplaced uint64
	afterEnd, fields := uint64(1), 1
	for i, ends := range newlines {
		t.edits[i] = edits{tabs: delimiters[i]}
		doubtful := (afterEnd | ends<<1) & (delimiters[i] | ends | blanks[i])
		if doubtful != 0 && hasBlankLine(text[i*chunkBytes:], doubtful, d) {
			return false
		}
		var wrong uint64
		fields, wrong = countFields(fields, delimiters[i], ends, width)
		afterEnd, misplaced = ends>>63, misplaced|wrong
	}
	return misplaced == 0 || width == 0
}

// hasBlankLine reports whether a blank line starts at any of the given bytes of text's first chunk.
func hasBlankLine(text string, starts uint64, d Dialect) bool {
	for ; starts != 0; starts &= starts - 1 {
		line, _, _ := strings.Cut(text[bits.TrailingZeros64(starts):], "\n")
		if d.blank(line) {
			return true
		}
	}
	return false
}

// countFields carries the count of a record's fields through a chunk. wrong is not 0 if a record ends there with another width.
func countFields(fields int, separators, ends uint64, width int) (_ int, wrong uint64) {
	for ; ends != 0; ends &= ends - 1 {
		before := ends ^ (ends - 1)
		wrong |= uint64(fields + bits.OnesCount64(separators&before) - width)
		separators, fields = separators&^before, 1
	}
	return fields + bits.OnesCount64(separators), wrong
}

// plan works out the edits from the masks, and reports whether the records are regular.
func (t *Transcoder) plan(text string, d Dialect, width int) bool {
	n := len(t.quotesAndNewlines.First)
	quotes, newlines := t.quotesAndNewlines.First, t.quotesAndNewlines.Second[:n]
	delimiters, blanks := t.delimitersAndBlanks.First[:n], t.delimitersAndBlanks.Second[:n]
	returns, escapes := t.returnsAndEscapes.First[:n], t.returnsAndEscapes.Second[:n]
	// Each mask's top bit carries into the next chunk. The text starts as if after a record.
	var inside, closing, separators, misplaced, firstQuotes, emptyQuotes uint64
	ends, fields := uint64(1)<<63, 1
	for i, q := range quotes {
		afterField, afterClosing, starts := (separators|ends)>>63, closing>>63, ends>>63
		inside = runningParity(q) ^ uint64(int64(inside)>>63)
		separators, ends, closing = delimiters[i]&^inside, newlines[i]&^inside, q&^inside
		afterField, afterClosing, starts = afterField|(separators|ends)<<1, afterClosing|closing<<1, starts|ends<<1
		opening, endingReturns := q&inside, returns[i]&^inside&(newlines[i]>>1|newlines[min(i+1, n-1)]<<63)
		misplaced |= opening&^(afterField|afterClosing) | afterClosing&^(separators|ends|opening|endingReturns)
		afterFirst, afterEmpty := firstQuotes>>63, emptyQuotes>>63
		firstQuotes = opening & afterField
		emptyQuotes = closing & (afterFirst | firstQuotes<<1)
		misplaced |= (afterEmpty | emptyQuotes<<1) &^ opening
		t.edits[i] = edits{
			tabs:    separators,
			drops:   closing | opening&^afterClosing | endingReturns,
			escapes: (escapes[i] | newlines[i] | returns[i]) &^ (separators | ends | endingReturns),
		}
		doubtful := starts & (delimiters[i] | newlines[i] | blanks[i] | returns[i])
		if doubtful != 0 && hasBlankLine(text[i*chunkBytes:], doubtful, d) {
			return false
		}
		if width > 0 {
			var wrong uint64
			fields, wrong = countFields(fields, separators, ends, width)
			misplaced |= wrong
		}
	}
	return misplaced|inside>>63 == 0
}

// runningParity sets each bit at or below which an odd number of bits is set: from an opening quote up to the closing one.
func runningParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

func appendChunksPortable(dst []byte, text string, all []edits) []byte {
	for i, e := range all {
		dst = appendChunk(dst, text[i*chunkBytes:][:chunkBytes], e)
	}
	return dst
}

func appendChunk(dst []byte, text string, e edits) []byte {
	var chunk [chunkBytes]byte
	copy(chunk[:], text)
	for tabs := e.tabs; tabs != 0; tabs &= tabs - 1 {
		chunk[bits.TrailingZeros64(tabs)%chunkBytes] = '\t'
	}
	copied := 0
	for changes := e.drops | e.escapes; changes != 0; changes &= changes - 1 {
		at := bits.TrailingZeros64(changes)
		dst, copied = append(dst, chunk[copied:at]...), at+1
		if e.escapes>>at&1 != 0 {
			dst = append(dst, '\\', `tnr\`[strings.IndexByte("\t\n\r\\", text[at])])
		}
	}
	return append(dst, chunk[copied:len(text)]...)
}
