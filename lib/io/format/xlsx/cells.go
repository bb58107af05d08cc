package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/io/format/typedfile"
)

// mostCharacters is the length of a cell's text, in UTF-16.
const mostCharacters = 32767

// cellWriter appends the XML of cells.
type cellWriter struct {
	ctx *column.Context
	xml []byte
	// letters and row are the reference of the cell at hand, and field its name.
	letters, field string
	row            []byte
}

func columnLetters(i int) (letters string) {
	for ; i >= 0; i = i/26 - 1 {
		letters = string(rune('A'+i%26)) + letters
	}
	return letters
}

func (w *cellWriter) startRow(row int64) {
	w.row = number.AppendInt(w.row[:0], row)
	w.xml = append(append(append(w.xml, `<row r="`...), w.row...), `">`...)
}

// start leaves the quotes of the last attribute open.
func (w *cellWriter) start(style int) []byte {
	dst := append(append(append(w.xml, `<c r="`...), w.letters...), w.row...)
	if style != plainStyle {
		dst = number.AppendInt(append(dst, `" s="`...), int64(style))
	}
	return dst
}

func (w *cellWriter) number(digits []byte, style int) {
	w.xml = append(append(append(w.start(style), `"><v>`...), digits...), `</v></c>`...)
}

func (w *cellWriter) fail(why string) {
	if w.ctx.Err() == nil {
		w.ctx.Fail(fmt.Errorf("cannot write the cell %s%s, of the field %s, to xlsx: %s", w.letters, w.row, column.Excerpt(w.field), why))
	}
}

func (w *cellWriter) text(text string, style int) {
	if len(text) > mostCharacters && len(utf16.Encode([]rune(text))) > mostCharacters {
		w.fail(fmt.Sprintf("a cell holds at most %d characters; shorten the text with SUBSTRING, or write CSV", mostCharacters))
	}
	if style == plainStyle && text != "" && strings.IndexByte("=+-@", text[0]) >= 0 {
		style = literalStyle
	}
	dst := append(w.start(style), `" t="inlineStr"><is><t`...)
	if text != "" && (text[0] <= ' ' || text[len(text)-1] <= ' ') {
		dst = append(dst, ` xml:space="preserve"`...)
	}
	w.xml = append(appendEscaped(append(dst, '>'), text), `</t></is></c>`...)
}

