package aggregate

import (
	"encoding/binary"
	"fmt"
	"math"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// total is SUM and AVG of all but big numbers. It keeps the parts of each group's Sum in separate arrays, to save memory.
// Whole numbers have a carry, so that only a result can overflow, and never a partial sum that depends on the threads.
type total struct {
	states[wholeTotal]
	// The other parts stay empty until some group needs them.
	// scaled has the decimals that fit 64 bits at one scale, and their count. decimals has the rest.
	scaled   states[wholeTotal]
	scale    int
	extras   states[extraTotal]
	decimals states[number.DecimalSum]

	call    Call
	result  schema.Kind
	average bool
}

func (t *total) extra(group uint32) *extraTotal {
	if int(group) >= len(t.extras.of) {
		t.extras.Grow(len(t.of))
	}
	return &t.extras.of[group]
}

func (t *total) decimal(group uint32) *number.DecimalSum {
	if int(group) >= len(t.decimals.of) {
		t.decimals.Grow(len(t.of))
	}
	return &t.decimals.of[group]
}

func (t *total) Add(ctx *column.Context, rows Rows) {
	if rows.Arg.MayHaveFractions() {
		if decimals, ok := column.ExactNumbers(ctx, rows.Arg); ok {
			t.addDecimals(rows.Groups, decimals)
			return
		}
	}
	arg := numbers(ctx, rows.Arg)
	t.prefetch(rows.Groups)
	if arg.Ints != nil && arg.Nulls == nil {
		totals, ints := t.of, arg.Ints[:len(rows.Groups)]
		for i, group := range rows.Groups {
			state, n := &totals[group], ints[i]
			sum := state.sum + n
			if (sum^n)&(sum^state.sum) >= 0 {
				state.sum = sum
				state.count++
			} else {
				t.addWhole(group, wholeTotal{n, 1})
			}
		}
		return
	}
	t.extras.prefetch(rows.Groups)
	if arg.Floats != nil && arg.Nulls == nil {
		t.addFractions(rows.Groups, arg.Floats)
		return
	}
	if arg.Kind == schema.Any {
		if decimals, ok := column.ExactNumbers(ctx, arg); ok {
			t.addDecimals(rows.Groups, decimals)
			return
		}
	}
	t.scaled.prefetch(rows.Groups)
	for i, group := range rows.Groups {
		v := arg.Value(i)
		switch {
		case v.Kind.IsFraction():
			if v.Kind == schema.Real {
				if d, ok := v.AsDecimal(); ok {
					t.addDecimal(group, d, 1)
					continue
				}
			}
			t.of[group].count++
			t.extra(group).addFraction(v.Float64())
		case !v.IsNull():
			t.addWhole(group, wholeTotal{v.Int64(), 1})
		}
	}
}

func (t *total) addFractions(groups []uint32, floats []float64) {
	t.extras.Grow(len(t.of))
	totals, extras, floats := t.of, t.extras.of, floats[:len(groups)]
	if t.addInLanes(groups, floats) {
		return
	}
	for i, group := range groups {
		totals[group].count++
		extras[group].addFraction(floats[i])
	}
}

// addInLanes lets the rows take turns at several sums, since among few groups each addition would wait for the one before.
// It adds nothing, and reports false, if that does not pay or a lane overflows, which the rows in order need not.
func (t *total) addInLanes(groups []uint32, floats []float64) bool {
	const fewGroups, lanes = 16, 4
	if len(t.of) > fewGroups || len(groups) < 8*fewGroups*lanes {
		return false
	}
	var partial [fewGroups * lanes]struct {
		sum   number.Precise
		count int64
	}
	floats = floats[:len(groups)]
	for i, group := range groups {
		p := &partial[(uint(group)*lanes+uint(i)%lanes)%uint(len(partial))]
		p.sum, p.count = p.sum.PlusDouble(floats[i]), p.count+1
	}
	for _, p := range partial {
		if !(math.Abs(p.sum.High) < math.MaxFloat64/lanes) {
			return false
		}
	}
	for i, p := range partial {
		if p.count > 0 {
			extra := &t.extras.of[i/lanes]
			extra.fractions, extra.anyFraction = extra.fractions.Plus(p.sum), true
			t.of[i/lanes].count += p.count
		}
	}
	return true
}

func (t *total) addDecimals(groups []uint32, decimals number.Decimals) {
	t.scaled.Grow(len(t.of))
	t.scaled.prefetch(groups)
	totals, digits, scales := t.scaled.of, decimals.Digits[:len(groups)], decimals.Scales[:len(groups)]
	for i, group := range groups {
		state, n, scale := &totals[group], digits[i], int(scales[i])
		// 12.5 among numbers such as 12.25 takes the same branch as they do.
		aligned, fits := number.Decimal{Digits: n, Scale: scale}.NearbyDigitsAt(t.scale)
		sum := state.sum + aligned
		switch {
		case fits && (sum^aligned)&(sum^state.sum) >= 0:
			state.sum = sum
			state.count++
		case scale == number.NoPoint:
			t.addWhole(group, wholeTotal{n, 1})
		case scale != number.Unread:
			t.addDecimal(group, number.Decimal{Digits: n, Scale: scale}, 1)
		}
	}
}

// maxSharedScale leaves the scaled sums room for their whole parts.
const maxSharedScale = 12

// addDecimal adds d, which is the sum of count numbers.
func (t *total) addDecimal(group uint32, d number.Decimal, count int64) {
	if d.Scale > t.scale && d.Scale <= maxSharedScale {
		t.rescale(d.Scale)
	}
	if int(group) >= len(t.scaled.of) {
		t.scaled.Grow(len(t.of))
	}
	state := &t.scaled.of[group]
	state.count += count
	digits, fits := d.DigitsAt(t.scale)
	sum := state.sum + digits
	if fits && (sum^digits)&(sum^state.sum) >= 0 {
		state.sum = sum
		return
	}
	t.decimal(group).Add(d)
}

func (t *total) rescale(scale int) {
	for group := range t.scaled.of {
		state := &t.scaled.of[group]
		d := number.Decimal{Digits: state.sum, Scale: t.scale}
		digits, fits := d.DigitsAt(scale)
		if !fits {
			t.decimal(uint32(group)).Add(d)
			digits = 0
		}
		state.sum = digits
	}
	t.scale = scale
}

func (t *total) addWhole(group uint32, more wholeTotal) {
	carry := t.of[group].add(more)
	if carry != 0 {
		t.extra(group).wraps += carry
	}
}

// An exported total starts with a byte of these flags. Then come its count, its sum, and the further states.
const (
	hasFractions = 1 << iota
	hasWraps
	hasDecimals
	// isScaled says that the sum is a scaled one, whose scale is in the bits from scaleShift up.
	isScaled
	scaleShift = iota
)

// Export keeps the state short, since each of millions of groups may have one in the sorter.
func (t *total) Export(dst []byte, group int) []byte {
	state, scaled, extra, decimals := t.of[group], t.scaled.at(group), t.extras.at(group), t.decimals.at(group)
	flags := 0
	if scaled.count > 0 && state.count == 0 {
		state, flags = scaled, isScaled|t.scale<<scaleShift
	} else if scaled.count > 0 {
		state.count += scaled.count
		decimals.Add(number.Decimal{Digits: scaled.sum, Scale: t.scale})
	}
	flags |= number.Bit(extra.anyFraction)*hasFractions | number.Bit(extra.wraps != 0)*hasWraps | number.Bit(decimals != number.DecimalSum{})*hasDecimals
	dst = binary.AppendVarint(binary.AppendUvarint(append(dst, byte(flags)), uint64(state.count)), state.sum)
	if flags&hasFractions != 0 {
		dst = put(dst, &extra.fractions)
	}
	if flags&hasWraps != 0 {
		dst = put(dst, &extra.wraps)
	}
	if flags&hasDecimals != 0 {
		dst = put(dst, &decimals)
	}
	return dst
}

func (t *total) Import(_ *column.Context, groups []uint32, states []string) {
	for i, group := range groups {
		state := &states[i]
		flags := take[byte](state)
		count, zigzag := int64(takeUvarint(state)), takeUvarint(state)
		sum := int64(zigzag>>1 ^ -(zigzag & 1))
		if flags&isScaled != 0 {
			t.addDecimal(group, number.Decimal{Digits: sum, Scale: int(flags >> scaleShift)}, count)
		} else {
			t.addWhole(group, wholeTotal{sum, count})
		}
		if flags&hasFractions != 0 {
			extra := t.extra(group)
			extra.fractions, extra.anyFraction = extra.fractions.Plus(take[number.Precise](state)), true
		}
		if flags&hasWraps != 0 {
			t.extra(group).wraps += take[int32](state)
		}
		if flags&hasDecimals != 0 {
			t.decimal(group).Merge(take[number.DecimalSum](state))
		}
	}
}

func (t *total) Results(ctx *column.Context, start, end int) *column.Column {
	if len(t.scaled.of) > 0 || len(t.extras.of) > 0 || len(t.decimals.of) > 0 || t.average || t.result == schema.Double {
		return results(ctx, t.result, start, end, func(group int) value.Value { return t.value(ctx, group) })
	}
	sums := ctx.New(schema.Long, end-start)
	for i, state := range t.of[start:end] {
		sums.Ints[i] = state.sum
		if state.count == 0 {
			sums.SetNull(ctx, i)
		}
	}
	return sums
}

func (t *total) value(ctx *column.Context, group int) value.Value {
	scaled := t.scaled.at(group)
	d := number.Decimal{Digits: scaled.sum, Scale: t.scale}
	if d.Digits != 0 && t.of[group].count == 0 && len(t.decimals.of) == 0 {
		// The scaled sum is all there is.
		shortest, fits := d.Shortest()
		if fits && t.average {
			return fraction(t.result, shortest.Over(number.Decimal{Digits: scaled.count}))
		}
		if fits {
			return value.Exact(shortest)
		}
	}
	sum := Sum{Kind: t.result, whole: t.of[group], extra: t.extras.at(group), decimals: t.decimals.at(group)}
	if scaled.count > 0 {
		sum.whole.count += scaled.count
		sum.decimals.Add(d)
	}
	if t.average {
		return sum.Mean()
	}
	result, fits := sum.Total(&ctx.Arena)
	if !fits && !t.call.Wrap {
		ctx.Fail(fmt.Errorf("integer overflow in %s: the sum does not fit in 64 bits; cast to double or biginteger", t.call.Text))
	}
	return result
}

func (t *total) Bytes() int {
	return t.states.Bytes() + t.scaled.Bytes() + t.extras.Bytes() + t.decimals.Bytes()
}

func (t *total) Reset() {
	t.states.Reset()
	t.scaled.Reset()
	t.scale = 0
	t.extras.Reset()
	t.decimals.Reset()
}

func (t *total) Free() {
	t.states.Free()
	t.scaled.Free()
	t.extras.Free()
	t.decimals.Free()
}
