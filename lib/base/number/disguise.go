package number

import (
	"slices"
	"strings"
	"unicode"

	"pigpipe/lib/base/ascii"
)

const shortestGrouped = len("1,000.0")

// MinusSign is U+2212, which typeset tables have for a hyphen.
const MinusSign = "−"

// Ungrouped drops the commas of a number in which they can only stand between thousands, as in 1,200.50 or 1,000,000, and
// makes a hyphen of its MinusSign. In 1,200 the comma may be a decimal one. That, and any other text, is returned as it is.
func Ungrouped(s string) string {
	if unsigned, isTypeset := strings.CutPrefix(s, MinusSign); isTypeset {
		if plain := Ungrouped("-" + unsigned); isDecimal(plain) {
			return plain
		}
	}
	if len(s) < shortestGrouped {
		return s
	}
	unsigned := trimSign(s)
	rest := trimDigits(unsigned)
	lead := len(unsigned) - len(rest)
	if lead < 1 || lead > 3 || unsigned[0] == '0' {
		return s
	}
	commas := 0
	for ; len(rest) >= 4 && rest[0] == ',' && ascii.IsDigits(rest[1:4]); rest = rest[4:] {
		commas++
	}
	if commas > 1 && rest == "" || commas > 0 && rest != "" && rest[0] == '.' && ascii.IsDigits(rest[1:]) {
		return strings.ReplaceAll(s, ",", "")
	}
	return s
}

// Disguise is the way in which text that is no number stands for one.
type Disguise uint8

// The disguises.
const (
	NoDisguise   Disguise = iota
	Marked                // by a currency, a unit, a debit's sign or separators: $5, 85%, 250ms, (3.00), 1 200
	Size                  // 12kB, 1.5G
	EitherComma           // 1,200
	DecimalComma          // 1,5 or 1.234,56
)

// Disguised reports whether text, which is no number, stands for one. Leaving it out would give a wrong result.
func Disguised(text string) bool { return DisguiseOf(text) != NoDisguise }

// DisguiseOf tells how text, which is no number, stands for one.
func DisguiseOf(text string) Disguise {
	const longest = 48
	if len(text) > longest {
		return NoDisguise
	}
	start, end := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")+1
	if start < 0 {
		return NoDisguise
	}
	if start > 0 && text[start-1] == '.' {
		start--
	}
	disguise, isNumber := separatorsOf(text[start:end])
	before, after := strings.TrimFunc(text[:start], isMark), strings.TrimFunc(text[end:], isMark)
	switch {
	case !isNumber || before != "" && !isCurrency(before):
		return NoDisguise
	case disguise == NoDisguise && strings.Trim(text[:start], " +-")+strings.TrimSpace(text[end:]) == "":
		return NoDisguise // a plain number, or one after dashes
	case isSizeUnit(after) && disguise != DecimalComma && strings.Trim(text[:start], " -") == "":
		return Size
	case after != "" && !isCurrency(after) && !isUnit(after) && !isSizeUnit(after):
		return NoDisguise
	}
	return max(disguise, Marked)
}

// isMark reports whether r may stand beside a number: a sign, a debit's bracket, a percent or currency sign, or a space.
func isMark(r rune) bool {
	return strings.ContainsRune("+-−()%‰", r) || unicode.Is(unicode.Sc, r) || unicode.IsSpace(r)
}

// IsGroupSeparator reports whether r stands between thousands, and never before a fraction.
func IsGroupSeparator(r rune) bool { return strings.ContainsRune(" '’_\u00a0\u2009\u202f", r) }

