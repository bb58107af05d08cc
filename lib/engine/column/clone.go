package column

import (
	"slices"

	"pigpipe/lib/engine/value"
)

// Clone returns a copy of c that outlasts its context. Its text and nested values go into the arena.
func (c *Column) Clone(a *value.Arena) *Column {
	copied := &Column{
		Kind: c.Kind, N: c.N, Nulls: slices.Clone(c.Nulls),
		Ints: slices.Clone(c.Ints), Floats: slices.Clone(c.Floats), Strs: slices.Clone(c.Strs), Vals: slices.Clone(c.Vals),
	}
	for i, text := range copied.Strs {
		copied.Strs[i] = a.Clone(text)
	}
	for i, v := range copied.Vals {
		copied.Vals[i] = v.Clone(a)
	}
	return copied
}
