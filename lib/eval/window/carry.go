package window

import (
	"unsafe"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Previous is PREV, so many rows back, of values of the given kind.
func Previous(kind schema.Kind, rows int) *Func {
	if rows > 1 {
		return &Func{New: func() State { return &lag{values: carry{kind: kind}, rows: uint32(rows)} }}
	}
	return &Func{New: func() State { return &carry{kind: kind} }}
}

// Next is NEXT, which is PREV of the rows in reverse.
func Next(kind schema.Kind, rows int) *Func {
	f := Previous(kind, rows)
	f.Reversed = true
	return f
}

// Fill is FILL.
func Fill(kind schema.Kind) *Func {
	return &Func{New: func() State { return &carry{kind: kind, fills: true} }}
}

// carry gives each row a value of an earlier row of its key. Within a batch that is a gather,
// so a value is copied only for the first and the last row that each key has there.
type carry struct {
	states[carried]
	pile  memory.Pile
	kind  schema.Kind
	fills bool
}

// carried is a key's last value, packed. No bytes stand for null.
type carried struct {
	// data is in the pile, which keeps it alive.
	data       *byte
	size, room uint32
	// source is one more than the row that has the value during a Step, and else 0.
	source int32
}

func (c *carried) packed() []byte { return unsafe.Slice(c.data, c.size) }

func (c *carry) Step(ctx *column.Context, keys []uint32, arg Arg) *column.Column {
	c.prefetch(keys)
	c.prefetchValues(ctx, keys)
	n := len(keys)
	// The values that come from earlier batches count as rows n and up.
	sources, touched, earlier := ctx.Rows(n), ctx.Rows(n)[:0], ctx.Values(min(n, len(c.of)))[:0]
	for i, key := range keys {
		state := &c.of[key]
		isOwn := c.fills && !arg.IsNull(i)
		if state.source == 0 {
			touched = append(touched, int32(key))
			if !isOwn {
				earlier = append(earlier, unpack(ctx, state.packed()))
				state.source = int32(n + len(earlier))
			}
		}
		if isOwn {
			state.source = int32(i + 1)
		}
		sources[i] = state.source - 1
		if !c.fills {
			state.source = int32(i + 1)
		}
	}
	for _, key := range touched {
		state := &c.of[key]
		if int(state.source) <= n {
			c.store(state, value.Pack(ctx.Scratch(), arg.Value(int(state.source-1))))
		}
		state.source = 0
	}
	if len(earlier) == 0 {
		return arg.Gather(ctx, sources)
	}
	rows := ctx.AllRows(n + len(earlier))
	return column.Scatter(ctx, c.kind, len(rows),
		column.Part{Rows: rows[:n], Column: arg.Column},
		column.Part{Rows: rows[n:], Column: column.FromValues(ctx, c.kind, earlier)},
	).Gather(ctx, sources)
}

func (c *carry) prefetchValues(ctx *column.Context, keys []uint32) {
	if c.pile.Bytes() <= cachedBytes {
		return
	}
	addresses := column.Words[uintptr](ctx, len(keys))
	for i, key := range keys {
		addresses[i] = uintptr(unsafe.Pointer(c.of[key].data))
	}
	const usualBytes = 16
	memory.PrefetchSpans(addresses, usualBytes)
}

func unpack(ctx *column.Context, packed []byte) value.Value {
	if len(packed) == 0 {
		return value.Value{}
	}
	v, _ := value.Unpack(&ctx.Arena, ctx.Clone(value.View(packed)))
	return v
}

func (c *carry) store(state *carried, packed []byte) {
	if len(packed) > int(state.room) {
		// Doubling keeps what is left behind smaller than what is in use.
		room := max(len(packed)+4, 2*int(state.room))
		state.data, state.room = &c.pile.Take(room)[0], uint32(room)
	}
	state.size = uint32(len(packed))
	copy(state.packed(), packed)
}

func (c *carry) Export(dst []byte, key int) []byte { return append(dst, c.of[key].packed()...) }

func (c *carry) Import(_ *column.Context, key int, state string) { c.store(&c.of[key], []byte(state)) }

func (c *carry) Bytes() int { return c.states.Bytes() + c.pile.Bytes() }

func (c *carry) Reset() {
	c.states.Reset()
	c.pile.Reset()
}

func (c *carry) Free() {
	c.states.Free()
	c.pile.Free()
}
