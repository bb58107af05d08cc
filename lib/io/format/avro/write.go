package avro

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/typedfile"
)

// container is the format of commands. Of the codecs that compress, deflate is the one that every reader must have.
var container = typedfile.Format{
	Name: "Avro", GroupRows: 16 << 10, GroupBytes: 1 << 20, Streams: true,
	Open: func(out io.Writer, fields []typedfile.Field) (typedfile.Encoder, error) {
		e := &encoder{header: newHeader(recordFor("row", fields, namer{}), "deflate"), out: out, fields: fields}
		_, err := out.Write(e.bytes())
		return e, err
	},
}

func recordFor(name string, fields []typedfile.Field, records namer) *node {
	record, taken := &node{kind: recordKind, name: records.take(name)}, namer{}
	for _, f := range fields {
		taken[f.Name] = true // a name that is allowed keeps itself
	}
	for _, f := range fields {
		own := field{name: f.Name, properties: object{"default": nil}}
		if legalName(f.Name) != f.Name {
			own.name, own.properties[originalName] = taken.take(legalName(f.Name)), f.Name
		}
		own.node = nullable(nodeFor(&f.Type, own.name, records))
		record.fields = append(record.fields, own)
	}
	return record
}

func nodeFor(t *typedfile.Type, name string, records namer) *node {
	switch t.Kind {
	case typedfile.Decimal:
		return &node{kind: bytesKind, attributes: object{"logicalType": "decimal", "precision": t.Precision, "scale": t.Scale}}
	case typedfile.Date:
		return &node{kind: intKind, attributes: object{"logicalType": "date"}}
	case typedfile.Timestamp:
		if t.Local {
			return &node{kind: longKind, attributes: object{"logicalType": "local-timestamp-micros"}}
		}
		return &node{kind: longKind, attributes: object{"logicalType": "timestamp-micros"}}
	case typedfile.String:
		return &node{kind: stringKind}
	case typedfile.Binary:
		return &node{kind: bytesKind}
	case typedfile.List:
		return &node{kind: arrayKind, item: nullable(nodeFor(t.Elem, name, records))}
	case typedfile.Map:
		return &node{kind: mapKind, item: nullable(nodeFor(t.Elem, name, records))}
	case typedfile.Struct:
		return recordFor(name+"_record", t.Fields, records) // the suffix keeps it from a primitive's name
	}
	return &node{kind: booleanKind + kind(t.Kind-typedfile.Boolean)}
}

type encoder struct {
	*header
	out    io.Writer
	fields []typedfile.Field
}

func (e *encoder) Close() error { return nil }

func (e *encoder) Encode(ctx *column.Context, g *typedfile.Group) (func() error, error) {
	vectors := g.Columns(ctx)
	encoded, err := e.appendBlocks(nil, coderOf(ctx), g.N, func(dst []byte, row int) []byte {
		return appendFields(dst, vectors, row, e.fields)
	})
	return func() error {
		_, err := e.out.Write(encoded)
		return err
	}, err
}

func appendFields(dst []byte, vectors []*typedfile.Vector, row int, fields []typedfile.Field) []byte {
	for i, v := range vectors {
		dst = appendOptional(dst, v, row, &fields[i].Type)
	}
	return dst
}

// appendOptional appends a union of null and the type.
func appendOptional(dst []byte, v *typedfile.Vector, row int, t *typedfile.Type) []byte {
	if v.IsNull(row) {
		return append(dst, 0)
	}
	dst = append(dst, 2)
	switch t.Kind {
	case typedfile.Boolean:
		return append(dst, byte(v.Ints[row]))
	case typedfile.Float:
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats[row])))
	case typedfile.Double:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
	case typedfile.String, typedfile.Binary:
		return appendText(dst, v.Strs[row])
	case typedfile.Decimal:
		if t.Precision == typedfile.LongPrecision {
			return appendText(dst, v.Strs[row])
		}
		return appendDigits(dst, v.Ints[row])
	case typedfile.Struct:
		return appendFields(dst, v.Children, row, t.Fields)
	case typedfile.List, typedfile.Map:
		start, end := int(v.Offsets[row]), int(v.Offsets[row+1])
		if end > start {
			dst = binary.AppendVarint(dst, int64(end-start))
		}
		for item := start; item < end; item++ {
			if t.Kind == typedfile.Map {
				dst = appendText(dst, v.Children[0].Strs[item])
			}
			dst = appendOptional(dst, v.Children[len(v.Children)-1], item, t.Elem)
		}
		return append(dst, 0)
	}
	return binary.AppendVarint(dst, v.Ints[row])
}

// appendDigits appends a decimal's digits in the fewest bytes that keep the sign.
func appendDigits(dst []byte, digits int64) []byte {
	size := bits.Len64(uint64(digits^digits>>63))/8 + 1
	var all [8]byte
	binary.BigEndian.PutUint64(all[:], uint64(digits))
	return append(binary.AppendVarint(dst, int64(size)), all[8-size:]...)
}
