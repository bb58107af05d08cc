package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"pigpipe/lib/base/secret"
)

// Quote returns a word that bash reads as the given text. No argument can hold a NUL, so those are dropped.
func Quote(text string) string {
	text = strings.ReplaceAll(text, "\x00", "")
	if quoted, err := syntax.Quote(text, syntax.LangPOSIX); err == nil {
		return quoted
	}
	// The library's quoting of unprintable text for bash needs a UTF-8 locale and bash 4.2. Single quotes hold any byte.
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// comment returns text as comment lines, shortened if it is longer than anyone would read.
func comment(text string) string {
	const mostLines, mostBytes = 40, 400
	lines := strings.FieldsFunc(secret.Redact(text), func(r rune) bool { return r == '\n' || r == '\r' || r == 0 })
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "...")
	}
	var out strings.Builder
	for _, line := range lines {
		if len(line) > mostBytes {
			line = line[:mostBytes] + " ..."
		}
		out.WriteString(strings.TrimSpace("# "+strings.ToValidUTF8(line, "?")) + "\n")
	}
	return out.String()
}
