package builtin

import (
	"errors"
	"fmt"
	"math"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/window"
	"pigpipe/lib/lang/schema"
)

// windowFuncs look at other rows: at those of the same key under --by, and else at all.
func windowFuncs() []Func {
	stateful := Traits{Stateful: true}
	return []Func{
		{
			Name: "PREV", Params: "x", Help: "What x was in the row before; null in the first row.", Example: "PREV(1) IS NULL", Result: "true",
			Forms: forms(carrying(window.Previous)), Traits: stateful,
		}, {
			Name: "NEXT", Params: "x", Help: "What x is in the row after; null in the last row. Only pigforeach and pigfilter have it, and they then write nothing until the input ends.",
			Example: "NEXT(1) IS NULL", Result: "true", Forms: forms(carrying(window.Next)), Traits: stateful,
		}, {
			Name: "FILL", Params: "x", Help: "x, or if that is null, the last x that was not.", Example: "FILL(2)", Result: "2",
			Forms: forms(carrying(window.Fill)), Traits: stateful,
		}, {
			Name: "ROW_NUMBER", Help: "The number of the row, from 1.", Example: "ROW_NUMBER()", Result: "1",
			Forms: forms(Form{Refine: bindRowNumber}), Traits: stateful,
		}, {
			Name: "RUNNING_SUM", Params: "x", Help: "The sum of x over this row and all rows before it. Nulls are left out, and a condition counts as 1 or 0.",
			Example: "RUNNING_SUM(2)", Result: "2", Traits: stateful,
			Forms: numberForms(Form{Refine: bindRunningSum}.takes(schema.Any), schema.BigInteger, schema.BigDecimal),
		}, {
			Name: "MOVING_AVG", Params: "x, n", Help: "The mean of x over this row and the n - 1 before it, or as many as there are. Nulls are left out.",
			Example: "MOVING_AVG(2.5, 7)", Result: "2.5", Traits: stateful,
			Forms: numberForms(Form{Refine: bindMovingAverage, KeepsType: true}.takes(schema.Any, schema.Any)),
		}, {
			Name: "SESSION", Params: "time, gap",
			Help:    `The number of the session, from 1. A new one starts after a pause of more than the gap, such as "30m" or a number of seconds. The rows must be in time order.`,
			Example: `SESSION("2024-03-04T09:00:00Z", "30m")`, Result: "1",
			Forms: forms(Form{Refine: bindSession}.takes(schema.Any, schema.Any)), Traits: stateful,
		},
	}
}

// numberForms returns a copy of a form for each kind of first argument that adds up.
func numberForms(form Form, more ...schema.Kind) (all []Form) {
	for _, kind := range append([]schema.Kind{schema.Long, schema.Double, schema.Auto, schema.Boolean}, more...) {
		form.Params = append([]schema.Type{schema.Of(kind)}, form.Params[1:]...)
		all = append(all, form)
	}
	return all
}

// setWindow makes the form a window function. Its kernel is for rows that have no keys.
func (f *Form) setWindow(w *window.Func, result schema.Type) {
	state := w.New()
	f.window, f.Result.Type = w, result
	f.Kernel = func(a *Args) *column.Column {
		var arg *column.Column
		if len(a.call.Args) > 0 {
			arg = a.Column(0)
		}
		keys := aggregate.Groups(a.Context, a.N)
		clear(keys)
		state.Grow(1)
		return state.Step(a.Context, keys, w.Prepare(a.Context, arg))
	}
}

// Window returns the function as one that keeps a state for each key, or nil if it is no window function.
// Its argument is the first.
func (b *Bound) Window() *window.Func { return b.form.window }

func carrying(create func(schema.Kind) *window.Func) Form {
	return Form{Refine: func(call *Call, form *Form) error {
		t := call.fields()[0].Type
		form.setWindow(create(t.Kind), t)
		return nil
	}}.takes(schema.Any)
}

func bindRowNumber(_ *Call, form *Form) error {
	form.setWindow(window.RowNumber(), schema.Of(schema.Long))
	return nil
}

func bindRunningSum(call *Call, form *Form) error {
	kind := form.Params[0].Kind
	if kind == schema.Boolean {
		kind = schema.Long
	}
	form.setWindow(window.RunningSum(kind, call.Settings.Properties["pig.overflow"] == "wrap"), schema.Of(kind))
	return nil
}

func bindMovingAverage(call *Call, form *Form) error {
	rows, ok := number.ParseDigits(constantText(call, 1))
	if !ok || rows < 1 || rows > window.MaxFrameRows {
		return fmt.Errorf("the number of rows must be a constant from 1 to %d", window.MaxFrameRows)
	}
	kind, result := form.Params[0].Kind, schema.Double
	isUndeclaredWhole := kind == schema.Boolean || kind == schema.Long && !call.HasWrittenType
	if kind == schema.Auto || isUndeclaredWhole && !call.Settings.Rules.IntegerDivision {
		result = schema.Auto
	}
	form.setWindow(window.MovingAverage(kind, result, int(rows)), schema.Of(result))
	return nil
}

func bindSession(call *Call, form *Form) error {
	kind := call.Args[0].Kind
	if kind.IsNested() || kind == schema.Boolean {
		return fmt.Errorf("the first argument must be a time, and is %s", column.Article(kind))
	}
	text := constantText(call, 1)
	_, seconds, class := number.ParseAuto(text)
	if class == number.None {
		period, _ := datetime.ParseBucket(text) // no time at all, if it fails
		seconds = float64(period.Millis) / datetime.Second
	}
	if !(seconds > 0 && seconds < 1e12) {
		return errors.New(`the gap must be a constant: a count and one of the units ms, s, m, h, d and w, as in "30m", or a number of seconds`)
	}
	form.setWindow(window.Session(int64(math.Round(seconds*1e6))), schema.Of(schema.Long))
	return nil
}

// constantText returns argument i as it prints, or "" if it is no constant.
func constantText(call *Call, i int) string {
	if call.Consts[i] == nil {
		return ""
	}
	return call.Consts[i].Text(new(value.Arena))
}
