package window

import (
	"math"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

var extremePart = heavy.NewPart[func(schema.Kind, int) State]("RUNNING_MAX or RUNNING_MIN", "running_m")

// Register fills the package's heavy part.
func Register() {
	extremePart.Register(func(kind schema.Kind, sign int) State { return &runningExtreme{kind: kind, sign: sign} })
}

// RunningExtreme is RUNNING_MAX for a sign of 1, and RUNNING_MIN for -1, of numbers of the given kind.
func RunningExtreme(kind schema.Kind, sign int) (*Func, error) {
	create, err := extremePart.Get()
	return &Func{Parse: numberParser(kind), New: func() State { return create(kind, sign) }}, err
}

type runningExtreme struct {
	states[partialSum] // of one number, or of none
	kind               schema.Kind
	sign               int
}

func (r *runningExtreme) Step(ctx *column.Context, keys []uint32, arg Arg) *column.Column {
	r.prefetch(keys)
	extremes := ctx.Values(len(keys))
	for i, key := range keys {
		held, v := r.of[key].total(r.kind), arg.number(i)
		isNumber := !v.IsNull() && !(v.Kind.IsFraction() && math.IsNaN(v.Float64()))
		if isNumber && (held.IsNull() || value.Compare(v, held)*r.sign > 0) {
			r.of[key] = partialSum{arg.numbers.Digits[i], 1, arg.numbers.Scales[i]}
			if r.of[key].scale == boxed {
				r.of[key] = inexactSum(v.Float64(), 1)
			}
			held = r.of[key].total(r.kind)
		}
		extremes[i] = held
	}
	return column.FromValues(ctx, r.kind, extremes)
}
