package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"pigpipe/lib/engine/value"
)

// mostToken bounds a tag with the text before it. A cell's longest text, all escaped, is a quarter of that.
const mostToken = 1 << 20

var errXML = errors.New("the workbook is damaged: its XML is not well formed")

// scanner reads the tags of a workbook's XML. encoding/xml allocates for each of them, and a sheet has four for a cell.
type scanner struct {
	source io.Reader
	buffer []byte
	// unread is the end of buffer.
	unread []byte
	depth  int
	err    error

	// These are of the tag at hand, and last until the next. text stands before it, still escaped.
	text, attributes []byte
	name             string
	opens, closes    bool
	// joined holds a text that a comment or a CDATA section is part of.
	joined []byte
}

func newScanner(source io.Reader) *scanner { return &scanner{source: source} }

// fill reads more, and reports whether there was any.
func (s *scanner) fill() bool {
	if s.err != nil {
		return false
	}
	if len(s.unread)+len(s.joined) >= mostToken {
		s.err = errors.New("the workbook is damaged: it has a text or a tag of more than a megabyte")
		return false
	}
	if len(s.buffer) < 2*len(s.unread)+1 {
		s.buffer = make([]byte, max(4*len(s.unread), 64<<10))
	}
	kept := copy(s.buffer, s.unread)
	n, err := io.ReadAtLeast(s.source, s.buffer[kept:], 1)
	s.unread = s.buffer[:kept+n]
	switch {
	case err == io.EOF && s.depth != 0:
		s.err = errXML
	case err != nil && err != io.EOF:
		s.err = fmt.Errorf("the workbook is damaged: %w", err)
	}
	return n > 0
}

// next moves to the next tag, and reports whether there is one.
func (s *scanner) next() bool {
	s.joined = s.joined[:0]
	for {
		start, end := findTag(s.unread)
		if end < 0 {
			if !s.fill() {
				return false
			}
			continue
		}
		text, tag := s.unread[:start], s.unread[start+1:end]
		s.unread = s.unread[end+1:]
		if len(tag) > 0 && tag[0] != '!' && tag[0] != '?' {
			s.setTag(text, tag)
			return true
		}
		s.joined = append(s.joined, text...)
		if literal, isData := bytes.CutPrefix(tag, []byte("![CDATA[")); isData {
			s.joined = append(s.joined, bytes.ReplaceAll(bytes.TrimSuffix(literal, []byte("]]")), []byte("&"), []byte("&amp;"))...)
		}
	}
}

// findTag returns where the first tag's brackets are. end is -1 if it is not whole yet.
func findTag(data []byte) (start, end int) {
	if len(data) == 0 || data[0] != '<' {
		start = bytes.IndexByte(data, '<')
	}
	if start < 0 || start+1 >= len(data) {
		return 0, -1
	}
	if data[start+1] == '!' {
		return start, findSectionEnd(data, start)
	}
	var quote byte
	for end = start + 1; end < len(data); end++ {
		switch c := data[end]; {
		case c > '>':
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '>':
			return start, end
		case c == '"' || c == '\'':
			quote = c
		}
	}
	return start, -1
}

func findSectionEnd(data []byte, start int) int {
	closer := ">"
	if bytes.HasPrefix(data[start:], []byte("<!-")) {
		closer = "-->"
	} else if bytes.HasPrefix(data[start:], []byte("<![")) {
		closer = "]]>"
	}
	at := bytes.Index(data[start:], []byte(closer))
	if at < 0 {
		return -1
	}
	return start + at + len(closer) - 1
}

func (s *scanner) setTag(text, tag []byte) {
	s.text = text
	if len(s.joined) > 0 {
		s.joined = append(s.joined, text...)
		s.text = s.joined
	}
	s.opens, s.closes = tag[0] != '/', tag[0] == '/' || tag[len(tag)-1] == '/'
	switch {
	case !s.opens:
		tag = tag[1:]
		s.depth--
	case s.closes:
		tag = tag[:len(tag)-1]
	default:
		s.depth++
	}
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.attributes = value.View(tag[start:end]), tag[end:]
}

