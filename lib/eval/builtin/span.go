package builtin

import (
	"time"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

func spanFuncs() []Func {
	return []Func{
		{
			Name: "NOW", Help: "The time at which the run started. In a command that reads a pipe, the time at which the row is read.", Example: "NOW()",
			Forms: forms(Form{Kernel: now, Refine: bindNow}.gives(schema.Of(schema.DateTime))), Traits: Traits{ReadsClock: true},
		},
		{
			Name: "SECONDS", Params: "text",
			Help:    "The seconds in a span such as 250ms, 1h30m, 2 days, 01:30:00 or PT5M. A plain number is seconds already. In a script it is a double.",
			Example: `SECONDS("1m30.5s")`, Result: "90.5", IsArithmetic: true,
			Forms: forms(lift1(spanSeconds).takes(schema.Any).refinedBy(func(call *Call, form *Form) error {
				if call.Settings.Rules.UntypedIsBytearray {
					*form = lift1(func(a *Args, s string) (float64, bool) {
						n, ok := spanSeconds(a, s)
						return n.float(), ok
					})
				}
				return takeAsText(call, form)
			})),
		},
	}
}

func bindNow(call *Call, form *Form) error {
	form.Volatile = call.Settings.IsLive
	return nil
}

func now(a *Args) *column.Column {
	millis := a.call.Settings.Now
	if a.call.Settings.IsLive {
		millis = time.Now().UnixMilli()
	}
	return column.Repeat(a.Context, schema.DateTime, value.DateTime(fromMillis(millis)), a.N)
}

func spanSeconds(a *Args, text string) (autoNumber, bool) {
	span, ok := datetime.ParseSpan(text)
	if !ok || span.Months != 0 {
		n := value.AutoNumber(text)
		if n.IsNull() {
			a.unreadable(0, "a span of fixed length, such as 250ms")
		}
		return autoNumber{n}, !n.IsNull()
	}
	return autoNumber{value.Seconds(int64(span.Days)*datetime.Day/datetime.Second, span.Nanos)}, true
}

// roundPlaces is ROUND(x, places). As in SQL, a half goes away from zero.
func roundPlaces(a *Args, x autoNumber, places int32) (autoNumber, bool) {
	d, isExact := x.KnownDecimal()
	if !isExact || places < 0 {
		return roundAuto(a, x, places, halfUpMode)
	}
	if d.Scale <= int(places) {
		return x, true
	}
	unit, _ := number.Decimal{Digits: 1}.DigitsAt(d.Scale - int(places))
	half := unit / 2
	if d.Digits < 0 {
		half = -half
	}
	return autoNumber{value.Exact(number.Decimal{Digits: (d.Digits + half) / unit, Scale: int(places)})}, true
}

func roundDoublePlaces(a *Args, x float64, places int32) (float64, bool) {
	return roundFloat(a, x, places, halfUpMode)
}

func roundLongPlaces(a *Args, x int64, places int32) (int64, bool) {
	rounded, _ := roundAuto(a, autoNumber{value.Long(x)}, places, halfUpMode)
	if rounded.Kind != schema.Long {
		a.fail(errOverflow)
	}
	return rounded.Int64(), true
}
