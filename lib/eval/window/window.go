// Package window holds the functions whose result depends on the earlier rows of the same key: PREV, RUNNING_SUM and
// their like. Each keeps a state for many keys, which are numbered from 0, and takes a batch of rows at a time.
package window

import (
	"unsafe"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
)

// Func is a window function that is bound to its arguments' types.
type Func struct {
	// Parse, if set, does the part of the work that needs no state, so that workers can do it side by side.
	Parse func(ctx *column.Context, arg *column.Column) Arg
	// New returns the state of no keys.
	New func() State
	// Reversed says that the function must be given the rows from last to first.
	Reversed bool
}

// Arg is a function's argument for a batch of rows. Its column is nil if the function takes none.
type Arg struct {
	*column.Column
	// numbers is set by parseNumbers.
	numbers number.Decimals
}

// Prepare returns what Step takes for a column.
func (f *Func) Prepare(ctx *column.Context, arg *column.Column) Arg {
	if f.Parse == nil {
		return Arg{Column: arg}
	}
	return f.Parse(ctx, arg)
}

// State is what one function remembers of each key.
type State interface {
	// Grow adds keys that have had no row, until there are n.
	Grow(n int)
	// Step takes the next rows, given the number of each one's key, and returns their results.
	Step(ctx *column.Context, keys []uint32, arg Arg) *column.Column
	// Export appends a key's state to dst. Import gives that state to a key that has had no row.
	Export(dst []byte, key int) []byte
	Import(ctx *column.Context, key int, state string)
	// Bytes returns the memory in use.
	Bytes() int
	// Reset drops every key and keeps the memory. Free releases it too.
	Reset()
	Free()
}

// states holds a T, which has no pointers, for each key. The zero T is the state of no rows.
type states[T any] struct{ of []T }

func (s *states[T]) Grow(n int) { s.of = memory.Grow(s.of, n) }

func (s *states[T]) Bytes() int { return len(s.of) * int(unsafe.Sizeof(s.of[0])) }

func (s *states[T]) Reset() {
	clear(s.of)
	s.of = s.of[:0]
}

func (s *states[T]) Free() {
	memory.Free(s.of)
	s.of = nil
}

func (s *states[T]) Export(dst []byte, key int) []byte {
	return append(dst, bytesOf(s.of[key:key+1])...)
}

func (s *states[T]) Import(_ *column.Context, key int, state string) {
	copy(bytesOf(s.of[key:key+1]), state)
}

const cachedBytes = 256 << 10

// prefetch starts to load the states of the given keys, if there are too many keys for the cache.
func (s *states[T]) prefetch(keys []uint32) {
	if s.Bytes() > cachedBytes {
		memory.PrefetchAt(s.of, keys)
	}
}

func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(items[0])))
}

// RowNumber is ROW_NUMBER.
func RowNumber() *Func { return &Func{New: func() State { return new(rowNumber) }} }

type rowNumber struct{ states[int64] }

func (r *rowNumber) Step(ctx *column.Context, keys []uint32, _ Arg) *column.Column {
	r.prefetch(keys)
	numbers := ctx.Ints(len(keys))
	for i, key := range keys {
		r.of[key]++
		numbers[i] = r.of[key]
	}
	return longs(ctx, numbers)
}
