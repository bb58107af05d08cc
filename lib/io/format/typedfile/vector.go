package typedfile

import (
	"fmt"
	"math"
	"math/big"
	"unicode/utf8"

	"pigpipe/lib/base/decimal"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/lang/schema"
)

// builder converts a field's values to the type that was found for them.
type builder struct {
	ctx           *column.Context
	format, field string
}

func notUTF8(what, format string) error {
	return fmt.Errorf("%s is not UTF-8, which %s needs; name the input's encoding with --encoding, such as latin1", what, format)
}

func (b *builder) fail(v value.Value, why string) {
	if b.ctx.Err() == nil {
		b.ctx.Fail(fmt.Errorf("cannot write %s in the field %s to %s: %s", column.Excerpt(v.String()), b.field, b.format, why))
	}
}

func (b *builder) fromColumn(c *column.Column, t *Type) *Vector {
	v := &Vector{N: c.N, Nulls: c.Nulls}
	kind, _ := declaredKind(c.Kind)
	switch {
	case c.Kind.IsText() && (t.Kind == String || t.Kind == Binary):
		v.Strs = c.Strs
		b.checkText(v.Strs, t)
	case c.Kind.IsText() && t.Kind < String:
		b.allocate(v, t)
		for row, text := range c.Strs {
			if !v.IsNull(row) {
				b.parse(v, row, text, t)
			}
		}
	case kind == t.Kind && kind <= Double:
		v.Ints, v.Floats = c.Ints, c.Floats
		zeroNulls(v.Ints, v.Nulls)
		zeroNulls(v.Floats, v.Nulls)
	default:
		return b.fromValues(c.Boxed(b.ctx), t)
	}
	return v
}

func zeroNulls[T int64 | float64](numbers []T, nulls []bool) {
	for row, isNull := range nulls[:min(len(nulls), len(numbers))] {
		if isNull {
			numbers[row] = 0
		}
	}
}

func (b *builder) checkText(texts []string, t *Type) {
	if t.Kind != String {
		return
	}
	for _, text := range texts {
		if !utf8.ValidString(text) && b.ctx.Err() == nil {
			b.ctx.Fail(notUTF8("the text "+column.Excerpt(text), b.format))
		}
	}
}

func (b *builder) allocate(v *Vector, t *Type) {
	switch {
	case t.Kind == Float || t.Kind == Double:
		v.Floats = b.ctx.Floats(v.N)
		clear(v.Floats)
	case t.Kind >= String || t.Precision == LongPrecision:
		v.Strs = b.ctx.Strs(v.N)
		clear(v.Strs)
	default:
		v.Ints = b.ctx.Ints(v.N)
		clear(v.Ints)
	}
}

func (b *builder) fromValues(vals []value.Value, t *Type) *Vector {
	v := &Vector{N: len(vals)}
	for row := range vals {
		if !vals[row].IsNull() {
			continue
		}
		if v.Nulls == nil {
			v.Nulls = b.ctx.Bools(v.N)
		}
		v.Nulls[row] = true
	}
	switch t.Kind {
	case List, Map:
		b.fillItems(v, vals, t)
	case Struct:
		b.fillMembers(v, vals, t)
	default:
		b.allocate(v, t)
		for row, val := range vals {
			if !val.IsNull() {
				b.set(v, row, val, t)
			}
		}
		b.checkText(v.Strs, t)
	}
	return v
}

// parse sets a row from text that the type is known to keep.
func (b *builder) parse(v *Vector, row int, text string, t *Type) {
	var ok bool
	switch t.Kind {
	case Boolean:
		v.Ints[row], ok = int64(number.Bit(text == "true")), text == "true" || text == "false"
	case Int, Long:
		v.Ints[row], ok = number.ParseDigits(text)
		ok = ok && (t.Kind == Long || v.Ints[row] == int64(int32(v.Ints[row])))
	case Float, Double:
		v.Floats[row], ok = number.ParseDouble(text)
	case Decimal:
		ok = b.parseDecimal(v, row, text, t)
	default:
		micros, trait := parseTime(text)
		v.Ints[row], ok = micros, trait != hasText
		if t.Kind == Date {
			v.Ints[row] /= microsPerDay
		}
	}
	if !ok {
		b.fail(value.Chararray(text), "it is not of the field's type")
	}
}

