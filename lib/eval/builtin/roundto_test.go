package builtin

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestShortRoundingAgreesWithDecimalRounding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := float64(int64(random.Uint64())>>(10+random.IntN(54))) / math.Pow10(random.IntN(10))
		if random.IntN(4) == 0 {
			x = math.Nextafter(x, random.NormFloat64()*1e30)
		}
		places, mode := random.Int32N(40)-25, random.Int32N(exactMode)
		if got, ok := roundShort(x, places, mode); ok && got != roundDecimal(x, places, mode) {
			t.Fatalf("%v to %d places in mode %d = %v, want %v", x, places, mode, got, roundDecimal(x, places, mode))
		}
	}
}
