package avro

import (
	"encoding/json"
	"fmt"
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// plan says how to read a value of the writer's type as one of the reader's.
type plan struct {
	written *node
	// kind is that of a single value in Pig.
	kind    schema.Kind
	logical *logical.Type
	// asJSON is set where a command has no type for the value.
	asJSON bool
	// mismatch is the error for a value that the reader's type can't hold. It counts only if there is such a value.
	mismatch error

	// parts are for a union's branches, a record's fields, or the items of an array or a map. A field that is not read has nil.
	parts []*plan
	// targets has the place of each written field in the tuple, and defaults the tuple before they are put there.
	targets  []int
	defaults []value.Value
	// wraps says that each item of an array goes into a tuple of its own.
	wraps bool
	// wrapsNulls does so for a null among records, since Pig's bags hold only tuples.
	wrapsNulls bool
	// sorts puts a map in the order of its keys, in which Pig shows it.
	sorts bool
}

// resolver makes plans. Those of Pig's classes have cycles where the schemas have.
type resolver struct {
	style   style
	records map[[2]*node]*plan
	open    []*node
}

func (r *resolver) resolve(written, wanted *node) *plan {
	p := &plan{written: written}
	if r.style == commandStyle && (isText(written.required()) || slices.Contains(r.open, written.required())) {
		p.asJSON = true
		return p
	}
	if written.kind == unionKind {
		for _, branch := range written.branches {
			p.parts = append(p.parts, r.resolve(branch, wanted))
		}
		return p
	}
	match := bestMatch(written, wanted)
	switch {
	case written.kind == nullKind:
	case match == nil:
		p.mismatch = fmt.Errorf("a value of the Avro type %s is found where the loader's schema has %s", written.shortName(), wanted.required().shortName())
	case written.kind == recordKind:
		return r.resolveRecord(written, match)
	case written.item != nil:
		p.parts = []*plan{r.resolve(written.item, match.item)}
		p.sorts, p.wrapsNulls = r.style != commandStyle, r.style != commandStyle
		p.wraps = match.item.required().kind != recordKind || p.parts[0].asJSON
	case r.style == commandStyle && logicalOf(written) != nil:
		p.logical = logicalOf(written)
		p.kind = p.logical.Kind
	default:
		p.kind = primitiveKinds[match.kind]
	}
	return p
}

// bestMatch returns the branch of the wanted type that has the written one's name, its kind, or else a wider one.
func bestMatch(written, wanted *node) *node {
	isText := func(k kind) bool { return k == stringKind || k == bytesKind || k == enumKind }
	for _, fits := range []func(*node) bool{
		func(n *node) bool { return n.kind == written.kind && n.name == written.name },
		func(n *node) bool { return n.kind == written.kind },
		func(n *node) bool { return written.kind >= intKind && n.kind > written.kind && n.kind <= doubleKind },
		func(n *node) bool { return isText(n.kind) && isText(written.kind) },
	} {
		at := slices.IndexFunc(wanted.alternatives(), fits)
		if at >= 0 {
			return wanted.alternatives()[at]
		}
	}
	return nil
}

func (r *resolver) resolveRecord(written, wanted *node) *plan {
	key := [2]*node{written, wanted}
	if r.records[key] != nil && r.style != commandStyle {
		return r.records[key]
	}
	p := &plan{
		written: written, parts: make([]*plan, len(written.fields)), targets: make([]int, len(written.fields)),
		defaults: make([]value.Value, len(wanted.fields)),
	}
	r.records[key], r.open = p, append(r.open, written)
	for i, f := range wanted.fields {
		at := findWritten(written, f, i)
		given, hasDefault := f.properties["default"]
		switch {
		case at >= 0:
			p.parts[at], p.targets[at] = r.resolve(written.fields[at].node, f.node), i
		case hasDefault:
			p.defaults[i] = defaultValue(f.node, given)
		case bestMatch(&node{kind: nullKind}, f.node) == nil:
			p.mismatch = fmt.Errorf("it lacks the field %s, which has no default in the loader's schema", f.name)
		}
	}
	r.open = r.open[:len(r.open)-1]
	return p
}

// findWritten returns the place in a written record of field i of the wanted one, by its name or an alias, or -1.
func findWritten(written *node, wanted field, i int) int {
	if i < len(written.fields) && written.fields[i].name == wanted.name {
		return i
	}
	for _, name := range append([]any{wanted.name}, list(wanted.properties, "aliases")...) {
		at := slices.IndexFunc(written.fields, func(f field) bool { return f.name == name })
		if at >= 0 {
			return at
		}
	}
	return -1
}

// defaultValue reads the JSON of a field's default.
func defaultValue(n *node, given any) value.Value {
	n = n.required()
	if len(n.branches) > 0 {
		n = n.branches[0]
	}
	var items []value.Value
	switch given := given.(type) {
	case bool:
		return value.Boolean(given)
	case json.Number:
		v, _ := value.Cast(new(value.Arena), value.Chararray(string(given)), schema.Of(primitiveKinds[min(n.kind, stringKind)]))
		return v
	case string:
		if n.kind != bytesKind && n.kind != fixedKind {
			return value.Chararray(given)
		}
		var bytes []byte
		for _, c := range given {
			bytes = append(bytes, byte(c))
		}
		return value.Text(schema.Bytearray, string(bytes))
	case []any:
		if n.kind != arrayKind {
			break
		}
		for _, item := range given {
			v := defaultValue(n.item, item)
			if v.Kind != schema.Tuple {
				v = value.Tuple([]value.Value{v})
			}
			items = append(items, v)
		}
		return value.Bag(items)
	case object:
		if n.kind == mapKind {
			for key, item := range given {
				items = append(items, value.Chararray(key), defaultValue(n.item, item))
			}
			return value.Map(value.Map(items).SortedItems())
		}
		for _, f := range n.fields {
			items = append(items, defaultValue(f.node, given[f.name]))
		}
		return value.Tuple(items)
	}
	return value.Value{}
}
