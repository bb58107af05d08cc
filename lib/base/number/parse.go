package number

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Class says what sort of number an auto value is.
type Class uint8

// The classes of auto values.
const (
	None  Class = iota // not a number
	Whole              // digits alone, within 64 bits
	Real               // any other number
)

// ParseAuto reads a number as commands do: blanks, a sign, digits, a fraction and an exponent, or what Ungrouped takes.
// For a Whole, both whole and real are set.
func ParseAuto(s string) (whole int64, real float64, class Class) {
	if isShort(s) {
		word := loadDigits(s, len(s))
		odd := nonDigits(word)
		if odd == 0 {
			whole = int64(foldDigits(word))
			return whole, float64(whole), Whole
		}
		if word, scale, ok := dropPoint(word, odd); ok && len(s) > 1 {
			real, _ = scaleDown(int64(foldDigits(word)), scale&7)
			return 0, real, Real
		}
	}
	return parseAnyAuto(s)
}

// ParseShortWholes reads texts into wholes for as long as they are one to eight digits, and returns how many it read.
// It is ParseAuto's commonest case without a call for each. padded says that some had a leading zero.
func ParseShortWholes(texts []string, wholes []int64) (n int, padded bool) {
	wholes = wholes[:len(texts)]
	var zeros uint64 // negative once a first digit is 0 and more follow
	for i, s := range texts {
		if !isShort(s) {
			return i, int64(zeros) < 0
		}
		word := loadDigits(s, len(s))
		if nonDigits(word) != 0 {
			return i, int64(zeros) < 0
		}
		wholes[i] = int64(foldDigits(word))
		zeros |= (uint64(s[0]) - '1') & uint64(1-len(s))
	}
	return len(texts), int64(zeros) < 0
}

// IsPlainWhole reports whether text, which ParseAuto reads as whole, is written as AppendInt would write it.
func IsPlainWhole(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return text == "0" || digits[0] >= '1' && digits[len(digits)-1] >= '0' && !IsGrouped(text)
}

// IsGrouped reports whether text, which ParseAuto reads as a number, has commas or a MinusSign. Pig reads no such number.
func IsGrouped(text string) bool {
	return len(text) >= shortestGrouped && strings.IndexByte(text, ',') >= 0 || strings.HasPrefix(trimBlanks(text), MinusSign)
}

func parseAnyAuto(s string) (whole int64, real float64, class Class) {
	if s == "" || s[0] > '9' && s[0] != MinusSign[0] {
		return 0, 0, None
	}
	if mantissa, scale, ok := scanDecimal(s); ok {
		if scale == NoPoint {
			return mantissa, float64(mantissa), Whole
		}
		real, ok = scaleDown(mantissa, scale)
		if ok {
			return 0, real, Real
		}
	}
	s = Ungrouped(trimBlanks(s))
	if !isDecimal(s) {
		return 0, 0, None
	}
	if whole, ok := ParseDigits(s); ok {
		return whole, float64(whole), Whole
	}
	real, _ = strconv.ParseFloat(s, 64) // out of range gives an infinity
	return 0, real, Real
}

// ParseDigits reads an optional sign and digits, and nothing else, as Java's Long.valueOf does.
func ParseDigits(s string) (int64, bool) {
	if n, scale, ok := scanDecimal(s); ok {
		return n, scale == NoPoint
	}
	digits := trimSign(s)
	if digits == "" || trimDigits(digits) != "" {
		return 0, false
	}
	n, err := strconv.ParseInt(s, 10, 64)
	return n, err == nil
}

// ParseLong reads a bytearray as a long: blanks and a final L are allowed, and a fraction is cut off.
func ParseLong(s string) (int64, bool) {
	if isShort(s) {
		word := loadDigits(s, len(s))
		if nonDigits(word) == 0 {
			return int64(foldDigits(word)), true
		}
	}
	return parseAnyLong(s)
}

func parseAnyLong(s string) (int64, bool) {
	s = trimBlanks(s)
	if s != "" && s[len(s)-1]|0x20 == 'l' {
		s = s[:len(s)-1]
	}
	if n, ok := ParseDigits(s); ok {
		return n, true
	}
	f, ok := ParseDouble(s)
	return Truncate(f), ok && math.Abs(f) <= 1<<63
}

// ParseInt reads a bytearray as an int: blanks are allowed, and a fraction is cut off.
func ParseInt(s string) (int64, bool) {
	if isShort(s) {
		word := loadDigits(s, len(s))
		if nonDigits(word) == 0 {
			return int64(foldDigits(word)), true
		}
	}
	f, ok := ParseDouble(s)
	return Truncate(f), ok && f < math.MaxInt32+1 && f > math.MinInt32-1
}

// ParseDouble reads text as Java's Double.valueOf does.
func ParseDouble(s string) (float64, bool) {
	if isShort(s) {
		word := loadDigits(s, len(s))
		odd := nonDigits(word)
		if odd == 0 {
			return float64(int64(foldDigits(word))), true
		}
		if word, scale, ok := dropPoint(word, odd); ok && len(s) > 1 {
			f, _ := scaleDown(int64(foldDigits(word)), scale&7)
			return f, true
		}
	}
	if mantissa, scale, ok := scanDecimal(s); ok {
		if f, ok := scaleDown(mantissa, scale); ok {
			return f, true
		}
	}
	return parseJavaFloat(s, 64)
}

// ParseFloat reads text as Java's Float.valueOf does, and returns the float widened.
func ParseFloat(s string) (float64, bool) {
	// Where a float holds both operands, rounding their quotient twice does no harm.
	if mantissa, scale, ok := scanDecimal(s); ok && mantissa < 1<<24 && mantissa > -1<<24 && scale <= 10 {
		if f, ok := scaleDown(mantissa, scale); ok {
			return float64(float32(f)), true
		}
	}
	return parseJavaFloat(s, 32)
}

func parseJavaFloat(s string, size int) (float64, bool) {
	s = trimBlanks(s)
	unsigned := trimSign(s)
	switch unsigned {
	case "":
		return 0, false
	case "NaN":
		return math.NaN(), true
	case "Infinity":
	default:
		suffix := s[len(s)-1] | 0x20
		if suffix == 'f' || suffix == 'd' {
			s = s[:len(s)-1]
		}
		hex := len(unsigned) > 2 && unsigned[0] == '0' && unsigned[1]|0x20 == 'x' && !strings.Contains(s, "_")
		if !hex && !isDecimal(s) {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(s, size)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// Truncate converts as Java's (long) does: toward zero, NaN to zero, and too large to the nearest limit.
func Truncate(f float64) int64 {
	switch {
	case math.Abs(f) < 1<<63:
		return int64(f)
	case f > 0:
		return math.MaxInt64
	case f < 0:
		return math.MinInt64
	}
	return 0
}

// TruncateInt converts as Java's (int) does.
func TruncateInt(f float64) int64 { return min(max(Truncate(f), math.MinInt32), math.MaxInt32) }
