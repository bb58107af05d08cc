// Package ascii tests the bytes of text, one at a time or eight at a time.
package ascii

import "strings"

// IsDigit reports whether c is from 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsLetter reports whether c is from a to z, in either case.
func IsLetter(c byte) bool { return (c|0x20)-'a' <= 'z'-'a' }

// IsDigits reports whether text is one or more digits.
func IsDigits(text string) bool {
	for i := range len(text) {
		if !IsDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// LineSize returns how many bytes come before the first CR or LF, or the end.
func LineSize(text string) int {
	if size := strings.IndexAny(text, "\r\n"); size >= 0 {
		return size
	}
	return len(text)
}
