package hash

import (
	"encoding/binary"
	"math"
	"unsafe"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

const (
	// escape starts the key of all but ordinary text. No UTF-8 text holds it.
	escape = 0xff
	// nullKey and escapedText cannot be mistaken for escape and a value's order key.
	nullKey     = "\xff"
	escapedText = "\xff\xff"
	// longPart stands for the length of a part that is too long for one byte. Four more hold it.
	longPart = 0xff
)

// Keys returns a string for each row, such that rows are equal exactly when their strings are.
// Nulls equal each other. types are the columns' declared types, and there is at least one.
func Keys(ctx *column.Context, types []schema.Type, columns []*column.Column) []string {
	if len(columns) == 1 {
		return columnKeys(ctx, types[0].Kind, columns[0])
	}
	parts := make([][]string, len(columns))
	for i, c := range columns {
		parts[i] = columnKeys(ctx, types[i].Kind, c)
	}
	return concat(ctx, parts...)
}

// concat returns for each row one key that stands for its keys in all the parts.
func concat(ctx *column.Context, parts ...[]string) []string {
	size := 2 * headBytes // concatShort writes past the end
	for _, part := range parts {
		for _, s := range part {
			size += len(s) + 5
		}
	}
	ends, buffer := ctx.Ints(len(parts[0])), ctx.Buffer(size)
	at := 0
	for row := concatShort(buffer, parts, ends, 0, 0); row < len(ends); row = concatShort(buffer, parts, ends, row+1, at) {
		if row > 0 {
			at = int(ends[row-1])
		}
		at = concatRow(buffer, parts, row, at)
		ends[row] = int64(at)
	}
	keys, all, start := ctx.Strs(len(ends)), value.View(buffer), int64(0)
	for row, end := range ends {
		keys[row], start = all[start:end], end
	}
	return keys
}

// concatRow writes one row's key at an offset, and returns where it ends.
func concatRow(buffer []byte, parts [][]string, row, at int) int {
	for i, part := range parts {
		s := part[row]
		switch {
		case i == len(parts)-1:
		case len(s) < longPart:
			buffer[at] = byte(len(s))
			at++
		default:
			buffer[at] = longPart
			binary.LittleEndian.PutUint32(buffer[at+1:], uint32(len(s)))
			at += 5
		}
		at += copy(buffer[at:], s)
	}
	return at
}

// keyPart is the inverse of concat, for one of so many parts.
func keyPart(key string, part, parts int) string {
	for i := range parts - 1 {
		start, length := 1, int(key[0])
		if length == longPart {
			start, length = 5, int(binary.LittleEndian.Uint32([]byte(key[1:5])))
		}
		if i == part {
			return key[start : start+length]
		}
		key = key[start+length:]
	}
	return key
}

func columnKeys(ctx *column.Context, declared schema.Kind, c *column.Column) []string {
	asIs := isPlainText(declared, c.Kind) && !needsEscape(c.Strs)
	if asIs && c.Nulls == nil {
		return c.Strs
	}
	keys := ctx.Strs(c.N)
	switch {
	case asIs:
		copy(keys, c.Strs)
	case c.Kind == schema.Any || c.Kind.IsText() || declared.IsUntyped():
		for i := range keys {
			keys[i] = valueKey(ctx, declared, c.Value(i))
		}
	case c.Kind <= schema.Long:
		for i := range c.Ints {
			keys[i] = unsafe.String((*byte)(unsafe.Pointer(&c.Ints[i])), 8)
		}
	default:
		for i, f := range c.Floats {
			keys[i] = unsafe.String((*byte)(unsafe.Pointer(&c.Floats[i])), 8)
			if math.IsNaN(f) {
				keys[i] = "NaN"
			}
		}
	}
	for i, null := range c.Nulls {
		if null {
			keys[i] = nullKey
		}
	}
	return keys
}

// isPlainText reports whether a value is its own key. A chararray in an untyped field is not: it differs from untyped text.
func isPlainText(declared, kind schema.Kind) bool {
	return kind.IsUntyped() || kind == schema.Chararray && !declared.IsUntyped()
}

func needsEscape(texts []string) bool {
	for _, text := range texts {
		if startsWithEscape(text) {
			return true
		}
	}
	return false
}

func startsWithEscape(text string) bool { return text != "" && text[0] == escape }

func valueKey(ctx *column.Context, declared schema.Kind, v value.Value) string {
	switch {
	case v.IsNull():
		return nullKey
	case isPlainText(declared, v.Kind) && startsWithEscape(v.Str()):
		return ctx.Keep(append(append(ctx.Scratch(), escapedText...), v.Str()...))
	case isPlainText(declared, v.Kind):
		return v.Str()
	case declared == schema.Auto && (v.Kind == schema.Long || v.Kind == schema.Real):
		return ctx.Keep(value.AppendPlain(ctx.Scratch(), v))
	}
	return ctx.Keep(key.Append(append(ctx.Scratch(), escape), v))
}
