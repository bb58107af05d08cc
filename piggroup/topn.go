package piggroup

import (
	"math"
	"math/bits"
	"unsafe"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
)

// topN keeps each group's first rows for a nested LIMIT, with or without an ORDER.
// A table may hold millions of groups, so each has a small heap in memory that the collector does not scan.
type topN struct {
	*bagUse
	heaps   []heap
	entries []entry // of all heaps
	cells   []byte  // the entries' keys and rows
}

// heap is one group's rows, with the one that comes last at the root.
type heap struct {
	// threshold is the root's prefix, inverted, once the heap is full. No row with a higher prefix can enter.
	threshold uint64
	start     uint32
	count     uint32
}

type entry struct {
	prefix             uint64 // of the sort key, or the position if there is no ORDER
	position           uint64
	at                 int    // the offset in cells
	key, payload, room uint32 // lengths in bytes
}

// firstRoom is how many entries a heap gets at first. Its room doubles from there, up to the limit.
const firstRoom = 4

func (t *topN) Grow(groups int) { t.heaps = memory.Grow(t.heaps, groups) }

func (t *topN) Bytes() int {
	return len(t.heaps)*int(unsafe.Sizeof(heap{})) + len(t.entries)*int(unsafe.Sizeof(entry{})) + len(t.cells)
}

func (t *topN) Reset() {
	clear(t.heaps)
	t.heaps, t.entries, t.cells = t.heaps[:0], t.entries[:0], t.cells[:0]
}

func (t *topN) Free() {
	memory.Free(t.heaps)
	memory.Free(t.entries)
	memory.Free(t.cells)
	t.heaps, t.entries, t.cells = nil, nil, nil
}

// add rejects most rows by their prefixes, and more by their whole sort keys, before it reads their other fields.
func (t *topN) add(ctx *column.Context, rows groupedRows, surveyed []*column.Column) {
	if t.Limit == 0 {
		return
	}
	memory.PrefetchAt(t.heaps, rows.groups)
	prefixes := t.prefixes(ctx, rows, surveyed)
	thresholds := column.Words[uint64](ctx, rows.N)
	for row, group := range rows.groups {
		thresholds[row] = t.heaps[group].threshold
	}
	t.tightenInRuns(rows.groups, prefixes, thresholds)
	candidates, n := ctx.Rows(rows.N), 0
	for row, threshold := range thresholds {
		_, rejected := bits.Sub64(^prefixes[row], threshold, 0)
		candidates[n] = int32(row)
		n += 1 - int(rejected)
	}
	candidates = candidates[:n]
	if n == 0 {
		return
	}
	t.prefetch(ctx, pick(ctx, aggregate.Groups, rows.groups, candidates))
	batch := rows.Filter(ctx, candidates)
	keys := t.orderKeys(ctx, batch, gatherColumns(ctx, surveyed, candidates))
	if keys == nil {
		keys = ctx.Strs(n)
		clear(keys)
	}
	t.prefetchLast(rows.groups, candidates)
	entering := ctx.Rows(n)[:0]
	for i, row := range candidates {
		if h := &t.heaps[rows.groups[row]]; t.admits(h, prefixes[row], keys[i], rows.positions[row]) {
			entering = append(entering, int32(i))
		}
	}
	if len(entering) == 0 {
		return
	}
	for i, payload := range t.pack(ctx, batch.Filter(ctx, entering)) {
		row, key := candidates[entering[i]], keys[entering[i]]
		if h := &t.heaps[rows.groups[row]]; t.admits(h, prefixes[row], key, rows.positions[row]) {
			t.push(h, entry{prefix: prefixes[row], position: rows.positions[row]}, key, payload)
		}
	}
}

// mostRunLimit is the largest limit for which tightenInRuns pays.
const mostRunLimit = 16

// tightenInRuns lets the rows of a group that stand together reject each other, as the heap would once it had them.
// In input that is ordered by the key every heap is still empty, and every row would be encoded.
func (t *topN) tightenInRuns(groups []uint32, prefixes, thresholds []uint64) {
	limit := int(t.Limit)
	if t.Limit > mostRunLimit {
		return
	}
	var room [mostRunLimit]uint64
	for start := 0; start+limit < len(groups); start++ {
		if groups[start] != groups[start+limit] {
			continue
		}
		lowest, end := room[:limit], start
		for i := range lowest {
			lowest[i] = math.MaxUint64
		}
		for ; end < len(groups) && groups[end] == groups[start]; end++ {
			prefix := prefixes[end]
			for i, held := range lowest {
				lowest[i], prefix = min(held, prefix), max(held, prefix)
			}
		}
		for row := start; row < end; row++ {
			thresholds[row] = max(thresholds[row], ^lowest[limit-1])
		}
		start = end - 1
	}
}

