package piggroup

import (
	"encoding/binary"
	"unsafe"

	"pigpipe/lib/aggregate"
	"pigpipe/lib/column"
	"pigpipe/lib/memory"
	"pigpipe/lib/spill"
	"pigpipe/lib/stream"
	"pigpipe/lib/value"
)

// top keeps each group's first rows for a nested LIMIT, with or without an ORDER.
// A table may hold millions of groups, so each has a small heap in memory that the collector does not scan.
type top struct {
	*feed
	heaps   []heap
	entries []entry // of all heaps
	cells   []byte  // the entries' keys and rows
}

// heap is one group's rows, with the one that comes last at the root.
type heap struct {
	// bar is the root's lead, inverted, once the heap is full. No row with a higher lead can enter.
	bar         uint64
	start       int
	count, room int32
}

type entry struct {
	lead               uint64 // never higher than that of a later row
	position           uint64
	at                 int
	key, payload, room uint32
}

// firstRoom is how many entries a heap gets at first.
const firstRoom = 4

func (t *top) Grow(groups int) { t.heaps = memory.Grow(t.heaps, groups) }

func (t *top) Bytes() int {
	return len(t.heaps)*int(unsafe.Sizeof(heap{})) + len(t.entries)*int(unsafe.Sizeof(entry{})) + len(t.cells)
}

func (t *top) Reset() {
	clear(t.heaps)
	t.heaps, t.entries, t.cells = t.heaps[:0], t.entries[:0], t.cells[:0]
}

func (t *top) Free() {
	memory.Free(t.heaps)
	memory.Free(t.entries)
	memory.Free(t.cells)
	t.heaps, t.entries, t.cells = nil, nil, nil
}

// add turns most rows away by their leads, and more by their whole keys, before it reads the rest of them.
func (t *top) add(ctx *column.Context, rows keyed) {
	if t.Limit == 0 {
		return
	}
	leads := t.leads(ctx, rows)
	hopeful, n := ctx.Rows(rows.N), 0
	for row, group := range rows.groups {
		if hopeful[n] = int32(row); ^leads[row] >= t.heaps[group].bar {
			n++
		}
	}
	if hopeful = hopeful[:n]; n == 0 {
		return
	}
	t.prefetch(ctx, pick(ctx, aggregate.Groups, rows.groups, hopeful))
	batch := rows.Filter(ctx, hopeful)
	keys := t.orderKeys(ctx, batch)
	if keys == nil {
		keys = ctx.Strs(n)
		clear(keys)
	}
	entering := ctx.Rows(n)[:0]
	for i, row := range hopeful {
		if t.admits(&t.heaps[rows.groups[row]], leads[row], keys[i], rows.positions[row]) {
			entering = append(entering, int32(i))
		}
	}
	if len(entering) == 0 {
		return
	}
	for i, payload := range t.pack(ctx, batch.Filter(ctx, entering)) {
		row, key := hopeful[entering[i]], keys[entering[i]]
		if h := &t.heaps[rows.groups[row]]; t.admits(h, leads[row], key, rows.positions[row]) {
			t.push(h, entry{lead: leads[row], position: rows.positions[row]}, key, payload)
		}
	}
}

func (t *top) prefetch(ctx *column.Context, groups []uint32) {
	starts := aggregate.Groups(ctx, len(groups))
	for i, group := range groups {
		starts[i] = uint32(t.heaps[group].start)
	}
	memory.PrefetchAt(t.entries, starts)
}

func (t *top) leads(ctx *column.Context, rows keyed) []uint64 {
	if t.lead == nil {
		return rows.positions
	}
	leads := roomForPositions(ctx, rows.N)
	for i, key := range t.leadKeys(ctx, rows.Batch) {
		if len(key) >= 8 {
			leads[i] = binary.BigEndian.Uint64([]byte(key[:8]))
			continue
		}
		var lead uint64
		for at := range len(key) {
			lead = lead<<8 | uint64(key[at])
		}
		leads[i] = lead << (64 - 8*len(key))
	}
	return leads
}

func (t *top) keyOf(e *entry) string { return value.View(t.cells[e.at:][:e.key]) }

func (t *top) admits(h *heap, lead uint64, key string, position uint64) bool {
	if int64(h.count) < t.Limit {
		return true
	}
	last := &t.entries[h.start]
	if lead != last.lead {
		return lead < last.lead
	}
	return precedes(key, position, t.keyOf(last), last.position)
}

func precedes(key string, position uint64, otherKey string, otherPosition uint64) bool {
	return key < otherKey || key == otherKey && position < otherPosition
}

func (t *top) before(a, b *entry) bool {
	if a.lead != b.lead {
		return a.lead < b.lead
	}
	return precedes(t.keyOf(a), a.position, t.keyOf(b), b.position)
}

// push adds a row that the heap admits, in place of its last if it is full.
func (t *top) push(h *heap, e entry, key, payload string) {
	full := int64(h.count) == t.Limit
	if full {
		e.at, e.room = t.entries[h.start].at, t.entries[h.start].room
	} else if h.count == h.room {
		t.enlarge(h)
	}
	if size := len(key) + len(payload); size > int(e.room) {
		e.at, e.room = len(t.cells), uint32(size+size/8+2)
		t.cells = memory.Grow(t.cells, e.at+int(e.room))
	}
	e.key = uint32(copy(t.cells[e.at:], key))
	e.payload = uint32(copy(t.cells[e.at+len(key):], payload))
	if full {
		t.sink(t.entries[h.start:][:h.count], e)
	} else {
		h.count++
		t.rise(t.entries[h.start:][:h.count], e)
	}
	if int64(h.count) == t.Limit {
		h.bar = ^t.entries[h.start].lead
	}
}

func (t *top) enlarge(h *heap) {
	start := len(t.entries)
	h.room = int32(min(max(2*int64(h.room), firstRoom), t.Limit))
	t.entries = memory.Grow(t.entries, start+int(h.room))
	copy(t.entries[start:], t.entries[h.start:][:h.count])
	h.start = start
}

// rise puts e in a heap whose last place is free.
func (t *top) rise(entries []entry, e entry) {
	at := len(entries) - 1
	for ; at > 0 && t.before(&entries[(at-1)/2], &e); at = (at - 1) / 2 {
		entries[at] = entries[(at-1)/2]
	}
	entries[at] = e
}

// sink puts e in a heap whose root is free.
func (t *top) sink(entries []entry, e entry) {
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

// export gives the sorter the rows of the groups from start on, whose keys are given.
func (t *top) export(w *stream.Worker, sorter *spill.Sorter, start int, groupKeys []string) error {
	var key, payload [1]string
	var record []byte
	for i, group := range groupKeys {
		h := &t.heaps[start+i]
		record = append(append(record[:0], group...), t.tag...)
		prefix := len(record)
		for _, e := range t.entries[h.start:][:h.count] {
			record = append(record[:prefix], t.keyOf(&e)...)
			key[0], payload[0] = value.View(record), value.View(t.cells[e.at+int(e.key):][:e.payload])
			if err := sorter.Add(w.ID, key[:], payload[:], e.position); err != nil {
				return err
			}
		}
	}
	return nil
}
