package builtin

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"pigpipe/lib/value"
)

func upper(a *Args, s string) (string, bool) {
	if flipped, isASCII := flipLetters(a, s, 'a'); isASCII {
		return flipped, true
	}
	return changeCase(a, s, unicode.ToUpper, cases.Upper), true
}

func lower(a *Args, s string) (string, bool) {
	if flipped, isASCII := flipLetters(a, s, 'A'); isASCII {
		return flipped, true
	}
	return changeCase(a, s, unicode.ToLower, cases.Lower), true
}

// flipLetters changes the case of the 26 letters from first, eight bytes at a time.
func flipLetters(a *Args, s string, first byte) (flipped string, isASCII bool) {
	flip := func(word uint64) uint64 { return word ^ bytesBetween(word, first, first+25)>>2 }
	out := a.Buffer(max(len(s), 8))
	var all uint64
	if len(s) < 8 {
		all = shortWord(s)
		binary.LittleEndian.PutUint64(out, flip(all))
	}
	for i := 0; len(s) >= 8 && i < len(s); i += 8 {
		at := min(i, len(s)-8)
		word := loadWord(s[at:])
		binary.LittleEndian.PutUint64(out[at:], flip(word))
		all |= word
	}
	return value.View(out[:len(s)]), all&eachHighBit == 0
}

// changeCase changes one rune at a time where that is enough. Otherwise the text goes
// to a caser, which like Java knows that ß is SS and that a word ends in ς.
func changeCase(a *Args, s string, change func(rune) rune, newCaser func(language.Tag, ...cases.Option) cases.Caser) string {
	out := a.Scratch()
	for _, r := range s {
		if !needsCaser(r) {
			out = utf8.AppendRune(out, change(r))
			continue
		}
		if a.State == nil {
			a.State = newCaser(language.Und)
		}
		return a.State.(cases.Caser).String(s)
	}
	return a.Keep(out)
}

// needsCaser is true of each rune that may become several or depends on its neighbours, and of invalid bytes.
func needsCaser(r rune) bool {
	switch r {
	case 'ß', 'İ', 'ŉ', 'ǰ', '\u0390', 'Σ', '\u03b0', 'և', utf8.RuneError:
		return true
	}
	return r >= 0x1e96 && r <= 0x1e9a || r >= 0x1f50 && r <= 0x1ffc || r >= 0xfb00 && r <= 0xfb17
}

func mapFirst(change func(rune) rune) func(*Args, string) (string, bool) {
	return func(a *Args, s string) (string, bool) {
		first, width := utf8.DecodeRuneInString(s)
		if changed := change(first); changed != first && width < utf8.UTFMax {
			s = a.Keep(append(utf8.AppendRune(a.Scratch(), changed), s[width:]...))
		}
		return s, true
	}
}
