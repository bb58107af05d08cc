package window

import (
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// boxed is the scale of a row whose number is no exact decimal, and must be taken from the column.
const boxed = number.Unread - 1

// parseNumbers reads an argument as decimals, in which number.Unread is null.
func parseNumbers(ctx *column.Context, c *column.Column) Arg {
	if decimals, _, ok := column.Decimals(ctx, c); ok {
		return Arg{c, decimals}
	}
	if c.Kind.IsText() {
		c = column.Numbers(ctx, c)
	}
	decimals := ctx.NewDecimals(c.N)
	for i := range c.N {
		v := c.Value(i)
		d, isDecimal := v.KnownDecimal()
		switch {
		case v.IsNull():
			d.Scale = number.Unread
		case v.Kind <= schema.Long:
			d.Scale = number.NoPoint
		case v.Kind == schema.Real && !isDecimal:
			d, isDecimal = v.AsDecimal()
			fallthrough
		default:
			if !isDecimal {
				d.Scale = boxed
			}
		}
		decimals.Digits[i], decimals.Scales[i] = d.Digits, int8(d.Scale)
	}
	return Arg{c, decimals}
}

// numberParser returns the Parse of a function that adds up values of the given kind.
func numberParser(kind schema.Kind) func(*column.Context, *column.Column) Arg {
	return func(ctx *column.Context, c *column.Column) Arg {
		if kind == schema.Auto && !c.Kind.IsText() {
			c = column.Numbers(ctx, c)
		}
		return parseNumbers(ctx, c)
	}
}

// decimalValue boxes one row of decimals.
func decimalValue(digits int64, scale int8) value.Value {
	switch scale {
	case number.Unread:
		return value.Value{}
	case number.NoPoint:
		return value.Long(digits)
	}
	return value.Exact(number.Decimal{Digits: digits, Scale: int(scale)})
}

// number boxes a row that parseNumbers has read.
func (a Arg) number(row int) value.Value {
	if a.numbers.Scales[row] == boxed {
		return a.Value(row)
	}
	return decimalValue(a.numbers.Digits[row], a.numbers.Scales[row])
}

// exactLimit bounds the digits of an exact decimal.
const exactLimit = 1e18

func isExact(digits int64) bool { return uint64(digits+exactLimit-1) < 2*exactLimit-1 }

// addExact adds two decimals of which the first isExact, if the sum is too.
func addExact(x int64, xScale int8, y int64, yScale int8) (sum int64, scale int8, ok bool) {
	if xScale == yScale {
		return x + y, xScale, isExact(x + y)
	}
	d, ok := number.Decimal{Digits: x, Scale: int(max(xScale, 0))}.Plus(number.Decimal{Digits: y, Scale: int(max(yScale, 0))})
	return d.Digits, int8(d.Scale), ok
}

func longs(ctx *column.Context, numbers []int64) *column.Column {
	return ctx.Header(column.Column{Kind: schema.Long, N: len(numbers), Ints: numbers})
}
