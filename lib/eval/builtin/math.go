package builtin

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"pigpipe/lib/base/decimal"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

func ofDouble(name, help, argument, result string, f func(float64) float64) Func {
	return Func{Name: name, Params: "x", Help: help, Example: name + "(" + argument + ")", Result: result, Forms: forms(pure1(f))}
}

func mathFuncs() []Func {
	return []Func{
		{
			Name: "ABS", Aliases: []string{"IntAbs", "LongAbs", "FloatAbs", "DoubleAbs", "BigIntegerAbs", "BigDecimalAbs"},
			Params: "x", Help: "The number without its sign.", Example: "ABS(-3)", Result: "3",
			Forms: forms(
				pure1(math.Abs), pure1(func(x float32) float32 { return max(x, -x) }), lift1(absWhole[int32]), lift1(absWhole[int64]), lift1(absAuto),
				pure1(absBig).takes(schema.BigInteger).gives(schema.Of(schema.BigInteger)),
				pure1(absBig).takes(schema.BigDecimal).gives(schema.Of(schema.BigDecimal)),
			),
		},
		{
			Name: "CEIL", Params: "x", Help: "The least whole number that is not below x.", Example: "CEIL(2.1)", Result: "3.0",
			Forms: forms(pure1(math.Ceil), wholeOfAuto(math.Ceil)),
		},
		{
			Name: "FLOOR", Params: "x", Help: "The greatest whole number that is not above x.", Example: "FLOOR(-2.1)", Result: "-3.0",
			Forms: forms(pure1(math.Floor), wholeOfAuto(math.Floor)),
		},
		{
			Name: "ROUND", Aliases: []string{"FloatRound", "DoubleRound"},
			Params: "x[, places]", Help: "The nearest whole number, where a half goes up. With places, x to so many decimal places, where a half goes away from zero.", Example: "ROUND(2.5)", Result: "3",
			Forms: forms(
				pure1(func(x float64) int64 { return number.Truncate(roundHalfUp(x)) }),
				pure1(func(x float32) int32 { return int32(number.TruncateInt(roundHalfUp(float64(x)))) }),
				wholeOfAuto(roundHalfUp),
				lift2(roundLongPlaces), lift2(roundDoublePlaces), lift2(roundPlaces),
			),
		},
		{
			Name: "ROUND_TO", Aliases: []string{"FloatRoundTo", "DoubleRoundTo"}, Params: "x, places[, mode]",
			Help:    "x to so many decimal places. The modes are Java's: 0 up, 1 down, 2 ceiling, 3 floor, 4 half up, 5 half down, 6 half even (the default).",
			Example: "ROUND_TO(3.14159, 2)", Result: "3.14",
			Forms: forms(
				lift2(halfEvenOf(roundFloat[float64])), lift2(halfEvenOf(roundFloat[float32])), lift2(halfEvenOf(roundAuto)),
				lift3(roundFloat[float64]), lift3(roundFloat[float32]), lift3(roundAuto),
			),
		},
		ofDouble("SQRT", "The square root.", "2.25", "1.5", math.Sqrt),
		ofDouble("CBRT", "The cube root.", "27", "3.0", math.Cbrt),
		{
			Name: "POW", Params: "x, power", Help: "x raised to the power.", Example: "POW(2, 10)", Result: "1024.0",
			Forms: forms(pure2(math.Pow)),
		},
		ofDouble("EXP", "e raised to the power x.", "0", "1.0", math.Exp),
		ofDouble("LOG", "The natural logarithm.", "1", "0.0", naturalLog),
		ofDouble("LOG10", "The logarithm to base 10.", "1000", "3.0", log10),
		ofDouble("SIN", "The sine of an angle in radians.", "0", "0.0", math.Sin),
		ofDouble("COS", "The cosine of an angle in radians.", "0", "1.0", math.Cos),
		ofDouble("TAN", "The tangent of an angle in radians.", "0", "0.0", math.Tan),
		ofDouble("ASIN", "The angle, in radians, whose sine is x.", "1", "1.5707963267948966", math.Asin),
		ofDouble("ACOS", "The angle, in radians, whose cosine is x.", "-1", "3.141592653589793", math.Acos),
		ofDouble("ATAN", "The angle, in radians, whose tangent is x.", "1", "0.7853981633974483", math.Atan),
		{
			Name: "ATAN2", Params: "y, x", Help: "The angle of the point (x, y), in radians.", Example: "ATAN2(0, -1)", Result: "3.141592653589793",
			Forms: forms(pure2(math.Atan2)),
		},
		ofDouble("SINH", "The hyperbolic sine.", "0", "0.0", math.Sinh),
		ofDouble("COSH", "The hyperbolic cosine.", "0", "1.0", math.Cosh),
		ofDouble("TANH", "The hyperbolic tangent.", "0", "0.0", math.Tanh),
		{
			Name: "RANDOM", Help: "A random number from 0 up to 1. DEFINE r RANDOM('seed') gives Java's sequence for a seed.", Example: "RANDOM()",
			Forms:  forms(lift0(func(*Args) (float64, bool) { return rand.Float64(), true }).refinedBy(seedRandom)),
			Traits: Traits{Random: true},
		},
	}
}

