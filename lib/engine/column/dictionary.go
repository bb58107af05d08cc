package column

import "sync/atomic"

var dictionaries atomic.Uint64

// MarkDictionary says that many batches will be gathered from c, so what is learnt of its rows is worth keeping.
func (c *Column) MarkDictionary() { c.dictionary = dictionaries.Add(1) }

// Codes is a column as positions in a dictionary.
type Codes struct {
	// Dictionary is a number that no other has, and Size is its number of rows.
	Dictionary uint64
	Size       int
	Rows       []int32
}

// Codes returns the zero Codes unless c was gathered from a dictionary.
func (c *Column) Codes(ctx *Context) Codes {
	from := c.gatheredFrom
	if from == nil {
		return Codes{}
	}
	if from.dictionary != 0 {
		return Codes{from.dictionary, from.N, c.gathered}
	}
	codes := from.Codes(ctx)
	if codes.Dictionary != 0 {
		codes.Rows = Compose(ctx, codes.Rows, c.gathered)
	}
	return codes
}
