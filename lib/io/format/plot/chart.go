package plot

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/io/format/store"
)

type chart struct {
	xName, yName string
	xSort        sort
	zone         datetime.Zone
	labels       []string // if x is text
	lines        []*line
}

type point struct{ x, y float64 }

// mostBins is far more than a chart has pixels across.
const mostBins = 8192

// line keeps, for each narrow range of x, its first, lowest, highest and last point. That draws as all the points would.
type line struct {
	name  string
	order int
	// hasFractions is false for counts, between which an axis needs no marks.
	hasFractions bool
	// width is that of a bin: a power of two, or 0 while each x has its own.
	width float64
	bins  map[float64]*bin
	// recent is the bin that starts at recentStart.
	recent      *bin
	recentStart float64
}

type bin struct{ first, low, high, last point }

func (c *chart) addLine(name string, order int) *line {
	l := &line{name: store.Visible(name), order: order, bins: map[float64]*bin{}}
	c.lines = append(c.lines, l)
	return l
}

func (l *line) add(p point) {
	start := p.x
	l.hasFractions = l.hasFractions || p.y != math.Trunc(p.y)
	if l.width > 0 {
		start = math.Floor(p.x/l.width) * l.width
	}
	if l.recent == nil || start != l.recentStart {
		l.recent, l.recentStart = l.bins[start], start
	}
	b := l.recent
	if b == nil {
		l.bins[start] = &bin{p, p, p, p}
		if len(l.bins) > mostBins {
			l.coarsen()
		}
		return
	}
	if p.x < b.first.x {
		b.first = p
	}
	if p.x >= b.last.x {
		b.last = p
	}
	if p.y < b.low.y {
		b.low = p
	}
	if p.y > b.high.y {
		b.high = p
	}
}

func (l *line) coarsen() {
	points := l.points()
	fitting := math.Exp2(math.Ceil(math.Log2((points[len(points)-1].x - points[0].x) / (mostBins / 2))))
	l.width, l.bins, l.recent = max(fitting, 2*l.width), map[float64]*bin{}, nil
	for _, p := range points {
		l.add(p)
	}
}

// points returns the line from left to right.
func (l *line) points() (points []point) {
	for _, start := range slices.Sorted(maps.Keys(l.bins)) {
		b := l.bins[start]
		four := []point{b.first, b.low, b.high, b.last}
		slices.SortStableFunc(four, func(p, q point) int { return cmp.Compare(p.x, q.x) })
		points = append(points, slices.Compact(four)...)
	}
	return points
}

// axis is a range, and the marks along it.
type axis struct {
	low, high float64
	ticks     []tick
}

type tick struct {
	at    float64
	label string
}

// fraction returns how far along the axis a value is, from 0 to 1.
func (a axis) fraction(v float64) float64 {
	if a.high == a.low {
		return 0.5
	}
	return max(0, min((v-a.low)/(a.high-a.low), 1))
}

func bounds(lines ...*line) (low, high point) {
	low, high = point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, l := range lines {
		for _, b := range l.bins {
			low, high = point{min(low.x, b.first.x), min(low.y, b.low.y)}, point{max(high.x, b.last.x), max(high.y, b.high.y)}
		}
	}
	return low, high
}

// panels returns the lines that share a y axis. A few of very different sizes get one each, lest the small ones look flat.
func (c *chart) panels(canOverlay bool) [][]*line {
	var sizes []float64
	for _, l := range c.lines {
		low, high := bounds(l)
		sizes = append(sizes, max(math.Abs(low.y), math.Abs(high.y)))
	}
	if canOverlay && (len(c.lines) > 4 || c.yName != "" || slices.Max(sizes) <= 20*slices.Min(sizes)) {
		return [][]*line{c.lines}
	}
	return slices.Collect(slices.Chunk(c.lines, 1))
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least the given step.
func roundStep(least float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(max(least, 1e-300))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*unit >= least*(1-1e-9) {
			return factor * unit
		}
	}
	return 10 * unit
}

// yAxis runs from one round number to another in about so many steps. It starts at zero unless the values are far from it.
func yAxis(lines []*line, steps int) axis {
	low, high := bounds(lines...)
	if low.y > 0 && (low.y < high.y/2 || low.y == high.y) {
		low.y = 0
	}
	if low.y == high.y {
		high.y = max(0, low.y+1)
	}
	step := roundStep((high.y - low.y) / float64(steps))
	if !slices.ContainsFunc(lines, func(l *line) bool { return l.hasFractions }) {
		step = max(step, 1)
	}
	a := axis{low: math.Floor(low.y/step) * step, high: math.Ceil(high.y/step) * step}
	a.ticks = numberTicks(a, step, true)
	return a
}

