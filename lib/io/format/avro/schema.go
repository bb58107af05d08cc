// Package avro reads and writes Avro container files, for commands and as Pig's two AvroStorage classes.
// It decodes straight into the columns of a batch, which the general libraries can't.
package avro

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type kind uint8

const (
	nullKind kind = iota
	booleanKind
	intKind
	longKind
	floatKind
	doubleKind
	bytesKind
	stringKind
	recordKind
	enumKind
	arrayKind
	mapKind
	fixedKind
	unionKind
)

var kindNames = [...]string{"null", "boolean", "int", "long", "float", "double", "bytes", "string", "record", "enum", "array", "map", "fixed", "union"}

// node is a type of a schema. A recursive schema has cycles.
type node struct {
	kind kind
	// name is the full name of a record, an enum or a fixed.
	name    string
	fields  []field
	symbols []string
	// item is the type of an array's items or a map's values.
	item     *node
	branches []*node
	size     int
	logical  string
	scale    int
	// attributes are the members of the JSON object that defined the type.
	attributes object
}

type field struct {
	name string
	*node
	// properties are the members of the field's JSON object, such as its default.
	properties object
}

type object = map[string]any

func text(o object, key string) string {
	s, _ := o[key].(string)
	return s
}

func list(o object, key string) []any {
	items, _ := o[key].([]any)
	return items
}

// whole returns a member that is a count, or -1.
func whole(o object, key string) int {
	number, _ := o[key].(json.Number)
	n, err := number.Int64()
	if err != nil || n < 0 || n > 1<<31-1 {
		return -1
	}
	return int(n)
}

// shortName is a named type's without its namespace, and else that of the kind.
func (n *node) shortName() string {
	if n.name == "" {
		return kindNames[n.kind]
	}
	return n.name[strings.LastIndexByte(n.name, '.')+1:]
}

// required returns the only branch of a union besides null, and else n.
func (n *node) required() *node {
	switch {
	case len(n.branches) == 1 || len(n.branches) == 2 && n.branches[1].kind == nullKind:
		return n.branches[0]
	case len(n.branches) == 2 && n.branches[0].kind == nullKind:
		return n.branches[1]
	}
	return n
}

// alternatives returns a union's branches, and else n alone.
func (n *node) alternatives() []*node {
	if n.kind == unionKind {
		return n.branches
	}
	return []*node{n}
}

func decodeJSON(source string) (parsed any, err error) {
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	err = decoder.Decode(&parsed)
	return parsed, err
}

func parseSchema(source string) (*node, error) {
	parsed, err := decodeJSON(source)
	if err != nil {
		return nil, fmt.Errorf("the Avro schema is not JSON: %w", err)
	}
	return schemaOf(parsed)
}

func schemaOf(parsed any) (*node, error) {
	n, err := names{}.parse(parsed, "")
	if err != nil {
		return nil, fmt.Errorf("the Avro schema is not valid: %w", err)
	}
	return n, nil
}

// names has the named types that a schema has defined so far.
type names map[string]*node

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}

func (known names) parse(parsed any, namespace string) (*node, error) {
	switch parsed := parsed.(type) {
	case string:
		return known.lookUp(parsed, namespace)
	case object:
		return known.parseObject(parsed, namespace)
	case []any:
		union := &node{kind: unionKind}
		for _, item := range parsed {
			branch, err := known.parse(item, namespace)
			if err != nil {
				return nil, err
			}
			if branch.kind == unionKind {
				return nil, errors.New("a union holds a union")
			}
			union.branches = append(union.branches, branch)
		}
		return union, nil
	}
	return nil, errors.New("a type is missing")
}

func (known names) lookUp(name, namespace string) (*node, error) {
	primitive := slices.Index(kindNames[:recordKind], name)
	switch {
	case primitive >= 0:
		return &node{kind: kind(primitive)}, nil
	case known[fullName(name, namespace)] != nil:
		return known[fullName(name, namespace)], nil
	case known[name] != nil:
		return known[name], nil
	}
	return nil, fmt.Errorf("the type %.60q is not defined", name)
}

