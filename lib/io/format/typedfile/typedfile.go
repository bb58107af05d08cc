// Package typedfile is what the writers of typed, binary formats share. It gives each field one type, and hands the
// format groups of rows as columns of those types.
//
// An untyped field gets the narrowest type that keeps all its values. That is known only at the end of the input, so
// such rows wait in memory, and past an allowance in a temporary file.
package typedfile

import (
	"io"

	"pigpipe/lib/engine/column"
)

// Format is a typed, binary format. Its Writer method is a store.Format.
type Format struct {
	// Name is for messages, such as Parquet.
	Name string
	// A group ends at GroupRows rows, at about GroupBytes of values, or sooner under a small budget.
	GroupRows, GroupBytes int
	// Streams says that a reader can use the start of the output, so rows of live input don't wait for a full group.
	Streams bool
	// Pig is set for Pig's storers, for which a bytearray is always Binary and a bag always holds Structs.
	Pig bool
	// IsFlat is set for a format that has no nested types, and gets their text.
	IsFlat bool
	// Open starts a file. There are no fields if there were no rows and no schema.
	Open func(out io.Writer, fields []Field) (Encoder, error)
}

// Encoder writes one file.
type Encoder interface {
	// Encode is called for several groups side by side. Each commit is called alone, in the order of the rows,
	// and writes the group. ctx's memory lasts until then.
	Encode(ctx *column.Context, g *Group) (commit func() error, err error)
	// Close ends the file, without closing what it is written to.
	Close() error
}

// Kind is a type without its contents.
type Kind uint8

// The kinds, each with the slice of a Vector that holds its values.
const (
	Boolean   Kind = iota // Ints: 0 or 1
	Int                   // Ints
	Long                  // Ints
	Float                 // Floats
	Double                // Floats
	Decimal               // the digits: Ints if Precision is ShortPrecision, else Strs of 16 bytes, big-endian two's complement
	Date                  // Ints: days since 1970
	Timestamp             // Ints: microseconds since 1970
	String                // Strs: valid UTF-8
	Binary                // Strs
	List                  // Offsets into Children[0]
	Map                   // Offsets into Children[0], the keys, which are Strings and never null, and Children[1]
	Struct                // Children, each of N rows, and null where the struct is
)

// A Decimal has one of two precisions, so that the files of one job seldom differ.
const (
	ShortPrecision = 18
	LongPrecision  = 38
)

// Type is a kind with its contents. Every value may be null.
type Type struct {
	Kind             Kind
	Precision, Scale int
	// Local marks a Timestamp that is a wall clock's reading. Any other is an instant in UTC.
	Local bool
	// Mixed marks a String that stands for untyped values of several types, none of which looks like a code such as 007.
	// A format that types each cell may ask Classify.
	Mixed bool
	// Elem is the type of a List's items or a Map's values.
	Elem *Type
	// Fields are a Struct's. There is at least one.
	Fields []Field

	// unwrapsTuples marks a List of the only field of a bag's tuples.
	unwrapsTuples bool
}

// Field is a column, or a member of a Struct. Its name is valid UTF-8, and differs from its neighbours'.
type Field struct {
	Name string
	Type
}

// Vector is N values of one type.
type Vector struct {
	N int
	// Nulls marks the null rows; nil means that there are none. A null row holds 0, "" or no items.
	Nulls  []bool
	Ints   []int64
	Floats []float64
	Strs   []string
	// Offsets has N+1 positions: row i has the items from Offsets[i] up to Offsets[i+1].
	Offsets  []int32
	Children []*Vector
}

// IsNull reports whether row i is null.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// Group is N rows, at least one, that follow First earlier rows.
type Group struct {
	N     int
	First int64

	rows   *column.Batch
	fields []Field
	format *Format
}

// Column makes field i in ctx's memory, which the caller may release before it asks for the next.
// A value that the format can't hold fails ctx, and the group is then not committed.
func (g *Group) Column(ctx *column.Context, i int) *Vector {
	b := builder{ctx: ctx, format: g.format.Name, field: g.fields[i].Name}
	return b.fromColumn(g.rows.Column(ctx, i), &g.fields[i].Type)
}

// Columns makes every field.
func (g *Group) Columns(ctx *column.Context) []*Vector {
	vectors := make([]*Vector, len(g.fields))
	for i := range vectors {
		vectors[i] = g.Column(ctx, i)
	}
	return vectors
}
