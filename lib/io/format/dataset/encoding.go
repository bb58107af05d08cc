package dataset

import (
	"io"
	"strings"
	"unicode/utf8"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/lang/schema"
)

// toUTF8 applies --encoding to a column: to its bytearrays, and to texts that claim to be UTF-8 and are not.
func toUTF8(ctx *column.Context, c *column.Column, encoding codec.Encoding) *column.Column {
	if c.Strs == nil && c.Vals == nil {
		return c
	}
	out := ctx.New(c.Kind, c.N)
	for i := range c.N {
		out.Set(ctx, i, valueToUTF8(ctx, c.Value(i), encoding))
	}
	return out
}

func valueToUTF8(ctx *column.Context, v value.Value, encoding codec.Encoding) value.Value {
	if v.Kind == schema.Bytearray || v.Kind.IsText() && !utf8.ValidString(v.Str()) {
		text, err := io.ReadAll(encoding(strings.NewReader(v.Str())))
		if err != nil {
			ctx.Fail(err)
		}
		return value.Text(v.Kind, value.View(text))
	}
	if !v.Kind.IsNested() {
		return v
	}
	v = v.Clone(&ctx.Arena)
	for i, item := range v.Items() {
		v.Items()[i] = valueToUTF8(ctx, item, encoding)
	}
	return v
}
