package datetime

// CutClock reads yyyy-MM-dd alone, or yyyy-MM-ddTHH:mm:ss and a fraction from the front of s, whatever the zone
// and the rules. It returns the microseconds since that clock showed 1970, and what follows.
func CutClock(s string) (micros int64, rest string, ok bool) {
	if IsISODate(s) {
		pair := func(at int) int { return int(s[at]-'0')*10 + int(s[at+1]-'0') }
		date, ok := dateOf(100*pair(0)+pair(2), pair(5), pair(8))
		return int64(date) * microsPerMilli, "", ok
	}
	local, fraction, rest, ok := cutFullISO(s)
	return int64(local)*microsPerMilli + int64(fraction), rest, ok
}
