package jvm

import (
	"strings"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Strings returns a tuple of texts, for Decoder.strings.
func Strings(texts []string) value.Value {
	items := make([]value.Value, len(texts))
	for i, text := range texts {
		items[i] = value.Chararray(text)
	}
	return value.Tuple(items)
}

// StringsOf copies the texts out of a tuple.
func StringsOf(v value.Value) (texts []string) {
	for _, item := range v.Items() {
		texts = append(texts, strings.Clone(item.Str()))
	}
	return texts
}

// Map returns a map of texts.
func Map(pairs map[string]string) value.Value {
	items := make([]value.Value, 0, 2*len(pairs))
	for key, text := range pairs {
		items = append(items, value.Chararray(key), value.Chararray(text))
	}
	return value.Map(items)
}

// Schema returns a schema as Schemas.fromValue takes it: null if it is unknown, and else (name, type, inner schema)
// for each field. As in Pig, a bag's inner schema has one tuple, and a map's has the type of its values.
func Schema(fields schema.Schema) value.Value {
	if !fields.Known() {
		return value.Value{}
	}
	items := make([]value.Value, len(fields))
	for i, f := range fields {
		kind, inner := f.Kind, f.Fields
		switch {
		case kind == schema.Bag && !f.Bare:
			inner = schema.Schema{{Name: f.TupleName, Type: schema.TupleOf(f.Fields)}}
		case kind == schema.Map && f.Elem != nil:
			inner = schema.Schema{{Type: *f.Elem}}
		case kind == schema.Auto:
			kind = schema.Chararray
		case kind == schema.Null || kind == schema.Any:
			kind = schema.Bytearray
		}
		items[i] = value.Tuple([]value.Value{value.Chararray(f.Name), value.Chararray(kind.String()), Schema(inner)})
	}
	return value.Tuple(items)
}

// SchemaOf reads what Schemas.toValue gives.
func SchemaOf(v value.Value) (fields schema.Schema) {
	for _, item := range v.Items() {
		kind, known := schema.KindNamed(item.Field(1).Str())
		if !known {
			kind = schema.Bytearray
		}
		f, inner := schema.Field{Name: strings.Clone(item.Field(0).Str()), Type: schema.Of(kind)}, SchemaOf(item.Field(2))
		switch {
		case kind == schema.Bag && len(inner) == 1 && inner[0].Kind == schema.Tuple:
			f.TupleName, f.Fields = inner[0].Name, inner[0].Fields
		case kind == schema.Bag || kind == schema.Tuple:
			f.Fields, f.Bare = inner, kind == schema.Bag && !inner.Known()
		case kind == schema.Map && inner.Known():
			f.Elem = &inner[0].Type
		}
		fields = append(fields, f)
	}
	return fields
}
