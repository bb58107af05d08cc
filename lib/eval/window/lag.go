package window

import (
	"encoding/binary"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/aggregate"
)

// lag is PREV of several rows back. A key's rows take turns at a ring of that many slots,
// so the value that a slot carries is from one round before.
type lag struct {
	states[slotRing]
	// next links each ring's slots, which are the keys of values. They are added as rows come, since most keys may have few.
	next   states[uint32]
	values carry
	rows   uint32
}

type slotRing struct{ newest, size uint32 }

// advance returns the slot for a key's next row.
func (l *lag) advance(ring *slotRing) uint32 {
	if ring.size < l.rows {
		slot := len(l.next.of)
		l.next.Grow(slot + 1)
		if ring.size == 0 {
			ring.newest = uint32(slot)
		}
		l.next.of[slot] = l.next.of[ring.newest]
		l.next.of[ring.newest] = uint32(slot)
		ring.size++
	}
	ring.newest = l.next.of[ring.newest]
	return ring.newest
}

func (l *lag) Step(ctx *column.Context, keys []uint32, arg Arg) *column.Column {
	l.prefetch(keys)
	slots := aggregate.Groups(ctx, len(keys))
	for i, key := range keys {
		slots[i] = l.advance(&l.of[key])
	}
	l.values.Grow(len(l.next.of))
	return l.values.Step(ctx, slots, arg)
}

// Export writes the key's values from the oldest on, each after its length.
func (l *lag) Export(dst []byte, key int) []byte {
	slot := l.of[key].newest
	for range l.of[key].size {
		slot = l.next.of[slot]
		packed := l.values.of[slot].packed()
		dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(packed))), packed...)
	}
	return dst
}

func (l *lag) Import(ctx *column.Context, key int, state string) {
	for state != "" {
		end := 4 + int(binary.LittleEndian.Uint32([]byte(state[:4])))
		slot := l.advance(&l.of[key])
		l.values.Grow(len(l.next.of))
		l.values.Import(ctx, int(slot), state[4:end])
		state = state[end:]
	}
}

func (l *lag) Bytes() int { return l.states.Bytes() + l.next.Bytes() + l.values.Bytes() }

func (l *lag) Reset() {
	l.states.Reset()
	l.next.Reset()
	l.values.Reset()
}

func (l *lag) Free() {
	l.states.Free()
	l.next.Free()
	l.values.Free()
}