func (b *builder) parseDecimal(v *Vector, row int, text string, t *Type) bool {
	short, _, ok := number.ParseDecimal(text)
	if ok && t.Precision == ShortPrecision && short.Scale <= t.Scale {
		v.Ints[row], ok = short.DigitsAt(t.Scale)
		return ok
	}
	d, ok := decimal.Parse(text)
	if ok {
		b.setDecimal(v, row, d, t)
	}
	return ok
}

func (b *builder) setDecimal(v *Vector, row int, d *decimal.Decimal, t *Type) {
	digits := d.Digits
	if int(-d.Exponent) != t.Scale {
		digits = d.Round(int32(-t.Scale), decimal.Down).Digits
	}
	if t.Precision == ShortPrecision {
		v.Ints[row] = digits.Int64()
		return
	}
	const size = 16
	if digits.Sign() < 0 {
		digits = new(big.Int).Add(digits, new(big.Int).Lsh(big.NewInt(1), 8*size))
	}
	v.Strs[row] = value.View(digits.FillBytes(b.ctx.Buffer(size)))
}

func (b *builder) set(v *Vector, row int, val value.Value, t *Type) {
	switch {
	case t.Kind >= String:
		v.Strs[row] = b.text(val)
	case val.Kind == schema.DateTime && t.Kind == Timestamp:
		at := val.Time()
		if max(at.Millis, -at.Millis) >= math.MaxInt64/1000 {
			b.fail(val, "its microseconds don't fit 64 bits")
		}
		v.Ints[row] = at.Millis*1000 + int64(at.Micros)
	case val.Kind == schema.BigDecimal && t.Kind == Decimal:
		b.setDecimal(v, row, val.Decimal(), t)
	case val.Kind.IsFraction() && v.Floats != nil:
		v.Floats[row] = val.Float64()
	case val.Kind == schema.Long && t.Kind == Long:
		v.Ints[row] = val.Int64()
	default:
		b.parse(v, row, b.text(val), t)
	}
}

func (b *builder) text(val value.Value) string {
	if val.Kind.IsText() {
		return val.Str()
	}
	return b.ctx.Keep(value.AppendPlain(b.ctx.Scratch(), val))
}

// members returns those of a JSON array or object, in scratch's memory.
func (b *builder) members(scratch []jsonl.Member, val value.Value) []jsonl.Member {
	members, ok := jsonl.Members(scratch[:0], &b.ctx.Arena, b.text(val))
	if !ok {
		b.fail(val, "it is not of the field's type")
		return scratch[:0]
	}
	return members
}

func (b *builder) fillItems(v *Vector, vals []value.Value, t *Type) {
	var keys, items []value.Value
	var members []jsonl.Member
	v.Offsets = b.ctx.Rows(v.N + 1)
	v.Offsets[0] = 0
	for row, val := range vals {
		switch {
		case val.IsNull():
		case val.Kind == schema.Map:
			for pairs := val.Items(); len(pairs) > 0; pairs = pairs[2:] {
				keys, items = append(keys, pairs[0]), append(items, pairs[1])
			}
		case t.unwrapsTuples:
			for _, tuple := range val.Items() {
				items = append(items, tuple.Field(0))
			}
		case val.Kind == schema.Bag:
			items = append(items, val.Items()...)
		default:
			members = b.members(members, val)
			for _, m := range members {
				items = append(items, jsonl.Auto(&b.ctx.Arena, m.Value))
			}
		}
		v.Offsets[row+1] = int32(len(items))
	}
	if t.Kind == Map {
		v.Children = append(v.Children, b.fromValues(keys, &Type{Kind: String}))
	}
	v.Children = append(v.Children, b.fromValues(items, t.Elem))
}

func (b *builder) fillMembers(v *Vector, vals []value.Value, t *Type) {
	cells := b.ctx.Values(v.N * len(t.Fields)) // by fields
	clear(cells)
	positions := make(map[string]int, len(t.Fields))
	for i, f := range t.Fields {
		positions[f.Name] = i
	}
	var members []jsonl.Member
	for row, val := range vals {
		switch {
		case val.IsNull():
		case len(val.Items()) > len(t.Fields):
			b.fail(val, "it has more fields than its schema")
		case val.Kind == schema.Tuple:
			for i, item := range val.Items() {
				cells[i*v.N+row] = item
			}
		default:
			members = b.members(members, val)
			for _, m := range members {
				cells[positions[m.Key]*v.N+row] = jsonl.Auto(&b.ctx.Arena, m.Value)
			}
		}
	}
	for i := range t.Fields {
		v.Children = append(v.Children, b.fromValues(cells[i*v.N:][:v.N], &t.Fields[i].Type))
	}
}
