package dataset

import (
	"fmt"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// findField returns the place in s of field i of another schema: by its name, or by position if it has none.
func findField(s schema.Schema, name string, i int) int {
	if i < len(s) && (s[i].Name == name || name == "") {
		return i
	}
	return slices.IndexFunc(s, func(f schema.Field) bool { return f.Name == name && name != "" })
}

// unite returns the fields of a, and then those that only b has, with types that hold the values of both.
func unite(a, b schema.Schema) (schema.Schema, error) {
	united := slices.Clone(a)
	for i, f := range b {
		at := findField(a, f.Name, i)
		if at < 0 {
			united = append(united, f)
			continue
		}
		t, ok := widen(a[at].Type, f.Type)
		if !ok {
			return nil, fmt.Errorf("its field %s has the type %s, and in an earlier file %s", b.Label(i), f.Type, a[at].Type)
		}
		united[at].Type = t
	}
	return united, nil
}

func widen(a, b schema.Type) (_ schema.Type, ok bool) {
	low, high := min(a.Kind, b.Kind), max(a.Kind, b.Kind)
	switch {
	case a.Kind == b.Kind && a.Elem != nil && b.Elem != nil:
		elem, ok := widen(*a.Elem, *b.Elem)
		return schema.MapOf(elem), ok
	case isPlainList(a) && isPlainList(b):
		item, ok := widen(a.Fields[0].Type, b.Fields[0].Type)
		return schema.BagOf(schema.Schema{{Name: a.Fields[0].Name, Type: item}}), ok
	case a.Kind == b.Kind && isPlainList(a) && a.Fields[0].Kind.IsUntyped(): // as are lists that are all empty
		return b, true
	case a.Kind == b.Kind && isPlainList(b) && b.Fields[0].Kind.IsUntyped():
		return a, true
	case a.Kind == b.Kind:
		var err error
		a.Fields, err = unite(a.Fields, b.Fields)
		return a, err == nil
	case low.IsNumber() && high == schema.Float:
		return schema.Of(schema.Double), true
	case low.IsFraction() && high == schema.BigInteger:
		return schema.Of(schema.BigDecimal), true
	case low.IsNumber() && high.IsNumber():
		return schema.Of(high), true
	case a.Kind.IsUntyped(): // as is a column that holds only nulls
		return b, true
	case b.Kind.IsUntyped():
		return a, true
	}
	return a, false
}

// itemNames are what writers call the item of a list.
var itemNames = []string{"", "element", "item", "array", "array_element"}

// isPlainList reports whether a type is a bag whose tuples only wrap the items of a list.
func isPlainList(t schema.Type) bool {
	return t.Kind == schema.Bag && len(t.Fields) == 1 && slices.Contains(itemNames, t.Fields[0].Name)
}

// isSame reports whether values of one type need no change to be of the other.
func isSame(a, b schema.Type) bool {
	if !a.Equal(b) || a.Elem != nil && !isSame(*a.Elem, *b.Elem) {
		return false
	}
	return slices.EqualFunc(a.Fields, b.Fields, func(f, g schema.Field) bool { return f.Name == g.Name && isSame(f.Type, g.Type) })
}

// convert gives a column of a file the type that it has in the relation.
func convert(ctx *column.Context, c *column.Column, from, to schema.Type) *column.Column {
	if from.Kind != to.Kind || !to.Kind.IsNested() {
		return column.Cast(ctx, c, to)
	}
	out := ctx.New(to.Kind, c.N)
	out.MadeFrom(c)
	for i, v := range c.Vals {
		var ok bool
		out.Vals[i], ok = convertValue(&ctx.Arena, v, from, to)
		if !ok {
			ctx.Bad(c, i, v, column.Article(to.Kind))
		}
	}
	return out
}

// convertValue is a cast that matches the fields of tuples by name.
func convertValue(a *value.Arena, v value.Value, from, to schema.Type) (_ value.Value, ok bool) {
	haveContents := from.Fields.Known() && to.Fields.Known() || from.Elem != nil && to.Elem != nil
	if v.Kind != to.Kind || from.Kind != to.Kind || !haveContents {
		return value.Cast(a, v, to)
	}
	if v.Kind == schema.Tuple {
		return convertTuple(a, v, from.Fields, to.Fields)
	}
	items, all := a.Values(len(v.Items())), true
	for i, item := range v.Items() {
		ok = true
		if v.Kind == schema.Bag {
			item, ok = convertValue(a, item, schema.TupleOf(from.Fields), schema.TupleOf(to.Fields))
		} else if i%2 == 1 {
			item, ok = convertValue(a, item, *from.Elem, *to.Elem)
		}
		items[i], all = item, all && ok
	}
	if v.Kind == schema.Bag {
		return value.Bag(items), all
	}
	return value.Map(items), all
}

func convertTuple(a *value.Arena, v value.Value, from, to schema.Schema) (_ value.Value, all bool) {
	fields := a.Values(len(to))
	clear(fields)
	all = true
	for i, f := range to {
		at := findField(from, f.Name, i)
		if len(from) == 1 && len(to) == 1 {
			at = 0
		}
		if at >= 0 {
			var ok bool
			fields[i], ok = convertValue(a, v.Field(at), from[at].Type, f.Type)
			all = all && ok
		}
	}
	return value.Tuple(fields), all
}
