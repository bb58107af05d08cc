package pigjoin

import (
	"sync/atomic"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/eval/expr"
)

// probesToRank is how many rows must have been looked up for each one held, before the build side's keys are ranked.
const probesToRank = 2

// rankedLookup finds the probe side's keys by hash.Ranks, from the time that building those has become cheap by comparison.
type rankedLookup struct {
	probed  atomic.Int64
	started atomic.Bool
	ranks   atomic.Pointer[hash.Ranks]
}

// ranksFor counts n more rows to look up, and returns the ranks if there are any by now.
func (h hashJoin) ranksFor(n int, lookup *rankedLookup) *hash.Ranks {
	build := h.buildSides()
	index := h.indexes[build[0]]
	isDue := len(build) == 1 && !lookup.started.Load() && lookup.probed.Add(int64(n)) > int64(probesToRank*index.Rows())
	if isDue && !lookup.started.Swap(true) && index.Rows()*hash.RanksBytesPerKey < h.call.Memory()/8 {
		lookup.ranks.Store(index.Ranks(expr.Fields(h.sides[h.probe].keys).Types()))
	}
	return lookup.ranks.Load()
}

// matches has, for each build side, the entry that each probe row has found there.
type matches [][]hash.Entry

// lookedUp is the rows of a probe batch that have a part in the result, with what they have found.
// The other fields of the rest are never parsed.
type lookedUp struct {
	*column.Batch
	found matches
	// ranks, if set, stand in for found.
	ranks  []int32
	ranked *hash.Ranks
}

func (h hashJoin) lookUp(ctx *column.Context, b *column.Batch, lookup *rankedLookup) lookedUp {
	probe := h.sides[h.probe]
	k, ranked := probe.evalKeys(ctx, b), h.ranksFor(b.N, lookup)
	var wholes []int64
	if ranked != nil {
		wholes = ranked.Wholes(ctx, k.columns[ranked.Part], k.null)
	}
	if wholes != nil {
		rows := ctx.AllRows(b.N)
		if !probe.keepUnmatched {
			rows = ranked.Select(ctx, wholes)
		}
		if len(k.columns) == 1 {
			return lookedUp{Batch: b.Filter(ctx, rows), ranks: ranked.Of(ctx, wholes, rows), ranked: ranked}
		}
		if len(rows) < b.N {
			b, k.null = b.Select(ctx, rows), nil
			for i, c := range k.columns {
				k.columns[i] = c.Gather(ctx, rows)
			}
		}
	}
	found := h.find(ctx, probe.hashKeys(ctx, k), k.null)
	if !probe.keepUnmatched {
		b = h.dropUnmatched(ctx, b, found)
	}
	return lookedUp{Batch: b, found: found}
}

func (h hashJoin) matchesOf(ctx *column.Context, l lookedUp) matches {
	if l.ranked == nil {
		return l.found
	}
	found := make(matches, len(h.sides))
	found[h.buildSides()[0]] = l.ranked.Entries(ctx, l.ranks)
	return found
}

// numbersOf returns the number of the row that each has found in the one build side, or for none the count of its rows.
// It returns nil if a key has several rows.
func (h hashJoin) numbersOf(ctx *column.Context, l lookedUp) []int32 {
	if l.ranked != nil {
		if numbers := l.ranked.Numbers(ctx, l.ranks); numbers != nil {
			return numbers
		}
	}
	build := h.buildSides()[0]
	numbers, none := ctx.Rows(l.N), int32(h.indexes[build].Numbers())
	for i, entry := range h.matchesOf(ctx, l)[build] {
		switch {
		case entry == hash.NoEntry:
			numbers[i] = none
		case entry.IsList():
			return nil
		default:
			numbers[i] = int32(entry.Number())
		}
	}
	return numbers
}

func (h hashJoin) find(ctx *column.Context, keys []string, null []bool) matches {
	found := make(matches, len(h.sides))
	for _, side := range h.buildSides() {
		found[side] = column.Words[hash.Entry](ctx, len(keys))
		h.indexes[side].Find(keys, found[side])
		for row, isNull := range null {
			if isNull {
				found[side][row] = hash.NoEntry
			}
		}
	}
	return found
}

// dropUnmatched keeps the rows that have a match, in the batch and in found.
func (h hashJoin) dropUnmatched(ctx *column.Context, b *column.Batch, found matches) *column.Batch {
	build := h.buildSides()
	kept, n := ctx.Rows(b.N), 0
	for row, entry := range found[build[0]] {
		kept[n] = int32(row)
		n += number.Bit(entry != hash.NoEntry)
	}
	if n == b.N {
		return b
	}
	for _, side := range build {
		for at, row := range kept[:n] {
			found[side][at] = found[side][row]
		}
		found[side] = found[side][:n]
	}
	return b.Select(ctx, kept[:n])
}
