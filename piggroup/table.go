package piggroup

import (
	"math"
	"slices"
	"strings"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/io/stream"
)

const (
	// heldBytes bounds the values that aggregates such as MEDIAN keep for a few groups, so that they are flushed while in the cache.
	heldBytes = 2 << 20
	// trialRows is how many rows are hashed before a table judges whether hashing pays.
	trialRows = 1 << 17
	// lookAhead is how many groups early their rows are prefetched.
	lookAhead = 8
	// bypassFactor is how many rows bypass the hash table, for each row of a failed trial, before the next trial.
	bypassFactor = 16
)

// hasTooFewRepeats reports whether so few keys have repeated that hashing does not pay.
func hasTooFewRepeats(rows, repeats int) bool { return rows > trialRows && repeats < rows/128 }

// table is the hash aggregation of one worker or one shard. It numbers its groups from 0, anew after each flush.
type table struct {
	sink  *inputSink
	limit int // in bytes
	index hash.Table
	codes codeCache
	// encoded holds each group's record key, one after another. ends has the offset at which each one ends.
	encoded []byte
	ends    []int
	// accumulators is indexed like grouping.specs, and tops like sink.own. Entries that do not apply are nil.
	accumulators []aggregate.Accumulator
	tops         []*topN
	subtotals    subtotals

	// holders are the uses whose accumulators hold every value.
	holders []*bagUse

	statesTag          string
	recordKey, payload []byte

	rows int // added since the last flush; a run may count as one
	// unhashed is how many more runs are each taken as a group of their own, because hashing did not pay.
	unhashed int
}

func newTable(g *inputSink, limit int) *table {
	t := &table{sink: g, limit: limit, accumulators: make([]aggregate.Accumulator, len(g.specs)), tops: make([]*topN, len(g.own)), statesTag: tag(g.input)}
	if g.onlyRuns {
		t.unhashed = math.MaxInt
	}
	for _, i := range g.statesOf[g.input] {
		t.accumulators[i] = g.specs[i].New()
	}
	for i, use := range g.own {
		if use.isTopN() {
			t.tops[i] = &topN{bagUse: use}
		} else if use.Aggregate != nil && isHolder(t.accumulators[use.accumulator]) {
			t.holders = append(t.holders, use)
		}
	}
	return t
}

func isHolder(a aggregate.Accumulator) bool {
	_, holds := a.(aggregate.Holder)
	return holds
}

// groupState is what a table holds for each group besides its key: an accumulator or a top-N.
type groupState interface {
	Grow(groups int)
	Bytes() int
	Reset()
	Free()
}

func (t *table) eachState(do func(groupState)) {
	for _, i := range t.sink.statesOf[t.sink.input] {
		do(t.accumulators[i])
	}
	for _, top := range t.tops {
		if top != nil {
			do(top)
		}
	}
}

// findGroups returns the group number of each of n rows, and adds the groups that are new.
func (t *table) findGroups(ctx *column.Context, keys []*column.Column, n int) []uint32 {
	return t.findGroupsWith(ctx, keys, n, func(groups []uint32) { t.insert(ctx, keys, groups) })
}

// findGroupsWith is findGroups for a caller that has its own way to insert the keys in the index.
func (t *table) findGroupsWith(ctx *column.Context, keys []*column.Column, n int, insert func(groups []uint32)) []uint32 {
	groups, known := aggregate.Groups(ctx, n), len(t.ends)
	var added int
	runs := n
	switch {
	case len(keys) == 0:
		clear(groups)
		added = 1 - known
	case t.unhashed > 0:
		firsts := numberRuns(ctx, keys, groups, known)
		added, runs = len(firsts), len(firsts)
		if added < n {
			keys = gatherColumns(ctx, keys, firsts)
		}
	default:
		insert(groups)
		added = t.index.Len() - known
		if added > 0 {
			keys, runs = gatherColumns(ctx, keys, firstRows(ctx, groups, known, added)), countRuns(groups)
			runs -= number.Bit(int(groups[0]) == known-1) // the run that the last batch ended in
		}
	}
	t.rows += runs
	if added > 0 {
		t.addKeys(t.sink.keys.encode(ctx, keys, added, t.sink.input))
	}
	return groups
}

