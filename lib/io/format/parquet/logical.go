package parquet

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/decimal"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// meaning says what a column's stored values mean.
type meaning struct {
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

// meaningOf passes over an annotation that does not fit the physical type, as it does one that is newer than this code.
func meaningOf(e *element, l *leaf, hasAuto bool) meaning {
	stored := storedKinds[l.physical]
	isWhole, isBytes := stored == schema.Int || stored == schema.Long, stored == schema.Bytearray
	switch t := annotationOf(e).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		if isBytes {
			return meaning{kind: schema.Chararray, order: typeOrder}
		}
	case *format.NullType:
		return meaning{kind: schema.Bytearray, convert: toNulls}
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
			return dateOf(hasAuto)
		}
	case *format.TimestampType:
		if isWhole && t.Unit.Value != nil {
			return timestampOf(unitOf(t.Unit), t.IsAdjustedToUTC, hasAuto)
		}
		if l.physical == format.FixedLenByteArray && l.width == 12 && t.Unit.Value != nil {
			return wideTimestampOf(t, hasAuto)
		}
	case *format.TimeType:
		if isWhole && t.Unit.Value != nil {
			return each(logical.TimeOfDay(unitOf(t.Unit)), unordered)
		}
	case *format.UUIDType:
		if l.width == 16 {
			return each(logical.UUID(), typeOrder)
		}
	case *format.Float16Type:
		if l.width == 2 {
			return meaning{schema.Float, toHalfFloats, typeOrder}
		}
	}
	switch {
	case l.physical == format.Int96:
		return int96Times()
	case l.width == 12 && e.isConverted(deprecated.Interval):
		return each(logical.Type{Kind: schema.Chararray, FromBytes: interval}, unordered)
	case isBytes:
		return meaning{kind: stored}
	}
	return meaning{kind: stored, order: signedOrder}
}

func toNulls(ctx *column.Context, c *column.Column) *column.Column {
	return column.Repeat(ctx, schema.Bytearray, value.Value{}, c.N)
}

