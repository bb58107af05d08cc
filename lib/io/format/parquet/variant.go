package parquet

import (
	"errors"
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// A variant is read as JSON is. This file joins the parts that a writer has shredded into columns of their own,
// by the format's VariantShredding.md. The rest is in the binary form of variant_binary.go.

var errShredding = errors.New("the parts of a variant do not agree")

func variantOf(stored *node, hasAuto bool) *node {
	kind := schema.Chararray
	if hasAuto {
		kind = schema.Auto
	}
	field := schema.Field{Name: stored.Name, Type: schema.Of(kind)}
	return &node{Field: field, children: []*node{stored}, leaf: stored.leaf, isVariant: true}
}

// member returns null for a name that the struct lacks.
func (n *node) member(tuple value.Value, name string) (*node, value.Value) {
	at := slices.IndexFunc(n.children, func(child *node) bool { return child.Name == name })
	if at < 0 || n.Kind != schema.Tuple || tuple.IsNull() {
		return nil, value.Value{}
	}
	return n.children[at], tuple.Field(at)
}

func (a *assembler) variants(n *node, s slots) ([]value.Value, error) {
	stored := n.children[0]
	values, err := a.values(stored, s)
	w := variantWriter{arena: &a.ctx.Arena}
	for i := 0; i < len(values) && err == nil; i++ {
		_, metadata := stored.member(values[i], "metadata")
		w.metadata, w.json = metadata.Text(w.arena), w.json[:0]
		err = w.shredded(stored, values[i])
		values[i] = jsonl.Auto(w.arena, w.arena.Clone(value.View(w.json)))
		if n.Kind == schema.Chararray && !values[i].IsNull() {
			values[i] = value.Chararray(values[i].Str())
		}
	}
	return values, err
}

// parts returns a struct's binary and typed values.
func (n *node) parts(tuple value.Value) (binary, typed value.Value, typedNode *node) {
	_, binary = n.member(tuple, "value")
	typedNode, typed = n.member(tuple, "typed_value")
	return binary, typed, typedNode
}

// shredded appends the value of such a struct, or null if it has none.
func (w *variantWriter) shredded(n *node, tuple value.Value) error {
	binary, typed, typedNode := n.parts(tuple)
	switch {
	case typed.IsNull() && !binary.IsNull():
		return w.binary(binary.Text(w.arena), 0)
	case typed.Kind == schema.Tuple:
		return w.shreddedObject(typedNode, typed, binary)
	case !binary.IsNull() || typed.Kind == schema.Map:
		return errShredding
	case typed.Kind == schema.Bag:
		return w.shreddedArray(typedNode.children[0], typed.Items())
	case typed.Kind == schema.Bytearray:
		w.bytes(typed.Str())
	default:
		w.json = logical.AppendJSON(w.arena, w.json, typed)
	}
	return nil
}

func (w *variantWriter) shreddedArray(item *node, tuples []value.Value) error {
	w.json = append(w.json, '[')
	for _, tuple := range tuples {
		w.separate()
		if err := w.shredded(item, tuple); err != nil {
			return err
		}
	}
	w.json = append(w.json, ']')
	return nil
}

// shreddedObject appends the members that have columns, and then those of rest.
func (w *variantWriter) shreddedObject(n *node, members, rest value.Value) error {
	w.json = append(w.json, '{')
	for i, child := range n.children {
		binary, typed, _ := child.parts(members.Field(i))
		if binary.IsNull() && typed.IsNull() {
			continue
		}
		w.key(child.Name)
		if err := w.shredded(child, members.Field(i)); err != nil {
			return err
		}
	}
	if !rest.IsNull() {
		data := rest.Text(w.arena)
		if data[0]&3 != variantObject {
			return errShredding
		}
		if err := w.members(data, 0, n.Fields.Names()); err != nil {
			return err
		}
	}
	w.json = append(w.json, '}')
	return nil
}
