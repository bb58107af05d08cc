package aggregate

import (
	"pigpipe/lib/base/decimal"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Sum adds up one series of numbers, for SUM, AVG, RUNNING_SUM and Over. Whole numbers, big numbers and auto decimals
// are exact, and other fractions use compensated summation.
type Sum struct {
	// Kind is the type of the result: long, double, auto, biginteger or bigdecimal.
	Kind schema.Kind
	// Uncompensated rounds after each addition, as Java's + does.
	Uncompensated bool

	whole    wholeTotal
	extra    extraTotal
	decimals number.DecimalSum
	big      *decimal.Decimal
}

// wholeTotal has the low 64 bits of the sum of the whole numbers, and the count of all numbers.
type wholeTotal struct{ sum, count int64 }

// add returns the carry: 1 or -1 if the sum has wrapped around, and else 0.
func (t *wholeTotal) add(more wholeTotal) (carry int32) {
	sum := t.sum + more.sum
	if (sum^more.sum)&(sum^t.sum) < 0 {
		carry = int32(more.sum>>63 | 1)
	}
	t.sum = sum
	t.count += more.count
	return carry
}

type extraTotal struct {
	fractions   number.Precise
	wraps       int32 // the whole sum is this many times 2^64 more than it says
	anyFraction bool
}

func (t *extraTotal) addFraction(f float64) {
	t.fractions, t.anyFraction = t.fractions.PlusDouble(f), true
}

func addBig(arena *value.Arena, sum *decimal.Decimal, v value.Value) *decimal.Decimal {
	v, _ = value.Cast(arena, v, schema.Of(schema.BigDecimal)) // any big number fits
	return sum.Add(v.Decimal())
}

// Add adds a number. It ignores null.
func (s *Sum) Add(arena *value.Arena, v value.Value) {
	if v.IsNull() {
		return
	}
	s.whole.count++
	if v.Kind == schema.Real {
		if d, ok := v.AsDecimal(); ok {
			s.decimals.Add(d)
			return
		}
	}
	switch {
	case v.Kind == schema.BigInteger || v.Kind == schema.BigDecimal:
		if s.big == nil {
			s.big = decimal.FromInt(0)
		}
		s.big = addBig(arena, s.big, v)
	case !v.Kind.IsFraction():
		s.extra.wraps += s.whole.add(wholeTotal{sum: v.Int64()})
	case s.Uncompensated:
		s.extra.fractions.High += v.Float64()
		s.extra.anyFraction = true
	default:
		s.extra.addFraction(v.Float64())
	}
}

// Merge adds the numbers of another sum.
func (s *Sum) Merge(other *Sum) {
	s.extra.wraps += other.extra.wraps + s.whole.add(other.whole)
	s.extra.fractions = s.extra.fractions.Plus(other.extra.fractions)
	s.extra.anyFraction = s.extra.anyFraction || other.extra.anyFraction
	s.decimals.Merge(other.decimals)
	switch {
	case s.big == nil:
		s.big = other.big
	case other.big != nil:
		s.big = s.big.Add(other.big)
	}
}

// Count returns how many numbers were added.
func (s *Sum) Count() int64 { return s.whole.count }

// Total returns the sum, or null for no numbers. If it does not fit in a long, it has wrapped around.
func (s *Sum) Total(arena *value.Arena) (total value.Value, fits bool) {
	switch {
	case s.whole.count == 0:
		return value.Value{}, true
	case s.big != nil:
		total, _ = value.Cast(arena, value.BigDecimal(s.big), schema.Of(s.Kind)) // a sum of bigintegers is whole
		return total, true
	case s.isWhole():
		return value.Long(s.whole.sum), s.extra.wraps == 0
	case s.hasDecimals():
		return s.decimalTotal(), true
	}
	return fraction(s.Kind, s.floatTotal()), true
}

// Mean returns the average of numbers that are not big, or null for none.
func (s *Sum) Mean() value.Value {
	count := s.whole.count
	switch {
	case count == 0:
		return value.Value{}
	case s.isWhole() && s.extra.wraps == 0 && s.whole.sum%count == 0:
		return value.Long(s.whole.sum / count)
	case !s.hasDecimals():
		return fraction(s.Kind, s.floatTotal()/float64(count))
	}
	total := s.decimalTotal()
	if d, ok := total.AsDecimal(); ok {
		return fraction(s.Kind, d.Over(number.Decimal{Digits: count}))
	}
	return fraction(s.Kind, total.Float64()/float64(count))
}

func (s *Sum) hasDecimals() bool { return s.decimals != number.DecimalSum{} }

func (s *Sum) isWhole() bool {
	return !s.extra.anyFraction && !s.hasDecimals() && s.Kind != schema.Double
}

func (s *Sum) floatTotal() float64 {
	carried := number.Precise{High: float64(s.extra.wraps) * (1 << 64)}
	return number.PreciseWhole(s.whole.sum).Plus(carried).Plus(s.extra.fractions).Rounded()
}

func (s *Sum) decimalTotal() value.Value {
	all := s.decimals
	all.Add(number.Decimal{Digits: s.whole.sum})
	all.AddWraps(int64(s.extra.wraps))
	return value.SumOf(all, s.extra.fractions, s.extra.anyFraction)
}