// cutAttribute returns the first of some attributes, without its name's prefix and still escaped. name is empty after the last.
func cutAttribute(attributes []byte) (name string, content, rest []byte) {
	start, end := 0, 0
	for i, c := range attributes {
		switch {
		case c == '"' || c == '\'':
			rest = attributes[i+1:]
			for length := range rest {
				if rest[length] == c {
					return value.View(attributes[start:max(start, end)]), rest[:length], rest[length+1:]
				}
			}
			return "", nil, nil
		case c <= ' ' || c == '=':
		case c == ':':
			start = i + 1
		default:
			if end < i && (i == 0 || attributes[i-1] != ':') {
				start = i
			}
			end = i + 1
		}
	}
	return "", nil, nil
}

// attribute returns a copy of one of the tag's, or "".
func (s *scanner) attribute(wanted string) string {
	for name, content, rest := cutAttribute(s.attributes); name != ""; name, content, rest = cutAttribute(rest) {
		if name == wanted {
			return string(appendUnescaped(nil, content))
		}
	}
	return ""
}

// appendUnescaped resolves XML's entities and line ends, and the workbook's own _xHHHH_.
func appendUnescaped(dst, text []byte) []byte {
	for {
		at := 0
		for at < len(text) && text[at] != '&' && text[at] != '_' && text[at] != '\r' {
			at++
		}
		dst, text = append(dst, text[:at]...), text[at:]
		if len(text) == 0 {
			return dst
		}
		char, size := cutEscape(text)
		dst, text = utf8.AppendRune(dst, char), text[size:]
	}
}

func cutEscape(text []byte) (char rune, size int) {
	switch text[0] {
	case '\r':
		if len(text) > 1 && text[1] == '\n' {
			return '\n', 2
		}
		return '\n', 1
	case '_':
		char, isEscape := codeUnit(text)
		low, _ := codeUnit(text[min(unitLength, len(text)):])
		switch {
		case !isEscape:
			return '_', 1
		case utf16.DecodeRune(char, low) != utf8.RuneError:
			return utf16.DecodeRune(char, low), 2 * unitLength
		}
		return char, unitLength
	}
	name, _, found := bytes.Cut(text[1:min(len(text), 12)], []byte(";"))
	char, isKnown := entity(value.View(name))
	if !found || !isKnown {
		return '&', 1
	}
	return char, len(name) + 2
}

const unitLength = len("_x0000_")

func codeUnit(text []byte) (rune, bool) {
	if len(text) < unitLength || text[0] != '_' || text[1] != 'x' || text[unitLength-1] != '_' {
		return 0, false
	}
	n, err := strconv.ParseUint(value.View(text[2:unitLength-1]), 16, 16)
	return rune(n), err == nil
}

func entity(name string) (rune, bool) {
	switch name {
	case "amp":
		return '&', true
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	if len(name) < 2 || name[0] != '#' {
		return 0, false
	}
	digits, base := name[1:], 10
	if name[1] == 'x' {
		digits, base = name[2:], 16
	}
	n, err := strconv.ParseUint(digits, base, 31)
	return rune(n), err == nil
}

// appendRichText appends the text of the <si> or <is> that has just opened, without its phonetic guides.
func (s *scanner) appendRichText(dst []byte) []byte {
	start, inGuide := len(dst), false
	for depth := s.depth; s.depth >= depth && s.next(); {
		switch {
		case s.name == "rPh":
			inGuide = !s.closes
		case s.name == "t" && !s.opens && !inGuide:
			dst = appendUnescaped(dst, s.text)
		}
		if len(dst)-start > mostToken {
			s.err, s.unread = errors.New("the workbook is damaged: it has a text of more than a megabyte"), nil
		}
	}
	return dst
}
