package aggregate

import "math"

// precise is a number of about 106 bits: a double, and what rounding left out of it.
// Sums of them all but never show the order in which they were made.
type precise struct{ high, low float64 }

func preciseWhole(n int64) precise {
	const lowBits = 1<<32 - 1
	return precise{high: float64(n &^ lowBits)}.plus(precise{high: float64(n & lowBits)})
}

// plus is Knuth's two-sum.
func (p precise) plus(q precise) precise {
	sum := p.high + q.high
	taken := sum - p.high
	return precise{sum, p.low + q.low + ((p.high - (sum - taken)) + (q.high - taken))}
}

func (p precise) minus(q precise) precise { return p.plus(precise{-q.high, -q.low}) }

func (p precise) times(q precise) precise {
	product := float64(p.high * q.high) // the conversion forbids fusing
	return precise{product, math.FMA(p.high, q.high, -product) + (p.high*q.low + p.low*q.high)}
}

// normal moves into high all that it can hold, which times needs after a long sum.
func (p precise) normal() precise { return precise{high: p.high}.plus(precise{high: p.low}) }

func (p precise) rounded() float64 {
	if math.IsInf(p.high, 0) {
		return p.high // low is not a number then
	}
	return p.high + p.low
}

// whole undoes preciseWhole.
func (p precise) whole() int64 {
	if p.high == 1<<63 {
		return math.MaxInt64 + int64(p.low+1)
	}
	return int64(p.high) + int64(p.low)
}