func numberTicks(a axis, step float64, abbreviates bool) (ticks []tick) {
	unit, suffix, size := 1.0, "", max(math.Abs(a.low), math.Abs(a.high))
	for i, letter := range []string{"k", "M", "G", "T"} {
		if power := math.Pow(1000, float64(i+1)); abbreviates && size >= max(power, 1e4) && step >= power/10 {
			unit, suffix = power, letter
		}
	}
	places := max(0, int(math.Ceil(-math.Log10(step/unit)-1e-9)))
	for n, first := 0.0, math.Ceil(a.low/step-1e-9); n < 50 && (first+n)*step <= a.high+step*1e-9; n++ {
		at := (first + n) * step
		label := strconv.FormatFloat(at/unit, 'f', places, 64) + suffix
		switch {
		case at == 0:
			label = "0"
		case len(label) > 14:
			label = strconv.FormatFloat(at, 'g', 6, 64)
		}
		ticks = append(ticks, tick{at, label})
	}
	return ticks
}

// xAxis has at most about so many ticks. Its caption gives what the labels leave out.
func (c *chart) xAxis(most int) (a axis, caption string) {
	low, high := bounds(c.lines...)
	a, caption, most = axis{low: low.x, high: high.x}, store.Visible(c.xName), max(most, 2)
	switch {
	case c.xSort == aTime:
		return a, caption + c.timeTicks(&a, most)
	case c.xSort == aText:
		for i := int(a.low); i <= int(a.high); i += int(a.high-a.low)/most + 1 {
			a.ticks = append(a.ticks, tick{float64(i), store.Visible(c.labels[i])})
		}
	case a.low == a.high:
		a.ticks = []tick{{a.low, cell{sort: aNumber, number: a.low}.label()}}
	default:
		step := roundStep((a.high - a.low) / float64(most))
		if a.low == math.Trunc(a.low) && a.high-a.low > 1 {
			step = max(step, 1)
		}
		a.ticks = numberTicks(a, step, false)
	}
	return a, caption
}

// timeTicks marks the starts of round periods, and returns the date and the zone for the caption.
func (c *chart) timeTicks(a *axis, most int) string {
	const month = 30.4 * datetime.Day
	var period datetime.Period
	for _, width := range []string{
		"1ms", "10ms", "100ms", "1s", "2s", "5s", "10s", "15s", "30s", "1m", "2m", "5m", "10m", "15m", "30m", "1h", "2h", "3h", "6h", "12h",
		"1d", "2d", "1w", "2w", "1mo", "2mo", "3mo", "6mo", "1y", "2y", "5y", "10y", "20y", "50y", "100y", "1000y",
	} {
		period, _ = datetime.ParseBucket(width)
		if (float64(period.Millis)+float64(period.Months)*month)*float64(most) >= a.high-a.low {
			break
		}
	}
	show := func(t datetime.Time, layout string) string {
		pattern, _ := datetime.CompilePattern(layout)
		return string(pattern.Append(nil, t))
	}
	first := datetime.Time{Millis: int64(a.low), Zone: c.zone}
	layout, known := "HH:mm", "yyyy-MM-dd"
	switch {
	case period.Months >= 12:
		layout, known = "yyyy", ""
	case period.Months > 0:
		layout, known = "MMM yyyy", ""
	case period.Millis >= datetime.Day:
		layout = "d MMM"
	case period.Millis < datetime.Second && a.high > a.low:
		layout = "HH:mm:ss.SSS"
	case period.Millis < datetime.Minute:
		layout = "HH:mm:ss"
	}
	for t := first.Bucket(period); float64(t.Millis) <= a.high && len(a.ticks) < 50; {
		label := show(t, layout)
		if layout == "HH:mm" && label == "00:00" {
			label = show(t, "d MMM")
		}
		if float64(t.Millis) >= a.low {
			a.ticks = append(a.ticks, tick{float64(t.Millis), label})
		}
		next := t.NextBucket(period)
		if !c.zone.IsNamed() { // whose days start at its own midnight, and not at the default zone's
			next, _ = t.Add(period)
		}
		if next.Millis <= t.Millis {
			break
		}
		t = next
	}
	if known == "" {
		return ""
	}
	return ", from " + show(first, known) + " (" + c.zone.String() + ")"
}
