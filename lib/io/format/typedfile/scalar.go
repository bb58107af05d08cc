package typedfile

import (
	"math"
	"strconv"
	"strings"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
)

// traits is a set of things that have been seen in a field's values.
type traits uint32

const (
	hasBoolean traits = 1 << iota
	hasNumber
	hasDate
	hasInstant
	hasLocalTime
	hasText
	hasBytes
	hasList
	hasStruct
	hasMap

	// These say more of numbers.
	beyondLong    // a fraction, or too many digits
	beyondDouble  // a double would change its digits
	beyondDecimal // it has an exponent, or was a double
	hasPadding    // its fraction ends in a 0, as in 1.50
	hasNaN        // or an infinity, as text

	// These say more of text.
	hasCode    // digits that are no number, as in 007, or a JSON string that would pass for something else
	hasNonUTF8 // in a bytearray

	// These say whether a struct's members go by name or by position.
	hasObject
	hasTuple

	families = hasMap<<1 - 1
)

// scalars sums up single values. The order in which they are added does not matter.
type scalars struct {
	traits traits
	// wholeDigits and scale are the most digits before and after a point. Bit n of scales says that a fraction had n.
	wholeDigits, scale int
	scales             uint64
}

func (s *scalars) merge(more scalars) {
	s.traits |= more.traits
	s.scales |= more.scales
	s.wholeDigits, s.scale = max(s.wholeDigits, more.wholeDigits), max(s.scale, more.scale)
}

// Classify returns the type that a field would have if the untyped text were its only value, leaving JSON's arrays
// and objects as text. Unless that is String, it also returns the value.
func Classify(ctx *column.Context, text string) (Type, *Vector) {
	var s scalars
	s.addText(text)
	t := s.narrowest()
	if t.Kind == String {
		return t, nil
	}
	b, v := builder{ctx: ctx}, &Vector{N: 1}
	b.allocate(v, &t)
	b.parse(v, 0, text, &t)
	return t, v
}

func (s *scalars) addText(text string) {
	switch {
	case text == "":
		s.traits |= hasText
	case text == "true" || text == "false":
		s.traits |= hasBoolean
	case text == "NaN" || text == "Infinity" || text == "-Infinity":
		s.traits |= hasNaN
	case text[0] > '9':
		s.traits |= hasText
	case len(text) >= dateLength && text[4] == '-' && text[7] == '-':
		_, trait := parseTime(text)
		s.traits |= trait
	default:
		s.addNumber(text)
	}
}

func countDigits(text string) (n int) {
	for n < len(text) && ascii.IsDigit(text[n]) {
		n++
	}
	return n
}

// safeDigits is how many decimal digits every double keeps.
const safeDigits = 15

// addNumber takes only JSON's spelling for a number. +1, .5, 1,000 and 007 would not come back as they were.
func (s *scalars) addNumber(text string) {
	unsigned := strings.TrimPrefix(text, "-")
	whole := countDigits(unsigned)
	after, scale := unsigned[whole:], 0
	if len(after) > 1 && after[0] == '.' && ascii.IsDigit(after[1]) {
		scale = countDigits(after[1:])
		after = after[1+scale:]
	}
	switch {
	case whole > 1 && unsigned[0] == '0' || text == "-0":
		s.traits |= hasText | hasCode
		return
	case whole == 0 || after != "" && (whole > 1 || !isExponent(after, scale > 0)):
		s.traits |= hasText
		return
	}
	s.traits |= hasNumber
	s.wholeDigits, s.scale = max(s.wholeDigits, whole), max(s.scale, scale)
	if scale > 0 {
		s.traits |= beyondLong
		s.scales |= 1 << min(scale, LongPrecision+1)
	}
	switch {
	case after != "" || text[0] == '-' && unsigned[0] == '0' && strings.Trim(unsigned, "0.") == "":
		s.traits |= beyondLong | beyondDecimal
	case scale > 1 && text[len(text)-1] == '0':
		s.traits |= hasPadding
	case scale == 0 && whole > ShortPrecision:
		if _, err := strconv.ParseInt(text, 10, 64); err != nil {
			s.traits |= beyondLong
		}
	}
	if s.traits&beyondDouble == 0 && (whole+scale > safeDigits || after != "") && !doubleKeeps(text) {
		s.traits |= beyondDouble
	}
}

