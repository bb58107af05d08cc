package hash

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
)

func TestRanksFindWhatTheIndexFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, kind := new(column.Context), rapid.SampledFrom([]schema.Kind{schema.Long, schema.Auto}).Draw(t, "kind")
		base := rapid.SampledFrom([]int64{-50, 1e12, math.MinInt64, math.MaxInt64 - 200}).Draw(t, "base")
		near := rapid.Int64Range(base, base+200)
		keysOf := func(numbers []int64) (*column.Column, []string) {
			c := ctx.New(kind, len(numbers))
			copy(c.Ints, numbers)
			for i := range c.Strs {
				c.Strs[i] = strconv.FormatInt(numbers[i], 10)
			}
			return c, Keys(ctx, []schema.Type{schema.Of(kind)}, []*column.Column{c})
		}
		_, held := keysOf(rapid.SliceOfN(near, 1, 100).Draw(t, "held"))
		index := NewIndex(1, 1<<20)
		defer index.Free()
		index.Add(0, 0, held, held, nil)
		for part := range index.Parts() {
			index.Build(0, part)
		}
		sought, keys := keysOf(rapid.SliceOfN(rapid.OneOf(near, rapid.Int64()), 1, 100).Draw(t, "sought"))
		got, want := make([]Entry, len(keys)), make([]Entry, len(keys))
		index.Find(keys, want)
		if !index.Ranks(kind).Find(ctx, sought, got) || !slices.Equal(got, want) {
			t.Fatalf("found %v, want %v", got, want)
		}
	})
}

func TestRanksLeaveOtherSpellingsToTheIndex(t *testing.T) {
	ranksOf := func(keys ...string) *Ranks {
		index := NewSmallIndex(1 << 20)
		t.Cleanup(index.Free)
		index.Add(0, 0, keys, keys, nil)
		index.Build(0, 0)
		return index.Ranks(schema.Auto)
	}
	for _, odd := range []string{"007", "7.0", "+7", " 7", "7 ", "-0", "7e0", "1,000,000", "seven"} {
		ctx := new(column.Context)
		sought := ctx.Header(column.Column{Kind: schema.Auto, N: 2, Strs: []string{"7", odd}})
		if ranksOf("7", odd) != nil || ranksOf("7", "0").Find(ctx, sought, make([]Entry, 2)) {
			t.Errorf("%q was taken for a whole number", odd)
		}
	}
}
