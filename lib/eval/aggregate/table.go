package aggregate

import (
	"errors"
	"fmt"
	"strings"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Func is an aggregate function.
type Func struct {
	Name, Usage, Help string
	// Example is an expression, and Output what it gives.
	Example, Output string
	// Consts is the number of constant arguments after the first.
	Consts int

	bind func(Call) (*Spec, error)
}

var funcs = [...]Func{
	{"AVG", "AVG(numbers)", "The mean of the numbers that are not null.", "AVG({(1),(2),(6)})", "3.0", 0, bindAverage},
	{"CORR", "CORR(x, y)", "Pearson's correlation of two fields, or of a bag of pairs. A pair with a null is left out. Null if either never varies.", "CORR({(1,6),(2,4),(3,2)})", "-1.0", 0, bindCorrelation},
	{"COUNT", "COUNT(bag)", "The number of items whose first field is not null.", "COUNT({(1),(null),(3)})", "2", 0, bindCount},
	{"COUNT_DISTINCT", "COUNT_DISTINCT(values)", "The number of different values that are not null.", "COUNT_DISTINCT({(1),(2),(1)})", "2", 0, bindCountDistinct},
	{"COUNT_STAR", "COUNT_STAR(bag)", "The number of items, null or not.", "COUNT_STAR({(1),(null),(3)})", "3", 0, bindCountStar},
	{"FIRST", "FIRST(values)", "The first value that is not null, in input order.", "FIRST({(4),(9),(2)})", "4", 0, bindFirst},
	{"LAST", "LAST(values)", "The last value that is not null, in input order.", "LAST({(4),(9),(2)})", "2", 0, bindLast},
	{"MAX", "MAX(values)", "The highest number, text or datetime.", "MAX({(4),(9),(2)})", "9", 0, bindMax},
	{"MEDIAN", "MEDIAN(numbers)", "The middle number, or the mean of the two in the middle.", "MEDIAN({(1),(2),(3),(10)})", "2.5", 0, bindMedian},
	{"MIN", "MIN(values)", "The lowest number, text or datetime.", "MIN({(4),(9),(2)})", "2", 0, bindMin},
	{"PERCENTILE", "PERCENTILE(numbers, percent)", "The exact percentile, from 0 to 100, interpolated between neighbours.", "PERCENTILE({(10),(20)}, 25)", "12.5", 1, bindPercentile},
	{"STDDEV", "STDDEV(numbers)", "The standard deviation of a sample; null for fewer than two numbers.", "STDDEV({(1),(2.5),(4)})", "1.5", 0, bindDeviation},
	{"SUM", "SUM(numbers)", "The sum of the numbers that are not null.", "SUM({(1),(2),(6)})", "9", 0, bindSum},
	{"VARIANCE", "VARIANCE(numbers)", "The variance of a sample; null for fewer than two numbers.", "VARIANCE({(1),(2.5),(4)})", "2.25", 0, bindVariance},
}

// TakesPairs reports whether the accumulator takes tuples of two values, which a call may give as two arguments.
func (f *Func) TakesPairs() bool { return f.Name == "CORR" }

// Names returns the names of the aggregates in alphabetical order.
func Names() []string {
	names := make([]string, len(funcs))
	for i := range funcs {
		names[i] = funcs[i].Name
	}
	return names
}

// Lookup returns the aggregate of that name. It also knows the names of Pig's classes
// for one type, such as LongSum and StringMax.
func Lookup(name string) (*Func, bool) {
	for _, prefix := range [...]string{"Int", "Long", "Float", "Double", "BigInteger", "BigDecimal", "String", "DateTime"} {
		rest, found := strings.CutPrefix(name, prefix)
		numeric := prefix != "String" && prefix != "DateTime"
		if found && (rest == "Min" || rest == "Max" || numeric && (rest == "Sum" || rest == "Avg")) {
			name = strings.ToUpper(rest)
		}
	}
	for i := range funcs {
		if funcs[i].Name == name {
			return &funcs[i], true
		}
	}
	return nil, false
}

// Bind checks a call's types, and chooses its accumulator.
func (f *Func) Bind(call Call) (*Spec, error) {
	if len(call.Consts) != f.Consts {
		return nil, fmt.Errorf("%s is called as %s", f.Name, f.Usage)
	}
	if call.Text == "" {
		call.Text = f.Name
	}
	if call.Arg.Kind == schema.Null {
		call.Arg = schema.Of(schema.Bytearray)
	}
	spec, err := f.bind(call)
	if err != nil {
		return nil, fmt.Errorf("%s %w", f.Name, err)
	}
	return spec, nil
}

func bindCount(call Call) (*Spec, error) {
	return &Spec{Param: call.Arg, Result: schema.Of(schema.Long), Counts: true, New: func() Accumulator { return &counter{} }}, nil
}

func bindCountStar(Call) (*Spec, error) { return bindCount(Call{}) }

func bindCountDistinct(call Call) (*Spec, error) {
	spec, err := bindCount(call)
	spec.Distinct = true
	return spec, err
}

func bindSum(call Call) (*Spec, error)     { return bindTotal(call, false) }
func bindAverage(call Call) (*Spec, error) { return bindTotal(call, true) }

func bindTotal(call Call, average bool) (*Spec, error) {
	param, result := call.Arg.Kind, call.Arg.Kind
	switch param {
	case schema.Auto:
	case schema.Int, schema.Long:
		result = schema.Long
		if average {
			result = schema.Double
		}
	case schema.Float, schema.Double, schema.Bytearray:
		param, result = schema.Double, schema.Double
	case schema.BigInteger, schema.BigDecimal:
		if average {
			result = schema.BigDecimal
		}
		return &Spec{Param: call.Arg, Result: schema.Of(result), New: func() Accumulator { return &bigTotal{result: result, average: average} }}, nil
	default:
		return nil, needsNumbers(call)
	}
	create := func() Accumulator { return &total{call: call, result: result, average: average} }
	return &Spec{Param: schema.Of(param), Result: schema.Of(result), New: create}, nil
}

func needsNumbers(call Call) error { return fmt.Errorf("needs numbers, not %s", call.Arg.Kind) }

func bindMax(call Call) (*Spec, error) { return bindExtreme(call, highest) }
func bindMin(call Call) (*Spec, error) { return bindExtreme(call, lowest) }

func bindExtreme(call Call, wanted end) (*Spec, error) {
	kind := call.Arg.Kind
	if kind == schema.Bytearray {
		kind = schema.Double
	}
	if kind.IsNested() || kind == schema.Boolean && call.StrictTypes {
		return nil, fmt.Errorf("needs numbers, text or datetimes, not %s", kind)
	}
	if kind == schema.Auto {
		return bindAutoExtreme(call, wanted), nil
	}
	create := func() Accumulator { return &chooser{kind: kind, wanted: wanted} }
	if kind <= schema.Double {
		create = func() Accumulator { return &extreme{kind: kind, wanted: wanted} }
	}
	return &Spec{Param: schema.Of(kind), Result: schema.Of(kind), New: create}, nil
}

func bindFirst(call Call) (*Spec, error) { return bindByPosition(call, lowest), nil }
func bindLast(call Call) (*Spec, error)  { return bindByPosition(call, highest), nil }

func bindByPosition(call Call, wanted end) *Spec {
	create := func() Accumulator { return &chooser{kind: call.Arg.Kind, wanted: wanted, byPosition: true} }
	return &Spec{Param: call.Arg, Result: call.Arg, Positional: true, New: create}
}

// statistic returns the types of an aggregate that gives a fraction: auto for auto, and else a double.
func statistic(call Call) (*Spec, error) {
	kind := call.Arg.Kind
	switch {
	case kind == schema.Auto:
		return &Spec{Param: call.Arg, Result: call.Arg}, nil
	case kind.IsNumber() || kind == schema.Bytearray:
		return &Spec{Param: schema.Of(schema.Double), Result: schema.Of(schema.Double)}, nil
	}
	return nil, needsNumbers(call)
}

func bindVariance(call Call) (*Spec, error)  { return bindSpread(call, false) }
func bindDeviation(call Call) (*Spec, error) { return bindSpread(call, true) }

func bindSpread(call Call, root bool) (*Spec, error) {
	spec, err := statistic(call)
	if err == nil {
		spec.New = func() Accumulator { return &spread{result: spec.Result.Kind, root: root} }
	}
	return spec, err
}

func bindMedian(call Call) (*Spec, error) { return bindRank(call, 50) }

func bindPercentile(call Call) (*Spec, error) {
	percent, ok := value.Cast(&value.Arena{}, call.Consts[0], schema.Of(schema.Double))
	inRange := ok && !percent.IsNull() && percent.Float64() >= 0 && percent.Float64() <= 100
	if !inRange {
		return nil, errors.New("needs a percentage from 0 to 100")
	}
	return bindRank(call, percent.Float64())
}

func bindRank(call Call, percent float64) (*Spec, error) {
	spec, err := statistic(call)
	if err == nil {
		spec.New = func() Accumulator { return &percentile{result: spec.Result.Kind, percent: percent} }
	}
	return spec, err
}
