package window

import (
	"fmt"
	"math"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
)

func newSession(gap int64) *Func {
	return &Func{Parse: parseInstants, New: func() State { return &sessions{gap: gap} }}
}

type sessions struct {
	states[session]
	gap int64
}

// session is a key's present session, with its first and last time in microseconds.
type session struct{ number, start, end int64 }

// parseInstants reads times as microseconds, into the numbers of the result. A number that is too short to be an epoch
// or a date counts seconds, as on a stopwatch.
func parseInstants(ctx *column.Context, c *column.Column) Arg {
	const shortestDate = 19000101
	micros, reader := ctx.NewDecimals(c.N), column.NewTimeReader(ctx, c)
	last := ""
	for i := range c.N {
		v := c.Value(i)
		micros.Scales[i] = number.NoPoint
		if v.Kind == schema.DateTime {
			micros.Digits[i] = microsOf(v.Time())
			continue
		}
		text := v.Text(&ctx.Arena)
		if text == last && text != "" { // as the times of a log mostly are
			micros.Digits[i] = micros.Digits[i-1]
			continue
		}
		last = text
		seconds, class := 0.0, number.None
		if !datetime.HasISODashes(text) {
			_, seconds, class = number.ParseAuto(text)
		}
		if class != number.None && math.Abs(seconds) < shortestDate {
			micros.Digits[i] = int64(math.Round(seconds * 1e6))
			continue
		}
		t, isTime := reader.Read(i, text)
		switch {
		case isTime:
			micros.Digits[i] = microsOf(t)
		case class != number.None && math.Abs(seconds) < 1e8:
			micros.Digits[i] = int64(math.Round(seconds * 1e6))
		default:
			micros.Scales[i], last = number.Unread, ""
			if text != "" {
				ctx.Bad(c, i, v, column.Article(schema.DateTime))
			}
		}
	}
	return Arg{c, micros}
}

func microsOf(t datetime.Time) int64 { return t.Millis*1000 + int64(t.Micros) }

func (s *sessions) Step(ctx *column.Context, keys []uint32, arg Arg) *column.Column {
	s.prefetch(keys)
	numbers := longs(ctx, ctx.Ints(len(keys)))
	for i, key := range keys {
		state, t := &s.of[key], arg.numbers.Digits[i]
		switch {
		case arg.numbers.Scales[i] == number.Unread:
			numbers.SetNull(ctx, i)
		case state.number == 0 || t-state.end > s.gap:
			*state = session{state.number + 1, t, t}
		case state.start-t > s.gap:
			// A row that is a little late, as in most logs, joins the session. This one belongs to a session that has been written.
			ctx.Fail(fmt.Errorf("SESSION needs the rows in time order, and %s%s is more than the gap before its session: sort them first, with pigsort",
				column.Excerpt(arg.Value(i).Text(&ctx.Arena)), arg.Where(i)))
			clear(numbers.Ints)
			return numbers
		default:
			state.start, state.end = min(state.start, t), max(state.end, t)
		}
		numbers.Ints[i] = state.number
	}
	return numbers
}
