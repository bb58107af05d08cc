package column

import (
	"math"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Cast converts a column as value.Cast does a value. What cannot be read is null, and is counted.
func Cast(ctx *Context, c *Column, to schema.Type) *Column {
	from := c.Kind
	switch {
	case from == to.Kind:
		return c
	case from.IsText() && to.Kind.IsText(), from == schema.Int && to.Kind == schema.Long,
		from == schema.Float && to.Kind == schema.Double:
		return c.As(ctx, to.Kind)
	case from.IsText() && to.Kind == schema.DateTime && datetime.CommandRules():
		return Times(ctx, c)
	}
	out := ctx.New(to.Kind, c.N)
	out.MadeFrom(c)
	switch whole := from == schema.Int || from == schema.Long; {
	case from.IsText() && (to.Kind == schema.Int || to.Kind == schema.Long):
		parseWholes(ctx, c, out)
	case from.IsText() && to.Kind == schema.Double:
		parseDoubles(ctx, c, out)
	case whole && to.Kind == schema.Double:
		out.Nulls = c.Nulls
		for i, n := range c.Ints {
			out.Floats[i] = float64(n)
		}
	default:
		vals := ctx.Values(c.N)
		for i := range vals {
			vals[i] = castValue(ctx, c, i, c.Value(i), to)
		}
		out = FromValues(ctx, to.Kind, vals)
		out.MadeFrom(c)
	}
	return out
}

// As returns the same column under another kind that uses the same slice.
func (c *Column) As(ctx *Context, kind schema.Kind) *Column {
	out := ctx.Header(*c)
	out.Kind = kind
	return out
}

func castValue(ctx *Context, c *Column, i int, v value.Value, to schema.Type) value.Value {
	if v.IsNull() {
		return v
	}
	cast, ok := value.Cast(&ctx.Arena, v, to)
	if !ok && (!to.Kind.IsNumber() || !ctx.RefuseDisguised(c, i, v)) {
		ctx.Bad(c, i, v, Article(to.Kind))
	}
	return cast
}

// readWholes reads the texts that are whole numbers of at most the given size, on which every rule for text agrees.
// It gives the other rows to odd, and stops if that returns false. plain says that all were written as numbers print.
func readWholes(texts []string, ints []int64, most int64, odd func(i int, class number.Class) bool) (plain, finished bool) {
	plain = true
	for i := 0; i < len(texts); {
		n, padded := number.ParseShortWholes(texts[i:], ints[i:])
		i, plain = i+n, plain && !padded
		var scales [64]int8
		scales[0] = number.Unread
		start, end := i, min(i+1, len(texts))
		if n == 0 { // long numbers, such as times and ids, seldom come alone
			end = min(i+len(scales), len(texts))
			number.Decimals{Digits: ints[i:], Scales: scales[:]}.Parse(texts[i:end])
		}
		for ; i < end; i++ {
			if scales[i-start] == number.NoPoint && texts[i][0] > '0' && ints[i] <= most {
				continue
			}
			var class number.Class
			ints[i], _, class = number.ParseAuto(texts[i])
			if class == number.Whole && ints[i] <= most && ints[i] >= ^most && !number.IsGrouped(texts[i]) {
				plain = plain && number.IsPlainWhole(texts[i])
				continue
			}
			plain = plain && texts[i] == ""
			if !odd(i, class) {
				return false, false
			}
		}
	}
	return plain, true
}

// PlainWholes returns an auto column as a Long one if every value is a whole number that is written as it prints. Else it returns c.
func PlainWholes(ctx *Context, c *Column) *Column {
	if c.Kind != schema.Auto {
		return c
	}
	out := ctx.New(schema.Long, c.N)
	out.Nulls = c.Nulls
	if plain, _ := readWholes(c.Strs, out.Ints, math.MaxInt64, func(i int, _ number.Class) bool { return c.IsNull(i) }); !plain {
		return c
	}
	return out
}

func parseWholes(ctx *Context, c, out *Column) {
	most := int64(math.MaxInt64)
	if out.Kind == schema.Int {
		most = math.MaxInt32
	}
	plain, _ := readWholes(c.Strs, out.Ints, most, func(i int, _ number.Class) bool {
		out.Set(ctx, i, castValue(ctx, c, i, c.Value(i), schema.Of(out.Kind)))
		return true
	})
	if plain {
		out.sourceText = c.Strs
	}
}

// SourceText returns the text of a column of whole numbers, with "" for null, if they were read
// just as they print. Else it returns nil.
func (c *Column) SourceText(ctx *Context) []string {
	if c.gatheredFrom == nil {
		return c.sourceText
	}
	all := c.gatheredFrom.SourceText(ctx)
	if all == nil {
		return nil
	}
	sourceText := ctx.Strs(c.N)
	gather(sourceText, all, c.gathered)
	return sourceText
}

func parseDoubles(ctx *Context, c, out *Column) {
	floats, decimals := out.Floats[:len(c.Strs)], c.parseDecimals(ctx).Decimals
	decimals.Floats(floats)
	for i, digits := range decimals.Digits {
		// A zero is also what is unread, and may be written "-0", whose sign the digits lose.
		if digits != 0 || decimals.Scales[i] != number.Unread && c.Strs[i][0] != '-' {
			continue
		}
		text := c.Strs[i]
		_, f, class := number.ParseAuto(text)
		floats[i] = f
		if class == number.None || f == 0 || number.IsGrouped(text) {
			out.Set(ctx, i, castValue(ctx, c, i, c.Value(i), schema.Of(schema.Double)))
		}
	}
}

// Numbers reads an auto column as numbers. The result is a Long column if all of them are whole,
// and else an Any column of Long and Real values. Other text is null, and is counted.
func Numbers(ctx *Context, c *Column) *Column {
	if c.Kind == schema.Long {
		return c
	}
	if c.numbers == nil {
		c.numbers = parseNumbers(ctx, c)
		c.numbers.MadeFrom(c)
		ctx.cached = append(ctx.cached, cacheEntry{column: c})
	}
	return c.numbers
}

func parseNumbers(ctx *Context, c *Column) *Column {
	if !c.Kind.IsText() {
		return boxedNumbers(ctx, c)
	}
	out := ctx.New(schema.Long, c.N)
	_, allWhole := readWholes(c.Strs, out.Ints, math.MaxInt64, func(i int, class number.Class) bool {
		out.SetNull(ctx, i)
		return class == number.None
	})
	if !allWhole {
		return boxedNumbers(ctx, c)
	}
	for i, null := range out.Nulls {
		if null && c.Strs[i] != "" {
			ctx.NotANumber(c, i, c.Value(i))
		}
	}
	return out
}

func boxedNumbers(ctx *Context, c *Column) *Column {
	if c.Strs != nil {
		decimals := c.parseDecimals(ctx)
		out := FromDecimals(ctx, decimals.Decimals)
		if !decimals.hasOther {
			return out
		}
		out.exact = nil
		for i, scale := range decimals.Scales {
			if scale == number.Unread {
				out.Vals[i] = textNumber(ctx, c, i, value.Text(c.Kind, c.Strs[i]))
			}
		}
		return out
	}
	out := ctx.New(schema.Any, c.N)
	for i := range out.Vals {
		switch v := c.Value(i); {
		case v.Kind == schema.Long || v.Kind == schema.Real || v.IsNull():
			out.Vals[i] = v
		case v.Kind.IsText():
			out.Vals[i] = textNumber(ctx, c, i, v)
		default:
			out.Vals[i] = textNumber(ctx, c, i, value.Chararray(v.Text(&ctx.Arena)))
		}
	}
	return out
}

func textNumber(ctx *Context, c *Column, i int, text value.Value) value.Value {
	n := value.AutoNumber(text.Str())
	if n.IsNull() && text.Str() != "" {
		ctx.NotANumber(c, i, text)
	}
	return n
}

// KnownWholes returns the rows as whole numbers if none is null and that is known without reading any text.
func (c *Column) KnownWholes() []int64 {
	if c.numbers != nil {
		c = c.numbers
	}
	if c.Kind != schema.Long || c.Nulls != nil {
		return nil
	}
	return c.Ints
}