// isExponent wants a sign or a point, as programs print them. 1e5 is more often a hash or a code.
func isExponent(text string, afterPoint bool) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	digits, isSigned := text[1:], text[1] == '+' || text[1] == '-'
	if isSigned {
		digits = digits[1:]
	}
	return (isSigned || afterPoint) && digits != "" && countDigits(digits) == len(digits)
}

// doubleKeeps reports whether the nearest double prints as the same number.
func doubleKeeps(text string) bool {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(f) > 1<<53 && !strings.ContainsAny(text, ".eE") {
		return false
	}
	var buffer [32]byte
	printed := strconv.AppendFloat(buffer[:0], f, 'f', -1, 64)
	if string(printed) == text {
		return true
	}
	_, exponent, digits := number.Normalize(text)
	_, printedExponent, printedDigits := number.Normalize(string(printed))
	return exponent == printedExponent && digits == printedDigits
}

const (
	dateLength   = len("2024-03-04")
	microLength  = len("2024-03-04T05:06:07.000000")
	microsPerDay = datetime.Day * 1000
)

// parseTime reads an ISO date, or a time to the second or finer. Its trait is hasText if a type would lose part
// of it, such as an offset from UTC or nanoseconds.
func parseTime(text string) (micros int64, trait traits) {
	micros, zone, ok := datetime.CutClock(text)
	switch {
	case !ok || strings.HasPrefix(text, "0000"):
		return 0, hasText
	case len(text) == dateLength:
		return micros, hasDate
	}
	end := len(text) - len(zone)
	if strings.Trim(text[min(end, microLength):end], "0") != "" {
		return 0, hasText
	}
	return micros, zoneTrait(zone)
}

func zoneTrait(zone string) traits {
	switch zone {
	case "":
		return hasLocalTime
	case "Z", "+00:00", "+0000", "+00":
		return hasInstant
	}
	return hasText
}

// narrowest returns the type that keeps all the values.
func (s *scalars) narrowest() Type {
	seen := s.traits & families
	switch {
	case seen == hasNumber:
		return s.numberType()
	case s.traits&hasNaN != 0:
	case seen == hasBoolean:
		return Type{Kind: Boolean}
	case seen == hasDate:
		return Type{Kind: Date}
	case seen == hasInstant || seen == hasLocalTime:
		return Type{Kind: Timestamp, Local: seen == hasLocalTime}
	case seen == hasBytes || s.traits&hasNonUTF8 != 0:
		return Type{Kind: Binary}
	}
	return Type{Kind: String, Mixed: s.traits&hasCode == 0 && seen&(hasText-1) != 0}
}

func (s *scalars) numberType() Type {
	// With padding, fractions of different lengths may be different things, as the versions 1.1 and 1.10 are.
	isUneven := s.traits&hasPadding != 0 && s.scales&(s.scales-1) != 0
	digits := s.wholeDigits + s.scale
	switch {
	case s.traits&(beyondLong|hasNaN) == 0:
		return Type{Kind: Long}
	case s.traits&(beyondDouble|hasPadding) == 0:
		return Type{Kind: Double}
	case s.traits&(beyondDecimal|hasNaN) != 0 || isUneven || digits > LongPrecision:
		return Type{Kind: String, Mixed: true}
	}
	return decimalType(digits, s.scale)
}

func decimalType(digits, scale int) Type {
	if digits > ShortPrecision {
		return Type{Kind: Decimal, Precision: LongPrecision, Scale: scale}
	}
	return Type{Kind: Decimal, Precision: ShortPrecision, Scale: scale}
}
