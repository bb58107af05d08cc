package arrow

import (
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"pigpipe/lib/io/format/typedfile"
)

// This file builds the metadata that is written.

type offset = flatbuffers.UOffsetT

type builder struct{ *flatbuffers.Builder }

func newBuilder() builder { return builder{flatbuffers.NewBuilder(1024)} }

// table takes a value for each slot, or nil.
func (b builder) table(slots ...any) offset {
	b.StartObject(len(slots))
	for i, slot := range slots {
		switch slot := slot.(type) {
		case offset:
			b.PrependUOffsetTSlot(i, slot, 0)
		case bool:
			b.PrependBoolSlot(i, slot, false)
		case byte:
			b.PrependByteSlot(i, slot, 0)
		case int16:
			b.PrependInt16Slot(i, slot, -1) // the defaults differ, so it is always written
		case int32:
			b.PrependInt32Slot(i, slot, -1)
		case int64:
			b.PrependInt64Slot(i, slot, 0)
		}
	}
	return b.EndObject()
}

// structs returns a vector of structs that are each made of so many 64-bit words.
func (b builder) structs(words []int64, each int) offset {
	b.StartVector(8*each, len(words)/each, 8)
	for _, word := range slices.Backward(words) {
		b.PrependInt64(word)
	}
	return b.EndVector(len(words) / each)
}

func (b builder) schema(fields []typedfile.Field) offset { return b.table(nil, b.fields(fields, true)) }

func (b builder) fields(fields []typedfile.Field, mayBeNull bool) offset {
	tables := make([]offset, len(fields))
	for i, f := range fields {
		tables[i] = b.field(f, mayBeNull)
	}
	return b.CreateVectorOfTables(tables)
}

func (b builder) field(f typedfile.Field, mayBeNull bool) offset {
	var children offset
	switch f.Kind {
	case typedfile.List:
		children = b.fields([]typedfile.Field{{Name: "item", Type: *f.Elem}}, true)
	case typedfile.Map:
		key := b.field(typedfile.Field{Name: "key", Type: typedfile.Type{Kind: typedfile.String}}, false)
		pair := b.CreateVectorOfTables([]offset{key, b.field(typedfile.Field{Name: "value", Type: *f.Elem}, true)})
		children = b.CreateVectorOfTables([]offset{b.table(b.CreateString("entries"), false, byte(structType), b.table(), nil, pair)})
	default:
		children = b.fields(f.Fields, true)
	}
	id, details := b.typeOf(f.Type)
	return b.table(b.CreateString(f.Name), mayBeNull, byte(id), details, nil, children)
}

func (b builder) typeOf(t typedfile.Type) (typeID, offset) {
	const single, double, days, micros int16 = 1, 2, 0, 2
	switch t.Kind {
	case typedfile.Int:
		return intType, b.table(int32(32), true)
	case typedfile.Long:
		return intType, b.table(int32(64), true)
	case typedfile.Float:
		return floatType, b.table(single)
	case typedfile.Double:
		return floatType, b.table(double)
	case typedfile.Decimal:
		return decimalType, b.table(int32(t.Precision), int32(t.Scale))
	case typedfile.Date:
		return dateType, b.table(days)
	case typedfile.Timestamp:
		if t.Local {
			return timestampType, b.table(micros)
		}
		return timestampType, b.table(micros, b.CreateString("UTC"))
	}
	return [...]typeID{
		typedfile.Boolean: boolType, typedfile.String: utf8Type, typedfile.Binary: binaryType,
		typedfile.List: listType, typedfile.Map: mapType, typedfile.Struct: structType,
	}[t.Kind], b.table()
}

// message returns all of one but its body.
func (b builder) message(kind byte, header offset, bodySize int) []byte {
	b.Finish(b.table(int16(version5), kind, header, int64(bodySize)))
	metadata := padded(b.FinishedBytes())
	return append(binary.LittleEndian.AppendUint32([]byte(continuationBytes), uint32(len(metadata))), metadata...)
}

const continuationBytes = "\xff\xff\xff\xff"

// padded fills up to a multiple of 8 bytes.
func padded(b []byte) []byte { return append(b, make([]byte, -len(b)&7)...) }
