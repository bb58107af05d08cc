package builtin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

func overFuncs() []Func {
	return []Func{{
		Name: "Over", Params: "bag, function[, before, after[, argument, ...]]",
		Help: "A bag with a result for each tuple of an ordered bag, over a window of the rows before and after it (-1 is all; the default is -1, 0). " +
			"The functions are count, sum(TYPE), avg(TYPE), min(TYPE), max(TYPE), row_number, first_value, last_value, lead, lag, rank, dense_rank, " +
			"percent_rank, cume_dist and ntile. A plain sum or avg takes the type of the bag's first field, and is exact for auto decimals. " +
			"DEFINE o Over('name:type') declares the result.",
		Example: `Over(TOBAG(1, 2, 3), "sum(long)")`, Result: "{(1),(3),(6)}",
		Forms: forms(Form{Refine: bindOver, Variadic: true}.takes(schema.Bag, schema.Chararray, schema.Any)),
	}}
}

// The places of Over's arguments, after the bag and the function's name.
const (
	beforeArg = 2 + iota
	afterArg
	firstExtraArg
)

// unbounded is the size of a window that reaches the end of its bag.
const unbounded = -1

// bagWindow is one call of Over on one bag.
type bagWindow struct {
	*Args
	tuples        []value.Value
	before, after int
	extra         []value.Value
}

// windowFunc sets a result for each tuple of a window.
type windowFunc func(w *bagWindow, results []value.Value)

func bindOver(call *Call, form *Form) error {
	if call.Consts[1] == nil {
		return errors.New("the function's name must be a constant")
	}
	input := call.Args[0].Fields.TypeAt(0, call.Untyped())
	compute, natural, err := findWindowFunc(strings.ToLower(call.Consts[1].Str()), input, len(call.Args)-firstExtraArg)
	if err != nil {
		return err
	}
	result, err := overResult(call, natural)
	*form = liftAll(func(a *Args, args []value.Value) (value.Value, bool) {
		w := bagWindow{Args: a, tuples: args[0].Items(), extra: args[min(firstExtraArg, len(args)):]}
		w.before, w.after = w.integer(args, beforeArg, unbounded), w.integer(args, afterArg, 0)
		results, tuples := a.Values(len(w.tuples)), a.Values(len(w.tuples))
		compute(&w, results)
		for i, v := range results {
			if result.Kind == schema.Int && v.Kind == schema.Long && v.Int64() != int64(int32(v.Int64())) {
				a.overflowed()
			}
			if v.Kind != result.Kind {
				results[i] = a.cast(v, result.Kind)
			}
			tuples[i] = value.Tuple(results[i : i+1])
		}
		return value.Bag(tuples), !args[0].IsNull()
	}).takes(schema.Bag, schema.Chararray, schema.Any).gives(schema.BagOf(schema.Schema{result})).seeingNulls()
	return err
}

// overResult reads DEFINE's argument: a type, 'name:type', or 'true' for the type of the bag's first field.
// Pig does not convert results to that type, so neither does this, except between int and long.
func overResult(call *Call, natural schema.Type) (schema.Field, error) {
	if len(call.Ctor) == 0 {
		return schema.Field{Type: schema.Of(call.Untyped())}, nil
	}
	if strings.EqualFold(call.Ctor[0], "true") {
		return schema.Field{Name: call.Args[0].Fields.Label(0) + "_over", Type: natural}, nil
	}
	name, typeName, named := strings.Cut(call.Ctor[0], ":")
	if !named {
		name, typeName = "result", name
	}
	kind, ok := schema.KindNamed(strings.TrimSpace(typeName))
	if !ok {
		return schema.Field{}, fmt.Errorf("%q is not a type", typeName)
	}
	isWhole := func(k schema.Kind) bool { return k == schema.Int || k == schema.Long }
	if natural.Kind.IsUntyped() || kind.IsUntyped() || isWhole(kind) && isWhole(natural.Kind) {
		natural = schema.Of(kind)
	}
	return schema.Field{Name: name, Type: natural}, nil
}

