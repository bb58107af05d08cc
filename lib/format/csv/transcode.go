package csv

import (
	"math/bits"
	"slices"
	"strings"

	"pigpipe/lib/value"
)

const chunkBytes = 64

// chunk has a bit for each of 64 bytes. The last mask marks tabs, backslashes and carriage returns.
type chunk struct{ quotes, delimiters, newlines, escapes uint64 }

// Transcoder turns well-formed records straight into the rows of a typed stream, without making fields of them.
type Transcoder struct {
	chunks []chunk
	tabbed []byte // the text with a tab for each delimiter
}

// Append appends the rows of text, whose records must have width fields unless that is 0.
// It reports false on anything irregular, such as a blank row or a stray quote, which is then a job for Split.
func (t *Transcoder) Append(dst []byte, text string, d Dialect, width int) ([]byte, bool) {
	if !vectorized() || !strings.HasSuffix(text, "\n") {
		return dst, false
	}
	t.classify(text, d.Delimiter)
	var quoting, open uint64
	if d.Quoted {
		quoting = ^uint64(0)
	}
	tabbed, copied, record, fields := t.tabbed, 0, 0, 1
	for i := range t.chunks {
		c, base := &t.chunks[i], i*chunkBytes
		quotes := c.quotes & quoting
		inside := runningParity(quotes) ^ open
		open = uint64(int64(inside) >> 63)
		separators := c.delimiters &^ inside
		for events := (quotes | c.delimiters | c.newlines | c.escapes) &^ separators; events != 0; events &= events - 1 {
			bit := events & -events
			at := base + bits.TrailingZeros64(events)
			if bit&c.newlines&^inside != 0 {
				fields += bits.OnesCount64(separators & (bit - 1))
				if width > 0 && fields != width || d.blank(text[record:at]) {
					return dst, false
				}
				separators &^= bit - 1
				record, fields = at+1, 1
				continue
			}
			if bit&c.delimiters&^(c.escapes|quotes) != 0 {
				tabbed[at] = d.Delimiter
				continue
			}
			dst, copied = append(dst, tabbed[copied:at]...), at+1
			switch b := text[at]; {
			case b != '"':
				if b != '\r' || bit&inside != 0 || text[at+1] != '\n' {
					dst = append(dst, '\\', escapeLetter(b))
				}
			case bit&inside == 0:
				if next := text[at+1]; next != d.Delimiter && next != '\n' && next != '"' && !strings.HasPrefix(text[at+1:], "\r\n") {
					return dst, false
				}
			case at == record || text[at-1] == d.Delimiter:
			case text[at-1] == '"':
				dst = append(dst, '"')
			default:
				return dst, false
			}
		}
		fields += bits.OnesCount64(separators)
	}
	return append(dst, tabbed[copied:len(text)]...), open == 0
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

func escapeLetter(b byte) byte {
	switch b {
	case '\t':
		return 't'
	case '\n':
		return 'n'
	case '\r':
		return 'r'
	}
	return b
}

func (t *Transcoder) classify(text string, delimiter byte) {
	whole := len(text) / chunkBytes
	t.chunks = slices.Grow(t.chunks[:0], whole+1)[:whole+1]
	t.tabbed = slices.Grow(t.tabbed[:0], (whole+1)*chunkBytes)[:(whole+1)*chunkBytes]
	classifyChunks(t.chunks[:whole], t.tabbed, text, delimiter)
	last := t.tabbed[whole*chunkBytes:]
	clear(last[copy(last, text[whole*chunkBytes:]):])
	classifyChunks(t.chunks[whole:], last, value.View(last), delimiter)
}
