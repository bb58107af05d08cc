// Package syntax reads Pig Latin into a tree, and prints the tree back.
// One parser serves scripts and the expressions that commands take.
package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pigpipe/lib/base/secret"
)

// Dialect says which spellings are allowed.
type Dialect uint8

const (
	// Script is Pig Latin as Apache Pig reads it. It also takes a command's strings and operators, which Pig refuses.
	Script Dialect = iota
	// Command adds what a user of awk expects.
	Command
)

// Source is a text to be parsed.
type Source struct {
	// Name is what messages call the text. An expression on a command line has none.
	Name string
	Text string
	// Prompted marks what was typed at a prompt, whose lines no one counts.
	Prompted bool
	// LinesBefore is added to line numbers, for a text that was cut out of a longer one.
	LinesBefore int
	// Inserted holds, in order, the offsets of line breaks that came from parameters, and so are not counted.
	Inserted []int
	// Gaps are, in order, the places of parameters that were empty.
	Gaps []Gap
}

// Pos is a place in a source. Every node of the tree embeds one; the zero Pos is nowhere.
type Pos struct {
	Source *Source
	Offset int
}

// Position returns p, so that whatever embeds a Pos is a Node.
func (p Pos) Position() Pos { return p }

// Line returns the number of p's line, from 1, or 0 for nowhere.
func (p Pos) Line() int {
	if p.Source == nil {
		return 0
	}
	inserted, _ := slices.BinarySearch(p.Source.Inserted, p.Offset)
	return p.Source.LinesBefore + 1 + strings.Count(p.Source.Text[:p.Offset], "\n") - inserted
}

// Place formats p as NAME:LINE, or as nothing where that would tell the reader nothing.
func (p Pos) Place() string {
	switch {
	case p.Source == nil || p.Source.Prompted:
		return ""
	case p.Source.Name != "":
		return fmt.Sprintf("%s:%d", p.Source.Name, p.Line())
	case strings.Contains(strings.TrimSpace(p.Source.Text), "\n"):
		return fmt.Sprintf("line %d", p.Line())
	}
	return ""
}

// Error is a fault in code, with its place.
type Error struct {
	Pos     Pos
	Message string
	// Incomplete says that the text ended too early, so that more of it might fix the error.
	Incomplete bool

	cause error
}

// Errorf returns an error that points at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Pos: pos, Message: cause.Error(), cause: cause}
}

// Unwrap leads to whatever Errorf was given for %w.
func (e *Error) Unwrap() error { return e.cause }

// Error returns the message, then the line of code with a caret under the place.
func (e *Error) Error() string {
	if e.Pos.Source == nil {
		return e.Message
	}
	message := e.Message
	place := e.Pos.Place()
	if place != "" {
		message = place + ": " + message
	}
	before, after := e.Pos.excerpt()
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return message + "\n  " + before + after + "\n  " + indent + "^"
}

// excerpt returns p's line, split at p and shortened to fit a screen or two.
func (p Pos) excerpt() (before, after string) {
	const reach = 100
	text := p.Source.Text
	before = text[strings.LastIndexByte(text[:p.Offset], '\n')+1 : p.Offset]
	after, _, _ = strings.Cut(text[p.Offset:], "\n")
	before, after = withoutSecrets(before, after) // first, since a URL that has been cut is not known for one
	if len(before) > reach {
		before = "..." + before[runeStart(before, len(before)-reach):]
	}
	if len(after) > reach {
		after = after[:runeStart(after, reach)] + "..."
	}
	return before, strings.TrimRight(after, "\r")
}

// withoutSecrets redacts a line that has been split in two.
func withoutSecrets(before, after string) (string, string) {
	line, start := secret.Redact(before+after), secret.Redact(before)
	split := 0
	for split < min(len(start), len(line)) && start[split] == line[split] {
		split++
	}
	return line[:split], line[split:]
}

func runeStart(s string, i int) int {
	for i > 0 && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}