func (t *topN) prefetch(ctx *column.Context, groups []uint32) {
	starts := aggregate.Groups(ctx, len(groups))
	for i, group := range groups {
		starts[i] = t.heaps[group].start
	}
	for i := range min(int(t.Limit), firstRoom, len(t.entries)) {
		memory.PrefetchAt(t.entries[i:], starts)
	}
}

// prefetchLast starts to load the entry that each of the rows may be compared with, and replace.
func (t *topN) prefetchLast(groups []uint32, rows []int32) {
	for _, row := range rows {
		if h := &t.heaps[groups[row]]; int64(h.count) == t.Limit {
			last := &t.entries[h.start]
			memory.PrefetchSpans([]uintptr{uintptr(unsafe.Pointer(&t.cells[last.at]))}, min(int(last.room), 256))
		}
	}
}

func (t *topN) prefetchRows(group int) {
	if group < len(t.heaps) {
		for _, e := range t.entriesOf(&t.heaps[group]) {
			memory.Prefetch(unsafe.Pointer(&t.cells[e.at]))
		}
	}
}

func (t *topN) entriesOf(h *heap) []entry { return t.entries[h.start:][:h.count] }

func (t *topN) rowOf(e *entry) string { return value.View(t.cells[e.at+int(e.key):][:e.payload]) }

func (t *topN) keyOf(e *entry) string { return value.View(t.cells[e.at:][:e.key]) }

func (t *topN) admits(h *heap, prefix uint64, key string, position uint64) bool {
	if int64(h.count) < t.Limit {
		return true
	}
	last := &t.entries[h.start]
	if prefix != last.prefix {
		return prefix < last.prefix
	}
	return precedes(key, position, t.keyOf(last), last.position)
}

func precedes(key string, position uint64, otherKey string, otherPosition uint64) bool {
	return key < otherKey || key == otherKey && position < otherPosition
}

func (t *topN) before(a, b *entry) bool {
	if a.prefix != b.prefix {
		return a.prefix < b.prefix
	}
	return precedes(t.keyOf(a), a.position, t.keyOf(b), b.position)
}

// push adds a row that the heap admits, in place of its last if it is full.
func (t *topN) push(h *heap, e entry, key, payload string) {
	full := int64(h.count) == t.Limit
	if full {
		e.at, e.room = t.entries[h.start].at, t.entries[h.start].room
	} else if h.count == 0 || h.count >= firstRoom && h.count&(h.count-1) == 0 {
		t.enlarge(h)
	}
	if size := len(key) + len(payload); size > int(e.room) {
		e.at, e.room = len(t.cells), uint32(size+size/8+2)
		t.cells = memory.Grow(t.cells, e.at+int(e.room))
	}
	e.key = uint32(copy(t.cells[e.at:], key))
	e.payload = uint32(copy(t.cells[e.at+len(key):], payload))
	if full {
		t.siftDown(t.entriesOf(h), e)
	} else {
		h.count++
		t.siftUp(t.entriesOf(h), e)
	}
	if int64(h.count) == t.Limit {
		h.threshold = ^t.entries[h.start].prefix
	}
}

func (t *topN) enlarge(h *heap) {
	start := len(t.entries)
	t.entries = memory.Grow(t.entries, start+int(min(max(2*int64(h.count), firstRoom), t.Limit)))
	copy(t.entries[start:], t.entriesOf(h))
	h.start = uint32(start)
}

// siftUp puts e in a heap whose last place is free.
func (t *topN) siftUp(entries []entry, e entry) {
	at := len(entries) - 1
	for ; at > 0 && t.before(&entries[(at-1)/2], &e); at = (at - 1) / 2 {
		entries[at] = entries[(at-1)/2]
	}
	entries[at] = e
}

// siftDown puts e in a heap whose root is free.
func (t *topN) siftDown(entries []entry, e entry) {
	at := 0
	for child := 1; child < len(entries); at, child = child, 2*child+1 {
		if child+1 < len(entries) && t.before(&entries[child], &entries[child+1]) {
			child++
		}
		if !t.before(&e, &entries[child]) {
			break
		}
		entries[at] = entries[child]
	}
	entries[at] = e
}
