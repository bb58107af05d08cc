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
			Name: "PREV", Params: "x[, n]", Help: "What x was in the row before, or n rows before; null if there is no such row.", Example: "PREV(1) IS NULL", Result: "true",
			Forms: shifting(window.Previous), Traits: stateful,
		}, {
			Name: "NEXT", Params: "x[, n]",
			Help:    "What x is in the row after, or n rows after; null if there is no such row. Only pigforeach, pigfilter, FOREACH and FILTER have it, and they then write nothing until the input ends.",
			Example: "NEXT(1) IS NULL", Result: "true", Forms: shifting(window.Next), Traits: Traits{Stateful: true, LooksAhead: true},
		}, {
			Name: "FILL", Params: "x", Help: "x, or if that is null, the last x that was not.", Example: "FILL(2)", Result: "2",
			Forms: forms(Form{Refine: bindFill}.takes(schema.Any)), Traits: stateful,
		}, {
			Name: "ROW_NUMBER", Help: "The number of the row, from 1.", Example: "ROW_NUMBER()", Result: "1",
			Forms: forms(Form{Refine: bindRowNumber}), Traits: stateful,
		}, {
			Name: "RUNNING_SUM", Params: "x", Help: "The sum of x over this row and all rows before it. Nulls are left out, and a condition counts as 1 or 0.",
			Example: "RUNNING_SUM(2)", Result: "2", Traits: stateful,
			Forms: numberForms(Form{Refine: bindRunningSum}.takes(schema.Any), schema.BigInteger, schema.BigDecimal),
		}, {
			Name: "RUNNING_MAX", Params: "x", Help: "The highest number in this row and all rows before it.", Example: "RUNNING_MAX(2)", Result: "2",
			Forms: numberForms(Form{Refine: bindRunningMax}.takes(schema.Any)), Traits: stateful,
		}, {
			Name: "RUNNING_MIN", Params: "x", Help: "The lowest number in this row and all rows before it.", Example: "RUNNING_MIN(2)", Result: "2",
			Forms: numberForms(Form{Refine: bindRunningMin}.takes(schema.Any)), Traits: stateful,
		}, {
			Name: "MOVING_SUM", Params: "x, n", Help: "The sum of x over this row and the n - 1 before it, or as many as there are. Nulls are left out.",
			Example: "MOVING_SUM(2.5, 7)", Result: "2.5", Traits: stateful,
			Forms: numberForms(Form{Refine: bindMovingSum, KeepsType: true}.takes(schema.Any, schema.Any)),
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

// shifting returns the forms of PREV or NEXT.
func shifting(create func(kind schema.Kind, rows int) *window.Func) []Form {
	form := Form{Refine: func(call *Call, form *Form) (err error) {
		rows, t := 1, call.fields()[0].Type
		if len(call.Args) > 1 {
			rows, err = frameRows(call)
		}
		form.setWindow(create(t.Kind, rows), t)
		return err
	}}
	return forms(form.takes(schema.Any), form.takes(schema.Any, schema.Any))
}

// frameRows returns the second argument, which is a number of rows.
func frameRows(call *Call) (int, error) {
	rows, ok := number.ParseDigits(constantText(call, 1))
	if !ok || rows < 1 || rows > window.MaxFrameRows {
		return 0, fmt.Errorf("the number of rows must be a constant from 1 to %d", window.MaxFrameRows)
	}
	return int(rows), nil
}

func bindFill(call *Call, form *Form) error {
	t := call.fields()[0].Type
	form.setWindow(window.Fill(t.Kind), t)
	return nil
}

func bindRowNumber(_ *Call, form *Form) error {
	form.setWindow(window.RowNumber(), schema.Of(schema.Long))
	return nil
}

// setSeries is setWindow for a function of the heavy part.
func (f *Form) setSeries(result schema.Kind, create func(window.Series) *window.Func) error {
	series, err := window.SeriesPart.Get()
	if err == nil {
		f.setWindow(create(series), schema.Of(result))
	}
	return err
}

// runningKind is the kind of a running sum or extreme.
func (f *Form) runningKind() schema.Kind {
	if f.Params[0].Kind == schema.Boolean {
		return schema.Long
	}
	return f.Params[0].Kind
}

func bindRunningSum(call *Call, form *Form) error {
	kind, wrap := form.runningKind(), call.Settings.Properties["pig.overflow"] == "wrap"
	return form.setSeries(kind, func(s window.Series) *window.Func { return s.RunningSum(kind, wrap) })
}

func bindRunningMax(_ *Call, form *Form) error { return bindRunningExtreme(form, 1) }
func bindRunningMin(_ *Call, form *Form) error { return bindRunningExtreme(form, -1) }

func bindRunningExtreme(form *Form, sign int) error {
	kind := form.runningKind()
	return form.setSeries(kind, func(s window.Series) *window.Func { return s.RunningExtreme(kind, sign) })
}

func bindMovingAverage(call *Call, form *Form) error { return bindMoving(call, form, false) }
func bindMovingSum(call *Call, form *Form) error     { return bindMoving(call, form, true) }

func bindMoving(call *Call, form *Form, sums bool) error {
	rows, err := frameRows(call)
	if err != nil {
		return err
	}
	kind, result := form.Params[0].Kind, schema.Double
	isUndeclaredWhole := kind == schema.Boolean || kind == schema.Long && !call.HasWrittenType
	if kind == schema.Auto || isUndeclaredWhole && !call.Settings.Rules.IntegerDivision {
		result = schema.Auto
	}
	return form.setSeries(result, func(s window.Series) *window.Func {
		if sums {
			return s.MovingSum(kind, result, rows)
		}
		return s.MovingAverage(kind, result, rows)
	})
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
	return form.setSeries(schema.Long, func(s window.Series) *window.Func { return s.Session(int64(math.Round(seconds * 1e6))) })
}

// constantText returns argument i as it prints, or "" if it is no constant.
func constantText(call *Call, i int) string {
	if call.Consts[i] == nil {
		return ""
	}
	return call.Consts[i].Text(new(value.Arena))
}
