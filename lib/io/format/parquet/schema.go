package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// node is a field at any depth, with the groups that only wrap a list or a map taken out.
type node struct {
	schema.Field
	// def is the definition level from which the value is not null. A bag or map has items from def+1, and each
	// item but its first has the repetition level rep.
	def, rep uint8
	// children are a tuple's fields, a bag's element, or a map's key and value. A leaf has none.
	children []*node
	// leaf is the first below the node, whose levels say where it is null or empty.
	leaf *leaf
	// isVariant marks a value of any type, whose only child is the struct that stores it.
	isVariant bool
}

// leaf is a column of the file.
type leaf struct {
	index          int
	path           string
	physical       format.Type
	width          int // of a value in PLAIN, or 0 if that is not whole bytes or varies
	maxDef, maxRep uint8
	// isNested says that the levels are needed, and not only which entries are null.
	isNested bool
	meaning
}

// element is a node as the file has it.
type element struct {
	*format.SchemaElement
	children []*element
}

func (e *element) repetition() format.FieldRepetitionType { return e.RepetitionType.V }

func (e *element) isConverted(to deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && e.ConvertedType.V == to
}

func (e *element) isList() bool {
	_, isList := e.LogicalType.Value.(*format.ListType)
	return (isList || e.isConverted(deprecated.List)) && e.wrapsRepeated()
}

func (e *element) isMap() bool {
	_, isMap := e.LogicalType.Value.(*format.MapType)
	isMap = isMap || e.isConverted(deprecated.Map) || e.isConverted(deprecated.MapKeyValue)
	return isMap && e.wrapsRepeated() && len(e.children[0].children) > 0 && len(e.children[0].children) <= 2
}

func (e *element) wrapsRepeated() bool {
	return len(e.children) == 1 && e.children[0].repetition() == format.Repeated
}

// deepest keeps the levels within a byte.
const deepest = 250

// treeOf reads one element and all below it from a list in depth-first order.
func treeOf(list []format.SchemaElement, depth int) (_ *element, rest []format.SchemaElement, err error) {
	if len(list) == 0 || depth > deepest {
		return nil, nil, damaged("its schema is no tree of at most %d levels", deepest)
	}
	e, rest := &element{SchemaElement: &list[0]}, list[1:]
	for range e.NumChildren.V {
		var child *element
		child, rest, err = treeOf(rest, depth+1)
		if err != nil {
			return nil, nil, err
		}
		if len(child.children) > 0 || child.Type.Valid { // an empty group has no column, and so no values
			e.children = append(e.children, child)
		}
	}
	return e, rest, nil
}

// schemaReader turns elements into nodes.
type schemaReader struct {
	hasAuto bool
	leaves  []*leaf
	path    []string
	err     error
}

func readSchema(list []format.SchemaElement, hasAuto bool) (fields []*node, leaves []*leaf, err error) {
	root, _, err := treeOf(list, 0)
	if err != nil {
		return nil, nil, err
	}
	r := &schemaReader{hasAuto: hasAuto}
	for _, e := range root.children {
		first := len(r.leaves)
		n := r.field(e, 0, 0)
		for _, l := range r.leaves[first:] {
			l.isNested = n.children != nil
		}
		fields = append(fields, n)
	}
	return fields, r.leaves, r.err
}

// field takes the levels of the element's parent.
func (r *schemaReader) field(e *element, def, rep uint8) *node {
	switch e.repetition() {
	case format.Repeated:
		return r.bagOf(e.Name, r.present(e, def+1, rep+1), def, rep+1)
	case format.Optional:
		def++
	}
	return r.present(e, def, rep)
}

// present returns one value of an element, whose own levels are given.
func (r *schemaReader) present(e *element, def, rep uint8) *node {
	r.path = append(r.path, e.Name)
	defer func() { r.path = r.path[:len(r.path)-1] }()
	switch {
	case len(e.children) == 0:
		return r.newLeaf(e, def, rep)
	case e.isList():
		return r.bagOf(e.Name, r.listElement(e, def+1, rep+1), def, rep+1)
	case e.isMap():
		pair := e.children[0].children
		key := r.field(pair[0], def+1, rep+1)
		if len(pair) == 1 {
			return r.bagOf(e.Name, key, def, rep+1)
		}
		item := r.field(pair[1], def+1, rep+1)
		return &node{Field: schema.Field{Name: e.Name, Type: schema.MapOf(item.Type)}, def: def, rep: rep + 1, children: []*node{key, item}, leaf: key.leaf}
	}
	n := &node{Field: schema.Field{Name: e.Name, Type: schema.Of(schema.Tuple)}, def: def}
	for _, child := range e.children {
		member := r.field(child, def, rep)
		n.children, n.Fields = append(n.children, member), append(n.Fields, member.Field)
	}
	n.leaf = n.children[0].leaf
	if _, isVariant := e.LogicalType.Value.(*format.VariantType); isVariant {
		return variantOf(n, r.hasAuto)
	}
	return n
}

// listElement follows the format's rules for old lists, in which the repeated field is itself the element.
func (r *schemaReader) listElement(list *element, def, rep uint8) *node {
	repeated := list.children[0]
	if len(repeated.children) != 1 || repeated.wrapsRepeated() || repeated.Name == "array" || repeated.Name == list.Name+"_tuple" {
		return r.present(repeated, def, rep)
	}
	return r.field(repeated.children[0], def, rep)
}

// bagOf returns a bag of the element's tuples, or else of tuples that hold the element.
func (r *schemaReader) bagOf(name string, item *node, def, rep uint8) *node {
	fields := item.Fields
	if item.Kind != schema.Tuple {
		fields = schema.Schema{item.Field}
		if r.hasAuto {
			fields[0].Name = logical.ItemName // writers differ in what they call it
		}
	}
	return &node{Field: schema.Field{Name: name, Type: schema.BagOf(fields)}, def: def, rep: rep, children: []*node{item}, leaf: item.leaf}
}

var plainWidths = map[format.Type]int{
	format.Boolean: 0, format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4, format.Double: 8, format.ByteArray: 0,
}

func (r *schemaReader) newLeaf(e *element, def, rep uint8) *node {
	l := &leaf{index: len(r.leaves), path: strings.Join(r.path, "."), physical: e.Type.V, maxDef: def, maxRep: rep}
	width, isKnown := plainWidths[l.physical]
	if l.physical == format.FixedLenByteArray {
		width, isKnown = int(e.TypeLength.V), e.TypeLength.V > 0
	}
	l.width = width
	l.meaning = meaningOf(e, l, r.hasAuto)
	if !isKnown || l.kind == schema.Null {
		r.err = damaged("the column %s has no valid type", l.path)
	}
	r.leaves = append(r.leaves, l)
	return &node{Field: schema.Field{Name: e.Name, Type: schema.Of(l.kind)}, def: def, leaf: l}
}
