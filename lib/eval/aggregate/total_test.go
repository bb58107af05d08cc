package aggregate

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// However decimals are divided among batches and workers, and so among a total's parts, it gives what a Sum does.
func TestTotalOfDecimalsAgreesWithSum(t *testing.T) {
	texts := rapid.StringMatching(`|-?[019]{1,2}(\.[05]{0,2})?|-?9{13}\.9|-?9{16}|-?0\.0{9,15}1`)
	rapid.Check(t, func(t *rapid.T) {
		ctx, want := &column.Context{}, Sum{Kind: schema.Auto}
		merged := &total{result: schema.Auto, average: rapid.Bool().Draw(t, "average")}
		merged.Grow(1)
		for range rapid.IntRange(1, 3).Draw(t, "workers") {
			own := &total{}
			own.Grow(1)
			for _, batch := range rapid.SliceOfN(rapid.SliceOfN(texts, 1, 5), 0, 4).Draw(t, "batches") {
				own.Add(ctx, Rows{Groups: make([]uint32, len(batch)), Arg: &column.Column{Kind: schema.Auto, N: len(batch), Strs: batch}})
				for _, text := range batch {
					want.Add(&ctx.Arena, value.AutoNumber(text))
				}
			}
			merged.Import(ctx, []uint32{0}, []string{string(own.Export(nil, 0))})
		}
		expected, _ := want.Total(&ctx.Arena)
		if merged.average {
			expected = want.Mean()
		}
		if got := merged.value(ctx, 0); got != expected {
			t.Fatalf("got %#v, want %#v", got, expected)
		}
	})
}

func TestHugeDoublesThatCancelDoNotOverflow(t *testing.T) {
	floats := slices.Repeat([]float64{1e308, -1e308}, 512)
	ctx, sum := &column.Context{}, &total{result: schema.Double}
	sum.Grow(1)
	sum.Add(ctx, Rows{Groups: make([]uint32, len(floats)), Arg: &column.Column{Kind: schema.Double, N: len(floats), Floats: floats}})
	if got := sum.value(ctx, 0); got != value.Fraction(schema.Double, 0) {
		t.Errorf("got %#v", got)
	}
}
