package store

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/lang/schema"
)

// JSONLines writes an object on each line.
func JSONLines(r *Request) *Writer { return r.batches(jsonRows(r.Schema, false).append) }

// JSON writes one array, with an object on each line.
func JSON(r *Request) *Writer {
	object := jsonRows(r.Schema, false)
	w := r.batches(RowEncoder(func(ctx *column.Context, dst []byte, fields []value.Value) []byte {
		dst = object(ctx, append(dst, ",\n"...), fields)
		return dst[:len(dst)-1]
	}).append)
	w.Wrap = func(out io.Writer) Sink { return &jsonArray{passThrough: passThrough{out}} }
	return w
}

// jsonArray puts brackets round objects that each come with a comma before them.
type jsonArray struct {
	passThrough
	hasRows bool
}

func (a *jsonArray) Write(objects []byte) (int, error) {
	if a.hasRows || len(objects) == 0 {
		return a.Writer.Write(objects)
	}
	a.hasRows = true
	return a.Writer.Write(append([]byte{'['}, objects[1:]...))
}

func (a *jsonArray) Close() error {
	end := "[]\n"
	if a.hasRows {
		end = "\n]\n"
	}
	_, err := io.WriteString(a.Writer, end)
	return err
}

// ListElement names the only field of a bag that stands for a list of plain values.
const ListElement = "element"

// jsonShape writes the values of one type as JSON.
type jsonShape struct {
	// pig picks JsonStorage's rules, under which a map's values are all strings.
	pig    bool
	keys   []string // `"name":` for each field of a tuple or of a bag's tuples; nil writes them as arrays
	fields []*jsonShape
	elem   *jsonShape // of a map's values, or of whatever the type does not describe
	// sparse is set if the tuples have rest fields.
	sparse *sparseShape
	// badKey is a name that is not UTF-8, if there is one.
	badKey string
	// isList marks a bag whose tuples only wrap the items of a list.
	isList bool
}

func jsonRows(s schema.Schema, pig bool) RowEncoder {
	unknown := &jsonShape{pig: pig}
	unknown.elem = unknown
	row := unknown.of(schema.TupleOf(s))
	return func(ctx *column.Context, dst []byte, fields []value.Value) []byte {
		return append(row.appendTuple(ctx, dst, fields, true), '\n')
	}
}

// of returns the shape of type t. Its receiver is the shape of the unknown type.
func (unknown *jsonShape) of(t schema.Type) *jsonShape {
	shape := &jsonShape{pig: unknown.pig, elem: unknown}
	if t.Elem != nil {
		shape.elem = unknown.of(*t.Elem)
	}
	fields := t.Fields
	shape.isList = !shape.pig && t.Kind == schema.Bag && len(fields) == 1 && fields[0].Name == ListElement
	if shape.pig {
		fields = pigNames(fields)
	}
	named := labels(fields) != nil || fields.Rests() != nil
	var keys []string
	if named {
		keys = distinctKeys(fields, shape.pig)
	}
	for i, field := range fields {
		shape.fields = append(shape.fields, unknown.of(field.Type))
		if named {
			key, valid := jsonl.AppendString(nil, keys[i])
			if !valid {
				shape.badKey = keys[i]
			}
			shape.keys = append(shape.keys, string(key)+":")
		}
	}
	if named && fields.Rests() != nil {
		shape.sparse = newSparseShape(shape, fields)
	}
	return shape
}

// DistinctNames returns a name for each field, and none twice.
func DistinctNames(s schema.Schema) []string { return distinctKeys(s, false) }

// distinctKeys numbers the names that repeat, as in rank, rank_2, since a reader of JSON keeps only a key's last value.
// JsonStorage repeats them.
func distinctKeys(s schema.Schema, pig bool) []string {
	keys, taken := make([]string, len(s)), s.Positions()
	for i, f := range s {
		keys[i] = s.Label(i)
		if !pig && f.Name != "" && taken[f.Name] != i {
			keys[i] = freeKey(f.Name, taken)
			taken[keys[i]] = i
		}
	}
	return keys
}

// freeKey returns the first of key_2, key_3, ... that is not taken.
func freeKey(key string, taken map[string]int) string {
	for n := 2; ; n++ {
		numbered := key + "_" + strconv.Itoa(n)
		if _, isTaken := taken[numbered]; !isTaken {
			return numbered
		}
	}
}

