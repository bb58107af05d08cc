package column

import (
	"slices"
	"strings"
	"unsafe"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

type parsedDecimals struct {
	number.Decimals
	// hasEmpty and hasOther say what the unread rows are.
	hasEmpty, hasOther bool
}

// Decimals reads a text column without boxing its numbers. It fails unless each row is a short plain decimal,
// or is empty and so number.Unread. Numbers takes any column.
func Decimals(ctx *Context, c *Column) (decimals number.Decimals, hasEmpty, ok bool) {
	if len(c.Strs) == 0 {
		return decimals, false, false
	}
	parsed := c.parseDecimals(ctx)
	return parsed.Decimals, parsed.hasEmpty, !parsed.hasOther
}

// NewDecimals returns n rows to set.
func (ctx *Context) NewDecimals(n int) number.Decimals {
	scales := unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(ctx.bools.Take(n)))), n)
	return number.Decimals{Digits: ctx.Ints(n), Scales: scales}
}

func (c *Column) parseDecimals(ctx *Context) *parsedDecimals {
	if c.decimals != nil {
		return c.decimals
	}
	parsed := &parsedDecimals{Decimals: ctx.NewDecimals(c.N)}
	unread := parsed.Parse(c.Strs)
	if unread > 0 {
		empty := 0
		for _, text := range c.Strs {
			empty += number.Bit(text == "")
		}
		parsed.hasEmpty, parsed.hasOther = empty > 0, empty < unread
	}
	c.decimals = parsed
	ctx.cached = append(ctx.cached, cacheEntry{column: c, isDecimals: true})
	return parsed
}

// MayHaveFractions reports whether a column has boxed values, or text with a point in its first rows.
// Whole numbers are quicker to read as such than by ExactNumbers.
func (c *Column) MayHaveFractions() bool {
	return c.Kind == schema.Any || slices.ContainsFunc(c.Strs[:min(len(c.Strs), 16)], func(text string) bool { return strings.Contains(text, ".") })
}

// ExactNumbers returns the digits of an auto column, in which a null is number.Unread and a whole number has number.NoPoint.
// It fails unless every row is null, whole or an exact decimal.
func ExactNumbers(ctx *Context, c *Column) (decimals number.Decimals, ok bool) {
	switch {
	case c.exact != nil:
		return *c.exact, true
	case c.Kind.IsText():
		decimals, _, ok = Decimals(ctx, c)
		return decimals, ok
	}
	decimals = ctx.NewDecimals(c.N)
	vals := c.Boxed(ctx)
	for i := range vals {
		v := &vals[i]
		d, isDecimal := v.KnownDecimal()
		switch {
		case v.Kind == schema.Long:
			d.Scale = number.NoPoint
		case v.Kind == schema.Null:
			d = number.Decimal{Scale: number.Unread}
		case !isDecimal:
			return decimals, false
		}
		decimals.Digits[i], decimals.Scales[i] = d.Digits, int8(d.Scale)
	}
	return decimals, true
}

// FromDecimals is the inverse of ExactNumbers, which then costs nothing.
func FromDecimals(ctx *Context, decimals number.Decimals) *Column {
	c := ctx.New(schema.Any, len(decimals.Scales))
	c.exact = &decimals
	digits, vals := decimals.Digits[:c.N], c.Vals[:c.N]
	for i, scale := range decimals.Scales[:c.N] {
		switch scale {
		case number.Unread:
			vals[i] = value.Value{}
		case number.NoPoint:
			vals[i] = value.Long(digits[i])
		default:
			vals[i] = value.Exact(number.Decimal{Digits: digits[i], Scale: int(scale)})
		}
	}
	return c
}
