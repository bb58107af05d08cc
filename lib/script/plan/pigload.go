package plan

import (
	"errors"
	"fmt"
	"slices"

	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// This file has how a LOAD ... USING pigload() gets its schema: from the data, and then from AS.

func (s *Session) buildPigload(n *Node, l *Load, as schema.Schema) (operator, error) {
	settled, err := command.LoadedFields(l.Using)
	if err == nil {
		err = s.placeRejects(l)
	}
	if err != nil {
		return nil, syntax.Errorf(l.Using.Pos, "%v", err)
	}
	l.Schema, err = s.sampleFields(l, settled)
	if err != nil {
		return nil, syntax.Errorf(l.Pos, "%v", err)
	}
	if !as.Known() {
		return loadOp{l}, nil
	}
	if !l.Schema.Known() {
		l.Schema = slices.Repeat(schema.Schema{{Type: schema.Of(schema.Auto)}}, len(as))
	}
	if len(as) != len(l.Schema) {
		return nil, syntax.Errorf(l.Pos, "AS declares %d fields, but %s has %d, %s; pigload('--as NAMES') picks some", len(as), l.Location, len(l.Schema), l.Schema)
	}
	return loadThenDeclare(n, l, as), nil
}

// loadThenDeclare makes AS a step after the reader, which goes by the data's own names.
func loadThenDeclare(n *Node, l *Load, as schema.Schema) operator {
	n.Inputs, n.inputAliases = []*Node{{Statement: n.Statement, Alias: n.Alias, Schema: l.Schema, op: loadOp{l}}}, []string{n.Alias}
	g := &syntax.Generate{Pos: l.Pos}
	for i, f := range as {
		var x syntax.Expr = &syntax.Index{Pos: l.Pos, Index: i}
		if f.Kind != schema.Null {
			x = &syntax.Cast{Pos: l.Pos, Type: f.Type, X: x}
		}
		g.Items = append(g.Items, &syntax.Item{Pos: l.Pos, X: x, As: schema.Schema{{Name: f.Name}}})
	}
	return foreachOp{generate: g}
}

func (s *Session) placeRejects(l *Load) error {
	path, err := command.RejectsOf(l.loader)
	if path == "" {
		return err
	}
	if s.options.Cluster {
		return errors.New("--rejects works only with -x local")
	}
	l.rejects = location.Resolve(s.Dir, path)
	return err
}

// sampleFields returns the fields of a LOAD's data. Those that its options have settled stand in for data that can't be read yet.
func (s *Session) sampleFields(l *Load, settled schema.Schema) (schema.Schema, error) {
	writer := s.unwrittenStoreOf(l)
	switch {
	case settled.Known() && (writer != nil || l.ReadsOnce || l.IsStdin()):
		return settled, nil
	case writer != nil:
		return writer.fieldsReadBack(l)
	}
	rewind, err := s.keepForSample(l, "pigload('--as NAMES')")
	if err != nil {
		return nil, err
	}
	defer rewind()
	fields, err := command.LoadedFields(l.Using, l.Location)
	return rest.Without(fields), err // of a typed stream
}

// keepForSample makes a LOAD's data last through a look at its start, if it can. Else the error has the advice.
func (s *Session) keepForSample(l *Load, advice string) (rewind func(), err error) {
	if l.IsStdin() && s.options.KeepStdin != nil {
		return s.options.KeepStdin()
	}
	if l.ReadsOnce {
		return nil, fmt.Errorf("%s can be read only once, so its fields must be named: %s", l.Location, advice)
	}
	return func() {}, nil
}

func (o *Output) notYetWritten(l *Load, advice string) error {
	return errors.New("the fields of " + l.Location + " are not known until the STORE at " + o.Pos.Place() +
		" has run: put exec; before this LOAD, or " + advice)
}

// unwrittenStoreOf returns the latest STORE that has yet to write what a LOAD reads, or nil.
func (s *Session) unwrittenStoreOf(l *Load) *Output {
	for _, out := range slices.Backward(*s.stored) {
		if l.IsStdin() || !l.Reach().Includes(out.Path) {
			continue
		}
		if _, err := files.Lstat(out.Path); err != nil || slices.Contains(s.pending, out) {
			return out
		}
	}
	return nil
}

// fieldsReadBack returns the fields that pigload will find in an output.
func (o *Output) fieldsReadBack(l *Load) (schema.Schema, error) {
	isNameless := slices.ContainsFunc(o.Relation.Schema, func(f schema.Field) bool { return f.Name == "" })
	if !o.hasNameLine || isNameless || !o.Relation.Schema.Known() || !location.Same(o.Path, l.Location) {
		return nil, o.notYetWritten(l, "name them with pigload('--as NAMES')")
	}
	fields := format.WithoutAliases(o.Relation.Schema)
	for i := range fields {
		fields[i].Type = schema.Of(schema.Auto)
	}
	return fields, nil
}
