package store

import (
	"slices"
	"strings"

	"pigpipe/lib/column"
	"pigpipe/lib/format"
	"pigpipe/lib/format/csv"
	"pigpipe/lib/schema"
	"pigpipe/lib/value"
)

// rowEncoder appends one row with its line end.
type rowEncoder func(ctx *column.Context, dst []byte, fields []value.Value) []byte

// batchEncoder appends the rows of a batch.
type batchEncoder func(ctx *column.Context, dst []byte, b *column.Batch, s schema.Schema) []byte

func (encode rowEncoder) append(ctx *column.Context, dst []byte, b *column.Batch, s schema.Schema) []byte {
	for _, row := range b.Tuples(ctx, s) {
		dst = encode(ctx, dst, row.Items())
	}
	return dst
}

// header returns the row of names, or nothing if there are none.
func (encode rowEncoder) header(ctx *column.Context, names []value.Value) []byte {
	if names == nil {
		return nil
	}
	return encode(ctx, nil, names)
}

// plainText returns text as it is, and any other value as a plain stream spells it.
func plainText(ctx *column.Context, v value.Value) string {
	if v.Kind.IsText() || v.IsNull() {
		return v.Str()
	}
	return ctx.Keep(value.AppendPlain(ctx.Scratch(), v))
}

// javaText returns what Java's toString gives for a value: Pig's text, except that a map is {k=v, l=w}.
func javaText(ctx *column.Context, v value.Value) string {
	switch {
	case v.IsNull():
		return "null"
	case v.Kind.IsText():
		return v.Str()
	case v.Kind == schema.Map:
		var entries []string
		for entry := range slices.Chunk(v.Items(), 2) {
			entries = append(entries, entry[0].Str()+"="+javaText(ctx, entry[1]))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return ctx.Keep(value.AppendPig(ctx.Scratch(), v))
}

// labels returns a header row, or nil if no field has a name.
func labels(s schema.Schema) []value.Value {
	if !slices.ContainsFunc(s, func(f schema.Field) bool { return f.Name != "" }) {
		return nil
	}
	row := make([]value.Value, len(s))
	for i := range s {
		row[i] = value.Chararray(s.Label(i))
	}
	return row
}

func csvBatches(delimiter byte) batchEncoder {
	return delimited{delimiter, csvRows(delimiter), plainText, func(dst []byte, text string) []byte {
		return csv.AppendField(dst, text, delimiter)
	}}.append
}

func csvRows(delimiter byte) rowEncoder {
	return func(ctx *column.Context, dst []byte, fields []value.Value) []byte {
		empty := true
		for i, v := range fields {
			if i > 0 {
				dst = append(dst, delimiter)
			}
			text := plainText(ctx, v)
			// Quotes keep a row with nothing to see in it from being read as a blank line.
			if empty = empty && strings.Trim(text, " \t") == ""; empty && i == len(fields)-1 {
				dst = csv.AppendQuoted(dst, text)
			} else {
				dst = csv.AppendField(dst, text, delimiter)
			}
		}
		return append(dst, '\n')
	}
}

func joinedRows(delimiter byte, spell func([]byte, value.Value) []byte) rowEncoder {
	return func(_ *column.Context, dst []byte, fields []value.Value) []byte {
		for i, v := range fields {
			if i > 0 {
				dst = append(dst, delimiter)
			}
			dst = spell(dst, v)
		}
		return append(dst, '\n')
	}
}

func excelBatches(s *format.Storage) batchEncoder {
	if s.LineEnd == "WINDOWS" {
		return excelRows(s).append
	}
	return delimited{s.Delimiter, excelRows(s), javaText, func(dst []byte, text string) []byte {
		return appendExcelField(dst, text, s)
	}}.append
}

func excelRows(s *format.Storage) rowEncoder {
	return func(ctx *column.Context, dst []byte, fields []value.Value) []byte {
		for i, v := range fields {
			if i > 0 {
				dst = append(dst, s.Delimiter)
			}
			if v.IsNull() {
				continue
			}
			dst = appendExcelField(dst, javaText(ctx, v), s)
			// Pig puts the CR on the last field, so a row that ends in a null has none.
			if i == len(fields)-1 && s.LineEnd == "WINDOWS" {
				dst = append(dst, '\r')
			}
		}
		return append(dst, '\n')
	}
}

func appendExcelField(dst []byte, text string, s *format.Storage) []byte {
	broken := strings.Contains(text, "\n")
	if broken && s.LineEnd != "NOCHANGE" {
		if text = strings.ReplaceAll(text, "\r\n", "\n"); s.LineEnd == "WINDOWS" {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
	}
	if broken && s.Multiline || strings.IndexByte(text, s.Delimiter) >= 0 || strings.Contains(text, `"`) {
		return csv.AppendQuoted(dst, text)
	}
	return append(dst, text...)
}
