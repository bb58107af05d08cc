package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/logical"
)

// numberStyle says whether a number stands for a time. Nothing else of its format is used.
type numberStyle uint8

const (
	showsDate numberStyle = 1 << iota
	showsClock
	showsElapsed
)

const (
	// Serial numbers count days from 1899-12-30 or from 1904-01-01. These are the serials of 1970-01-01.
	epoch1900, epoch1904 = 25569, 24107
	// leapDay is the serial of 1900-02-29, which Excel has though the calendar does not.
	leapDay = 60
	// endOfTime is the serial of the year 10000.
	endOfTime = 2958466
	// keptDigits is how many digits of a number Excel keeps.
	keptDigits = 15
)

// builtinStyle knows the formats of ECMA-376, 18.8.30, which include those of East Asian and Thai locales.
func builtinStyle(id string) numberStyle {
	switch n, _ := strconv.Atoi(id); {
	case n == 22 || n == 77:
		return showsDate | showsClock
	case n == 46 || n == 79:
		return showsElapsed
	case n >= 18 && n <= 21, n == 32, n == 33, n == 45, n == 47, n >= 75 && n <= 80:
		return showsClock
	case n >= 14 && n <= 17, n >= 27 && n <= 36, n >= 50 && n <= 58, n >= 71 && n <= 81:
		return showsDate
	}
	return 0
}

// styleOfCode looks for the letters of dates and times, outside a format's literal text.
func styleOfCode(code string) (style numberStyle) {
	code, hasMonth := strings.ToLower(code), false
	for i := 0; i < len(code) && code[i] != ';'; i++ {
		switch code[i] {
		case '\\', '_', '*':
			i++
		case '"':
			literal, _, _ := strings.Cut(code[i+1:], `"`)
			i += len(literal) + 1
		case '[':
			inside, _, _ := strings.Cut(code[i+1:], "]")
			if inside != "" && strings.Trim(inside, "hms") == "" {
				return showsElapsed
			}
			i += len(inside) + 1
		case '#', '?':
			return 0
		case '0':
			if i == 0 || !strings.Contains(".,0", code[i-1:i]) { // a time has digits only in its fraction of a second
				return 0
			}
		case 'y', 'd':
			style |= showsDate
		case 'h', 's':
			style |= showsClock
		case 'm':
			hasMonth = true
		}
	}
	if style == 0 && hasMonth {
		return showsDate
	}
	return style
}

// appendNumber appends a cell's number with all its digits, or the time that it stands for.
func appendNumber(dst, stored []byte, style numberStyle, is1904 bool) []byte {
	if style == 0 && len(stored) <= keptDigits && !strings.ContainsAny(value.View(stored), "Ee") {
		return append(dst, stored...)
	}
	f, isNumber := number.ParseDouble(value.View(stored))
	switch {
	case !isNumber || style == 0 && ascii.IsDigits(strings.TrimPrefix(value.View(stored), "-")):
		return append(dst, stored...)
	case style == showsElapsed && math.Abs(f) < endOfTime:
		return appendElapsed(dst, int64(math.Round(f*datetime.Day)))
	case style == 0 || !(f >= 0 && f < endOfTime):
		return number.AppendPlain(dst, f) // Excel stores 0.1 as 0.10000000000000001
	}
	millis := int64(math.Round(f * datetime.Day))
	days, clock := millis/datetime.Day, time.UnixMilli(millis%datetime.Day).UTC()
	if days == 0 && (style&showsDate == 0 || !is1904) {
		return logical.AppendClock(dst, clock)
	}
	dst = appendDay(dst, days, is1904)
	if style&showsClock != 0 || millis%datetime.Day != 0 {
		dst = logical.AppendClock(append(dst, 'T'), clock)
	}
	return dst
}

func appendDay(dst []byte, serial int64, is1904 bool) []byte {
	switch {
	case is1904:
		serial -= epoch1904
	case serial == leapDay:
		return append(dst, "1900-02-29"...)
	case serial < leapDay:
		serial -= epoch1900 - 1
	default:
		serial -= epoch1900
	}
	return logical.AppendDate(dst, time.UnixMilli(serial*datetime.Day).UTC())
}

// appendElapsed appends hours, which may pass 24, minutes and seconds.
func appendElapsed(dst []byte, millis int64) []byte {
	if millis < 0 {
		dst, millis = append(dst, '-'), -millis
	}
	clock := logical.AppendClock(nil, time.UnixMilli(millis%datetime.Hour).UTC())
	return fmt.Appendf(dst, "%02d%s", millis/datetime.Hour, clock[len("00"):])
}
