package builtin

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"pigpipe/lib/ascii"
	"pigpipe/lib/column"
	"pigpipe/lib/datetime"
	"pigpipe/lib/number"
	"pigpipe/lib/schema"
	"pigpipe/lib/value"
)

func sprintfForm() Form {
	form := formOf[string](func(a *Args) *column.Column {
		layouts := operandAt[*layout](a, 0)
		values := make([]*column.Column, len(a.call.Args))
		for i := 1; i < len(values); i++ {
			if values[i] = a.Column(i); a.call.Args[i].Kind != schema.Auto {
				a.addNulls(values[i], -1)
			}
		}
		return eachRow(a, func(row int) (string, bool) { return layouts.at(row).print(a, values) })
	}, paramOf[*layout](), paramOf[value.Value]())
	form.Variadic = true
	return form
}

// layout is a format of java.util.Formatter.
type layout struct {
	specs []specifier
	tail  string
}

// specifier is one %..., and the plain text before it.
type specifier struct {
	before, text string
	arg          int // in the call, where the format is 0; 0 for %% and %n
	flags        formatFlags
	width        int
	precision    int  // -1 if there is none
	verb         byte // in lower case
	upper        bool
	// time is the pattern for a %t, and timeLetter what follows the t.
	time       *datetime.Pattern
	timeLetter byte
}

// formatFlags has a bit for each of formatFlagLetters.
type formatFlags uint8

const formatFlagLetters = "-#+ 0,(<"

const (
	leftJustified formatFlags = 1 << iota
	alternate
	plusSign
	spaceSign
	zeroPadded
	grouped
	parenthesized
	previousArg
)

func (s *specifier) has(flag formatFlags) bool { return s.flags&flag != 0 }

// maxFormatWidth keeps a mistyped width from taking all memory.
const maxFormatWidth = 1 << 20

func (*layout) prepare(call *Call, format string) (*layout, error) {
	l := &layout{}
	ordinary, last := 0, 0
	for {
		before, rest, found := strings.Cut(format, "%")
		if !found {
			l.tail = format
			return l, nil
		}
		spec, rest, err := cutSpecifier(rest)
		spec.before, spec.text = before, format[len(before):len(format)-len(rest)]
		if err != nil {
			return nil, fmt.Errorf("%s in the format %w", spec.text, err)
		}
		switch {
		case spec.verb == '%' || spec.verb == 'n':
			spec.arg = 0
		case spec.has(previousArg):
			spec.arg = last
		case spec.arg == 0:
			ordinary++
			spec.arg = ordinary
		}
		if spec.verb != '%' && spec.verb != 'n' {
			if last = spec.arg; last == 0 || last >= len(call.Args) {
				return nil, fmt.Errorf("%s in the format has no value to print", spec.text)
			}
		}
		l.specs, format = append(l.specs, spec), rest
	}
}

// cutCount reads the digits that text starts with, if any. Too many of them count as just over maxFormatWidth.
func cutCount(text string) (n int, rest string) {
	for ; text != "" && ascii.IsDigit(text[0]); text = text[1:] {
		n = min(n*10+int(text[0]-'0'), maxFormatWidth+1)
	}
	return n, text
}

// cutSpecifier reads what follows a %.
func cutSpecifier(text string) (s specifier, rest string, err error) {
	s.precision = -1
	if n, after := cutCount(text); n > 0 && strings.HasPrefix(after, "$") {
		s.arg, text = n, after[1:]
	}
	for ; text != "" && strings.IndexByte(formatFlagLetters, text[0]) >= 0; text = text[1:] {
		s.flags |= 1 << strings.IndexByte(formatFlagLetters, text[0])
	}
	if s.width, text = cutCount(text); strings.HasPrefix(text, ".") {
		s.precision, text = cutCount(text[1:])
	}
	if text == "" || !strings.Contains("bBhHsScCdoxXeEfgGaAtT%n", text[:1]) {
		_, width := utf8.DecodeRuneInString(text)
		return s, text[width:], errors.New("is no conversion; write %% for a percent sign")
	}
	s.verb, s.upper, rest = text[0]|0x20, text[0]|0x20 != text[0], text[1:]
	switch {
	case max(s.width, s.precision) > maxFormatWidth:
		err = errors.New("is too wide")
	case s.has(leftJustified|zeroPadded) && s.width == 0:
		err = errors.New("needs a width")
	case s.has(^(leftJustified | previousArg)) && !s.isWhole() && !s.isReal():
		err = errors.New("takes no flag but -")
	case s.precision >= 0 && strings.Contains("cdoxt", string(s.verb)):
		err = errors.New("takes no precision")
	case s.verb == 't' && rest != "":
		s.timeLetter, rest = rest[0], rest[1:]
		s.time, err = timePattern(s.timeLetter)
	case s.verb == 't':
		err = errors.New("needs a letter after it")
	}
	return s, rest, err
}

