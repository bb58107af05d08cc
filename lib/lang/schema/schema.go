// Package schema describes relations: the types of Pig Latin, how names find
// fields, and what each relational operator makes of its inputs' schemas.
package schema

import (
	"slices"
	"strings"
)

// Kind is a type without its contents.
type Kind uint8

// The numeric kinds stand in order of widening.
const (
	Null Kind = iota // the constant null, before it takes a type
	Boolean
	Int
	Long
	Float
	Double
	BigInteger
	BigDecimal
	DateTime
	Chararray
	Bytearray // a script's untyped field
	Auto      // a command's untyped field
	Tuple
	Bag
	Map

	// Real is a fraction computed from auto values. Only values have this kind; their type is Auto.
	Real
	// Any is a column whose rows each carry their own kind, or a parameter that takes every type.
	Any
)

var kindNames = [...]string{
	"null", "boolean", "int", "long", "float", "double", "biginteger", "bigdecimal", "datetime",
	"chararray", "bytearray", "auto", "tuple", "bag", "map", "real", "any",
}

func (k Kind) String() string { return kindNames[k] }

// KindNamed returns the kind that a schema writes as name, in any letter case.
func KindNamed(name string) (Kind, bool) {
	i := slices.Index(KindNames(), strings.ToLower(name))
	return Boolean + Kind(i), i >= 0
}

// KindNames lists the names that a schema may use.
func KindNames() []string { return kindNames[Boolean : Map+1] }

// IsNumber reports whether k is one of Pig's six numeric types.
func (k Kind) IsNumber() bool { return k >= Int && k <= BigDecimal }

// IsFraction reports whether values of kind k are floating-point numbers.
func (k Kind) IsFraction() bool { return k == Float || k == Double || k == Real }

// IsText reports whether values of kind k are strings of bytes.
func (k Kind) IsText() bool { return k >= Chararray && k <= Auto }

// IsUntyped reports whether k takes its meaning from how it is used.
func (k Kind) IsUntyped() bool { return k == Bytearray || k == Auto }

// IsNested reports whether values of kind k hold other values.
func (k Kind) IsNested() bool { return k >= Tuple && k <= Map }

// Type is a kind with its contents.
type Type struct {
	Kind Kind
	// Fields are those of a tuple, or of a bag's tuples.
	Fields Schema
	// Elem is the type of a map's values; nil leaves them untyped.
	Elem *Type
	// TupleName is the t of bag{t:(...)}. Only DESCRIBE shows it.
	TupleName string
	// Bare marks a bag of which not even the tuple is declared: DESCRIBE shows {} for {()}.
	Bare bool
	// Rest is set for a field that carries the rest of a JSON row.
	Rest Rest
	// Caster is the Java loader whose own LoadCaster must cast this bytearray, or this map's values. Only a plan has it.
	Caster string
}

// Of returns the type of kind k with unknown contents.
func Of(k Kind) Type { return Type{Kind: k} }

// TupleOf returns the type of a tuple with the given fields.
func TupleOf(fields Schema) Type { return Type{Kind: Tuple, Fields: fields} }

// BagOf returns the type of a bag whose tuples have the given fields.
func BagOf(fields Schema) Type { return Type{Kind: Bag, Fields: fields} }

// MapOf returns the type of a map with values of type elem.
func MapOf(elem Type) Type { return Type{Kind: Map, Elem: &elem} }

// Equal reports whether two types hold the same values, whatever their fields are called.
func (t Type) Equal(u Type) bool {
	if t.Kind != u.Kind || (t.Elem == nil) != (u.Elem == nil) || t.Elem != nil && !t.Elem.Equal(*u.Elem) {
		return false
	}
	return slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Equal(b.Type) })
}

// Field is a column of a relation or a member of a tuple. Its name may be empty.
type Field struct {
	Name string
	Type
}

// Schema lists the fields of a relation or a tuple. An empty schema is unknown:
// the rows keep their own widths and every field is untyped.
type Schema []Field

// Known reports whether the schema fixes the width of the rows.
func (s Schema) Known() bool { return len(s) > 0 }

// TypeAt returns the type of field i, or untyped where the schema does not reach.
func (s Schema) TypeAt(i int, untyped Kind) Type {
	if i < len(s) {
		return s[i].Type
	}
	return Of(untyped)
}

// Names returns the name of each field.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// Types returns the type of each field.
func (s Schema) Types() []Type {
	types := make([]Type, len(s))
	for i, f := range s {
		types[i] = f.Type
	}
	return types
}

// Qualified returns the schema with alias:: before every name.
func (s Schema) Qualified(alias string) Schema {
	out := slices.Clone(s)
	for i, f := range out {
		if f.Name != "" && alias != "" {
			out[i].Name = alias + "::" + f.Name
		}
	}
	return out
}
