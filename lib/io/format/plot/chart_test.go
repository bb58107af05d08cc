package plot

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// However many points a line gets, and in whatever order, it keeps few, and among them its ends and its spikes.
func TestLongLinesKeepTheirExtremes(t *testing.T) {
	for seed := range uint64(10) {
		random, l := rand.New(rand.NewPCG(seed, 0)), new(chart).addLine("y", 0)
		var xs, ys []float64
		for range 1 + random.IntN(60_000) {
			p := point{random.NormFloat64() * 1e6, random.NormFloat64()}
			l.add(p)
			xs, ys = append(xs, p.x), append(ys, p.y)
		}
		low, high := bounds(l)
		if low != (point{slices.Min(xs), slices.Min(ys)}) || high != (point{slices.Max(xs), slices.Max(ys)}) {
			t.Errorf("seed %d: the line runs from %v to %v", seed, low, high)
		}
		points := l.points()
		if len(points) > 4*mostBins || !slices.IsSortedFunc(points, func(p, q point) int { return int(p.x - q.x) }) {
			t.Errorf("seed %d: %d points, which must be few and in order", seed, len(points))
		}
	}
}
