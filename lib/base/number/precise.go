package number

import "math"

// Precise is a number of about 106 bits: a double, and what rounding left out of it.
// Sums of them all but never show the order in which they were made.
type Precise struct{ High, Low float64 }

// PreciseWhole returns n exactly.
func PreciseWhole(n int64) Precise {
	const lowBits = 1<<32 - 1
	return Precise{High: float64(n &^ lowBits)}.Plus(Precise{High: float64(n & lowBits)})
}

// PlusDouble is Knuth's two-sum.
func (p Precise) PlusDouble(f float64) Precise {
	sum := p.High + f
	taken := sum - p.High
	return Precise{sum, p.Low + ((p.High - (sum - taken)) + (f - taken))}
}

// Plus returns p + q.
func (p Precise) Plus(q Precise) Precise { return Precise{p.High, p.Low + q.Low}.PlusDouble(q.High) }

// Minus returns p - q.
func (p Precise) Minus(q Precise) Precise { return p.Plus(Precise{-q.High, -q.Low}) }

// Times returns p * q.
func (p Precise) Times(q Precise) Precise {
	product := float64(p.High * q.High) // the conversion forbids fusing
	return Precise{product, math.FMA(p.High, q.High, -product) + (p.High*q.Low + p.Low*q.High)}
}

// Normal moves into High all that it can hold, which Times needs after a long sum.
func (p Precise) Normal() Precise { return Precise{High: p.High}.Plus(Precise{High: p.Low}) }

// Rounded returns the nearest double.
func (p Precise) Rounded() float64 {
	if math.IsInf(p.High, 0) {
		return p.High // Low is not a number then
	}
	return p.High + p.Low
}

// Whole undoes PreciseWhole.
func (p Precise) Whole() int64 {
	if p.High == 1<<63 {
		return math.MaxInt64 + int64(p.Low+1)
	}
	return int64(p.High) + int64(p.Low)
}
