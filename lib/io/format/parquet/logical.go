package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/decimal"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// logical says what a column's stored values mean.
type logical struct {
	// kind is Null for a type that makes no sense.
	kind schema.Kind
	// convert, if set, makes that kind of a column of stored values, none of which is null.
	convert func(ctx *column.Context, stored *column.Column) *column.Column
	order   order
}

// order says which statistics bound a column's values.
type order uint8

const (
	unordered order = iota
	// typeOrder is that of min_value and max_value.
	typeOrder
	// signedOrder is also that of the older min and max.
	signedOrder
)

// storedKinds are those in which the physical types are decoded.
var storedKinds = map[format.Type]schema.Kind{
	format.Boolean: schema.Boolean, format.Int32: schema.Int, format.Int64: schema.Long, format.Float: schema.Float, format.Double: schema.Double,
	format.Int96: schema.Bytearray, format.ByteArray: schema.Bytearray, format.FixedLenByteArray: schema.Bytearray,
}

// annotationOf returns an element's logical type, also if it has only the older converted type.
func annotationOf(e *element) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: new(format.MilliSeconds)}, format.TimeUnit{Value: new(format.MicroSeconds)}
	switch e.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return new(format.StringType)
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V}
	case deprecated.Date:
		return new(format.DateType)
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint32, deprecated.Uint64:
		return new(format.IntType)
	}
	return nil
}

// logicalOf passes over an annotation that does not fit the physical type, as it does one that is newer than this code.
func logicalOf(e *element, l *leaf, hasAuto bool) logical {
	stored := storedKinds[l.physical]
	isWhole, isBytes := stored == schema.Int || stored == schema.Long, stored == schema.Bytearray
	switch t := annotationOf(e).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		if isBytes {
			return logical{kind: schema.Chararray, order: typeOrder}
		}
	case *format.NullType:
		return logical{kind: schema.Bytearray, convert: toNulls}
	case *format.DecimalType:
		if isWhole || isBytes {
			return decimalOf(t.Scale, isWhole)
		}
	case *format.IntType:
		if isWhole && !t.IsSigned && (t.BitWidth == 0 || t.BitWidth >= 32) {
			return unsignedOf(stored)
		}
	case *format.DateType:
		if isWhole {
			return timeOf(24*time.Hour, false, hasAuto)
		}
	case *format.TimestampType:
		if isWhole && t.Unit.Value != nil {
			return timeOf(t.Unit.Value.Duration(), t.IsAdjustedToUTC, hasAuto)
		}
	case *format.TimeType:
		if isWhole && t.Unit.Value != nil {
			return clockOf(t.Unit.Value.Duration())
		}
	case *format.UUIDType:
		if l.width == 16 {
			return logical{schema.Chararray, toTexts(schema.Chararray, appendUUID), typeOrder}
		}
	case *format.Float16Type:
		if l.width == 2 {
			return logical{schema.Float, toHalfFloats, typeOrder}
		}
	}
	switch {
	case l.physical == format.Int96:
		return logical{kind: schema.DateTime, convert: toInt96Times}
	case l.width == 12 && e.isConverted(deprecated.Interval):
		return logical{kind: schema.Chararray, convert: toTexts(schema.Chararray, appendInterval)}
	case isBytes:
		return logical{kind: stored}
	}
	return logical{kind: stored, order: signedOrder}
}

func toNulls(ctx *column.Context, c *column.Column) *column.Column {
	return column.Repeat(ctx, schema.Bytearray, value.Value{}, c.N)
}

// toTexts returns the conversion that prints each row.
func toTexts(kind schema.Kind, appendRow func(dst []byte, c *column.Column, row int) []byte) func(*column.Context, *column.Column) *column.Column {
	return func(ctx *column.Context, c *column.Column) *column.Column {
		out := ctx.New(kind, c.N)
		for i := range out.Strs {
			out.Strs[i] = ctx.Keep(appendRow(ctx.Scratch(), c, i))
		}
		return out
	}
}

