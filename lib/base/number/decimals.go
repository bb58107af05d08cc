package number

import (
	"math/bits"
	"unsafe"
)

// Scales that stand for something else than a count of digits after the point.
const (
	// NoPoint is the scale of digits that have no decimal point.
	NoPoint = -1
	// Unread is the scale of text that is not a short plain decimal.
	Unread = -2
)

// maxShortDecimal is the length of the longest text that Decimals holds. With a point, a double holds so many digits.
const maxShortDecimal = 16

// Decimals is a column of short plain decimals as they were written: digits, perhaps a minus sign, perhaps a point.
type Decimals struct {
	Digits []int64
	Scales []int8
}

// Parse reads a text into each row. It returns how many are Unread, and gives those no digits.
func (d Decimals) Parse(texts []string) (unread int) {
	return parseDecimals(texts, d.Digits[:len(texts)], d.Scales[:len(texts)])
}

func parseDecimalsPortable(texts []string, digits []int64, scales []int8) (unread int) {
	for i, text := range texts {
		mantissa, scale, ok := scanDecimal(text)
		if !ok || len(text) > maxShortDecimal {
			mantissa, scale = 0, Unread
			unread++
		}
		digits[i], scales[i] = mantissa, int8(scale)
	}
	return unread
}

// divisors is indexed by a scale's low five bits.
var divisors = [32]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, Unread & 31: 1, NoPoint & 31: 1}

// Float returns the double that is nearest to a row. A zero has no sign.
func (d Decimals) Float(row int) float64 { return float64(d.Digits[row]) / divisors[d.Scales[row]&31] }

// Floats sets the Float of each row.
func (d Decimals) Floats(floats []float64) {
	for row := vectorFloats(d, floats); row < len(floats); row++ {
		floats[row] = d.Float(row)
	}
}

// Places sets the FloatPlace of each row.
func (d Decimals) Places(places []uint64) {
	floats := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(places))), len(places))
	d.Floats(floats)
	for row, f := range floats {
		places[row] = FloatPlace(f)
	}
}

// SetSmall sets each row to x op y, where op is +, - or *. It reports false, and leaves rubbish, unless all the
// operands are so small that no result can pass 18 digits. Two whole numbers give one, and Unread gives Unread.
func (d Decimals) SetSmall(op byte, xs, ys Decimals) bool {
	n := len(d.Digits)
	xs, ys, d.Scales = Decimals{xs.Digits[:n], xs.Scales[:n]}, Decimals{ys.Digits[:n], ys.Scales[:n]}, d.Scales[:n]
	// The ORs of the magnitudes have the bit lengths of the largest.
	var xBits, yBits uint64
	var finest int8
	if op == '*' {
		for i, x := range xs.Digits {
			y := ys.Digits[i]
			d.Digits[i], xBits, yBits = x*y, xBits|uint64(x^x>>63), yBits|uint64(y^y>>63)
			scale := max(xs.Scales[i], 0) + max(ys.Scales[i], 0)
			d.Scales[i], finest = resultScale(scale, xs.Scales[i], ys.Scales[i]), max(finest, scale)
		}
		return bits.Len64(xBits)+bits.Len64(yBits) <= smallBits && finest <= maxScale
	}
	sign, widestGap := int64(1-2*Bit(op == '-')), int8(0)
	for i, x := range xs.Digits {
		y, xScale, yScale := ys.Digits[i], max(xs.Scales[i], 0), max(ys.Scales[i], 0)
		scale := max(xScale, yScale)
		d.Digits[i] = x*int64(powersOfTen[(scale-xScale)&15]) + sign*y*int64(powersOfTen[(scale-yScale)&15])
		xBits, widestGap = xBits|uint64(x^x>>63)|uint64(y^y>>63), max(widestGap, scale-min(xScale, yScale))
		d.Scales[i] = resultScale(scale, xs.Scales[i], ys.Scales[i])
	}
	return widestGap <= 15 && bits.Len64(xBits)+bits.Len64(powersOfTen[widestGap]) < smallBits
}

// smallBits is the most bits of a number that surely has at most 18 digits.
const smallBits = 59

func resultScale(scale, x, y int8) int8 {
	if x&y < 0 {
		scale = NoPoint
	}
	if min(x, y) == Unread {
		scale = Unread
	}
	return scale
}
