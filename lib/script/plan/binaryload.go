package plan

import (
	"pigpipe/lib/command"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// This file has how the LOAD of a typed, binary format gets its schema. Its stages then ask each file for those fields by name.

func (s *Session) buildBinaryLoad(n *Node, l *Load, as schema.Schema) (_ operator, err error) {
	l.Schema, err = s.binaryFields(l)
	var declared schema.Schema
	if err == nil {
		declared, err = format.Declared(syntax.Untyped(as, schema.Bytearray), l.Schema)
	}
	if err != nil {
		return nil, syntax.Errorf(l.Pos, "%v", err)
	}
	if !l.Schema.Known() || declared.DeclareInScript() == l.Schema.DeclareInScript() {
		l.Schema = declared
		return loadOp{l}, nil
	}
	for i, f := range l.Schema {
		if f.Declare() == declared[i].Declare() {
			declared[i].Type = schema.Type{}
		}
	}
	return loadThenDeclare(n, l, declared), nil
}

func (s *Session) binaryFields(l *Load) (schema.Schema, error) {
	if l.loader.Given().Known() {
		return l.loader.Given(), nil
	}
	writer := s.unwrittenStoreOf(l)
	if writer != nil && location.Same(writer.Path, l.Location) && writer.Relation.Schema.Known() {
		if writer.IsOneFile() {
			return format.WithoutAliases(writer.Relation.Schema), nil
		}
		return l.loader.ReadBack(writer.storer, writer.Relation.Schema)
	}
	if writer != nil {
		return nil, writer.notYetWritten(l, "give the loader a schema")
	}
	rewind, err := s.keepForSample(l, "give the loader a schema")
	if err != nil {
		return nil, err
	}
	defer rewind()
	return command.BinaryFields(l.loader, l.Location)
}