// separatorsOf looks at what stands between the digits of a number.
func separatorsOf(digits string) (disguise Disguise, isNumber bool) {
	if isDecimal(Ungrouped(digits)) {
		return NoDisguise, true
	}
	whole, fraction, point := digits, "", byte(0)
	last := strings.LastIndexAny(digits, ".,")
	if last >= 0 && strings.IndexByte(digits, digits[last]) == last {
		whole, fraction, point = digits[:last], digits[last+1:], digits[last]
	}
	if point != 0 && !ascii.IsDigits(fraction) || !ascii.IsDigits(whole) && !isInGroups(whole) {
		return NoDisguise, false
	}
	switch {
	case point == ',' && len(fraction) == 3 && len(whole) <= 3 && whole[0] != '0':
		return EitherComma, true
	case point == ',':
		return DecimalComma, true
	case strings.Contains(whole, "."):
		// With a third dot it may well be an IP address.
		return DecimalComma, strings.Count(whole, ".") == 2
	}
	return Marked, true
}

// isInGroups reports whether whole is digits in threes, or in twos before the last three, as in India.
func isInGroups(whole string) bool {
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r == '.' || r == ',' || IsGroupSeparator(r) })
	for i, group := range groups {
		fits := len(group) == 3 || i == 0 && len(group) < 3 || len(group) == 2 && i < len(groups)-1 && strings.Contains(whole, ",")
		if !fits || !ascii.IsDigits(group) {
			return false
		}
	}
	return len(groups) > 1 && whole[0] != '0'
}

var (
	currencies = []string{
		"USD", "EUR", "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "NZD", "INR", "SEK", "NOK", "DKK", "PLN", "CZK", "BRL", "MXN", "ZAR", "KRW", "HKD", "SGD",
		"kr", "zł", "Kč", "Rs",
	}
	// units include the CR and DR of a bank statement.
	units = []string{
		"ns", "us", "µs", "μs", "ms", "s", "sec", "secs", "seconds", "min", "mins", "minutes", "h", "hr", "hrs", "hours", "days",
		"mg", "kg", "lb", "lbs", "oz", "mm", "cm", "km", "mi", "ft", "ml", "kwh", "bps", "kbps", "mbps", "gbps", "°", "°c", "°f", "bn", "cr", "dr",
	}
)

func isCurrency(word string) bool { return slices.Contains(currencies, word) }

func isUnit(word string) bool { return slices.Contains(units, strings.ToLower(word)) }

func isSizeUnit(word string) bool { return word != "" && UnitBytes(word) != 0 }

// UnitBytes returns the bytes in a unit of size, and 0 for an unknown one. As in coreutils, K and KiB are 1024, and KB is 1000.
func UnitBytes(unit string) int64 {
	if unit == "" || strings.EqualFold(unit, "B") || strings.EqualFold(unit, "byte") || strings.EqualFold(unit, "bytes") {
		return 1
	}
	power := strings.IndexByte("kmgtpe", unit[0]|0x20) + 1
	suffix := unit[1:]
	switch {
	case power == 0:
	case suffix == "" || strings.EqualFold(suffix, "i") || strings.EqualFold(suffix, "iB"):
		return 1 << (10 * power)
	case strings.EqualFold(suffix, "B"):
		return int64(powersOfTen[3*power])
	}
	return 0
}

var placeholders = []string{"-", "--", "—", "–", "?", "NA", "N/A", "#N/A", "n.a.", "null", "nil", "none", "NaN", `\N`, "(null)", "<NA>", "unknown", "undefined", "missing"}

// IsPlaceholder reports whether text is one of the usual ways to write that there is no value.
func IsPlaceholder(text string) bool {
	text = trimBlanks(text)
	if text == "" {
		return true
	}
	return placeholderLengths[text[0]|0x20]>>len(text)&1 != 0 &&
		slices.ContainsFunc(placeholders, func(p string) bool { return strings.EqualFold(p, text) })
}

// placeholderLengths has, by first byte in lower case, a bit for the length of each placeholder. It rules out most words at once.
var placeholderLengths = func() (lengths [256]uint16) {
	for _, p := range placeholders {
		lengths[p[0]|0x20] |= 1 << len(p)
	}
	return lengths
}()

// Placeholders returns the texts that IsPlaceholder knows.
func Placeholders() []string { return slices.Clone(placeholders) }
