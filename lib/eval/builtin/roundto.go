package builtin

import (
	"cmp"
	"fmt"
	"math"

	"pigpipe/lib/base/decimal"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

const (
	halfEvenMode = int32(decimal.HalfEven)
	halfUpMode   = int32(decimal.HalfUp)
	exactMode    = 7 // rounding must change nothing
)

func halfEvenOf[T any](round func(*Args, T, int32, int32) (T, bool)) func(*Args, T, int32) (T, bool) {
	return func(a *Args, x T, places int32) (T, bool) { return round(a, x, places, halfEvenMode) }
}

// pastEveryDouble is more digits than any double has before its point.
const pastEveryDouble = 400

func (a *Args) isRoundingMode(mode int32) bool {
	if mode < 0 || mode > exactMode {
		a.fail(fmt.Errorf("the rounding mode is %d, and must be from 0 to %d", mode, exactMode))
		return false
	}
	return true
}

func inexact(x any, places int32) error {
	return fmt.Errorf("%v has more than %d places, which mode %d forbids", x, places, exactMode)
}

// roundAuto keeps all 64 bits of a whole number.
func roundAuto(a *Args, x autoNumber, places, mode int32) (autoNumber, bool) {
	if x.Kind != schema.Long {
		rounded, ok := roundFloat(a, x.Float64(), places, mode)
		return autoReal(rounded), ok
	}
	isValid := a.isRoundingMode(mode)
	if !isValid || places >= 0 {
		return x, isValid
	}
	if short, ok := roundShort(float64(x.Int64()), places, min(mode, halfEvenMode)); ok && mode != exactMode && math.Abs(short) <= 1e18 {
		return autoNumber{value.Long(int64(short))}, true
	}
	exact := decimal.FromInt(x.Int64())
	rounded := exact.Round(-max(places, -pastEveryDouble), decimal.Rounding(min(mode, halfEvenMode)))
	if mode == exactMode && rounded.Cmp(exact) != 0 {
		a.fail(inexact(x.Int64(), places))
	}
	whole := rounded.Whole()
	if whole.IsInt64() {
		return autoNumber{value.Long(whole.Int64())}, true
	}
	nearest, _ := whole.Float64()
	return autoReal(nearest), true
}

// roundFloat rounds the decimal that x prints as, and not the binary fraction, so 2.675 is a tie.
func roundFloat[T float32 | float64](a *Args, x T, places, mode int32) (T, bool) {
	f := float64(x)
	if !a.isRoundingMode(mode) || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, false
	}
	rounded, ok := roundShort(f, places, min(mode, halfEvenMode))
	if !ok {
		rounded = roundDecimal(f, places, min(mode, halfEvenMode))
	}
	if mode == exactMode && rounded != f {
		a.fail(inexact(x, places))
	}
	if rounded == 0 {
		return 0, true // with no sign
	}
	return T(rounded), true
}

// roundShort rounds to at most 14 digits. Decimals that short are all different doubles,
// so x compares with them just as the decimal that it prints as does.
func roundShort(x float64, places, mode int32) (float64, bool) {
	const exactPowers, exactWholes = 22, 1 << 53
	size := math.Abs(x)
	if places < -exactPowers || places > exactPowers || places < 0 && size >= exactWholes/4 {
		return 0, false
	}
	// One of the two is 1, so a count of steps becomes a number with one rounding.
	perOne, step := math.Pow10(int(max(places, 0))), math.Pow10(int(max(-places, 0)))
	at := func(n float64) float64 { return n * step / perOne }
	n := math.Floor(size * perOne / step)
	switch {
	case n >= 1e14:
		return 0, false
	case at(n) > size:
		n--
	case at(n+1) <= size:
		n++
	}
	away := decimal.Rounding(mode).AwayFromZero(x < 0, cmp.Compare(size, at(n+0.5)), int64(n)%2 == 1)
	if away && at(n) != size {
		n++
	}
	return math.Copysign(at(n), x), true
}

func roundDecimal(x float64, places, mode int32) float64 {
	boxed, _ := value.Cast(nil, value.Double(x), schema.Of(schema.BigDecimal))
	d, exponent := boxed.Decimal(), -max(places, -pastEveryDouble)
	if exponent <= d.Exponent {
		return x
	}
	rounded, _ := number.ParseDouble(d.Round(exponent, decimal.Rounding(mode)).String())
	return rounded
}
