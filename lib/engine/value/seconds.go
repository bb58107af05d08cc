package value

import (
	"pigpipe/lib/base/number"
	"pigpipe/lib/lang/schema"
)

// Seconds returns so many seconds and nanoseconds as an auto number, which is exact if it fits a decimal.
func Seconds(seconds, nanos int64) Value {
	seconds, nanos = seconds+nanos/1e9, nanos%1e9
	if nanos == 0 {
		return Long(seconds)
	}
	fraction := number.Decimal{Digits: nanos, Scale: 9}
	for fraction.Digits%1000 == 0 {
		fraction = number.Decimal{Digits: fraction.Digits / 1000, Scale: fraction.Scale - 3}
	}
	if sum, fits := fraction.Plus(number.Decimal{Digits: seconds}); fits {
		return Exact(sum)
	}
	return Fraction(schema.Real, float64(seconds)+float64(nanos)/1e9)
}
