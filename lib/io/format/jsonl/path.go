package jsonl

import (
	"fmt"
	"strconv"
	"strings"

	"pigpipe/lib/engine/value"
)

// Path leads to a value inside a JSON object or array.
type Path []Step

// Step is a key for an object. If that is a number, it is also an index for an array, from the end if it is negative.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// ParsePath reads a path such as req.tags[0], $.items[-1] or ["a.b"].
func ParsePath(text string) (Path, error) {
	var path Path
	rest := text
	if strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") {
		rest = rest[1:]
	}
	for rest != "" {
		var key string
		var closed bool
		switch {
		case strings.HasPrefix(rest, `["`), strings.HasPrefix(rest, `['`):
			key, rest, closed = strings.Cut(rest[2:], rest[1:2]+"]")
		case rest[0] == '[':
			key, rest, closed = strings.Cut(rest[1:], "]")
		default:
			rest = strings.TrimPrefix(rest, ".")
			end := strings.IndexAny(rest+".", ".[")
			key, rest, closed = rest[:end], rest[end:], end > 0
		}
		if !closed || key == "*" {
			return nil, fmt.Errorf("%q is not a path such as req.tags[0]", text)
		}
		index, err := strconv.Atoi(key)
		path = append(path, Step{key, index, err == nil})
	}
	return path, nil
}

// Follow returns the JSON text at the path, or "" if there is none. It reports false if the path has a step and
// text is no object or array. It works in scratch.
func (p Path) Follow(scratch *[]Member, a *value.Arena, text string) (found string, ok bool) {
	for i, step := range p {
		*scratch, ok = Members((*scratch)[:0], a, text)
		if !ok {
			return "", i > 0
		}
		text = step.Pick(*scratch, text[0] == '[')
	}
	return text, true
}

// Pick returns the JSON text of the step's member, or "" if there is none.
func (s Step) Pick(members []Member, isArray bool) string {
	if !isArray {
		return ValueOf(members, s.Key)
	}
	index, ok := s.Among(len(members))
	if !ok {
		return ""
	}
	return members[index].Value
}

// Among returns which of n items the step means, and whether it means one.
func (s Step) Among(n int) (index int, ok bool) {
	index = s.Index
	if index < 0 {
		index += n
	}
	return index, s.IsIndex && index >= 0 && index < n
}