func unsignedOf(stored schema.Kind) meaning {
	if stored == schema.Int {
		return meaning{schema.Long, func(ctx *column.Context, c *column.Column) *column.Column {
			out := ctx.New(schema.Long, c.N)
			for i, n := range c.Ints {
				out.Ints[i] = int64(uint32(n))
			}
			return out
		}, typeOrder}
	}
	return meaning{schema.BigInteger, func(ctx *column.Context, c *column.Column) *column.Column {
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

// decimalOf is logical.Decimal with three allocations for a column, in place of three for each value.
func decimalOf(scale int32, isWhole bool) meaning {
	if max(int64(scale), -int64(scale)) > decimal.MaxExponent {
		return meaning{}
	}
	l := meaning{kind: schema.BigDecimal, order: typeOrder}
	if isWhole {
		l.order = signedOrder
	}
	l.convert = func(ctx *column.Context, c *column.Column) *column.Column {
		out, digits, decimals := ctx.New(schema.BigDecimal, c.N), newBigInts(c.N), make([]decimal.Decimal, c.N)
		for i := range decimals {
			if isWhole {
				digits[i].SetInt64(c.Ints[i])
			} else {
				logical.SetTwosComplement(&digits[i], c.Strs[i])
			}
			decimals[i] = decimal.Decimal{Digits: &digits[i], Exponent: -scale}
			out.Vals[i] = value.BigDecimal(&decimals[i])
		}
		return out
	}
	return l
}

// each converts a value at a time.
func each(t logical.Type, o order) meaning {
	return meaning{t.Kind, func(ctx *column.Context, c *column.Column) *column.Column {
		out := ctx.New(t.Kind, c.N)
		for i, n := range c.Ints {
			out.Set(ctx, i, t.FromWhole(&ctx.Arena, n))
		}
		for i, stored := range c.Strs {
			out.Set(ctx, i, t.FromBytes(&ctx.Arena, stored))
		}
		return out
	}, o}
}

func toHalfFloats(ctx *column.Context, c *column.Column) *column.Column {
	out := ctx.New(schema.Float, c.N)
	for i, stored := range c.Strs {
		out.Floats[i] = logical.HalfFloat(binary.LittleEndian.Uint16([]byte(stored)))
	}
	return out
}

func interval(a *value.Arena, stored string) value.Value {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32([]byte(stored[4*i:]))) }
	return logical.Period(a, part(0), part(1), part(2), logical.Millis)
}

func unitOf(u format.TimeUnit) logical.Unit { return logical.Unit(time.Second / u.Value.Duration()) }

const millisPerDay = 24 * 60 * 60 * 1000

func timestampOf(unit logical.Unit, isInstant, hasAuto bool) meaning {
	instant := logical.Instant(unit, "UTC")
	switch {
	case isInstant:
		return each(instant, signedOrder)
	case !hasAuto:
		return onWallClock(instant)
	case unit != logical.Nanos:
		return each(logical.LocalTime(unit), signedOrder)
	}
	micros := logical.LocalTime(logical.Micros)
	return each(logical.Type{Kind: schema.Auto, FromWhole: func(a *value.Arena, nanos int64) value.Value {
		return micros.FromWhole(a, time.Unix(0, nanos).UnixMicro())
	}}, signedOrder)
}

// wideTimestampOf is for ticks in 96 bits, the lowest first.
func wideTimestampOf(t *format.TimestampType, hasAuto bool) meaning {
	m := timestampOf(logical.Micros, t.IsAdjustedToUTC, hasAuto)
	return meaning{kind: m.kind, convert: func(ctx *column.Context, c *column.Column) *column.Column {
		micros := ctx.New(schema.Long, c.N)
		for i, stored := range c.Strs {
			bigEndian, n := []byte(stored), new(big.Int)
			slices.Reverse(bigEndian)
			logical.SetTwosComplement(n, value.View(bigEndian))
			n.Div(n.Mul(n, big.NewInt(int64(t.Unit.Value.Duration()))), big.NewInt(int64(time.Microsecond)))
			if !n.IsInt64() {
				panic("the time is out of range") // which recoverDamage reports
			}
			micros.Ints[i] = n.Int64()
		}
		return m.convert(ctx, micros)
	}}
}

func dateOf(hasAuto bool) meaning {
	if hasAuto {
		return each(logical.Date(), signedOrder)
	}
	return onWallClock(logical.Type{FromWhole: func(_ *value.Arena, days int64) value.Value {
		return value.DateTime(datetime.Time{Millis: int64(int32(days)) * millisPerDay})
	}})
}

// onWallClock is for a time with no zone where there is no type auto. It is read as one in the default zone.
func onWallClock(inUTC logical.Type) meaning {
	zone, o := datetime.DefaultZone(), unordered
	if zone == datetime.UTC {
		o = signedOrder
	}
	return each(logical.Type{Kind: schema.DateTime, FromWhole: func(a *value.Arena, n int64) value.Value {
		t := inUTC.FromWhole(a, n).Time()
		t.Millis, t.Zone = t.Millis-zone.Offset(t.Millis-zone.Offset(t.Millis)), zone
		return value.DateTime(t)
	}}, o)
}

func int96Times() meaning {
	const julianDayOf1970 = 2440588
	instant := logical.Instant(logical.Micros, "UTC")
	return each(logical.Type{Kind: schema.DateTime, FromBytes: func(a *value.Arena, stored string) value.Value {
		nanos, day := int64(binary.LittleEndian.Uint64([]byte(stored[:8]))), int32(binary.LittleEndian.Uint32([]byte(stored[8:])))
		// Spark's microseconds may have wrapped round when it wrote them, and wrap back here.
		return instant.FromWhole(a, (int64(day)-julianDayOf1970)*millisPerDay*1000+nanos/1000)
	}}, unordered)
}
