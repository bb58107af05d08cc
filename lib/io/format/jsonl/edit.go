package jsonl

import (
	"slices"

	"pigpipe/lib/engine/value"
)

// Editor changes JSON text. It keeps its memory from one call to the next.
type Editor struct {
	stack []Member
	out   []byte
}

// Set returns text with raw at the path, or for "" with nothing there. No text counts as null.
// If something else than an object or a long enough array is in the way, it returns text and false.
func (e *Editor) Set(a *value.Arena, text string, path Path, raw string) (edited string, ok bool) {
	if len(path) == 0 {
		return raw, true
	}
	isAbsent := text == "" || text == "null"
	if isAbsent && (raw == "" || raw == "null") { // a row gains no object to hold a null
		return text, true
	}
	if isAbsent && path[0].IsIndex && path[0].Index == 0 {
		text = "[]"
	} else if isAbsent {
		text = "{}"
	}
	start := len(e.stack)
	defer func() { e.stack = e.stack[:start] }()
	e.stack, ok = Members(e.stack, a, text)
	if !ok {
		return text, false
	}
	step, isArray, count := path[0], text[0] == '[', len(e.stack)-start
	at := IndexOf(e.stack[start:], step.Key)
	if isArray {
		at, ok = step.Among(count)
		if !ok && (!step.IsIndex || step.Index != count) {
			return text, false
		}
	}
	if at < 0 || at == count {
		at, e.stack = count, append(e.stack, Member{Key: step.Key})
	}
	inner, ok := e.Set(a, e.stack[start+at].Value, path[1:], raw)
	if !ok {
		return text, false
	}
	members := e.stack[start:]
	members[at].Value = inner
	if !isArray { // a repeated key would bring the old value back
		for i := range members[:at] {
			if members[i].Key == step.Key {
				members[i].Value = ""
			}
		}
	}
	return e.join(a, slices.DeleteFunc(members, func(m Member) bool { return m.Value == "" }), text[0]), true
}

func (e *Editor) join(a *value.Arena, members []Member, opener byte) string {
	out := append(e.out[:0], opener)
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		if opener == '{' {
			out, _ = AppendString(out, m.Key) // a JSON writer checks the encoding
			out = append(out, ':')
		}
		out = append(out, m.Value...)
	}
	e.out = append(out, opener+2) // '}' and ']' stand two after their openers
	return a.Clone(value.View(e.out))
}
