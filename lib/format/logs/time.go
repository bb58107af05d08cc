package logs

import (
	"strconv"
	"strings"

	"pigpipe/lib/datetime"
	"pigpipe/lib/value"
)

// Clock reads the time stamps of logs.
type Clock struct {
	access, syslog, syslogMillis *datetime.Pattern
	latest                       datetime.Time
}

// NewClock returns a clock for logs that were written up to now, in milliseconds.
func NewClock(now int64) *Clock {
	pattern := func(text string) *datetime.Pattern {
		p, _ := datetime.CompilePattern(text) // the tests read a stamp by each of these constants
		return p
	}
	// Another machine's clock may be ahead by the whole span of the zones.
	const slack = 26 * datetime.Hour
	return &Clock{
		pattern("dd/MMM/yyyy:HH:mm:ss Z"), pattern("yyyy MMM d HH:mm:ss"), pattern("yyyy MMM d HH:mm:ss.SSSSSSSSS"),
		datetime.Time{Millis: now + slack},
	}
}

// Read reads an access log's stamp, an ISO one, or syslog's "Mar  4 09:00:01".
// The last is local time, in the latest year that does not put it in the future.
func (c *Clock) Read(a *value.Arena, stamp string) (datetime.Time, bool) {
	switch {
	case isISO(stamp):
		return datetime.ParseISO(stamp)
	case stamp == "" || stamp[0] <= '9':
		return c.access.ParseKeepingOffset(stamp)
	}
	pattern := c.syslog
	if strings.Contains(stamp, ".") {
		pattern = c.syslogMillis
	}
	const leapYearGap = 8
	month, rest := word(stamp)
	year, _, _ := c.latest.Local().Date()
	for back := range leapYearGap + 1 {
		dated := append(strconv.AppendInt(a.Scratch(), int64(year-back), 10), ' ')
		dated = append(append(append(dated, month...), ' '), strings.TrimPrefix(rest, " ")...)
		t, ok := pattern.ParseKeepingOffset(value.View(dated))
		if ok && t.Millis <= c.latest.Millis {
			return t, true
		}
	}
	return datetime.Time{}, false
}
