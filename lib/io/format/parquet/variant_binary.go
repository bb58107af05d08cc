package parquet

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// variantWriter turns the format's VariantEncoding.md into JSON. The library's decoder recurses without a limit.
// An offset past the data panics, which recoverDamage reports.
type variantWriter struct {
	arena *value.Arena
	// metadata has the keys of the variant at hand.
	metadata string
	json     []byte
}

// The low two bits of a value's first byte.
const (
	variantPrimitive = iota
	variantShortString
	variantObject
	variantArray
)

// mostVariantBytes bounds the JSON of one value, whose members may share their bytes.
const mostVariantBytes = 64 << 20

// numberAt returns number i of those of a width that data starts with.
func numberAt(data string, i, width int) (n int) {
	for at, b := range []byte(data[i*width:][:width]) {
		n |= int(b) << (8 * at)
	}
	return n
}

func (w *variantWriter) separate() {
	if last := w.json[len(w.json)-1]; last != '[' && last != '{' {
		w.json = append(w.json, ',')
	}
}

func (w *variantWriter) key(name string) {
	w.separate()
	w.json, _ = jsonl.AppendString(w.json, name) // a JSON writer checks the encoding
	w.json = append(w.json, ':')
}

func (w *variantWriter) keyAt(id int) (string, error) {
	width := int(w.metadata[0]>>6) + 1
	count, offsets := numberAt(w.metadata[1:], 0, width), w.metadata[1+width:]
	if w.metadata[0]&0xf != 1 || id >= count {
		return "", errors.New("a variant lacks a key, or has an unknown version")
	}
	return offsets[(count+1)*width:][numberAt(offsets, id, width):numberAt(offsets, id+1, width)], nil
}

func (w *variantWriter) bytes(data string) {
	w.json = append(base64.StdEncoding.AppendEncode(append(w.json, '"'), []byte(data)), '"')
}

func (w *variantWriter) binary(data string, depth int) (err error) {
	if depth > deepest || len(w.json) > mostVariantBytes {
		return ownError{fmt.Errorf("a variant has more than %d levels or %d MiB", deepest, mostVariantBytes>>20)}
	}
	switch header := data[0]; header & 3 {
	case variantPrimitive:
		return w.primitive(header>>2, data[1:])
	case variantShortString:
		w.json = logical.AppendJSON(w.arena, w.json, value.Chararray(data[1:][:header>>2]))
	case variantObject:
		w.json = append(w.json, '{')
		err = w.members(data, depth, nil)
		w.json = append(w.json, '}')
	case variantArray:
		w.json = append(w.json, '[')
		err = w.items(data, depth)
		w.json = append(w.json, ']')
	}
	return err
}

// cutCount takes the header and the count off an object or an array.
func cutCount(data string, isLarge bool) (count int, rest string) {
	if isLarge {
		return numberAt(data[1:], 0, 4), data[5:]
	}
	return int(data[1]), data[2:]
}

// members leaves out the keys that are shredded, since their columns take precedence.
func (w *variantWriter) members(data string, depth int, shredded []string) error {
	width, idWidth := int(data[0]>>2&3)+1, int(data[0]>>4&3)+1
	count, ids := cutCount(data, data[0]&0x40 != 0)
	offsets := ids[count*idWidth:]
	values := offsets[(count+1)*width:]
	for i := range count {
		key, err := w.keyAt(numberAt(ids, i, idWidth))
		if err == nil && !slices.Contains(shredded, key) {
			w.key(key)
			err = w.binary(values[numberAt(offsets, i, width):], depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *variantWriter) items(data string, depth int) error {
	width := int(data[0]>>2&3) + 1
	count, offsets := cutCount(data, data[0]&0x10 != 0)
	values := offsets[(count+1)*width:]
	for i := range count {
		w.separate()
		if err := w.binary(values[numberAt(offsets, i, width):], depth+1); err != nil {
			return err
		}
	}
	return nil
}

// The types of primitive values.
const (
	variantNull = iota
	variantTrue
	variantFalse
	variantInt8
	variantInt16
	variantInt32
	variantInt64
	variantDouble
	variantDecimal4
	variantDecimal8
	variantDecimal16
	variantDate
	variantInstant
	variantLocalTime
	variantFloat
	variantBytes
	variantString
	variantTimeOfDay
	variantInstantNanos
	variantLocalTimeNanos
	variantUUID
)

func (w *variantWriter) primitive(id byte, data string) error {
	signed := func(width int) int64 { return int64(numberAt(data, 0, width)) << (64 - 8*width) >> (64 - 8*width) }
	var v value.Value
	switch id {
	case variantNull:
	case variantTrue, variantFalse:
		v = value.Boolean(id == variantTrue)
	case variantInt8, variantInt16, variantInt32, variantInt64:
		v = value.Long(signed(1 << (id - variantInt8)))
	case variantDouble:
		v = value.Fraction(schema.Double, math.Float64frombits(uint64(signed(8))))
	case variantFloat:
		v = value.Fraction(schema.Float, float64(math.Float32frombits(uint32(signed(4)))))
	case variantDecimal4, variantDecimal8, variantDecimal16:
		digits := []byte(data[1:][:4<<(id-variantDecimal4)])
		slices.Reverse(digits)
		v = logical.Decimal(int(data[0])).FromBytes(w.arena, value.View(digits))
	case variantDate:
		v = logical.Date().FromWhole(w.arena, signed(4))
	case variantTimeOfDay:
		v = logical.TimeOfDay(logical.Micros).FromWhole(w.arena, signed(8))
	case variantInstant:
		v = logical.Instant(logical.Micros, "UTC").FromWhole(w.arena, signed(8))
	case variantInstantNanos:
		v = logical.Instant(logical.Nanos, "UTC").FromWhole(w.arena, signed(8))
	case variantLocalTime:
		v = logical.LocalTime(logical.Micros).FromWhole(w.arena, signed(8))
	case variantLocalTimeNanos:
		v = logical.LocalTime(logical.Nanos).FromWhole(w.arena, signed(8))
	case variantUUID:
		v = logical.UUID().FromBytes(w.arena, data[:16])
	case variantString:
		v = value.Chararray(data[4:][:numberAt(data, 0, 4)])
	case variantBytes:
		w.bytes(data[4:][:numberAt(data, 0, 4)])
		return nil
	default:
		return fmt.Errorf("a variant has the unknown type %d", id)
	}
	w.json = logical.AppendJSON(w.arena, w.json, v)
	return nil
}