func appendUUID(dst []byte, c *column.Column, row int) []byte {
	const digits = "0123456789abcdef"
	for i, b := range []byte(c.Strs[row]) {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			dst = append(dst, '-')
		}
		dst = append(dst, digits[b>>4], digits[b&0xf])
	}
	return dst
}

// appendInterval writes months, days and milliseconds as an ISO 8601 period.
func appendInterval(dst []byte, c *column.Column, row int) []byte {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32([]byte(c.Strs[row][4*i:])) }
	dst = fmt.Appendf(dst, "P%dM%dDT%d", part(0), part(1), part(2)/1000)
	return append(appendFraction(dst, int64(part(2)%1000)*int64(time.Millisecond)), 'S')
}

func toHalfFloats(ctx *column.Context, c *column.Column) *column.Column {
	out := ctx.New(schema.Float, c.N)
	for i, text := range c.Strs {
		exponent, fraction := int(text[1]>>2&0x1f), float64(int(text[1]&3)<<8|int(text[0]))
		f := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			f = math.Ldexp(fraction, -24)
		case exponent == 0x1f && fraction == 0:
			f = math.Inf(1)
		case exponent == 0x1f:
			f = math.NaN()
		}
		out.Floats[i] = math.Copysign(f, float64(int8(text[1]|1)))
	}
	return out
}

func unsignedOf(stored schema.Kind) logical {
	if stored == schema.Int {
		return logical{schema.Long, func(ctx *column.Context, c *column.Column) *column.Column {
			out := ctx.New(schema.Long, c.N)
			for i, n := range c.Ints {
				out.Ints[i] = int64(uint32(n))
			}
			return out
		}, typeOrder}
	}
	return logical{schema.BigInteger, func(ctx *column.Context, c *column.Column) *column.Column {
		out, numbers := ctx.New(schema.BigInteger, c.N), newBigInts(c.N)
		for i, n := range c.Ints {
			out.Vals[i] = value.BigInteger(numbers[i].SetUint64(uint64(n)))
		}
		return out
	}, typeOrder}
}

// newBigInts returns numbers that each have room for 64 bits. Values keep them by pointer, so they can't be in an arena.
func newBigInts(n int) []big.Int {
	const room = 64 / bits.UintSize
	numbers, words := make([]big.Int, n), make([]big.Word, n*room)
	for i := range numbers {
		numbers[i].SetBits(words[i*room : i*room : (i+1)*room])
	}
	return numbers
}

func decimalOf(scale int32, isWhole bool) logical {
	if max(int64(scale), -int64(scale)) > decimal.MaxExponent {
		return logical{}
	}
	l := logical{kind: schema.BigDecimal, order: typeOrder}
	if isWhole {
		l.order = signedOrder
	}
	l.convert = func(ctx *column.Context, c *column.Column) *column.Column {
		out, digits, decimals := ctx.New(schema.BigDecimal, c.N), newBigInts(c.N), make([]decimal.Decimal, c.N)
		for i := range decimals {
			if isWhole {
				digits[i].SetInt64(c.Ints[i])
			} else {
				setTwosComplement(&digits[i], c.Strs[i])
			}
			decimals[i] = decimal.Decimal{Digits: &digits[i], Exponent: -scale}
			out.Vals[i] = value.BigDecimal(&decimals[i])
		}
		return out
	}
	return l
}

