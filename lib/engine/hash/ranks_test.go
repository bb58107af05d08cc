package hash

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
)

func builtIndex(t interface{ Cleanup(func()) }, keys []string) *Index {
	index := NewIndex(1, 1<<20)
	t.Cleanup(index.Free)
	index.Add(0, 0, keys, keys, nil)
	for part := range index.Parts() {
		index.Build(0, part)
	}
	return index
}

func wholesAs(ctx *column.Context, kind schema.Kind, numbers []int64) *column.Column {
	c := ctx.New(kind, len(numbers))
	copy(c.Ints, numbers)
	for i := range c.Strs {
		c.Strs[i] = strconv.FormatInt(numbers[i], 10)
	}
	return c
}

func TestRanksFindWhatTheIndexFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, kind := new(column.Context), rapid.SampledFrom([]schema.Kind{schema.Long, schema.Auto}).Draw(t, "kind")
		base := rapid.SampledFrom([]int64{-50, 1e12, math.MinInt64, math.MaxInt64 - 200}).Draw(t, "base")
		near, types := rapid.Int64Range(base, base+200), []schema.Type{schema.Of(kind)}
		held := rapid.SliceOfN(near, 1, 100).Draw(t, "held")
		index := builtIndex(t, Keys(ctx, types, []*column.Column{wholesAs(ctx, kind, held)}))
		sought := wholesAs(ctx, kind, rapid.SliceOfN(rapid.OneOf(near, rapid.Int64()), 1, 100).Draw(t, "sought"))
		want, null := make([]Entry, sought.N), rapid.SliceOfN(rapid.Bool(), sought.N, sought.N).Draw(t, "null")
		index.Find(Keys(ctx, types, []*column.Column{sought}), want)
		wantRows, wantNumbers := []int32{}, slices.Repeat([]int32{int32(len(held))}, sought.N)
		for row := range want {
			if null[row] {
				want[row] = NoEntry
			} else if want[row] != NoEntry {
				wantRows, wantNumbers[row] = append(wantRows, int32(row)), int32(want[row].Number())
			}
		}
		if len(slices.Compact(slices.Sorted(slices.Values(held)))) < len(held) {
			wantNumbers = nil
		}
		r := index.Ranks(types)
		wholes := r.Wholes(ctx, sought, null)
		ranks := r.Of(ctx, wholes, ctx.AllRows(sought.N))
		rows, entries, numbers := r.Select(ctx, wholes), r.Entries(ctx, ranks), r.Numbers(ctx, ranks)
		if !slices.Equal(rows, wantRows) || !slices.Equal(entries, want) || !slices.Equal(numbers, wantNumbers) {
			t.Fatalf("found %v, %v and %v, want %v, %v and %v", rows, entries, numbers, wantRows, want, wantNumbers)
		}
	})
}

func TestRanksOfSeveralPartsTakeASparseOne(t *testing.T) {
	ctx, types := new(column.Context), []schema.Type{schema.Of(schema.Chararray), schema.Of(schema.Long), schema.Of(schema.Auto)}
	dense, sparse, texts := make([]int64, 200), make([]int64, 200), make([]string, 200)
	for i := range dense {
		dense[i], sparse[i], texts[i] = int64(i), int64(10*i), strings.Repeat("x", 2*i)
	}
	r := builtIndex(t, Keys(ctx, types, []*column.Column{
		ctx.Header(column.Column{Kind: schema.Chararray, N: len(texts), Strs: texts}), wholesAs(ctx, schema.Long, dense), wholesAs(ctx, schema.Auto, sparse),
	})).Ranks(types)
	if rows := r.Select(ctx, []int64{0, 5, 1990, 2000, -10}); r.Part != 2 || !slices.Equal(rows, []int32{0, 2}) {
		t.Errorf("part %d keeps the rows %v", r.Part, rows)
	}
}

func TestRanksLeaveOtherSpellingsToTheIndex(t *testing.T) {
	ranksOf := func(keys ...string) *Ranks { return builtIndex(t, keys).Ranks([]schema.Type{schema.Of(schema.Auto)}) }
	for _, odd := range []string{"007", "7.0", "+7", " 7", "7 ", "-0", "7e0", "1,000,000", "seven"} {
		ctx := new(column.Context)
		sought := ctx.Header(column.Column{Kind: schema.Auto, N: 2, Strs: []string{"7", odd}})
		if ranksOf("7", odd) != nil || ranksOf("7", "0").Wholes(ctx, sought, nil) != nil {
			t.Errorf("%q was taken for a whole number", odd)
		}
	}
}
