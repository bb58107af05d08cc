package window

import (
	"math"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

func newRunningExtreme(kind schema.Kind, sign int) *Func {
	return &Func{Parse: numberParser(kind), New: func() State { return &runningExtreme{kind: kind, sign: sign} }}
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
