package column

import (
	"math/rand/v2"
	"sync/atomic"
)

// The numbers of a process's dictionaries start at random, since they are also sent to other processes.
var (
	firstDictionary = rand.Uint64() >> 1
	dictionaries    atomic.Uint64
)

// MarkDictionary says that many batches will be gathered from c, so what is learnt of its rows is worth keeping.
func (c *Column) MarkDictionary() { c.dictionary = firstDictionary + dictionaries.Add(1) }

// MarkDictionaryAs says that c is a copy of the dictionary of that number.
func (c *Column) MarkDictionaryAs(number uint64) { c.dictionary = number }

// Codes is a column as positions in a dictionary.
type Codes struct {
	// Dictionary is a number that no other has, and Values is its column.
	Dictionary uint64
	Values     *Column
	Rows       []int32
}

// Codes returns the zero Codes unless c was gathered from a dictionary of at most so many values.
func (c *Column) Codes(ctx *Context, most int) Codes {
	from := c.gatheredFrom
	if from == nil || from.dictionary != 0 && from.N > most {
		return Codes{}
	}
	if from.dictionary != 0 {
		return from.CodesOf(c.gathered)
	}
	codes := from.Codes(ctx, most)
	if codes.Dictionary != 0 {
		codes.Rows = Compose(ctx, codes.Rows, c.gathered)
	}
	return codes
}

// Coded is a source that may have a field as positions in a dictionary, which cost less than its values.
type Coded interface {
	// Codes is like Source.Field, but returns the zero Codes if it has none. The positions of a damaged file may be out of range.
	Codes(ctx *Context, field int, rows []int32) Codes
}

// Codes returns the zero Codes unless the source has field i as positions in a dictionary.
func (b *Batch) Codes(ctx *Context, i int) Codes {
	if source, ok := b.source.(Coded); ok && b.N > 0 {
		return source.Codes(ctx, i, b.rows)
	}
	return Codes{}
}

// CodesOf returns the Codes of some positions in c, which is a dictionary.
func (c *Column) CodesOf(rows []int32) Codes { return Codes{c.dictionary, c, rows} }
