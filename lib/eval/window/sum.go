package window

import (
	"fmt"
	"slices"
	"unsafe"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/lang/schema"
)

func newRunningSum(kind schema.Kind, wrap bool) *Func {
	return &Func{Parse: numberParser(kind), New: func() State { return &runningSum{kind: kind, wrap: wrap} }}
}

// runningSum keeps a key's sum as one decimal for as long as that is exact, and then as an aggregate.Sum.
type runningSum struct {
	states[subtotal]
	wide []aggregate.Sum
	kind schema.Kind
	wrap bool
}

type subtotal struct {
	// digits is the place in wide if the scale is boxed.
	digits  int64
	scale   int8
	started bool
}

func (r *runningSum) Step(ctx *column.Context, keys []uint32, arg Arg) *column.Column {
	r.prefetch(keys)
	sums := ctx.NewDecimals(len(keys))
	var vals []value.Value
	for i, key := range keys {
		state, digits, scale := &r.of[key], arg.numbers.Digits[i], arg.numbers.Scales[i]
		if !state.started && scale == number.Unread {
			sums.Scales[i] = number.Unread
			continue
		}
		if !state.started {
			*state = subtotal{scale: number.NoPoint, started: true}
		}
		fits := state.scale != boxed && scale != boxed
		if fits && scale != number.Unread {
			digits, scale, fits = addExact(state.digits, state.scale, digits, scale)
			if fits {
				state.digits, state.scale = digits, scale
			}
		}
		if !fits {
			if vals == nil {
				vals = ctx.Values(len(keys))
			}
			vals[i] = r.addWide(ctx, state, arg, i)
		}
		sums.Digits[i], sums.Scales[i] = state.digits, state.scale
	}
	if !slices.ContainsFunc(sums.Scales, func(scale int8) bool { return scale != number.NoPoint }) {
		return longs(ctx, sums.Digits)
	}
	if vals == nil {
		vals = ctx.Values(len(keys))
	}
	for i, scale := range sums.Scales {
		if scale != boxed {
			vals[i] = decimalValue(sums.Digits[i], scale)
		}
	}
	return column.FromValues(ctx, r.kind, vals)
}

func (r *runningSum) addWide(ctx *column.Context, state *subtotal, arg Arg, row int) value.Value {
	if state.scale != boxed {
		sum := aggregate.Sum{Kind: r.kind}
		sum.Add(&ctx.Arena, decimalValue(state.digits, state.scale))
		r.widen(state, sum)
	}
	sum := &r.wide[state.digits]
	sum.Add(&ctx.Arena, arg.number(row))
	total, fits := sum.Total(&ctx.Arena)
	if !fits && !r.wrap && ctx.Err() == nil {
		ctx.Fail(fmt.Errorf("RUNNING_SUM: integer overflow%s", arg.Where(row)))
	}
	return total
}

func (r *runningSum) widen(state *subtotal, sum aggregate.Sum) {
	state.digits, state.scale = int64(len(r.wide)), boxed
	r.wide = append(r.wide, sum)
}

func (r *runningSum) Export(dst []byte, key int) []byte {
	dst = r.states.Export(dst, key)
	if r.of[key].scale == boxed {
		dst = r.wide[r.of[key].digits].Export(dst)
	}
	return dst
}

func (r *runningSum) Import(ctx *column.Context, key int, state string) {
	r.states.Import(ctx, key, state)
	if r.of[key].scale == boxed {
		r.widen(&r.of[key], aggregate.ImportSum(state[unsafe.Sizeof(subtotal{}):]))
	}
}

func (r *runningSum) Bytes() int {
	// The collector lets the heap grow to twice what is in use.
	return r.states.Bytes() + 2*len(r.wide)*int(unsafe.Sizeof(aggregate.Sum{}))
}

func (r *runningSum) Reset() {
	r.states.Reset()
	r.wide = r.wide[:0]
}

func (r *runningSum) Free() {
	r.states.Free()
	r.wide = nil
}
