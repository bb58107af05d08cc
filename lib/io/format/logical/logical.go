// Package logical turns the dates, times, decimals and other logical types of binary formats into values.
// A date or a time with no zone is auto text, as in a CSV file, so no zone is made up for it.
package logical

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"time"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/decimal"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/lang/schema"
)

// ItemName is that of the field in whose tuples a bag holds the items of a list.
const ItemName = "element"

// MostScale bounds the places of a decimal.
const MostScale = decimal.MaxExponent

// Type is what some stored numbers or bytes mean.
type Type struct {
	Kind      schema.Kind
	FromWhole func(a *value.Arena, n int64) value.Value
	FromBytes func(a *value.Arena, stored string) value.Value
}

// Unit is how many ticks make a second.
type Unit int64

// The units of times.
const (
	Seconds Unit = 1
	Millis  Unit = 1e3
	Micros  Unit = 1e6
	Nanos   Unit = 1e9
)

const (
	secondsPerDay = 24 * 60 * 60
	// mostSeconds is the latest time whose milliseconds fit 64 bits, with room for a zone's offset.
	mostSeconds = math.MaxInt64/1000 - 2*secondsPerDay
)

func (u Unit) time(n int64) time.Time {
	return time.Unix(min(max(n/int64(u), -mostSeconds), mostSeconds), n%int64(u)*int64(Nanos/u)).UTC()
}

func textOf(kind schema.Kind, appendText func(dst []byte, n int64) []byte) Type {
	return Type{Kind: kind, FromWhole: func(a *value.Arena, n int64) value.Value {
		return value.Text(kind, a.Keep(appendText(a.Scratch(), n)))
	}}
}

// Date is for days since 1970.
func Date() Type {
	return textOf(schema.Auto, func(dst []byte, days int64) []byte {
		return AppendDate(dst, Seconds.time(min(max(days, math.MinInt32), math.MaxInt32)*secondsPerDay))
	})
}

// TimeOfDay is for ticks since midnight.
func TimeOfDay(u Unit) Type {
	return textOf(schema.Chararray, func(dst []byte, n int64) []byte { return AppendClock(dst, u.time(n)) })
}

// LocalTime is for ticks since a wall clock showed 1970.
func LocalTime(u Unit) Type {
	return textOf(schema.Auto, func(dst []byte, n int64) []byte {
		t := u.time(n)
		return AppendClock(append(AppendDate(dst, t), 'T'), t)
	})
}

// Instant is for ticks since 1970 in UTC. They show in the named zone, if there is such a one, and else in the default zone.
func Instant(u Unit, zoneName string) Type {
	zone, err := datetime.ZoneNamed(zoneName)
	if err != nil || zone == datetime.UTC {
		zone = datetime.DefaultZone()
	}
	return Type{Kind: schema.DateTime, FromWhole: func(_ *value.Arena, n int64) value.Value {
		t := u.time(n)
		return value.DateTime(datetime.Time{Millis: t.UnixMilli(), Micros: int32(t.Nanosecond() / 1000 % 1000), Zone: zone})
	}}
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10%10), byte('0'+n%10)) }

// AppendDate appends yyyy-MM-dd.
func AppendDate(dst []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	dst = append(appendPair(appendPair(dst, year/100), year), '-')
	return appendPair(append(appendPair(dst, int(month)), '-'), day)
}

// AppendClock appends HH:mm:ss, and a fraction if there is one.
func AppendClock(dst []byte, t time.Time) []byte {
	hour, minute, second := t.Clock()
	dst = append(appendPair(append(appendPair(dst, hour), ':'), minute), ':')
	return appendFraction(appendPair(dst, second), t.Nanosecond())
}

func appendFraction(dst []byte, nanos int) []byte {
	if nanos != 0 {
		dst = append(dst, '.')
	}
	for place := int(Nanos) / 10; nanos > 0; nanos, place = nanos%place, place/10 {
		dst = append(dst, byte('0'+nanos/place))
	}
	return dst
}

// Period returns an ISO 8601 period, such as P1M2DT3.5S.
func Period(a *value.Arena, months, days, ticks int64, u Unit) value.Value {
	text := append(a.Scratch(), 'P')
	if months != 0 || days != 0 {
		text = fmt.Appendf(text, "%dM%dD", months, days)
	}
	text, size := append(text, 'T'), uint64(ticks)
	if ticks < 0 {
		text, size = append(text, '-'), -size
	}
	text = appendFraction(fmt.Append(text, size/uint64(u)), int(size%uint64(u))*int(Nanos/u))
	return value.Chararray(a.Keep(append(text, 'S')))
}

// Decimal is for digits, of which bytes are big-endian two's complement.
func Decimal(scale int) Type {
	of := func(digits *big.Int) value.Value {
		return value.BigDecimal(&decimal.Decimal{Digits: digits, Exponent: int32(-scale)})
	}
	return Type{
		Kind:      schema.BigDecimal,
		FromWhole: func(_ *value.Arena, n int64) value.Value { return of(big.NewInt(n)) },
		FromBytes: func(_ *value.Arena, stored string) value.Value {
			n := new(big.Int)
			SetTwosComplement(n, stored)
			return of(n)
		},
	}
}

// SetTwosComplement needs no more room in n than the number does.
func SetTwosComplement(n *big.Int, bigEndian string) {
	for len(bigEndian) > 8 && int8(bigEndian[0]) == int8(bigEndian[1])>>7 {
		bigEndian = bigEndian[1:]
	}
	if len(bigEndian) > 8 {
		n.SetBytes([]byte(bigEndian))
		if int8(bigEndian[0]) < 0 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
		}
		return
	}
	var short int64
	for i, b := range []byte(bigEndian) {
		short = short<<8 | int64(b)
		if i == 0 {
			short = int64(int8(b))
		}
	}
	n.SetInt64(short)
}

// UUID is for 16 bytes.
func UUID() Type {
	return Type{Kind: schema.Chararray, FromBytes: func(a *value.Arena, stored string) value.Value {
		text := a.Scratch()
		for _, size := range [...]int{4, 2, 2, 2, 6} {
			text, stored = append(hex.AppendEncode(text, []byte(stored[:size])), '-'), stored[size:]
		}
		return value.Chararray(a.Keep(text[:len(text)-1]))
	}}
}

// HalfFloat reads IEEE 754's 16 bits.
func HalfFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		f = math.Inf(1)
	case exponent == 0x1f:
		f = math.NaN()
	}
	return math.Copysign(f, float64(int16(bits|1)))
}

// AppendJSON appends a single value. A time, and a number that JSON lacks, is a string.
func AppendJSON(a *value.Arena, dst []byte, v value.Value) []byte {
	switch {
	case v.IsNull():
		return append(dst, "null"...)
	case v.Kind.IsText() || v.Kind == schema.DateTime || v.Kind.IsFraction() && (math.IsNaN(v.Float64()) || math.IsInf(v.Float64(), 0)):
		dst, _ = jsonl.AppendString(dst, v.Text(a)) // a JSON writer checks the encoding
		return dst
	}
	return value.AppendPig(dst, v)
}

// Wrap returns a tuple of one item.
func Wrap(a *value.Arena, item value.Value) value.Value {
	fields := a.Values(1)
	fields[0] = item
	return value.Tuple(fields)
}