// firstRows returns the first row of each of the added groups, whose numbers start at known.
func firstRows(ctx *column.Context, groups []uint32, known, added int) []int32 {
	rows := ctx.Rows(added)[:0]
	for row := 0; len(rows) < added; row++ {
		if int(groups[row]) == known+len(rows) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func (t *table) addKeys(keys []string) {
	known, end := len(t.ends), len(t.encoded)
	t.ends = memory.Grow(t.ends, known+len(keys))
	for i, key := range keys {
		end += len(key) + len(t.statesTag)
		t.ends[known+i] = end
	}
	start := len(t.encoded)
	t.encoded = memory.Grow(t.encoded, end)
	for _, key := range keys {
		start += copy(t.encoded[start:], key)
		for i := range len(t.statesTag) { // a byte or two
			t.encoded[start] = t.statesTag[i]
			start++
		}
	}
	t.eachState(func(p groupState) { p.Grow(len(t.ends)) })
}

// statesKey returns a group's encoded key and then the statesTag. It lasts until the table changes.
func (t *table) statesKey(group int) string {
	start := 0
	if group > 0 {
		start = t.ends[group-1]
	}
	return value.View(t.encoded[start:t.ends[group]])
}

// isDue reports whether a table must be flushed, because it is full or merges next to no rows.
// It then also decides whether to go on hashing.
func (t *table) isDue() bool {
	bytes := t.index.Bytes() + len(t.encoded) + 8*len(t.ends) + t.subtotals.bytes
	t.eachState(func(p groupState) { bytes += p.Bytes() })
	held := 0
	for _, use := range t.holders {
		held += t.accumulators[use.accumulator].Bytes()
	}
	merged := t.rows - len(t.ends)
	switch full := bytes > t.limit; {
	case t.unhashed > 0:
		t.unhashed -= t.rows
	case full && merged < t.rows/8, hasTooFewRepeats(t.rows, merged):
		t.unhashed = bypassFactor * t.rows
	case !full && held < max(heldBytes, bytes-bytes/16):
		return false
	}
	return true
}

func (t *table) flushIfDue(w *stream.Worker) error {
	if !t.isDue() {
		return nil
	}
	return t.flushAndReset(w)
}

func (t *table) flushAndReset(w *stream.Worker) error {
	if err := t.flush(w); err != nil {
		return err
	}
	if t.unhashed > 0 {
		t.index.Free()
	} else {
		t.index.Reset()
	}
	t.codes.forget()
	t.subtotals = subtotals{}
	t.encoded, t.ends, t.rows = t.encoded[:0], t.ends[:0], 0
	t.eachState(groupState.Reset)
	return nil
}

// flush gives the sorter a record of each group's states, and further records for its kept values and top-N rows.
func (t *table) flush(w *stream.Worker) error {
	holdsMore := len(t.holders) > 0 || slices.ContainsFunc(t.sink.own, (*bagUse).isTopN)
	for start := 0; start < len(t.ends); {
		end, err := t.exportStates(w, start)
		for ; holdsMore && start < end && err == nil; start++ {
			err = t.exportHeld(w, start)
		}
		start = end
		if err != nil {
			return err
		}
	}
	return nil
}

// exportStates passes the states of a batch of groups to the sorter, and returns the first group after that batch.
func (t *table) exportStates(w *stream.Worker, start int) (end int, err error) {
	defer w.Release(w.Mark())
	keys, payloads := w.Strs(batchGroups)[:0], w.Strs(batchGroups)[:0]
	states := t.payload[:0]
	for end = start; end < min(len(t.ends), start+batchGroups) && len(states) < batchBytes; end++ {
		before := len(states)
		for _, a := range t.sink.statesOf[t.sink.input] {
			states = t.accumulators[a].Export(states, end)
		}
		keys, payloads = append(keys, t.statesKey(end)), append(payloads, value.View(states[before:]))
	}
	t.payload = states
	return end, t.sink.sorter.Add(w.ID, keys, payloads, w.Positions(len(keys)))
}

// exportHeld passes a group's kept values and top-N rows to the sorter. They may be many, so it does not batch them.
func (t *table) exportHeld(w *stream.Worker, group int) (err error) {
	groupKey, position := strings.TrimSuffix(t.statesKey(group), t.statesTag), w.Positions(1)
	for _, use := range t.holders {
		for holder := t.accumulators[use.accumulator].(aggregate.Holder); err == nil && holder.Holds(group); {
			t.payload = holder.Export(t.payload[:0], group)
			err = t.record(w, groupKey, use.tag, "", value.View(t.payload), position)
		}
	}
	for _, top := range t.tops {
		if top == nil {
			continue
		}
		top.prefetchRows(group + lookAhead)
		for _, e := range top.entriesOf(&top.heaps[group]) {
			if err == nil {
				err = t.record(w, groupKey, top.tag, top.keyOf(&e), top.rowOf(&e), e.position)
			}
		}
	}
	return err
}

func (t *table) record(w *stream.Worker, groupKey, tag, suffix, payload string, position uint64) error {
	t.recordKey = append(append(append(t.recordKey[:0], groupKey...), tag...), suffix...)
	return t.sink.sorter.Add(w.ID, []string{value.View(t.recordKey)}, []string{payload}, position)
}

func (t *table) free() {
	t.index.Free()
	memory.Free(t.encoded)
	memory.Free(t.ends)
	t.encoded, t.ends = nil, nil
	t.eachState(groupState.Free)
}
