package avro

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pigpipe/lib/lang/schema"
)

// This file has the Avro schemas that Pig's classes make for a relation.

var avroKinds = map[schema.Kind]kind{
	schema.Boolean: booleanKind, schema.Int: intKind, schema.Long: longKind, schema.Float: floatKind, schema.Double: doubleKind,
	schema.DateTime: longKind, schema.Chararray: stringKind, schema.Bytearray: bytesKind, schema.Auto: stringKind,
}

type deriver struct {
	*class
	records namer
	err     error
}

func (d *deriver) fail(format string, args ...any) *node {
	d.err = cmp.Or(d.err, fmt.Errorf(format, args...))
	return new(node)
}

// schemaFor returns the schema under which a relation is stored.
func (c *class) schemaFor(rows schema.Schema) (*node, error) {
	given := cmp.Or(c.schema, c.example)
	switch {
	case given != nil:
		return given, c.checkWidth(given.required(), len(rows))
	case !rows.Known():
		return nil, errors.New("AvroStorage needs to know the fields: give the relation a schema with AS, or the storer an Avro schema")
	}
	d := &deriver{class: c, records: namer{}}
	var root *node
	switch {
	case c.style == builtinStyle:
		root = d.record(fullName(d.name(c.recordName), c.namespace), rows, true)
	case len(rows) == 1 && len(c.fieldSchemas) == 0:
		root = d.node("", rows[0].Type, !c.notNull)
	default:
		root = d.record("", rows, !c.notNull || len(c.fieldSchemas) > 0)
		for i, own := range c.fieldSchemas {
			if i < len(rows) {
				root.fields[i].node = cmp.Or(own, d.node("", rows[i].Type, false))
			}
		}
	}
	return root, d.err
}

// checkWidth lets the built-in class leave out a relation's last fields, as Pig does.
func (c *class) checkWidth(given *node, width int) error {
	wanted := 1
	if given.kind == recordKind {
		wanted = len(given.fields)
	}
	if width == 0 || width == wanted || c.style == builtinStyle && width > wanted || c.style == piggybankStyle && width == 1 {
		return nil
	}
	return fmt.Errorf("the Avro schema has %d fields, but the relation has %d", wanted, width)
}

func (d *deriver) name(name string) string {
	if d.doubleColons {
		name = strings.ReplaceAll(name, "::", "__")
	}
	switch {
	case legalName(name) == name:
	case strings.Contains(name, "::") && d.style == builtinStyle:
		d.fail("Avro does not allow the name %s: rename the field, or give AvroStorage the option -doublecolons", name)
	default:
		d.fail("Avro does not allow the name %s: rename it", name)
	}
	return name
}

func (d *deriver) record(name string, fields schema.Schema, mayBeNull bool) *node {
	if d.style == piggybankStyle {
		name = "TUPLE_" + strconv.Itoa(len(d.records))
	}
	record := &node{kind: recordKind, name: d.records.take(name)}
	for i, f := range fields {
		prefix := loneName
		if d.style == builtinStyle {
			prefix = record.shortName()
		}
		own := field{name: d.name(cmp.Or(f.Name, prefix+"_"+strconv.Itoa(i)))}
		if d.fieldSchemas[i] == nil || len(d.records) > 1 && record.name != "TUPLE_0" {
			own.node = d.node(own.name, f.Type, mayBeNull)
		}
		record.fields = append(record.fields, own)
	}
	return record
}

func (d *deriver) node(name string, t schema.Type, mayBeNull bool) *node {
	k, isSingle := avroKinds[t.Kind]
	n := &node{kind: k}
	switch {
	case isSingle:
	case t.Kind == schema.Null:
		return n
	case t.Kind == schema.Map && t.Elem != nil:
		n = &node{kind: mapKind, item: d.node(name, *t.Elem, mayBeNull)}
	case t.Kind == schema.Map:
		n = &node{kind: mapKind, item: anySingle()}
	case !t.Kind.IsNested():
		return d.fail("AvroStorage cannot store a %s: cast the field %s", t.Kind, name)
	case !t.Fields.Known():
		return d.fail("AvroStorage needs to know the fields of the %s %s: declare them with AS", t.Kind, name)
	case t.Kind == schema.Tuple:
		n = d.record(name, t.Fields, mayBeNull)
	case d.style == builtinStyle:
		n = &node{kind: arrayKind, item: d.record(name, t.Fields, mayBeNull)}
	case t.TupleName == wrapperName && len(t.Fields) == 1:
		n = &node{kind: arrayKind, item: d.node(name, t.Fields[0].Type, mayBeNull)}
	default:
		n = &node{kind: arrayKind, item: d.node(name, schema.TupleOf(t.Fields), mayBeNull)}
	}
	if mayBeNull {
		return nullable(n)
	}
	return n
}

// anySingle is the type of an untyped map's values, for which Pig has none.
func anySingle() *node {
	union := &node{kind: unionKind}
	for k := range recordKind {
		union.branches = append(union.branches, &node{kind: k})
	}
	return union
}
