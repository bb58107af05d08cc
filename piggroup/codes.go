package piggroup

import (
	"slices"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/eval/aggregate"
)

// mostCodes is the greatest product of the sizes of the keys' dictionaries for which groups are looked up by position.
const mostCodes = 1 << 15

// codeCache knows the groups of keys that come from dictionaries, as Parquet's do, so that each is hashed only once.
type codeCache struct {
	dictionaries []uint64
	// groups has each combination's group plus one, or 0.
	groups []uint32
}

// combine returns each row's place in groups, or nil if the keys have no small dictionaries.
func (c *codeCache) combine(ctx *column.Context, keys []*column.Column) (combined []int32) {
	var few [4]uint64
	dictionaries, size := few[:0], 1
	for _, key := range keys {
		codes := key.Codes(ctx, mostCodes/size)
		if codes.Dictionary == 0 {
			return nil
		}
		size *= codes.Values.N
		dictionaries = append(dictionaries, codes.Dictionary)
		if combined == nil {
			combined = codes.Rows
			continue
		}
		outer, step := combined, int32(codes.Values.N)
		combined = ctx.Rows(len(outer))
		for i, code := range codes.Rows[:len(outer)] {
			combined[i] = outer[i]*step + code
		}
	}
	if !slices.Equal(dictionaries, c.dictionaries) {
		c.dictionaries = append(c.dictionaries[:0], dictionaries...)
		c.groups = append(c.groups[:0], make([]uint32, size)...)
	}
	return combined
}

func (c *codeCache) forget() { c.dictionaries = c.dictionaries[:0] }

// insert puts the keys in the index, and sets the group of each row.
func (t *table) insert(ctx *column.Context, keys []*column.Column, groups []uint32) {
	combined := t.codes.combine(ctx, keys)
	if combined == nil {
		t.index.Insert(hash.Keys(ctx, t.sink.keys.types, keys), groups)
		return
	}
	known, least := t.codes.groups, uint32(1)
	for i, code := range combined[:len(groups)] {
		groups[i], least = known[code]-1, min(least, known[code])
	}
	if least > 0 {
		return
	}
	missing, n := ctx.Rows(len(groups)), 0
	for i, code := range combined {
		missing[n] = int32(i)
		n += number.Bit(known[code] == 0)
	}
	found := aggregate.Groups(ctx, n)
	t.index.Insert(hash.Keys(ctx, t.sink.keys.types, gatherColumns(ctx, keys, missing[:n])), found)
	for i, row := range missing[:n] {
		groups[row], known[combined[row]] = found[i], found[i]+1
	}
}
