// Package arrow reads and writes Arrow's IPC formats, the file and the stream. It goes straight between their buffers
// and a batch's columns. The numbers of slots and types are those of Arrow's Schema.fbs, Message.fbs and File.fbs.
package arrow

import (
	"errors"
	"fmt"
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

type typeID uint8

const (
	nullType typeID = iota + 1
	intType
	floatType
	binaryType
	utf8Type
	boolType
	decimalType
	dateType
	timeType
	timestampType
	intervalType
	listType
	structType
	unionType
	fixedBinaryType
	fixedListType
	mapType
	durationType
	largeBinaryType
	largeUTF8Type
	largeListType
	runEndType
	binaryViewType
	utf8ViewType
	listViewType
	largeListViewType
)

// layout is how a type's values lie in buffers.
type layout uint8

const (
	noValues   layout = iota
	bits              // validity, bits
	fixed             // validity, values of width bytes
	varying           // validity, offsets of width bytes, bytes
	views             // validity, views, any number of buffers
	lists             // validity, offsets of width bytes
	listViews         // validity, offsets and sizes of width bytes
	fixedLists        // validity; width is their length
	structs           // validity
	sparse            // type codes
	dense             // type codes, offsets
	runs              // children for their ends and their values
	indexes           // validity, indexes of width bytes into a dictionary
)

var bufferCounts = [...]int{bits: 2, fixed: 2, varying: 3, views: 2, lists: 2, listViews: 3, fixedLists: 1, structs: 1, sparse: 1, dense: 2, indexes: 2}

// field is a column, or a part of one.
type field struct {
	schema.Field
	layout     layout
	width      int
	isUnsigned bool
	// logical is set where the stored number or bytes are not the value.
	logical  *logical.Type
	children []*field
	// codes are those by which a union knows its children.
	codes []int
	// dictionary is the type of the values that indexes stand for.
	dictionary   *field
	dictionaryID int
}

// Tables may be shared, so a small schema may have very many fields.
const (
	mostFields = 200_000
	mostDepth  = 100
)

type schemaReader struct {
	dictionaries map[int]*field
	count, bytes int
	err          error
}

func readSchema(t table, limit int) (fields []*field, dictionaries map[int]*field, err error) {
	if t.number(0, 2, 0) != 0 {
		return nil, nil, errors.New("its Arrow data is big-endian, which is not read")
	}
	r := &schemaReader{dictionaries: map[int]*field{}, bytes: limit}
	fields = r.fields(t.children(1), 0)
	if r.err == nil {
		r.err = t.err()
	}
	return fields, r.dictionaries, r.err
}

func (r *schemaReader) fields(tables []table, depth int) (fields []*field) {
	for _, t := range tables {
		r.count++
		r.bytes -= len(t.vector(0, 1)) + len(t.vector(6, 4))
		if r.count > mostFields || depth > mostDepth || r.bytes < 0 {
			r.err = errors.New("its Arrow schema is too large, or nested too deeply")
		}
		if r.err != nil {
			return nil
		}
		fields = append(fields, r.field(t, depth))
	}
	return fields
}

func (r *schemaReader) field(t table, depth int) *field {
	f := &field{children: r.fields(t.children(5), depth+1)}
	f.Name = t.text(0)
	id := typeID(t.number(2, 1, 0))
	if r.err == nil && !f.setNumber(id, t.child(3)) && !f.setTime(id, t.child(3)) && !f.setText(id, t.child(3)) && !f.setNested(id, t.child(3)) {
		r.err = fmt.Errorf("its field %.60q has the Arrow type %d, which is damaged or not known", f.Name, id)
	}
	if !f.Kind.IsNested() && f.layout < sparse {
		f.children = nil
	}
	f.setExtension(t.children(6))
	encoding := t.child(4)
	if encoding.at == 0 {
		return f
	}
	index := &field{Field: f.Field, layout: indexes, dictionary: f, dictionaryID: encoding.number(0, 8, 0)}
	index.width, index.isUnsigned = encoding.child(1).number(0, 4, 32)/8, encoding.child(1).at != 0 && encoding.child(1).number(1, 1, 0) == 0
	shared := r.dictionaries[index.dictionaryID]
	if !isWholeWidth(index.width) || shared != nil && !shared.Equal(f.Type) {
		r.err = errMetadata
	}
	r.dictionaries[index.dictionaryID] = f
	return index
}

func isWholeWidth(bytes int) bool { return slices.Contains([]int{1, 2, 4, 8}, bytes) }

func (f *field) setLogical(width int, t logical.Type) bool {
	f.layout, f.width, f.logical, f.Kind = fixed, width, &t, t.Kind
	return true
}

// setNumber, like the next three, reports false for a type that is not its own, or not valid.
func (f *field) setNumber(id typeID, t table) bool {
	switch id {
	case nullType:
		f.Kind = schema.Auto
	case boolType:
		f.layout, f.Kind = bits, schema.Boolean
	case intType:
		return f.setWhole(t.number(0, 4, 0)/8, t.number(1, 1, 0) == 0)
	case floatType:
		precision := t.number(0, 2, 0)
		f.layout, f.width, f.Kind = fixed, 2<<(precision&3), schema.Float
		if precision == 2 {
			f.Kind = schema.Double
		}
		return precision >= 0 && precision <= 2
	case decimalType:
		scale, width := t.number(1, 4, 0), t.number(2, 4, 128)/8
		return max(scale, -scale) <= logical.MostScale && slices.Contains([]int{4, 8, 16, 32}, width) && f.setLogical(width, decimalOf(scale))
	default:
		return false
	}
	return true
}

func (f *field) setWhole(width int, isUnsigned bool) bool {
	f.layout, f.width, f.isUnsigned, f.Kind = fixed, width, isUnsigned, schema.Int
	switch {
	case width == 16 || width == 8 && isUnsigned:
		return f.setLogical(width, bigIntegerOf(isUnsigned))
	case width == 8 || width == 4 && isUnsigned:
		f.Kind = schema.Long
	}
	return isWholeWidth(width)
}

func (f *field) setTime(id typeID, t table) bool {
	unitOr := func(otherwise int) logical.Unit {
		return [...]logical.Unit{logical.Seconds, logical.Millis, logical.Micros, logical.Nanos}[t.number(0, 2, otherwise)&3]
	}
	switch {
	case id == dateType && t.number(0, 2, 1) == 0:
		return f.setLogical(4, logical.Date())
	case id == dateType:
		return f.setLogical(8, dateOfMillis())
	case id == timeType:
		width := t.number(1, 4, 32) / 8
		return isWholeWidth(width) && f.setLogical(width, logical.TimeOfDay(unitOr(1)))
	case id == timestampType && t.text(1) == "":
		return f.setLogical(8, logical.LocalTime(unitOr(0)))
	case id == timestampType:
		return f.setLogical(8, logical.Instant(unitOr(0), t.text(1)))
	case id == durationType:
		return f.setLogical(8, logical.Decimal(3*(t.number(0, 2, 1)&3))) // in seconds
	case id == intervalType:
		return f.setLogical(4<<min(t.number(0, 2, 0)&3, 2), logical.Type{Kind: schema.Chararray, FromBytes: periodOf})
	}
	return false
}

func (f *field) setText(id typeID, t table) bool {
	switch id {
	case binaryType, utf8Type:
		f.layout, f.width = varying, 4
	case largeBinaryType, largeUTF8Type:
		f.layout, f.width = varying, 8
	case binaryViewType, utf8ViewType:
		f.layout, f.width = views, viewSize
	case fixedBinaryType:
		f.layout, f.width = fixed, t.number(0, 4, 0)
	default:
		return false
	}
	f.Kind = schema.Bytearray
	if id == utf8Type || id == largeUTF8Type || id == utf8ViewType {
		f.Kind = schema.Chararray
	}
	return f.width >= 0
}

func (f *field) setNested(id typeID, t table) bool {
	switch id {
	case structType:
		f.layout, f.Type = structs, schema.TupleOf(fieldsOf(f.children))
		return true
	case unionType:
		return f.setUnion(t)
	case runEndType:
		if len(f.children) != 2 {
			return false
		}
		f.layout, f.Type = runs, f.children[1].Type
		return f.children[0].layout == fixed && isWholeWidth(f.children[0].width)
	case listType, mapType:
		f.layout, f.width = lists, 4
	case largeListType:
		f.layout, f.width = lists, 8
	case listViewType:
		f.layout, f.width = listViews, 4
	case largeListViewType:
		f.layout, f.width = listViews, 8
	case fixedListType:
		f.layout, f.width = fixedLists, t.number(0, 4, 0)
	default:
		return false
	}
	return f.width >= 0 && len(f.children) == 1 && f.setItems(id, f.children[0])
}

func (f *field) setItems(id typeID, item *field) bool {
	switch {
	case id == mapType && (item.layout != structs || len(item.children) != 2):
		return false
	case id == mapType:
		f.Type = schema.MapOf(item.children[1].Type)
	case item.Kind == schema.Tuple:
		f.Type = schema.BagOf(item.Fields)
	default:
		f.Type = schema.BagOf(schema.Schema{{Name: logical.ItemName, Type: item.Type}})
	}
	return true
}

func (f *field) setUnion(t table) bool {
	f.layout, f.Kind = sparse+layout(t.number(0, 2, 0)&1), schema.Auto
	codes := t.vector(1, 4)
	for i := range f.children {
		code := i
		if 4*i < len(codes) {
			code = int(signed(codes[4*i:][:4]))
		}
		f.codes = append(f.codes, code)
	}
	return true
}

// setExtension applies those of Arrow's canonical extension types that say more than their storage.
func (f *field) setExtension(metadata []table) {
	for _, pair := range metadata {
		if value.View(pair.vector(0, 1)) != "ARROW:extension:name" || f.layout != fixed {
			continue
		}
		switch name := value.View(pair.vector(1, 1)); {
		case name == "arrow.uuid" && f.width == 16:
			f.setLogical(f.width, logical.UUID())
		case name == "arrow.bool8" && f.width == 1:
			f.setLogical(f.width, logical.Type{Kind: schema.Boolean, FromWhole: func(_ *value.Arena, n int64) value.Value { return value.Boolean(n != 0) }})
		}
	}
}

func fieldsOf(fields []*field) schema.Schema {
	s := make(schema.Schema, len(fields))
	for i, f := range fields {
		s[i] = f.Field
	}
	return s
}
