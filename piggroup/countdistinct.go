package piggroup

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/lang/schema"
)

// distinctCount counts each group's distinct values without a dedup set, which for clustered keys would hold
// every row and miss the cache with each. A state is the values of one run, and the merger drops the repeats.
// Groups must ascend, both in Add and in Import.
type distinctCount struct {
	resources

	// items has the values of all groups, and ends the offset at which each group's end.
	items []byte
	ends  []int

	counts []int64
	// open is the group that is being imported. Its values are in few, and once they are many in seen and spilled.
	open    int
	few     []string
	heads   [fewValues]uint64 // the first bytes of each of few
	seen    hash.Table
	spilled *spill.Sorter
}

// fewValues are compared with each other, which is quicker than hashing them.
const fewValues = 16

// identities returns the argument of a use's distinctCount: the hash key of each row, and null for one that does not count.
func (use *bagUse) identities(ctx *column.Context, rows *column.Batch) *column.Column {
	keys := hash.Keys(ctx, rowTypes(use.layout), rowColumns(ctx, rows, use.layout))
	c := ctx.Header(column.Column{Kind: schema.Bytearray, N: rows.N, Strs: keys})
	if arg := use.argument(ctx, rows); arg != nil && (arg.Nulls != nil || arg.Kind == schema.Any) {
		c.Nulls = ctx.Bools(rows.N)
		for row := range c.Nulls {
			c.Nulls[row] = arg.IsNull(row)
		}
	}
	return c
}

// appendItem appends a key so that no item is a prefix of another. A number's key is mostly zeros, which are only counted.
func appendItem(dst []byte, key string) []byte {
	const mostZeros = 7
	zeros := 0
	if len(key) >= 8 {
		zeros = min(bits.LeadingZeros64(ascii.Word(key[len(key)-8:]))/8, mostZeros)
	}
	size := len(key) - zeros
	if len(key) == 8 {
		return binary.LittleEndian.AppendUint64(append(dst, byte(size<<3|zeros)), ascii.Word(key))[:len(dst)+1+size]
	}
	return append(binary.AppendUvarint(dst, uint64(size<<3|zeros)), key[:size]...)
}

func cutItem(items string) (item, rest string) {
	header, rest := number.CutUvarint(items)
	end := len(items) - len(rest) + int(header>>3)
	return items[:end], items[end:]
}

func (d *distinctCount) Grow(n int) {
	d.counts = append(d.counts, make([]int64, max(n-len(d.counts), 0))...)
}

func (d *distinctCount) Add(_ *column.Context, rows aggregate.Rows) {
	if len(rows.Groups) == 0 {
		return
	}
	// Each row sets the end of its group, which needs no branch. A group with no row then ends where the one before does.
	first, items := len(d.ends), d.items
	ends := append(d.ends, make([]int, max(int(rows.Groups[len(rows.Groups)-1])+1-first, 0))...)
	for row, group := range rows.Groups {
		if rows.Arg.Nulls == nil || !rows.Arg.Nulls[row] {
			items = appendItem(items, rows.Arg.Strs[row])
		}
		ends[group] = len(items)
	}
	for group := max(first, 1); group < len(ends); group++ {
		ends[group] = max(ends[group], ends[group-1])
	}
	d.items, d.ends = items, ends
}

func (d *distinctCount) startOf(group int) int {
	switch {
	case group == 0:
		return 0
	case group > len(d.ends):
		return len(d.items)
	}
	return d.ends[group-1]
}

func (d *distinctCount) Export(dst []byte, group int) []byte {
	items := d.items[d.startOf(group):d.startOf(group+1)]
	return append(binary.AppendUvarint(dst, uint64(len(items))), items...)
}

func (d *distinctCount) Import(ctx *column.Context, groups []uint32, states []string) {
	for i, group := range groups {
		if int(group) != d.open {
			d.closeGroup(ctx)
			d.open = int(group)
		}
		size, rest := number.CutUvarint(states[i])
		states[i] = rest[size:]
		d.importItems(ctx, rest[:size])
	}
	for i, item := range d.few {
		d.few[i] = strings.Clone(item) // the states do not last
	}
}

func (d *distinctCount) importItems(ctx *column.Context, items string) {
	const hashedAtOnce = 512
	for items != "" {
		var item string
		item, items = cutItem(items)
		if n := len(d.few); n < fewValues {
			d.heads[n] = ascii.WordAt(item, 0)
			if slices.Contains(d.heads[:n], d.heads[n]) && slices.Contains(d.few, item) {
				continue
			}
		}
		d.few = append(d.few, item)
		if len(d.few) == hashedAtOnce {
			d.hashFew(ctx)
		}
	}
	if len(d.few) > fewValues {
		d.hashFew(ctx)
	}
}

func (d *distinctCount) hashFew(ctx *column.Context) {
	defer ctx.Release(ctx.Mark())
	d.seen.Insert(d.few, aggregate.Groups(ctx, len(d.few)))
	d.few = d.few[:0]
	if d.seen.Bytes() > d.memory/4 {
		d.spill(ctx)
	}
}

func (d *distinctCount) spill(ctx *column.Context) {
	if d.spilled == nil {
		d.spilled = spill.NewSorter(spill.Options{Memory: d.memory / 2, Workers: 1, Dir: d.tmpDir})
	}
	for item := range d.seen.Keys {
		if err := d.spilled.Add(0, []string{item}, nil, 0); err != nil {
			ctx.Fail(err)
			break
		}
	}
	d.seen.Reset()
}

// closeGroup counts the values of the open group, and forgets them.
func (d *distinctCount) closeGroup(ctx *column.Context) {
	if d.seen.Len() == 0 && d.spilled == nil {
		d.counts[d.open] += int64(len(d.few))
		d.few = d.few[:0]
		return
	}
	d.hashFew(ctx)
	if d.spilled != nil {
		d.spill(ctx)
		ctx.Fail(d.countSpilled())
	}
	d.counts[d.open] += int64(d.seen.Len())
	d.forget()
}

func (d *distinctCount) countSpilled() error {
	partitions, err := d.spilled.Finish()
	previous := "" // no item is empty
	for partition := 0; partition < partitions && err == nil; partition++ {
		err = d.spilled.Read(0, partition, func(b *spill.Batch) error {
			for _, item := range b.Keys {
				d.counts[d.open] += int64(number.Bit(item != previous))
				previous = item
			}
			previous = strings.Clone(previous)
			return nil
		})
	}
	return err
}

func (d *distinctCount) forget() {
	d.few = d.few[:0]
	if d.seen.Len() > 0 {
		d.seen.Reset()
	}
	if d.spilled != nil {
		d.spilled.Close()
		d.spilled = nil
	}
}

func (d *distinctCount) Results(ctx *column.Context, start, end int) *column.Column {
	if d.open < end {
		d.closeGroup(ctx)
	}
	counts := ctx.New(schema.Long, end-start)
	copy(counts.Ints, d.counts[start:end])
	return counts
}

func (d *distinctCount) Bytes() int { return len(d.items) + 8*(len(d.ends)+len(d.counts)) }

func (d *distinctCount) Reset() {
	d.forget()
	d.items, d.ends, d.counts, d.open = d.items[:0], d.ends[:0], d.counts[:0], 0
}

func (d *distinctCount) Free() {
	d.Reset()
	d.seen.Free()
}
