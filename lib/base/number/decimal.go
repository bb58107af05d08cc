package number

import (
	"cmp"
	"math"
	"math/bits"
)

// Decimal is Digits / 10^Scale, exactly. It has at most 18 places. What is read or computed has at most 18 digits too,
// but an operand may be any int64.
type Decimal struct {
	Digits int64
	Scale  int
}

const (
	maxScale     = 18
	decimalLimit = 1e18
	// exactDoubles is the size below which doubles hold every whole number.
	exactDoubles = 1 << 53
)

// ParseDecimal reads a number as ParseAuto does, if it fits a Decimal. whole says that it is digits alone.
func ParseDecimal(s string) (d Decimal, whole, ok bool) {
	if isShort(s) {
		word := loadDigits(s, len(s))
		odd := nonDigits(word)
		if odd == 0 {
			return Decimal{Digits: int64(foldDigits(word))}, true, true
		}
		if word, scale, ok := dropPoint(word, odd); ok && len(s) > 1 {
			return Decimal{int64(foldDigits(word)), scale & 7}, false, true
		}
	}
	if digits, scale, ok := scanDecimal(s); ok {
		return Decimal{digits, max(scale, 0)}, scale == NoPoint, true
	}
	return parseAnyDecimal(s)
}

func parseAnyDecimal(s string) (d Decimal, whole, ok bool) {
	s = Ungrouped(trimBlanks(s))
	if !isDecimal(s) {
		return d, false, false
	}
	if trimDigits(trimSign(s)) == "" {
		d.Digits, ok = ParseDigits(s)
		return d, ok, ok
	}
	// Zeros wait until another digit follows, so that those at the end take no room.
	zeros, exponent, inFraction := 0, 0, false
	for rest := trimSign(s); rest != ""; rest = rest[1:] {
		digit := rest[0]
		if digit == '.' {
			inFraction = true
			continue
		}
		if digit > '9' {
			written, fits := ParseDigits(rest[1:])
			if !fits || written != int64(int32(written)) {
				return Decimal{}, false, false
			}
			exponent += int(written)
			break
		}
		exponent -= Bit(inFraction)
		if digit == '0' {
			zeros += Bit(d.Digits != 0)
			continue
		}
		if zeros >= maxScale || d.Digits >= int64(powersOfTen[maxScale-zeros-1]) {
			return Decimal{}, false, false
		}
		d.Digits, zeros = d.Digits*int64(powersOfTen[zeros+1])+int64(digit-'0'), 0
	}
	if s[0] == '-' {
		d.Digits = -d.Digits
	}
	exponent += zeros
	if exponent > maxScale {
		return Decimal{}, false, d.Digits == 0
	}
	d, ok = product(d.Digits, powersOfTen[max(exponent, 0)]).decimal(max(-exponent, 0))
	return d, false, ok
}

// DecimalOf returns the decimal that f prints as, if that has at most 15 digits. No two of those are the same double.
func DecimalOf(f float64) (Decimal, bool) {
	size := math.Abs(f)
	if size >= 1e15 || math.IsNaN(f) {
		return Decimal{}, false
	}
	const log10Of2 = 1233 // in 4096ths
	binaryExponent := int(math.Float64bits(size)>>52) - 1023
	scale := min(14-binaryExponent*log10Of2>>12, maxScale)
	if size*unit(scale) >= 1e15 {
		scale--
	}
	digits, ok := scaleUp(size, unit(scale))
	if !ok {
		return Decimal{}, false
	}
	d := Decimal{int64(digits), scale}.trimmed()
	if f < 0 {
		d.Digits = -d.Digits
	}
	return d, true
}

func unit(scale int) float64 { return float64(int64(powersOfTen[scale])) }

// trimmed drops the zeros at the end of the fraction. Division by a constant is much the quicker.
func (d Decimal) trimmed() Decimal {
	for d.Scale >= 8 && d.Digits%1e8 == 0 {
		d = Decimal{d.Digits / 1e8, d.Scale - 8}
	}
	if d.Scale >= 4 && d.Digits%1e4 == 0 {
		d = Decimal{d.Digits / 1e4, d.Scale - 4}
	}
	for d.Scale >= 1 && d.Digits%10 == 0 {
		d = Decimal{d.Digits / 10, d.Scale - 1}
	}
	return d
}

// DigitsAt returns d's digits at a scale, if that is no smaller than its own and they fit.
func (d Decimal) DigitsAt(scale int) (digits int64, ok bool) {
	if scale < d.Scale {
		return 0, false
	}
	scaled := product(d.Digits, powersOfTen[scale-d.Scale])
	return int64(scaled.low), scaled.isInt64()
}