func appendEscaped(dst []byte, text string) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '&':
			dst = append(dst, "&amp;"...)
		case c == '<':
			dst = append(dst, "&lt;"...)
		case c == '>':
			dst = append(dst, "&gt;"...)
		case c == '\r':
			dst = append(dst, "&#13;"...)
		case c < ' ' && c != '\n' && c != '\t' || c == '_' && looksEscaped(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", c)
		case c == 0xef && (strings.HasPrefix(text[i:], "\ufffe") || strings.HasPrefix(text[i:], "\uffff")): // XML has neither
			char, size := utf8.DecodeRuneInString(text[i:])
			dst, i = fmt.Appendf(dst, "_x%04X_", char), i+size-1
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// looksEscaped reports whether text starts with _xHHHH, to which the escape of the next character might add the _.
func looksEscaped(text string) bool {
	if len(text) < unitLength || text[1] != 'x' {
		return false
	}
	_, isEscape := codeUnit(append([]byte(text[:unitLength-1]), '_'))
	return isEscape
}

func (w *cellWriter) cell(v *typedfile.Vector, row int, t *typedfile.Type) {
	var buffer [48]byte
	switch t.Kind {
	case typedfile.Boolean:
		w.xml = append(append(append(w.start(plainStyle), `" t="b"><v>`...), byte('0'+v.Ints[row])), `</v></c>`...)
	case typedfile.Int, typedfile.Long:
		w.exact(number.AppendInt(buffer[:0], v.Ints[row]), 0)
	case typedfile.Float:
		w.fraction(v.Floats[row], 32)
	case typedfile.Double:
		w.fraction(v.Floats[row], 64)
	case typedfile.Decimal:
		w.exact(w.appendDecimal(buffer[:0], v, row, t.Scale), t.Scale)
	case typedfile.Date, typedfile.Timestamp:
		w.time(v.Ints[row], t)
	default:
		w.untyped(v.Strs[row], t)
	}
}

// untyped gives each cell of a mixed field its own type, as a spreadsheet's user would.
func (w *cellWriter) untyped(text string, t *typedfile.Type) {
	if t.Kind == typedfile.Binary && !utf8.ValidString(text) {
		w.fail("its bytes are not UTF-8 text")
	}
	if t.Mixed {
		defer w.ctx.Release(w.ctx.Mark())
		own, v := typedfile.Classify(w.ctx, text)
		if own.Kind != typedfile.String {
			w.cell(v, 0, &own)
			return
		}
	}
	w.text(text, plainStyle)
}

func (w *cellWriter) appendDecimal(dst []byte, v *typedfile.Vector, row, scale int) []byte {
	var digits string
	if v.Ints != nil {
		digits = strconv.FormatInt(v.Ints[row], 10)
	} else {
		digits = logical.Decimal(0).FromBytes(&w.ctx.Arena, v.Strs[row]).Decimal().Digits.String()
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	if scale == 0 {
		return append(dst, digits...)
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	return append(append(append(dst, digits[:len(digits)-scale]...), '.'), digits[len(digits)-scale:]...)
}

// exact writes a number that shows all its places, or text if Excel would round it.
func (w *cellWriter) exact(digits []byte, places int) {
	const shownInFull = 11 // a longer whole number gets an exponent unless it has a format
	style := placesStyle + min(places, keptDigits)
	if places == 0 && len(digits) <= shownInFull {
		style = plainStyle
	}
	if len(digits) > keptDigits {
		significant := strings.TrimLeft(strings.Replace(string(digits), ".", "", 1), "-0")
		whole, _, _ := strings.Cut(strings.TrimPrefix(string(digits), "-"), ".")
		if len(strings.TrimRight(significant, "0")) > keptDigits || len(whole) > keptDigits {
			w.text(string(digits), plainStyle)
			return
		}
	}
	w.number(digits, style)
}

// fraction writes a double, which the file keeps whole. A whole one may be an id, and NaN is no number to Excel.
func (w *cellWriter) fraction(f float64, bits int) {
	var buffer [32]byte
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		w.text(string(number.AppendDouble(nil, f)), plainStyle)
	case f == math.Trunc(f) && size <= 1<<53:
		w.exact(number.AppendInt(buffer[:0], int64(f)), 0)
	case bits == 32:
		w.number(strconv.AppendFloat(buffer[:0], f, 'g', -1, bits), plainStyle)
	default:
		w.number(number.AppendDouble(buffer[:0], f), plainStyle)
	}
}

// time writes an instant as the default zone's clock shows it. Excel has no time before March 1900 or finer than a millisecond.
func (w *cellWriter) time(n int64, t *typedfile.Type) {
	shown, millis, style := logical.LocalTime(logical.Micros), n/1000, timeStyle
	switch {
	case t.Kind == typedfile.Date:
		shown, millis, style = logical.Date(), n*datetime.Day, dateStyle
	case !t.Local:
		millis += datetime.DefaultZone().Offset(millis)
	}
	if millis%datetime.Second != 0 {
		style = millisStyle
	}
	serial := float64(millis+epoch1900*datetime.Day) / datetime.Day
	if serial >= leapDay+1 && serial < endOfTime && (t.Kind == typedfile.Date || n%1000 == 0) {
		var buffer [32]byte
		w.number(number.AppendPlain(buffer[:0], serial), style)
		return
	}
	if t.Kind == typedfile.Timestamp && !t.Local {
		shown = logical.Instant(logical.Micros, "")
	}
	w.text(value.View(value.AppendPlain(nil, shown.FromWhole(&w.ctx.Arena, n))), plainStyle)
}
