package piggroup

import (
	"pigpipe/lib/aggregate"
	"pigpipe/lib/column"
	"pigpipe/lib/hash"
	"pigpipe/lib/memory"
	"pigpipe/lib/stream"
	"pigpipe/lib/value"
)

const (
	// exportGroups go to the sorter at a time.
	exportGroups = 512
	// trialRows are enough to see that nearly all keys differ.
	trialRows = 1 << 17
	// restFactor is how many rows go unhashed for each that was hashed in vain, before another trial.
	restFactor = 16
)

// table is the groups that one worker has met since it was last flushed.
type table struct {
	*gatherer
	index hash.Table
	// encoded holds the groups' keys one after another, and ends where each ends.
	encoded []byte
	ends    []int
	// accumulators are numbered as the grouping's, and tops as the gatherer's feeds. Both are nil where they do not apply.
	accumulators []aggregate.Accumulator
	tops         []*top

	rows int
	// unhashed is how many more rows are each taken as a group of their own, because hashing did not pay.
	unhashed int
}

func newTable(g *gatherer) *table {
	t := &table{gatherer: g, accumulators: make([]aggregate.Accumulator, len(g.specs)), tops: make([]*top, len(g.own))}
	for _, i := range g.statesOf[g.input] {
		t.accumulators[i] = g.specs[i].New()
	}
	for i, f := range g.own {
		if f.isTop() {
			t.tops[i] = &top{feed: f}
		}
	}
	return t
}

// part is what a table holds for each group besides its key.
type part interface {
	Grow(groups int)
	Bytes() int
	Reset()
	Free()
}

func (t *table) eachPart(do func(part)) {
	for _, i := range t.statesOf[t.input] {
		do(t.accumulators[i])
	}
	for _, top := range t.tops {
		if top != nil {
			do(top)
		}
	}
}

// number returns the group of each of n rows, and adds the groups that are new.
func (t *table) number(ctx *column.Context, keys []*column.Column, n int) []uint32 {
	groups, known := aggregate.Groups(ctx, n), len(t.ends)
	t.rows += n
	added := n
	switch {
	case len(keys) == 0:
		clear(groups)
		added = 1 - known
	case t.unhashed > 0:
		for i := range groups {
			groups[i] = uint32(known + i)
		}
	default:
		t.index.Insert(hash.Keys(ctx, t.keys.types, keys), groups)
		if added = t.index.Len() - known; added > 0 {
			keys = gatherColumns(ctx, keys, firstRows(ctx, groups, known, added))
		}
	}
	if added > 0 {
		t.addKeys(t.keys.encode(ctx, keys, added, t.input))
	}
	return groups
}

// firstRows returns the first row of each of the added groups, whose numbers start at known.
func firstRows(ctx *column.Context, groups []uint32, known, added int) []int32 {
	rows, found := ctx.Rows(added+1), 0
	for row, group := range groups {
		rows[found] = int32(row)
		if int(group) == known+found {
			found++
		}
	}
	return rows[:added]
}

func (t *table) addKeys(keys []string) {
	known, end := len(t.ends), len(t.encoded)
	t.ends = memory.Grow(t.ends, known+len(keys))
	for i, key := range keys {
		end += len(key)
		t.ends[known+i] = end
	}
	start := len(t.encoded)
	t.encoded = memory.Grow(t.encoded, end)
	for _, key := range keys {
		start += copy(t.encoded[start:], key)
	}
	t.eachPart(func(p part) { p.Grow(len(t.ends)) })
}

// key returns a group's encoded key, which lasts until the table changes.
func (t *table) key(group uint32) string {
	start := 0
	if group > 0 {
		start = t.ends[group-1]
	}
	return value.View(t.encoded[start:t.ends[group]])
}

// flushIfDue flushes a table that is full or that merges next to no rows, and then decides whether to go on hashing.
func (t *table) flushIfDue(w *stream.Worker) error {
	bytes := t.index.Bytes() + len(t.encoded) + 8*len(t.ends)
	t.eachPart(func(p part) { bytes += p.Bytes() })
	merged := t.rows - len(t.ends)
	switch full := bytes > t.tableBytes; {
	case t.unhashed > 0:
		t.unhashed -= t.rows
	case full && merged < t.rows/8, t.rows > trialRows && merged < t.rows/128:
		t.unhashed = restFactor * t.rows
	case !full:
		return nil
	}
	if err := t.flush(w); err != nil {
		return err
	}
	t.index.Reset()
	t.encoded, t.ends, t.rows = t.encoded[:0], t.ends[:0], 0
	t.eachPart(part.Reset)
	return nil
}

// flush gives the sorter a record of each group's states, and one for each of its best rows.
func (t *table) flush(w *stream.Worker) error {
	for start := 0; start < len(t.ends); start += exportGroups {
		if err := t.export(w, start, min(start+exportGroups, len(t.ends))); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) export(w *stream.Worker, start, end int) error {
	ctx := w.Context
	defer ctx.Release(ctx.Mark())
	keys, states := ctx.Strs(end-start), ctx.Strs(end-start)
	for i := range keys {
		keys[i] = t.key(uint32(start + i))
		state := ctx.Scratch()
		for _, a := range t.statesOf[t.input] {
			state = t.accumulators[a].Export(state, start+i)
		}
		states[i] = ctx.Keep(state)
	}
	if err := t.sorter.Add(w.ID, recordKeys(ctx, keys, tag(t.input), nil), states, w.Positions(len(keys))); err != nil {
		return err
	}
	for _, top := range t.tops {
		if top != nil {
			if err := top.export(w, t.sorter, start, keys); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *table) free() {
	t.index.Free()
	memory.Free(t.encoded)
	memory.Free(t.ends)
	t.encoded, t.ends = nil, nil
	t.eachPart(part.Free)
}
