package worker

import (
	"encoding/binary"
	"math"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// These codes are not marshal's. They are for a language that tells all of Pig's types apart.
const (
	codeInt32      = '4'
	codeInt64      = '8'
	codeFloat32    = 'f'
	codeBigInteger = 'B' // as text
	codeBigDecimal = 'D' // as text
	codeDateTime   = 't' // milliseconds, the offset in milliseconds, and the name of a zone that is a place
)

// exactValue writes v, unless marshal's own code for it loses nothing.
func (e *encoder) exactValue(v value.Value) (written bool) {
	switch v.Kind {
	case schema.Chararray, schema.Auto:
		e.text(codeText, v.Str())
	case schema.Int:
		e.header(codeInt32, int(v.Int64()))
	case schema.Long:
		e.bytes = binary.LittleEndian.AppendUint64(append(e.bytes, codeInt64), uint64(v.Int64()))
	case schema.Float:
		e.header(codeFloat32, int(math.Float32bits(float32(v.Float64()))))
	case schema.BigInteger:
		e.text(codeBigInteger, v.BigInt().String())
	case schema.BigDecimal:
		e.text(codeBigDecimal, v.Decimal().String())
	case schema.DateTime:
		t, place := v.Time(), ""
		if t.Zone.IsNamed() {
			place = t.Zone.String()
		}
		e.bytes = binary.LittleEndian.AppendUint64(append(e.bytes, codeDateTime), uint64(t.Millis))
		e.header(codeInt32, int(t.Zone.Offset(t.Millis)))
		e.text(codeText, place)
	default:
		return false
	}
	return true
}

func (d *decoder) exactValue(code byte) value.Value {
	switch code {
	case codeInt32:
		return value.Int(int32(d.fixed(4)))
	case codeInt64:
		return value.Long(int64(d.fixed(8)))
	case codeFloat32:
		return value.Fraction(schema.Float, float64(math.Float32frombits(uint32(d.fixed(4)))))
	case codeBigInteger:
		return d.number(schema.BigInteger)
	case codeBigDecimal:
		return d.number(schema.BigDecimal)
	case codeDateTime:
		t := datetime.Time{Millis: int64(d.fixed(8))}
		t.Zone = datetime.Zone(d.value().Int64() % datetime.Day / datetime.Second * datetime.Second)
		if place := d.value(); place.Kind == schema.Chararray && place.Str() != "" {
			if zone, err := datetime.ZoneNamed(place.Str()); err == nil {
				t.Zone = zone
			}
		}
		return value.DateTime(t)
	}
	d.fail(errGarbled)
	return value.Value{}
}

func (d *decoder) number(kind schema.Kind) value.Value {
	number, ok := value.Cast(d.arena, value.Chararray(d.take(int(d.fixed(4)))), schema.Of(kind))
	if !ok {
		d.fail(errGarbled)
	}
	return number
}
