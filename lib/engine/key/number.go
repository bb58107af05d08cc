package key

import (
	"cmp"
	"strconv"
	"strings"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
)

// A long or an auto number starts with its whole part, whose last two bits say what else there is.
// So a plain integer, which is nearly every number, takes a tag and its significant bytes.
// Any other form ends with its text, which breaks ties and is what Decode returns.
const (
	textBelow = iota // the same value, in a form that sorts before the plain one
	plain
	textAbove
	hasFraction // the fraction's magnitude follows

	detailBits = 2
	// lastByteBits is how many bits of the whole part share a byte with the detail.
	lastByteBits = 8 - detailBits
)

// maxWholeDigits always fit in 64 bits. A longer number is huge, and has only a magnitude.
const maxWholeDigits = 19

func appendLong(dst []byte, n int64) []byte {
	sign := n >> 63
	return appendWhole(dst, uint64(sign), uint64(n^sign-sign), plain)
}

// appendWhole appends a number's start. sign is all ones for a negative number, and else zero.
func appendWhole(dst []byte, sign, whole, detail uint64) []byte {
	size := byteCount(whole >> lastByteBits)
	tag := tagNumberZero + (uint64(size) ^ sign)
	if size < 7 {
		width := uint(8*size+8) & 63
		return appendWord(dst, tag<<width|((whole<<detailBits|detail)^sign)&(1<<width-1), size+2)
	}
	dst = appendWord(append(dst, byte(tag)), whole>>lastByteBits^sign, size)
	return append(dst, byte((whole<<detailBits|detail)^sign))
}

func appendAuto(dst []byte, s string, how *style) []byte {
	if s == "" || s[0] > '9' && s[0] != number.MinusSign[0] || s[0] == '/' || datetime.HasISODashes(s) {
		return appendNonNumber(dst, s, how)
	}
	whole, _, class := number.ParseAuto(s)
	switch {
	case class == number.None:
		return appendNonNumber(dst, s, how)
	case class == number.Whole && s[len(s)-1] >= '0' && (s[0] > '0' || len(s) == 1 || s[0] == '-' && s[1] > '0') && !number.IsGrouped(s):
		return appendLong(dst, whole)
	}
	var p parts
	if !p.splitFraction(s) {
		p = splitNumber(s)
	}
	return appendNumberText(dst, &p, s)
}

// parts is a number whose magnitude is whole + 0.digits * 10^exponent.
type parts struct {
	sign     uint64 // all ones if negative
	huge     bool   // whole is not used
	whole    uint64
	exponent float64
	digits   string // with no zero at either end
}

// splitNumber takes apart text that is known to be a number.
func splitNumber(s string) (p parts) {
	sign, exponent, digits := number.Normalize(s)
	p = parts{sign: uint64(sign >> 1), huge: exponent > maxWholeDigits, exponent: exponent, digits: digits}
	if p.huge || exponent <= 0 {
		return p
	}
	for i := range int(exponent) {
		p.whole *= 10
		if i < len(digits) {
			p.whole += uint64(digits[i] - '0')
		}
	}
	p.setFraction(digits[min(int(exponent), len(digits)):])
	return p
}

// splitFraction is the quick way for digits with a point among them, and perhaps a minus sign.
func (p *parts) splitFraction(s string) bool {
	s, negative := strings.CutPrefix(s, "-")
	point := 0
	for ; point < min(len(s), maxWholeDigits) && ascii.IsDigit(s[point]); point++ {
		p.whole = p.whole*10 + uint64(s[point]-'0')
	}
	if point == len(s) || s[point] != '.' {
		return false
	}
	end := point + 1
	for i := end; i < len(s); i++ {
		if !ascii.IsDigit(s[i]) {
			return false
		}
		if s[i] != '0' {
			end = i + 1
		}
	}
	p.setFraction(s[point+1 : end])
	if negative && (p.whole != 0 || p.digits != "") {
		p.sign = ^p.sign
	}
	return true
}

func (p *parts) setFraction(digits string) {
	p.digits = strings.TrimLeft(digits, "0")
	p.exponent = float64(len(p.digits) - len(digits))
}

// appendNumberText appends any auto number.
func appendNumberText(dst []byte, p *parts, text string) []byte {
	switch {
	case p.huge && p.sign != 0:
		dst = appendMagnitude(append(dst, tagHugeNegative), p)
	case p.huge:
		dst = appendMagnitude(append(dst, tagHugePositive), p)
	case p.digits != "":
		dst = appendMagnitude(appendWhole(dst, p.sign, p.whole, hasFraction), p)
	default:
		var buffer [maxWholeDigits + 1]byte
		order := cmp.Compare(text, value.View(appendPlainWhole(buffer[:0], p.sign != 0, p.whole)))
		if p.sign != 0 {
			order = -order // the detail is inverted with the rest, but ties always ascend
		}
		dst = appendWhole(dst, p.sign, p.whole, uint64(plain+order))
		if order == 0 {
			return dst
		}
	}
	return appendText(dst, tagAutoText, text)
}

func appendPlainWhole(dst []byte, negative bool, whole uint64) []byte {
	if negative {
		dst = append(dst, '-')
	}
	if whole < signBit {
		return number.AppendInt(dst, int64(whole))
	}
	return strconv.AppendUint(dst, whole, 10)
}

// An exponent near zero takes one byte. Another takes the lowest or highest byte and then a double.
const (
	exponentZero     = 128
	maxShortExponent = 126
	exponentLow      = exponentZero - maxShortExponent - 1
	exponentHigh     = exponentZero + maxShortExponent + 1
)

// appendMagnitude appends the exponent, and then the digits: two in a byte, each one more than itself, and a zero last.
func appendMagnitude(dst []byte, p *parts) []byte {
	start, digits := len(dst), p.digits
	switch {
	case p.exponent < -maxShortExponent:
		dst = appendDouble(append(dst, exponentLow), p.exponent)
	case p.exponent > maxShortExponent:
		dst = appendDouble(append(dst, exponentHigh), p.exponent)
	default:
		dst = append(dst, byte(exponentZero+int(p.exponent)))
	}
	for ; len(digits) >= 2; digits = digits[2:] {
		dst = append(dst, (digits[0]-'0'+1)<<4|(digits[1]-'0'+1))
	}
	dst = append(dst, 0)
	if digits != "" {
		dst[len(dst)-1] = (digits[0] - '0' + 1) << 4
	}
	if p.sign != 0 {
		dst = invertFrom(dst, start)
	}
	return dst
}

// appendBig appends a biginteger or bigdecimal: one more than its sign, and its magnitude unless it is zero.
func appendBig(dst []byte, text string) []byte {
	sign, exponent, digits := number.Normalize(text)
	dst = append(dst, byte(sign+1))
	if sign == 0 {
		return dst
	}
	return appendMagnitude(dst, &parts{sign: uint64(sign >> 1), exponent: exponent, digits: digits})
}