func absWhole[T int32 | int64](a *Args, x T) (T, bool) {
	x = max(x, -x)
	if x < 0 {
		a.overflowed()
	}
	return x, true
}

func absAuto(a *Args, x autoNumber) (autoNumber, bool) {
	if x.Kind == schema.Real {
		if d, ok := x.AsDecimal(); ok {
			return autoNumber{value.Exact(number.Decimal{Digits: max(d.Digits, -d.Digits), Scale: d.Scale})}, true
		}
		return autoReal(math.Abs(x.Float64())), true
	}
	n, ok := absWhole(a, x.Int64())
	return autoNumber{value.Long(n)}, ok
}

func absBig(x value.Value) value.Value {
	if x.Kind == schema.BigInteger {
		return value.BigInteger(new(big.Int).Abs(x.BigInt()))
	}
	return value.BigDecimal(&decimal.Decimal{Digits: new(big.Int).Abs(x.Decimal().Digits), Exponent: x.Decimal().Exponent})
}

// wholeOfAuto is the form of a rounding function that leaves all 64 bits of a whole number as they are.
func wholeOfAuto(round func(float64) float64) Form {
	return pure1(func(x autoNumber) autoNumber {
		if x.Kind == schema.Long {
			return x
		}
		return autoWhole(round(x.Float64()))
	})
}

func roundHalfUp(x float64) float64 {
	down := math.Floor(x)
	if x-down >= 0.5 {
		return down + 1
	}
	return down
}

// splitLog returns the natural logarithm of x as twos * ln 2 + rest, with rest near zero.
func splitLog(x float64) (twos, rest float64) {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	return float64(exponent), math.Log(fraction)
}

// naturalLog corrects math.Log, which on amd64 is wrong for subnormal numbers.
func naturalLog(x float64) float64 {
	if x >= 0x1p-1022 {
		return math.Log(x)
	}
	twos, rest := splitLog(x)
	return twos*math.Ln2 + rest
}

// log10 keeps the last digit, which math.Log10 loses, and is exact for powers of ten.
func log10(x float64) float64 {
	// The head has so few bits that its product with any exponent is exact.
	const head = 0x1.34413508p-2
	const tail = math.Ln2/math.Ln10 - head
	twos, rest := splitLog(x)
	estimate := twos*head + (twos*tail + rest/math.Ln10)
	whole := math.Round(estimate)
	if math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return estimate
}

// seedRandom follows the generator that java.util.Random specifies.
func seedRandom(call *Call, form *Form) error {
	if len(call.Ctor) == 0 {
		return nil
	}
	seed, ok := number.ParseDigits(call.Ctor[0])
	if !ok {
		return fmt.Errorf("the seed %q is not a whole number", call.Ctor[0])
	}
	const multiplier = 0x5deece66d
	seed ^= multiplier
	next := func(bits int) int64 {
		seed = (seed*multiplier + 11) & (1<<48 - 1)
		return seed >> (48 - bits)
	}
	*form = lift0(func(*Args) (float64, bool) { return float64(next(26)<<27+next(27)) / (1 << 53), true }).sequential()
	return nil
}
