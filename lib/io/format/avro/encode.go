package avro

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// valueEncoder writes a script's values under a schema that may be the user's own.
type valueEncoder struct {
	ctx *column.Context
	// field is the name of the one at hand.
	field string
}

func (e *valueEncoder) fail(v value.Value, n *node) {
	if e.ctx.Err() != nil {
		return
	}
	shown := "null"
	if !v.IsNull() {
		shown = fmt.Sprintf("the %s %s", v.Kind, column.Excerpt(v.String()))
	}
	e.ctx.Fail(fmt.Errorf("AvroStorage cannot store %s in the field %s, whose Avro type is %s", shown, e.field, n.required().shortName()))
}

// kindsFor lists the Avro types that can hold a value of some kind, the best first.
var kindsFor = [schema.Any + 1][]kind{
	schema.Null:       {nullKind},
	schema.Boolean:    {booleanKind},
	schema.Int:        {intKind, longKind, doubleKind, floatKind},
	schema.Long:       {longKind, doubleKind, floatKind, intKind},
	schema.Float:      {floatKind, doubleKind},
	schema.Double:     {doubleKind, floatKind},
	schema.Real:       {doubleKind, floatKind},
	schema.DateTime:   {longKind},
	schema.BigInteger: {stringKind},
	schema.BigDecimal: {stringKind},
	schema.Chararray:  {stringKind, enumKind, bytesKind},
	schema.Bytearray:  {bytesKind, fixedKind, stringKind, enumKind, longKind, intKind, doubleKind, floatKind, booleanKind},
	schema.Auto:       {stringKind, bytesKind, fixedKind, enumKind, longKind, intKind, doubleKind, floatKind, booleanKind},
	schema.Tuple:      {recordKind},
	schema.Bag:        {arrayKind},
	schema.Map:        {mapKind},
}

// branchFor returns the place among n's alternatives of the best one for v, or -1.
func branchFor(n *node, v value.Value) int {
	alternatives := n.alternatives()
	for _, k := range kindsFor[v.Kind] {
		found := -1
		for i, branch := range alternatives {
			if branch.kind == k && (found < 0 || k == recordKind && len(alternatives[found].fields) != len(v.Items())) {
				found = i
			}
		}
		if found >= 0 {
			return found
		}
	}
	return -1
}

func (e *valueEncoder) append(dst []byte, v value.Value, n *node) []byte {
	at := branchFor(n, v)
	switch {
	case at < 0 && v.Kind == schema.Tuple && len(v.Items()) == 1: // the tuple only wraps the value
		return e.append(dst, v.Field(0), n)
	case at < 0:
		e.fail(v, n)
		return dst
	case n.kind == unionKind:
		dst, n = binary.AppendVarint(dst, int64(at)), n.branches[at]
	}
	if n.kind == recordKind || n.item != nil {
		return e.appendNested(dst, v, n)
	}
	dst, fits := e.appendSingle(dst, v, n)
	if !fits {
		e.fail(v, n)
	}
	return dst
}

func (e *valueEncoder) appendSingle(dst []byte, v value.Value, n *node) (_ []byte, fits bool) {
	wanted := primitiveKinds[n.kind]
	if v.Kind == schema.DateTime && n.logical == "timestamp-micros" {
		v = value.Long(v.Int64()*1000 + int64(v.Time().Micros))
	}
	if n.kind == intKind && v.Kind == schema.Long && v.Int64() != int64(int32(v.Int64())) {
		return dst, false
	}
	if v.Kind != wanted && v.Kind != schema.DateTime && (!v.Kind.IsText() || !wanted.IsText()) {
		v, fits = value.Cast(&e.ctx.Arena, v, schema.Of(wanted))
		if !fits || v.IsNull() {
			return dst, false
		}
	}
	switch n.kind {
	case nullKind:
		return dst, true
	case booleanKind:
		return append(dst, byte(v.Int64())), true
	case intKind, longKind:
		return binary.AppendVarint(dst, v.Int64()), true
	case floatKind:
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Float64()))), true
	case doubleKind:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Float64())), true
	case fixedKind:
		return append(dst, v.Str()...), len(v.Str()) == n.size
	case enumKind:
		symbol := slices.Index(n.symbols, v.Str())
		return binary.AppendVarint(dst, int64(symbol)), symbol >= 0
	}
	return appendText(dst, v.Str()), true
}

func (e *valueEncoder) appendNested(dst []byte, v value.Value, n *node) []byte {
	items := v.Items()
	switch {
	case n.kind == recordKind && len(items) < len(n.fields):
		e.fail(v, n)
		return dst
	case n.kind == recordKind:
		outer := e.field
		for i := range n.fields {
			e.field = n.fields[i].name
			dst = e.append(dst, items[i], n.fields[i].node)
		}
		e.field = outer
		return dst
	case len(items) == 0:
	case n.kind == mapKind:
		dst = binary.AppendVarint(dst, int64(len(items)/2))
		for ; len(items) > 0; items = items[2:] {
			dst = e.append(appendText(dst, items[0].Str()), items[1], n.item)
		}
	default:
		dst = binary.AppendVarint(dst, int64(len(items)))
		for _, tuple := range items {
			dst = e.append(dst, tuple, n.item)
		}
	}
	return append(dst, 0)
}
