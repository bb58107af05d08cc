package pigjoin

import (
	"sync/atomic"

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

// findKeys is find for evaluated keys.
func (h hashJoin) findKeys(ctx *column.Context, k keyColumns, lookup *rankedLookup) matches {
	probe, build := h.sides[h.probe], h.buildSides()
	if len(build) > 1 || len(k.columns) > 1 {
		return h.find(ctx, probe.hashKeys(ctx, k), k.null)
	}
	index, keys := h.indexes[build[0]], k.columns[0]
	isDue := !lookup.started.Load() && lookup.probed.Add(int64(keys.N)) > int64(probesToRank*index.Rows())
	if isDue && !lookup.started.Swap(true) && index.Rows()*hash.RanksBytesPerKey < h.call.Memory()/8 {
		lookup.ranks.Store(index.Ranks(expr.Fields(probe.keys)[0].Kind))
	}
	found := make(matches, len(h.sides))
	found[build[0]] = column.Words[hash.Entry](ctx, keys.N)
	ranks := lookup.ranks.Load()
	if ranks == nil || !ranks.Find(ctx, keys, found[build[0]]) {
		return h.find(ctx, probe.hashKeys(ctx, k), k.null)
	}
	matchNoNulls(found[build[0]], k.null)
	return found
}

// matches has, for each build side, the entry that each probe row has found there.
type matches [][]hash.Entry

func (h hashJoin) find(ctx *column.Context, keys []string, null []bool) matches {
	found := make(matches, len(h.sides))
	for _, side := range h.buildSides() {
		found[side] = column.Words[hash.Entry](ctx, len(keys))
		h.indexes[side].Find(keys, found[side])
		matchNoNulls(found[side], null)
	}
	return found
}

func matchNoNulls(found []hash.Entry, null []bool) {
	for row, isNull := range null {
		if isNull {
			found[row] = hash.NoEntry
		}
	}
}
