package datetime

import (
	"math"
	"strings"

	"pigpipe/lib/base/ascii"
)

// Span is a length of time as people write it. The calendar decides how long its months and days are.
type Span struct {
	Months, Days int
	Nanos        int64
}

const (
	nanosPerMilli = 1e6
	nanosPerDay   = Day * nanosPerMilli
)

// ParseSpan reads 90m, 1.5h, -250ms, 1h30m, 2 days, 01:30:00 or an ISO 8601 period such as PT5M.
func ParseSpan(s string) (span Span, ok bool) {
	s, negative := strings.CutPrefix(strings.TrimSpace(s), "-")
	switch {
	case s == "":
	case s[0]|0x20 == 'p':
		var p Period
		p, ok = ParsePeriod(s)
		span = Span{12*p.Years + p.Months, p.Days, p.Millis * nanosPerMilli}
		ok = ok && len(s) > 1 && span.Nanos/nanosPerMilli == p.Millis
	case strings.IndexByte(s, ':') >= 0:
		ok = span.addClock(s)
	default:
		for ok = true; ok && s != ""; {
			s, ok = span.addPart(s)
		}
	}
	if negative {
		span = span.Negated()
	}
	return span, ok
}

// cutAmount reads an unsigned decimal, as its whole part and its fraction in billionths.
func cutAmount(s string) (whole, billionths int64, rest string, ok bool) {
	size := ascii.DigitsSize(s)
	for _, digit := range []byte(s[:size]) {
		whole = 10*whole + int64(digit-'0')
	}
	rest, ok = s[size:], size > 0
	if strings.HasPrefix(rest, ".") {
		places, unit := ascii.DigitsSize(rest[1:]), int64(1e9)
		for _, digit := range []byte(rest[1 : 1+places]) {
			unit /= 10
			billionths += unit * int64(digit-'0')
		}
		rest, ok = rest[1+places:], ok || places > 0
	}
	return whole, billionths, rest, ok && size <= 18
}

// addPart takes an amount and its unit from the start of s.
func (span *Span) addPart(s string) (rest string, ok bool) {
	whole, billionths, s, ok := cutAmount(s)
	end := 0
	for end < len(s) && !ascii.IsDigit(s[end]) {
		end++
	}
	unit, known := unitNamed(strings.Trim(s[:end], " ,"))
	switch {
	case !ok || !known || unit.Nanos == 0 && whole > math.MaxInt32:
		return "", false
	case unit.Months > 0:
		span.Months += int(whole) * unit.Months
		return s[end:], billionths == 0
	case unit.Days > 0:
		span.Days += int(whole) * unit.Days
		whole, unit.Nanos = 0, int64(unit.Days)*nanosPerDay
	}
	return s[end:], span.addNanos(whole, billionths, unit.Nanos)
}

func (span *Span) addNanos(whole, billionths, unit int64) bool {
	if float64(whole+1)*float64(unit)+float64(span.Nanos) > 9e18 {
		return false
	}
	span.Nanos += whole*unit + billionths*(unit/1e9) + billionths*(unit%1e9)/1e9
	return true
}

// addClock reads hours:minutes:seconds. With only two parts, nothing says which units they are.
func (span *Span) addClock(s string) bool {
	parts := strings.Split(s, ":")
	if len(parts) != 3 {
		return false
	}
	for i, unit := range [...]int64{Hour, Minute, Second} {
		whole, billionths, rest, ok := cutAmount(parts[i])
		if !ok || rest != "" || i > 0 && whole >= 60 || !span.addNanos(whole, billionths, unit*nanosPerMilli) {
			return false
		}
	}
	return true
}

func unitNamed(name string) (Span, bool) {
	switch name {
	case "ns", "nanosecond", "nanoseconds":
		return Span{Nanos: 1}, true
	case "us", "µs", "μs", "microsecond", "microseconds":
		return Span{Nanos: 1e3}, true
	case "ms", "msec", "millisecond", "milliseconds":
		return Span{Nanos: nanosPerMilli}, true
	case "s", "sec", "secs", "second", "seconds":
		return Span{Nanos: Second * nanosPerMilli}, true
	case "m", "min", "mins", "minute", "minutes":
		return Span{Nanos: Minute * nanosPerMilli}, true
	case "h", "hr", "hrs", "hour", "hours":
		return Span{Nanos: Hour * nanosPerMilli}, true
	case "d", "day", "days":
		return Span{Days: 1}, true
	case "w", "week", "weeks":
		return Span{Days: 7}, true
	case "mo", "month", "months":
		return Span{Months: 1}, true
	case "y", "year", "years":
		return Span{Months: 12}, true
	}
	if lower := strings.ToLower(name); lower != name && len(name) > 1 { // 5M is more likely five million
		return unitNamed(lower)
	}
	return Span{}, false
}

// Negated returns the span that goes as far the other way.
func (span Span) Negated() Span { return Span{-span.Months, -span.Days, -span.Nanos} }

// Plus returns the time a span later, to the microsecond. It fails as Add does.
func (t Time) Plus(span Span) (Time, bool) {
	micros := int64(t.Micros) + span.Nanos/1e3
	millis := floorDiv(micros, microsPerMilli)
	t.Micros = int32(micros - millis*microsPerMilli)
	if span.Months == 0 && span.Days == 0 {
		t.Millis += millis
		return t, true
	}
	return t.Add(Period{Months: span.Months, Days: span.Days, Millis: millis})
}

// NextBucket returns the start of the bucket after the one that starts at t, as SharedBucket gives them.
func (t Time) NextBucket(width Period) Time {
	step := width
	if width.Millis%Day == 0 {
		step = Period{Months: width.Months, Days: int(width.Millis / Day)}
	}
	probe, ok := t.Add(step)
	if !ok {
		return Time{Millis: math.MaxInt64}
	}
	// Where the clocks go back, a bucket lasts longer than its width.
	for probe.SharedBucket(width).Millis <= t.Millis {
		probe.Millis += 15 * Minute
	}
	return probe.SharedBucket(width)
}