// timePattern returns Joda's pattern for the letter after %t, and nil for the counts since 1970.
func timePattern(letter byte) (*datetime.Pattern, error) {
	const letters = "HIklMSLNpzZBbhAaCYyjmdeRTrDFc"
	patterns := [len(letters)]string{
		"HH", "hh", "H", "h", "mm", "ss", "SSS", "SSS000000", "a", "Z", "z", "MMMM", "MMM", "MMM", "EEEE", "EEE",
		"CC", "yyyy", "yy", "DDD", "MM", "dd", "d", "HH:mm", "HH:mm:ss", "hh:mm:ss a", "MM/dd/yy", "yyyy-MM-dd",
		"EEE MMM dd HH:mm:ss z yyyy",
	}
	switch i := strings.IndexByte(letters, letter); {
	case i >= 0:
		return datetime.CompilePattern(patterns[i])
	case letter == 's' || letter == 'Q':
		return nil, nil
	}
	return nil, errors.New("is no part of a time")
}

func (l *layout) print(a *Args, values []*column.Column) (string, bool) {
	out := a.Scratch()
	for i := range l.specs {
		spec := &l.specs[i]
		var v value.Value
		if spec.arg > 0 {
			v = values[spec.arg].Value(a.row)
		}
		if !a.call.Settings.Pig && spec.isNumeric() {
			if v = spec.coerce(a, v); v.IsNull() {
				return "", false
			}
		}
		var fits bool
		if out, fits = spec.append(append(out, spec.before...), v); !fits {
			a.fail(fmt.Errorf("%s cannot print the %s %s", spec.text, v.Kind, column.Excerpt(v.String())))
			return "", false
		}
	}
	return a.Keep(append(out, l.tail...)), true
}

func (s *specifier) isWhole() bool { return s.verb == 'd' || s.verb == 'o' || s.verb == 'x' }

func (s *specifier) isReal() bool { return s.verb >= 'e' && s.verb <= 'g' || s.verb == 'a' }

func (s *specifier) isNumeric() bool { return s.isWhole() || s.isReal() || s.verb == 't' }

// coerce gives a command's value the type that the conversion wants, as awk does. Java would refuse it.
func (s *specifier) coerce(a *Args, v value.Value) value.Value {
	if v.Kind.IsText() {
		switch whole, fraction, class := number.ParseAuto(v.Str()); class {
		case number.Whole:
			v = value.Long(whole)
		case number.Real:
			v = value.Double(fraction)
		default:
			if t, ok := datetime.ParseAuto(v.Str()); ok && s.verb == 't' {
				return value.DateTime(t)
			}
			v = value.Value{}
		}
	}
	switch {
	case v.IsNull():
	case s.isReal() && (v.Kind == schema.Int || v.Kind == schema.Long):
		return value.Double(float64(v.Int64()))
	case s.isReal() || !isFloating(v.Kind):
		return v
	case math.Abs(v.Float64()) < 1<<63:
		return value.Long(int64(v.Float64()))
	case math.Abs(v.Float64()) <= math.MaxFloat64 && s.isWhole():
		whole, _ := big.NewFloat(v.Float64()).Int(nil)
		return value.BigInteger(whole)
	}
	a.unreadable(s.arg, "a value for "+s.text)
	return value.Value{}
}

func isFloating(k schema.Kind) bool {
	return k == schema.Float || k == schema.Double || k == schema.Real
}

// append reports false if the conversion does not take v's kind.
func (s *specifier) append(dst []byte, v value.Value) (out []byte, fits bool) {
	start, whole := len(dst), v.Kind == schema.Int || v.Kind == schema.Long
	switch {
	case s.isWhole() && (whole || v.Kind == schema.BigInteger):
		dst = s.appendWhole(dst, v)
	case s.isReal() && (isFloating(v.Kind) || v.Kind == schema.BigDecimal && s.verb != 'a'):
		dst = s.appendReal(dst, v)
	case s.verb == 't' && v.Kind == schema.Long:
		dst = s.appendTime(dst, datetime.Time{Millis: v.Int64(), Zone: datetime.DefaultZone()})
	case s.verb == 't' && v.Kind == schema.DateTime:
		dst = s.appendTime(dst, v.Time())
	case s.verb == 'c' && whole:
		dst = utf8.AppendRune(dst, rune(v.Int64()))
	case s.verb == 'c', s.isNumeric():
		return dst, false
	default:
		dst = s.appendGeneral(dst, v)
	}
	if s.upper {
		dst = append(dst[:start], bytes.ToUpper(dst[start:])...)
	}
	if s.width == 0 {
		return dst, true
	}
	missing := s.width - utf16Len(value.View(dst[start:]))
	if s.has(leftJustified) {
		start = len(dst)
	}
	return insertRepeated(dst, start, ' ', missing), true
}

func insertRepeated(dst []byte, at int, c byte, count int) []byte {
	if count <= 0 {
		return dst
	}
	dst = slices.Grow(dst, count)[:len(dst)+count]
	copy(dst[at+count:], dst[at:])
	for i := range count {
		dst[at+i] = c
	}
	return dst
}