func setTwosComplement(n *big.Int, bigEndian string) {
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

const (
	secondsPerDay = 24 * 60 * 60
	// mostSeconds is the latest time whose milliseconds fit 64 bits, with room for a zone's offset.
	mostSeconds = math.MaxInt64/1000 - 2*secondsPerDay
)

// timeAt returns the time that is so many units after 1970.
func timeAt(n int64, unit time.Duration) time.Time {
	if unit > time.Second {
		return time.Unix(min(max(n, math.MinInt32), math.MaxInt32)*secondsPerDay, 0).UTC()
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(min(max(n/perSecond, -mostSeconds), mostSeconds), n%perSecond*int64(unit)).UTC()
}

func instant(t time.Time, zone datetime.Zone) value.Value {
	return value.DateTime(datetime.Time{Millis: t.UnixMilli(), Micros: int32(t.Nanosecond() / 1000 % 1000), Zone: zone})
}

// timeOf is for dates and timestamps. One that is no instant is ISO text where there is the type auto, as in a CSV file.
// Else it is a wall clock's reading in the default zone.
func timeOf(unit time.Duration, isInstant, hasAuto bool) logical {
	if !isInstant && hasAuto {
		return logical{schema.Auto, toTexts(schema.Auto, func(dst []byte, c *column.Column, row int) []byte {
			t := timeAt(c.Ints[row], unit)
			if unit > time.Second {
				return appendDate(dst, t)
			}
			const microsecond = int64(time.Microsecond)
			sinceMidnight := int64(t.Sub(t.Truncate(24 * time.Hour)))
			return appendClock(append(appendDate(dst, t), 'T'), sinceMidnight/microsecond*microsecond)
		}), signedOrder}
	}
	return logical{schema.DateTime, func(ctx *column.Context, c *column.Column) *column.Column {
		out, zone := ctx.New(schema.DateTime, c.N), datetime.DefaultZone()
		for i, n := range c.Ints {
			t := timeAt(n, unit)
			if !isInstant && zone != datetime.UTC {
				guess := t.UnixMilli() - zone.Offset(t.UnixMilli())
				t = t.Add(-time.Duration(zone.Offset(guess)) * time.Millisecond)
			}
			out.Vals[i] = instant(t, zone)
		}
		return out
	}, signedOrder}
}

func toInt96Times(ctx *column.Context, c *column.Column) *column.Column {
	const julianDayOf1970 = 2440588
	out, zone := ctx.New(schema.DateTime, c.N), datetime.DefaultZone()
	for i, text := range c.Strs {
		nanos, day := int64(binary.LittleEndian.Uint64([]byte(text[:8]))), int32(binary.LittleEndian.Uint32([]byte(text[8:])))
		// Spark's microseconds may have wrapped round when it wrote them, and wrap back here.
		micros := (int64(day)-julianDayOf1970)*secondsPerDay*1e6 + nanos/1000
		out.Vals[i] = instant(time.UnixMicro(micros), zone)
	}
	return out
}

func clockOf(unit time.Duration) logical {
	return logical{schema.Chararray, toTexts(schema.Chararray, func(dst []byte, c *column.Column, row int) []byte {
		return appendClock(dst, c.Ints[row]*int64(unit))
	}), signedOrder}
}

func appendTwoDigits(dst []byte, n int) []byte { return append(dst, byte('0'+n/10%10), byte('0'+n%10)) }

func appendDate(dst []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	dst = append(appendTwoDigits(appendTwoDigits(dst, year/100), year), '-')
	return appendTwoDigits(append(appendTwoDigits(dst, int(month)), '-'), day)
}

func appendClock(dst []byte, nanos int64) []byte {
	seconds := int(uint64(nanos) / 1e9)
	dst = append(appendTwoDigits(dst, seconds/3600), ':')
	dst = append(appendTwoDigits(dst, seconds/60%60), ':')
	return appendFraction(appendTwoDigits(dst, seconds%60), int64(uint64(nanos)%1e9))
}

// appendFraction writes none, three, six or nine digits.
func appendFraction(dst []byte, nanos int64) []byte {
	if nanos != 0 {
		dst = append(dst, '.')
	}
	for ; nanos != 0; nanos = nanos % 1e6 * 1000 {
		dst = appendTwoDigits(append(dst, byte('0'+nanos/1e8)), int(nanos/1e6))
	}
	return dst
}
