package avro

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// style says whose rules turn Avro's types into Pig's. Pig's classes know no logical types.
type style uint8

const (
	commandStyle style = iota
	builtinStyle
	piggybankStyle
)

// The names that piggybank's class gives to what Avro leaves unnamed.
const (
	wrapperName = "PIG_WRAPPER"
	elementName = "ARRAY_ELEM"
	loneName    = "FIELD"
)

// originalName is the property in which a field keeps a name that Avro does not allow.
const originalName = "pigpipe.name"

// Records that each use the one before twice make a small schema of very many fields.
const (
	mostTypes = 200_000
	mostDepth = 200
)

var primitiveKinds = [...]schema.Kind{
	nullKind: schema.Null, booleanKind: schema.Boolean, intKind: schema.Int, longKind: schema.Long, floatKind: schema.Float,
	doubleKind: schema.Double, bytesKind: schema.Bytearray, stringKind: schema.Chararray, enumKind: schema.Chararray, fixedKind: schema.Bytearray,
}

// typer finds the Pig types of a schema.
type typer struct {
	style           style
	allowsRecursion bool
	// open has the records that the type at hand is inside of.
	open  []*node
	count int
	err   error
}

// fieldsOf returns the fields of a file's rows.
func (t typer) fieldsOf(root *node) (schema.Schema, error) {
	root = root.required()
	var fields schema.Schema
	if root.kind == recordKind {
		fields = t.typeOf(root, 0).Fields
	} else {
		name := [...]string{"value", root.shortName(), loneName}[t.style]
		fields = schema.Schema{{Name: name, Type: t.typeOf(root, 0)}}
	}
	return fields, t.err
}

func (t *typer) typeOf(n *node, depth int) schema.Type {
	n = n.required()
	t.count++
	if t.count > mostTypes || depth > mostDepth {
		t.err = errors.New("the Avro schema is too large, or nested too deeply")
	}
	switch {
	case t.err != nil:
		return schema.Type{}
	case t.style == commandStyle && (isText(n) || slices.Contains(t.open, n)):
		return schema.Of(schema.Auto)
	case t.style == commandStyle && logicalOf(n) != nil:
		return schema.Of(logicalOf(n).Kind)
	case n.kind == nullKind:
		return schema.Of([...]schema.Kind{schema.Auto, schema.Null, schema.Int}[t.style])
	case n.kind == unionKind:
		return schema.Of(schema.Bytearray)
	case n.kind == recordKind:
		return t.recordType(n, depth)
	case n.kind == arrayKind:
		return t.arrayType(n.item.required(), depth)
	case n.kind == mapKind && t.style == piggybankStyle:
		return schema.Of(schema.Map)
	case n.kind == mapKind:
		return t.mapType(n.item.required(), depth)
	}
	return schema.Of(primitiveKinds[n.kind])
}

// isText reports whether commands take a value as JSON, for want of a type.
func isText(n *node) bool { return n.kind == unionKind || n.kind == recordKind && len(n.fields) == 0 }

func (t *typer) recordType(n *node, depth int) schema.Type {
	switch {
	case !slices.Contains(t.open, n):
	case t.style == piggybankStyle:
		return schema.Of(schema.Bytearray)
	case !t.allowsRecursion:
		t.err = fmt.Errorf("the record %s holds itself: give AvroStorage the option -allowrecursive", n.name)
		fallthrough
	default:
		return schema.Of(schema.Tuple)
	}
	t.open = append(t.open, n)
	fields := make(schema.Schema, len(n.fields))
	for i, f := range n.fields {
		fields[i] = schema.Field{Name: f.name, Type: t.typeOf(f.node, depth+1)}
		if t.style == commandStyle {
			fields[i].Name = cmp.Or(text(f.properties, originalName), f.name)
		}
	}
	t.open = t.open[:len(t.open)-1]
	return schema.TupleOf(fields)
}

func (t *typer) arrayType(item *node, depth int) schema.Type {
	inner := t.typeOf(item, depth+1)
	bag := schema.BagOf(schema.Schema{{Type: inner}})
	isRecord := item.kind == recordKind && (t.style != commandStyle || inner.Kind == schema.Tuple)
	if isRecord {
		bag.Fields = inner.Fields
	}
	switch {
	case t.style == commandStyle && !isRecord:
		bag.Fields[0].Name = logical.ItemName
	case t.style == piggybankStyle && isRecord:
		bag.TupleName = elementName
	case t.style == piggybankStyle:
		bag.TupleName, bag.Fields[0].Name = wrapperName, elementName
	case t.style == builtinStyle && isRecord:
		bag.TupleName = item.shortName()
	case t.style == builtinStyle && item.item != nil:
		bag.TupleName, bag.Fields[0].Name = item.shortName(), item.shortName()
	}
	return bag
}

func (t *typer) mapType(item *node, depth int) schema.Type {
	inner := t.typeOf(item, depth+1)
	if inner.Kind.IsUntyped() || inner.Kind == schema.Null {
		return schema.Of(schema.Map)
	}
	return schema.MapOf(inner)
}

// logicalOf returns the meaning that a logical type gives to a value. The specification says to ignore one that is unknown or invalid.
func logicalOf(n *node) *logical.Type {
	var t logical.Type
	isBytes := n.kind == bytesKind || n.kind == fixedKind
	switch {
	case n.logical == "":
		return nil
	case n.logical == "decimal" && isBytes && n.scale <= logical.MostScale:
		t = logical.Decimal(n.scale)
	case n.logical == "uuid" && n.kind == fixedKind && n.size == 16:
		t = logical.UUID()
	case n.logical == "duration" && n.kind == fixedKind && n.size == 12:
		t = logical.Type{Kind: schema.Chararray, FromBytes: durationOf}
	case n.logical == "date" && n.kind == intKind:
		t = logical.Date()
	case n.logical == "time-millis" && n.kind == intKind:
		t = logical.TimeOfDay(logical.Millis)
	case n.kind != longKind:
		return nil
	default:
		return timeOf(n.logical)
	}
	return &t
}

func timeOf(name string) *logical.Type {
	for unitName, unit := range map[string]logical.Unit{"millis": logical.Millis, "micros": logical.Micros, "nanos": logical.Nanos} {
		switch name {
		case "time-" + unitName:
			return new(logical.TimeOfDay(unit))
		case "timestamp-" + unitName:
			return new(logical.Instant(unit, ""))
		case "local-timestamp-" + unitName:
			return new(logical.LocalTime(unit))
		}
	}
	return nil
}
