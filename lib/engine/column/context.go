package column

import (
	"unsafe"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/value"
)

// Context is one worker's memory and state. What it hands out lasts until Release.
// The zero Context is ready for use.
type Context struct {
	value.Arena
	// Strict makes every fault fail the run.
	Strict bool
	// Lenient makes null of a number in disguise, such as $5, which otherwise fails the run.
	Lenient bool
	// KeepsRejects keeps the lines that have a fault for TakeRejects.
	KeepsRejects bool
	// Position is the place in the whole input of the task at hand: it grows from task to task.
	Position uint64
	// TakeTurn, if set, waits until all earlier tasks are done and keeps later ones from passing it.
	// Functions that carry state from row to row call it.
	TakeTurn func()

	ints    value.Slab[int64]
	floats  value.Slab[float64]
	strs    value.Slab[string]
	bools   value.Slab[bool]
	rows    value.Slab[int32]
	columns value.Slab[Column]
	counted []int32
	// cached lists where columns have been remembered, so that Release can forget those that it frees.
	cached []cacheEntry

	locals map[any]any
	err    error
	faults faultLog
}

type cacheEntry struct {
	batch  *Batch
	field  int
	column *Column
	// isDecimals says which of the column's results is meant.
	isDecimals bool
}

// Ints returns n numbers, all of which the caller must set. Floats, Strs and Rows do likewise.
func (ctx *Context) Ints(n int) []int64 { return ctx.ints.Take(n) }

// Words returns n positions, references or other unsigned words to set.
func Words[T ~uint64 | ~uintptr](ctx *Context, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(ctx.Ints(n)))), n)
}

// Floats returns n numbers to set.
func (ctx *Context) Floats(n int) []float64 { return ctx.floats.Take(n) }

// Strs returns n strings to set.
func (ctx *Context) Strs(n int) []string { return ctx.strs.Take(n) }

// Rows returns n row numbers to set. It is never nil, which would mean every row.
func (ctx *Context) Rows(n int) []int32 {
	if n == 0 {
		return []int32{}
	}
	return ctx.rows.Take(n)
}

// Bools returns n false values.
func (ctx *Context) Bools(n int) []bool {
	bools := ctx.bools.Take(n)
	clear(bools)
	return bools
}

// AllRows returns the numbers below n. The caller must not change them.
func (ctx *Context) AllRows(n int) []int32 {
	for len(ctx.counted) <= n {
		ctx.counted = append(ctx.counted, int32(len(ctx.counted)))
	}
	return ctx.counted[:n:n]
}

// Mark is a point in a context's life to which Release goes back.
type Mark struct {
	arena                                    value.ArenaMark
	ints, floats, strs, bools, rows, columns value.Mark
	cached                                   int
}

// Mark returns the present point.
func (ctx *Context) Mark() Mark {
	return Mark{
		ctx.Arena.Mark(), ctx.ints.Mark(), ctx.floats.Mark(), ctx.strs.Mark(),
		ctx.bools.Mark(), ctx.rows.Mark(), ctx.columns.Mark(), len(ctx.cached),
	}
}

// Release takes back all that was handed out since the mark; the zero Mark is the start.
// Batches older than the mark stay usable: they make again the columns that they lose.
func (ctx *Context) Release(m Mark) {
	for _, entry := range ctx.cached[m.cached:] {
		if entry.batch != nil {
			entry.batch.cache(entry.field, nil)
		} else if entry.isDecimals {
			entry.column.decimals = nil
		} else {
			entry.column.numbers = nil
		}
	}
	clear(ctx.cached[m.cached:])
	ctx.cached = ctx.cached[:m.cached]
	ctx.Arena.Release(m.arena)
	ctx.ints.Release(m.ints)
	ctx.floats.Release(m.floats)
	ctx.strs.Release(m.strs)
	ctx.bools.Release(m.bools)
	ctx.rows.Release(m.rows)
	ctx.columns.Release(m.columns)
}

// Bytes returns the memory that the context holds, which is the most that it has handed out at once.
func (ctx *Context) Bytes() int {
	return ctx.Arena.Bytes() + ctx.ints.Bytes() + ctx.floats.Bytes() + ctx.strs.Bytes() +
		ctx.bools.Bytes() + ctx.rows.Bytes() + ctx.columns.Bytes()
}

// Fail records an error that must stop the run. Kernels call it and carry on;
// the first error stays, and is checked before any result is used.
func (ctx *Context) Fail(err error) {
	if ctx.err == nil {
		ctx.err = err
	}
}

// Err returns the first error given to Fail. The use of a TZ that can't be read is one too.
func (ctx *Context) Err() error {
	if ctx.err != nil {
		return ctx.err
	}
	return datetime.DefaultZoneErr()
}

// Local returns the worker's own state for owner, a pointer to something shared, and makes it on first use.
func Local[T any](ctx *Context, owner any, create func() T) T {
	if state, ok := ctx.locals[owner]; ok {
		return state.(T)
	}
	if ctx.locals == nil {
		ctx.locals = map[any]any{}
	}
	state := create()
	ctx.locals[owner] = state
	return state
}