func findWindowFunc(name string, input schema.Type, extras int) (windowFunc, schema.Type, error) {
	whole, fraction := schema.Of(schema.Int), schema.Of(schema.Double)
	if extras < 1 && (name == "ntile" || strings.HasSuffix(name, "rank")) {
		return nil, input, fmt.Errorf("%s needs an argument after the window, as in Over(bag, '%[1]s', -1, -1, 2)", name)
	}
	switch name {
	case "row_number":
		return eachTuple(func(_ *bagWindow, row int) value.Value { return value.Int(int32(row + 1)) }), whole, nil
	case "cume_dist":
		return eachTuple(func(w *bagWindow, row int) value.Value { return value.Double(float64(row+1) / float64(len(w.tuples))) }), fraction, nil
	case "ntile":
		return eachTuple(func(w *bagWindow, row int) value.Value {
			return value.Int(int32(row*min(w.integer(w.extra, 0, 1), len(w.tuples))/len(w.tuples) + 1))
		}), whole, nil
	case "first_value":
		return eachTuple(func(w *bagWindow, row int) value.Value {
			start, _ := w.bounds(row)
			return w.first(start, value.Value{})
		}), input, nil
	case "last_value":
		return eachTuple(func(w *bagWindow, row int) value.Value { _, end := w.bounds(row); return w.first(end-1, value.Value{}) }), input, nil
	case "lead":
		return shifted(1), input, nil
	case "lag":
		return shifted(-1), input, nil
	case "rank":
		return ranks(func(rank, _, _ int) value.Value { return value.Int(int32(rank)) }), whole, nil
	case "dense_rank":
		return ranks(func(_, dense, _ int) value.Value { return value.Int(int32(dense)) }), whole, nil
	case "percent_rank":
		return ranks(func(rank, _, n int) value.Value { return value.Double(float64(rank-1) / float64(n-1)) }), fraction, nil
	}
	return findWindowAggregate(name, input.Kind)
}

func (w *bagWindow) integer(args []value.Value, i, otherwise int) int {
	if i >= len(args) {
		return otherwise
	}
	n, _ := value.Cast(&w.Arena, args[i], schema.Of(schema.Int))
	if n.IsNull() {
		w.fail(fmt.Errorf("%q is not a whole number", args[i]))
		return otherwise
	}
	return int(n.Int64())
}

// bounds returns the window of a row, which may reach outside the bag.
func (w *bagWindow) bounds(row int) (start, end int) {
	start, end = row-w.before, row+w.after+1
	if w.before == unbounded {
		start = 0
	}
	if w.after == unbounded {
		end = len(w.tuples)
	}
	return start, end
}

// first returns the first field of a row.
func (w *bagWindow) first(row int, outside value.Value) value.Value {
	if row < 0 || row >= len(w.tuples) {
		return outside
	}
	return w.tuples[row].Field(0)
}

func eachTuple(f func(w *bagWindow, row int) value.Value) windowFunc {
	return func(w *bagWindow, results []value.Value) {
		for row := range results {
			results[row] = f(w, row)
		}
	}
}

func shifted(direction int) windowFunc {
	return func(w *bagWindow, results []value.Value) {
		distance, outside := direction*w.integer(w.extra, 0, 1), value.Tuple(w.extra).Field(1)
		for row := range results {
			results[row] = w.first(row+distance, outside)
		}
	}
}

func ranks(result func(rank, dense, n int) value.Value) windowFunc {
	return func(w *bagWindow, results []value.Value) {
		positions := w.Rows(len(w.extra))
		for i := range positions {
			at := w.integer(w.extra, i, 0)
			if at < 0 || len(w.tuples) > 0 && at >= len(w.tuples[0].Items()) {
				w.fail(fmt.Errorf("the tuples have no position %d to rank by", at))
				at = 0
			}
			positions[i] = int32(at)
		}
		rank, dense := 0, 0
		for row, tuple := range w.tuples {
			differs := func(at int32) bool { return !value.Equal(tuple.Field(int(at)), w.tuples[row-1].Field(int(at))) }
			if row == 0 || slices.ContainsFunc(positions, differs) {
				rank, dense = row+1, dense+1
			}
			results[row] = result(rank, dense, len(results))
		}
	}
}