// pigNames names the nameless fields as Pig's storers do: val_0, tuple_1 and so on.
func pigNames(s schema.Schema) schema.Schema {
	named, count := slices.Clone(s), 0
	for i, field := range s {
		if field.Name != "" {
			continue
		}
		base := "val"
		if field.Kind.IsNested() {
			base = field.Kind.String()
		}
		named[i].Name = base + "_" + strconv.Itoa(count)
		count++
	}
	return named
}

// appendTuple writes an object if the fields have names or are a whole row, and else an array.
func (s *jsonShape) appendTuple(ctx *column.Context, dst []byte, fields []value.Value, row bool) []byte {
	if s.badKey != "" {
		return s.appendString(ctx, dst, s.badKey) // which fails
	}
	if s.sparse != nil && len(fields) >= len(s.keys) {
		return s.sparse.append(ctx, dst, fields)
	}
	object, brackets := row || s.keys != nil, "[]"
	if object {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, v := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		if i < len(s.keys) {
			dst = append(dst, s.keys[i]...)
		} else if object {
			dst = append(strconv.AppendInt(append(dst, `"$`...), int64(i), 10), `":`...)
		}
		shape := s.elem
		if i < len(s.fields) {
			shape = s.fields[i]
		}
		dst = shape.appendValue(ctx, dst, v)
	}
	return append(dst, brackets[1])
}

func (s *jsonShape) appendValue(ctx *column.Context, dst []byte, v value.Value) []byte {
	switch v.Kind {
	case schema.Null:
		return append(dst, "null"...)
	case schema.Auto:
		if !s.pig && !v.IsQuoted() && jsonl.IsLiteral(v.Str()) {
			return append(dst, v.Str()...)
		}
		return s.appendString(ctx, dst, v.Str())
	case schema.Chararray, schema.Bytearray, schema.DateTime:
		return s.appendString(ctx, dst, javaText(ctx, v))
	case schema.Float, schema.Double, schema.Real:
		f := v.Float64()
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return s.appendString(ctx, dst, javaText(ctx, v))
		}
	case schema.Tuple:
		return s.appendTuple(ctx, dst, v.Items(), false)
	case schema.Bag:
		return s.appendBag(ctx, dst, v.Items())
	case schema.Map:
		return s.appendMap(ctx, dst, v.Items())
	}
	return value.AppendPig(dst, v)
}

func (s *jsonShape) appendBag(ctx *column.Context, dst []byte, tuples []value.Value) []byte {
	dst = append(dst, '[')
	for i, tuple := range tuples {
		if i > 0 {
			dst = append(dst, ',')
		}
		if s.isList {
			dst = s.fields[0].appendValue(ctx, dst, tuple.Field(0))
			continue
		}
		dst = s.appendValue(ctx, dst, tuple)
	}
	return append(dst, ']')
}

func (s *jsonShape) appendMap(ctx *column.Context, dst []byte, items []value.Value) []byte {
	dst = append(dst, '{')
	for i := 0; i < len(items); i += 2 {
		if i > 0 {
			dst = append(dst, ',')
		}
		v := items[i+1]
		if s.pig && !v.IsNull() {
			v = value.Chararray(javaText(ctx, v))
		}
		dst = s.elem.appendValue(ctx, append(s.appendString(ctx, dst, items[i].Str()), ':'), v)
	}
	return append(dst, '}')
}

func (s *jsonShape) appendString(ctx *column.Context, dst []byte, text string) []byte {
	start := len(dst)
	dst, valid := jsonl.AppendString(dst, text)
	if !valid && ctx.Err() == nil {
		ctx.Fail(fmt.Errorf("the text %s is not UTF-8, which JSON needs; name the input's encoding with --encoding, such as latin1", column.Excerpt(text)))
	}
	if s.pig && strings.ContainsFunc(text, needsSurrogates) {
		return appendWithSurrogates(dst[:start], string(dst[start:]))
	}
	return dst
}

func needsSurrogates(char rune) bool { return utf16.RuneLen(char) == 2 }

// appendWithSurrogates escapes the characters past U+FFFF, as JsonStorage does.
func appendWithSurrogates(dst []byte, json string) []byte {
	for _, char := range json {
		high, low := utf16.EncodeRune(char)
		if needsSurrogates(char) {
			dst = fmt.Appendf(dst, `\u%04X\u%04X`, high, low)
		} else {
			dst = utf8.AppendRune(dst, char)
		}
	}
	return dst
}