func (known names) parseObject(o object, namespace string) (n *node, err error) {
	name := text(o, "type")
	if name == "error" {
		name = "record"
	}
	at := slices.Index(kindNames[:unionKind], name)
	if at < 0 {
		return known.parse(o["type"], namespace)
	}
	n = &node{kind: kind(at), attributes: o, logical: text(o, "logicalType"), scale: max(whole(o, "scale"), 0), size: whole(o, "size")}
	switch n.kind {
	case arrayKind:
		n.item, err = known.parse(o["items"], namespace)
	case mapKind:
		n.item, err = known.parse(o["values"], namespace)
	case recordKind, enumKind, fixedKind:
		err = known.define(n, namespace)
	}
	return n, err
}

func (known names) define(n *node, namespace string) error {
	o := n.attributes
	if own, isSet := o["namespace"].(string); isSet {
		namespace = own
	}
	n.name = fullName(text(o, "name"), namespace)
	known[n.name] = n
	if n.kind == fixedKind && n.size < 0 {
		return fmt.Errorf("the fixed %.60q has no size", n.name)
	}
	if n.kind == recordKind && list(o, "fields") == nil {
		return fmt.Errorf("the record %.60q has no list of fields", n.name)
	}
	for _, symbol := range list(o, "symbols") {
		name, _ := symbol.(string)
		n.symbols = append(n.symbols, name)
	}
	for _, item := range list(o, "fields") {
		properties, _ := item.(object)
		t, err := known.parse(properties["type"], n.name[:max(strings.LastIndexByte(n.name, '.'), 0)])
		if err != nil {
			return err
		}
		n.fields = append(n.fields, field{text(properties, "name"), t, properties})
	}
	return nil
}

// String returns the schema as JSON.
func (n *node) String() string { return string(n.appendJSON(nil, "", map[*node]bool{})) }

func appendJSON(dst []byte, v any) []byte {
	encoded, _ := json.Marshal(v) // it came from JSON
	return append(dst, encoded...)
}

// appendOthers appends the members that the caller does not write itself, and ends the object.
func appendOthers(dst []byte, o object, written ...string) []byte {
	others := object{}
	for key, v := range o {
		if !slices.Contains(written, key) {
			others[key] = v
		}
	}
	if len(others) == 0 {
		return append(dst, '}')
	}
	return append(append(dst, ','), appendJSON(nil, others)[1:]...)
}

func (n *node) appendJSON(dst []byte, namespace string, defined map[*node]bool) []byte {
	switch {
	case defined[n]:
		return appendJSON(dst, n.name)
	case n.kind < recordKind && len(n.attributes) == 0:
		return appendJSON(dst, kindNames[n.kind])
	case n.kind == unionKind:
		dst = append(dst, '[')
		for i, branch := range n.branches {
			dst = branch.appendJSON(append(dst, ","[:min(i, 1)]...), namespace, defined)
		}
		return append(dst, ']')
	}
	dst = appendJSON(append(dst, `{"type":`...), kindNames[n.kind])
	if n.name != "" {
		defined[n] = true
		dst = appendJSON(append(dst, `,"name":`...), n.shortName())
		own := n.name[:max(strings.LastIndexByte(n.name, '.'), 0)]
		if own != namespace {
			dst, namespace = appendJSON(append(dst, `,"namespace":`...), own), own
		}
	}
	switch n.kind {
	case arrayKind:
		dst = n.item.appendJSON(append(dst, `,"items":`...), namespace, defined)
	case mapKind:
		dst = n.item.appendJSON(append(dst, `,"values":`...), namespace, defined)
	case recordKind:
		dst = append(dst, `,"fields":[`...)
		for i, f := range n.fields {
			dst = appendJSON(append(append(dst, ","[:min(i, 1)]...), `{"name":`...), f.name)
			dst = appendOthers(f.appendJSON(append(dst, `,"type":`...), namespace, defined), f.properties, "name", "type")
		}
		dst = append(dst, ']')
	}
	return appendOthers(dst, n.attributes, "type", "name", "namespace", "items", "values", "fields")
}

func nullable(n *node) *node { return &node{kind: unionKind, branches: []*node{{kind: nullKind}, n}} }

// namer gives each name once.
type namer map[string]bool

func (taken namer) take(name string) string {
	free := name
	for n := 1; taken[free]; n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	taken[free] = true
	return free
}

// legalName puts _ in place of each character that a name may not have.
func legalName(name string) string {
	if name == "" || name[0] >= '0' && name[0] <= '9' {
		name = "_" + name
	}
	return strings.Map(func(c rune) rune {
		if c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' {
			return c
		}
		return '_'
	}, name)
}
