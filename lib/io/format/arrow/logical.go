package arrow

import (
	"math/big"
	"slices"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// This file has the logical types that Arrow stores in its own way.

func bigEndian(a *value.Arena, stored string) []byte {
	reversed := append(a.Scratch(), stored...)
	slices.Reverse(reversed)
	return reversed
}

func decimalOf(scale int) logical.Type {
	t := logical.Decimal(scale)
	fromBigEndian := t.FromBytes
	t.FromBytes = func(a *value.Arena, stored string) value.Value {
		return fromBigEndian(a, value.View(bigEndian(a, stored)))
	}
	return t
}

func bigIntegerOf(isUnsigned bool) logical.Type {
	whole := decimalOf(0)
	return logical.Type{Kind: schema.BigInteger, FromBytes: func(a *value.Arena, stored string) value.Value {
		if isUnsigned {
			return value.BigInteger(new(big.Int).SetBytes(bigEndian(a, stored)))
		}
		return value.BigInteger(whole.FromBytes(a, stored).Decimal().Digits)
	}}
}

func dateOfMillis() logical.Type {
	t := logical.Date()
	fromDays := t.FromWhole
	t.FromWhole = func(a *value.Arena, millis int64) value.Value {
		if millis < 0 {
			millis -= datetime.Day - 1
		}
		return fromDays(a, millis/datetime.Day)
	}
	return t
}

// periodOf tells the three kinds of interval by their sizes.
func periodOf(a *value.Arena, stored string) value.Value {
	b := []byte(stored)
	switch len(b) {
	case 4:
		return logical.Period(a, signed(b), 0, 0, logical.Millis)
	case 8:
		return logical.Period(a, 0, signed(b[:4]), signed(b[4:]), logical.Millis)
	}
	return logical.Period(a, signed(b[:4]), signed(b[4:8]), signed(b[8:]), logical.Nanos)
}