// NearbyDigitsAt is DigitsAt with no branch, for a scale up to three more than d's and digits far from overflow.
// It fails for a negative scale, such as NoPoint.
func (d Decimal) NearbyDigitsAt(scale int) (digits int64, ok bool) {
	const most = 1 << 52
	gap := scale - d.Scale
	return d.Digits * int64(powersOfTen[gap&3]), uint64(gap)>>2|uint64(d.Digits+most)>>53|uint64(d.Scale)>>63 == 0
}

// Shortest returns d without the zeros at the end of its fraction, and whether it had at most 18 digits.
func (d Decimal) Shortest() (Decimal, bool) { return d.trimmed(), magnitude(d.Digits) < decimalLimit }

// Whole returns d without its fraction.
func (d Decimal) Whole() int64 { return d.Digits / int64(powersOfTen[d.Scale]) }

// Float returns the nearest double.
func (d Decimal) Float() float64 {
	if uint64(d.Digits+exactDoubles) < 2*exactDoubles {
		return float64(d.Digits) / unit(d.Scale)
	}
	return quotient(d.Digits, int64(powersOfTen[d.Scale]))
}

// quotient returns the double nearest to x / y. y is not zero.
func quotient(x, y int64) float64 {
	top, bottom := magnitude(x), magnitude(y)
	if top|bottom < exactDoubles || top == 0 {
		return float64(x) / float64(y)
	}
	topShift, bottomShift := bits.LeadingZeros64(top), bits.LeadingZeros64(bottom)
	top, bottom = top<<topShift, bottom<<bottomShift
	q, remainder := bits.Div64(top>>1, top<<63, bottom)
	// A remainder sets the lowest bit, which is far below a double's last, so that a near tie rounds the right way.
	f := math.Ldexp(float64(q|uint64(Bit(remainder != 0))), bottomShift-topShift-63)
	if (x < 0) != (y < 0) {
		return -f
	}
	return f
}

func magnitude(n int64) uint64 { return uint64((n ^ n>>63) - n>>63) }

// aligned returns the digits of two decimals at the larger of their scales.
func aligned(d, e Decimal) (x, y int128, scale int) {
	scale = max(d.Scale, e.Scale)
	return product(d.Digits, powersOfTen[scale-d.Scale]), product(e.Digits, powersOfTen[scale-e.Scale]), scale
}

// Plus returns d + e, if that fits.
func (d Decimal) Plus(e Decimal) (Decimal, bool) {
	x, y, scale := aligned(d, e)
	return x.plus(y).decimal(scale)
}

// Minus returns d - e, if that fits.
func (d Decimal) Minus(e Decimal) (Decimal, bool) {
	x, y, scale := aligned(d, e)
	return x.plus(y.negated()).decimal(scale)
}

// Times returns d * e, if that fits.
func (d Decimal) Times(e Decimal) (Decimal, bool) {
	digits := product(d.Digits, magnitude(e.Digits))
	if e.Digits < 0 {
		digits = digits.negated()
	}
	return digits.decimal(d.Scale + e.Scale)
}

// Modulo returns what is left of d after whole multiples of e, which is not zero. It fails if their sizes are too far apart.
func (d Decimal) Modulo(e Decimal) (Decimal, bool) {
	x, y, scale := aligned(d, e)
	if !x.isInt64() || !y.isInt64() {
		return Decimal{}, false
	}
	return product(int64(x.low)%int64(y.low), 1).decimal(scale)
}

// Over returns d / e with one rounding where it can, so that 0.3 / 0.1 is 3. e is not zero.
func (d Decimal) Over(e Decimal) float64 {
	x, y, _ := aligned(d, e)
	if !x.isInt64() || !y.isInt64() {
		return d.Float() / e.Float()
	}
	return quotient(int64(x.low), int64(y.low))
}

// Compare orders two decimals by value.
func (d Decimal) Compare(e Decimal) int {
	x, y, _ := aligned(d, e)
	return cmp.Or(cmp.Compare(x.high, y.high), cmp.Compare(x.low, y.low))
}

// Append appends d as an auto value prints: with no zeros at the end of its fraction.
func (d Decimal) Append(dst []byte) []byte {
	if d.Scale == 0 {
		return AppendInt(dst, d.Digits)
	}
	size := magnitude(d.Digits)
	whole, fraction := size/powersOfTen[d.Scale], size%powersOfTen[d.Scale]
	switch {
	case fraction == 0:
		return AppendInt(dst, d.Whole())
	case d.Scale <= 8:
		return appendFixed(dst, d.Digits < 0, whole, fraction*powersOfTen[8-d.Scale])
	case d.Digits < 0:
		dst = append(dst, '-')
	}
	// A 1 in front keeps the fraction's leading zeros, and then gives its place to the point.
	places := Decimal{int64(powersOfTen[d.Scale] + fraction), d.Scale}.trimmed()
	dst = AppendInt(dst, int64(whole))
	point := len(dst)
	dst = AppendInt(dst, places.Digits)
	dst[point] = '.'
	return dst
}
