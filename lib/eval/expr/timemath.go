package expr

import (
	"fmt"
	"math"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// timeArithmetic checks time + span, time - span and time - time. It returns nil if the types don't show x to be one of those.
func (c *checker) timeArithmetic(x *syntax.Binary, a, b *term) *term {
	if x.Op != syntax.Add && x.Op != syntax.Subtract {
		return nil
	}
	if x.Op == syntax.Add && (isSpanLiteral(a) || b.Kind == schema.DateTime) {
		a, b = b, a
	}
	mayBeTime := func(t *term) bool {
		return t.Kind == schema.DateTime || t.Kind.IsUntyped() && !t.numeric || t.Kind == schema.Chararray && !c.rules.StrictTypes
	}
	isAmount := b.Kind.IsNumber() || b.Kind == schema.Auto && (b.numeric || b.constant != nil && !value.AutoNumber(b.constant.Str()).IsNull())
	switch {
	case !mayBeTime(a):
	case isSpanLiteral(b):
		return c.shift(x, a, b)
	case x.Op == syntax.Subtract && mayBeTime(b) && !isAmount && (a.Kind == schema.DateTime || b.Kind == schema.DateTime || c.isTimeLiteral(a) || c.isTimeLiteral(b)):
		return c.difference(x, a, b)
	case a.Kind != schema.DateTime || c.rules.StrictTypes:
	case b.Kind.IsNumber() && b.constant != nil:
		return c.fail(x, `a number has no unit to move a time by: write a span, as in time %s "%ss"`, x.Op, value.AppendPlain(nil, *b.constant))
	case b.Kind == schema.Chararray && b.constant != nil:
		return c.fail(x, `%s is not a span of time, such as "90m", "1.5h" or "2d"`, column.Excerpt(b.constant.Str()))
	case isAmount || b.Kind.IsText():
		return c.shift(x, a, b)
	}
	return nil
}

func isSpanLiteral(t *term) bool {
	if t.constant == nil || !t.constant.Kind.IsText() {
		return false
	}
	_, ok := datetime.ParseSpan(t.constant.Str())
	return ok
}

// spanOf reads a span, or a number of seconds.
func spanOf(ctx *column.Context, v value.Value) (datetime.Span, bool) {
	text := v.Text(&ctx.Arena)
	seconds := value.AutoNumber(text)
	if seconds.IsNull() {
		return datetime.ParseSpan(text)
	}
	micros := math.Round(floatOf(seconds) * 1e6)
	return datetime.Span{Nanos: int64(micros) * 1e3}, math.Abs(micros) < 9e15
}

func (c *checker) shift(x *syntax.Binary, time, span *term) *term {
	time = c.cast(time, schema.Of(schema.DateTime))
	return c.fold(computed(time.Type, func(ctx *column.Context, f *frame) *column.Column {
		return shiftTimes(ctx, x, time.eval(ctx, f), span.eval(ctx, f))
	}), time, span)
}

func shiftTimes(ctx *column.Context, x *syntax.Binary, times, spans *column.Column) *column.Column {
	out := ctx.New(schema.DateTime, times.N)
	out.MadeFrom(times)
	var last value.Value
	var span datetime.Span
	var isSpan bool
	for i, t := range times.Vals {
		out.Vals[i] = value.Value{}
		v := spans.Value(i)
		if v.IsNull() || t.IsNull() {
			continue
		}
		if v != last {
			last = v
			span, isSpan = spanOf(ctx, v)
			if x.Op == syntax.Subtract {
				span = span.Negated()
			}
		}
		shifted, fits := t.Time().Plus(span)
		switch {
		case !isSpan:
			ctx.Bad(spans, i, v, "a span of time")
		case !fits:
			ctx.Fail(fmt.Errorf("%s is past the last year that a time holds%s", syntax.String(x), times.Where(i)))
		default:
			out.Vals[i] = value.DateTime(shifted)
		}
	}
	return out
}

func (c *checker) difference(x *syntax.Binary, a, b *term) *term {
	for _, t := range []*term{a, b} {
		if t.constant != nil && t.constant.Kind == schema.Chararray {
			c.constantTime(x, t)
		}
	}
	a, b = c.cast(a, schema.Of(schema.DateTime)), c.cast(b, schema.Of(schema.DateTime))
	result := computed(schema.Of(schema.Auto), func(ctx *column.Context, f *frame) *column.Column {
		return secondsBetween(ctx, a.eval(ctx, f), b.eval(ctx, f))
	})
	result.numeric = true
	if c.rules.UntypedIsBytearray {
		result = c.cast(result, schema.Of(schema.Double))
	}
	return c.fold(result, a, b)
}

func secondsBetween(ctx *column.Context, later, earlier *column.Column) *column.Column {
	vals := ctx.Values(later.N)
	for i, v := range later.Vals {
		vals[i] = value.Value{}
		if !v.IsNull() && !earlier.Vals[i].IsNull() {
			to, from := v.Time(), earlier.Vals[i].Time()
			millis := to.Millis - from.Millis
			vals[i] = value.Seconds(millis/datetime.Second, millis%datetime.Second*1e6+int64(to.Micros-from.Micros)*1e3)
		}
	}
	out := column.FromValues(ctx, schema.Auto, vals)
	out.MadeFrom(later)
	return out
}

// applyToTimes is apply for + and - of two auto fields, where only the rows show whether the left one is a time.
// A shifted time is ISO 8601 text.
func (o *operation) applyToTimes(ctx *column.Context, a, b *column.Column) *column.Column {
	areTimes := markDates(ctx, a)
	if areTimes == nil && a.Nulls == nil && a.Kind != schema.Any {
		return o.apply(ctx, a, b)
	}
	x, areDifferences := o.source.(*syntax.Binary), markDates(ctx, b)
	if areTimes == nil && areDifferences == nil {
		return o.apply(ctx, a, b)
	}
	var rows [3][]int32 // of numbers, of shifts and of differences
	for i := range rows {
		rows[i] = ctx.Rows(a.N)[:0]
	}
	for row := range a.N {
		switch isTime := areTimes != nil && areTimes[row]; {
		case !isTime && (areDifferences == nil || !areDifferences[row] || !a.IsNull(row)):
			rows[0] = append(rows[0], int32(row))
		case o.op == syntax.Subtract && areDifferences != nil && areDifferences[row]:
			rows[2] = append(rows[2], int32(row))
		default:
			rows[1] = append(rows[1], int32(row))
		}
	}
	if len(rows[2]) == a.N {
		return secondsBetween(ctx, column.Times(ctx, a), column.Times(ctx, b))
	}
	shifted := shiftTimes(ctx, x, column.Times(ctx, a.Gather(ctx, rows[1])), b.Gather(ctx, rows[1]))
	return column.Scatter(ctx, schema.Auto, a.N,
		column.Part{Rows: rows[0], Column: o.apply(ctx, a.Gather(ctx, rows[0]), b.Gather(ctx, rows[0]))},
		column.Part{Rows: rows[1], Column: column.Cast(ctx, shifted, schema.Of(schema.Auto))},
		column.Part{Rows: rows[2], Column: secondsBetween(ctx, column.Times(ctx, a.Gather(ctx, rows[2])), column.Times(ctx, b.Gather(ctx, rows[2])))})
}

// markDates marks the rows of an auto column that are dates. It returns nil if none is.
func markDates(ctx *column.Context, c *column.Column) (marks []bool) {
	const shortest = len("1/2/2024")
	mark := func(row int, text string) {
		_, isISO := datetime.ISOPlace(text)
		if isISO || datetime.MayBeWritten(text) && isDate(text) {
			if marks == nil {
				marks = ctx.Bools(c.N)
			}
			marks[row] = true
		}
	}
	for row, text := range c.Strs {
		if len(text) >= shortest {
			mark(row, text)
		}
	}
	for row, v := range c.Vals {
		if v.Kind.IsText() && len(v.Str()) >= shortest {
			mark(row, v.Str())
		}
	}
	return marks
}
