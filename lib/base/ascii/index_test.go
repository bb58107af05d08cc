package ascii

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestIndexAgreesWithStrings(t *testing.T) {
	letter := rapid.SampledFrom([]byte("ab`c\x00\xe1"))
	rapid.Check(t, func(t *rapid.T) {
		whole := string(rapid.SliceOfN(letter, 120, 120).Draw(t, "text"))
		part := string(rapid.SliceOfN(letter, 0, 9).Draw(t, "part"))
		for end := range len(whole) {
			for _, s := range []string{whole[:end], whole[:end] + part} {
				if got, want := Index(s, part), strings.Index(s, part); got != want {
					t.Fatalf("%q in %q: got %d, want %d", part, s, got, want)
				}
			}
		}
	})
}

func TestIndexInRepetitiveText(t *testing.T) {
	const part = "aaaaaabaaaaaaaaa"
	for length := range 400 {
		before := strings.Repeat("a", length)
		for _, s := range []string{before, before + part, before + part + before, part[:7] + before + part} {
			if got, want := Index(s, part), strings.Index(s, part); got != want {
				t.Fatalf("in %q: got %d, want %d", s, got, want)
			}
		}
	}
}
