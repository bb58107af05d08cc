package pigfilter

import (
	"errors"
	"strconv"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// set applies the assignments in turn, so each sees the fields of those before it.
func (e *editor) set(assignments []syntax.Assignment) error {
	for _, a := range assignments {
		name, x := a.Name+a.Path, a.X
		if _, err := e.in.Schema.Find(name, true); err != nil && a.Path != "" {
			name, x = a.Name, e.setMember(a)
		}
		if err := e.setField(name, x); err != nil {
			return err
		}
	}
	return nil
}

// setMember returns the JSON value in which an assignment's path has its new value.
func (e *editor) setMember(a syntax.Assignment) syntax.Expr {
	call := pathCall("JSON_SET", a.X.Position(), a.Name, strings.TrimPrefix(a.Path, "."))
	s := e.in.Schema
	if _, err := s.Find(a.Name, true); err != nil && s.Known() && !s.IsOpen() {
		call.Args[0] = &syntax.Literal{Pos: call.Pos, Kind: schema.Null, Text: "null"}
	}
	if position, err := strconv.Atoi(strings.TrimPrefix(a.Name, "$")); err == nil && a.Name[0] == '$' {
		call.Args[0] = &syntax.Index{Pos: call.Pos, Index: position}
	}
	call.Args = append(call.Args, a.X)
	return call
}

func pathCall(function string, pos syntax.Pos, field, path string) *syntax.Call {
	args := []syntax.Expr{&syntax.Name{Pos: pos, Name: field}, &syntax.Literal{Pos: pos, Kind: schema.Chararray, Text: path}}
	return &syntax.Call{Pos: pos, Name: function, Args: args}
}

// splitPath cuts a name such as user.mail or tags[0] after its first part, unless a field has that whole name.
func splitPath(name string, s schema.Schema) (root, path string) {
	at := strings.IndexAny(name, ".[")
	if _, err := s.Find(name, true); err == nil || at <= 0 {
		return name, ""
	}
	return name[:at], name[at:]
}

// setField keeps every field but the one called name, which becomes x.
func (e *editor) setField(name string, x syntax.Expr) error {
	s := e.in.Schema
	at, err := s.Find(name, true)
	if position, notNumber := strconv.Atoi(strings.TrimPrefix(name, "$")); err != nil && name[0] == '$' && notNumber == nil {
		at, name, err = position, "", nil
	}
	if _, isNew := errors.AsType[*schema.UnknownNameError](err); err != nil && !isNew {
		return nameError(err)
	}
	if at >= 0 && s.Rests() != nil && (at >= len(s) || s[at].Rest != schema.NoRest) {
		return command.Usagef("--set cannot set $%d, as the rows' keys have no fixed positions there: give the field a name", at)
	}
	if at >= 0 && at < len(s) {
		name = s[at].Name
	}
	changed := &syntax.Item{Pos: x.Position(), X: x}
	if name != "" {
		changed.As = schema.Schema{{Name: name}}
	}
	if at < 0 {
		return e.in.Then(&syntax.Generate{Pos: changed.Pos, Items: []*syntax.Item{{X: &syntax.Star{}}, changed}})
	}
	if at > stream.MaxRow>>8 {
		return command.Usagef("--set cannot reach as far as $%d", at)
	}
	generate := keep(s, upTo(max(at+1, len(s))), at+1)
	generate.Pos, generate.Items[at] = changed.Pos, changed
	return e.in.Then(generate)
}
