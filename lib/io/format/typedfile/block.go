package typedfile

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// A block is a batch on its way from a worker to the sink, packed by columns. It never leaves the process.
// Its words are its size, its rows, its width, and where each column starts.
type block []byte

const (
	wordSize    = 8
	headerWords = 3
)

func (b block) word(i int) int { return int(binary.LittleEndian.Uint64(b[i*wordSize:])) }
func (b block) size() int      { return b.word(0) }
func (b block) rows() int      { return b.word(1) }
func (b block) width() int     { return b.word(2) }

func appendBlock(ctx *column.Context, dst []byte, b *column.Batch, s schema.Schema) []byte {
	if b.N == 0 {
		return dst
	}
	width := len(s)
	if !s.Known() || b.HasExtraCells(ctx) {
		width = max(width, int(slices.Max(b.Widths(ctx))))
	}
	start := len(dst)
	dst = append(dst, make([]byte, (headerWords+width)*wordSize)...)
	setWord := func(i, n int) { binary.LittleEndian.PutUint64(dst[start+i*wordSize:], uint64(n)) }
	for i := range width {
		setWord(headerWords+i, len(dst)-start)
		mark := ctx.Mark()
		dst = appendColumn(ctx, dst, b.Column(ctx, i))
		ctx.Release(mark)
	}
	setWord(0, len(dst)-start)
	setWord(1, b.N)
	setWord(2, width)
	return dst
}

func bytesOf[T any](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

// longText stands for a length that does not fit a byte, and follows in a word.
const longText = 0xff

func appendColumn(ctx *column.Context, dst []byte, c *column.Column) []byte {
	dst = append(dst, byte(c.Kind), 0)
	if c.Nulls != nil {
		dst[len(dst)-1] = 1
		dst = append(dst, bytesOf(c.Nulls[:c.N])...)
	}
	switch {
	case c.Kind == schema.Any:
		for _, v := range c.Boxed(ctx) {
			dst = value.Pack(dst, v)
		}
	case c.Kind.IsText():
		for _, text := range c.Strs {
			dst = append(dst, byte(min(len(text), longText)))
			if len(text) >= longText {
				dst = binary.LittleEndian.AppendUint64(dst, uint64(len(text)))
			}
			dst = append(dst, text...)
		}
	case c.Kind.IsFraction():
		dst = append(dst, bytesOf(c.Floats)...)
	default:
		dst = append(dst, bytesOf(c.Ints)...)
	}
	return dst
}

// A piece is the rows of a block from start up to end.
type piece struct {
	block      block
	start, end int
}

// kind returns that of field i's column, and Null if the rows are too narrow to have it.
func (p piece) kind(i int) schema.Kind {
	if i >= p.block.width() {
		return schema.Null
	}
	return schema.Kind(p.block[p.block.word(headerWords+i)])
}

// unpack puts field i into c, a column of the same kind, from row at.
func (p piece) unpack(ctx *column.Context, i int, c *column.Column, at int) {
	data := p.block[p.block.word(headerWords+i)+1:]
	hasNulls, data := data[0] != 0, data[1:]
	end := at + p.end - p.start
	if hasNulls {
		if c.Nulls == nil {
			c.Nulls = ctx.Bools(c.N)
		}
		copy(bytesOf(c.Nulls[at:end]), data[p.start:])
		data = data[p.block.rows():]
	}
	switch {
	case c.Kind == schema.Any:
		packed := value.View(data)
		for row := range p.end {
			c.Vals[at+max(row-p.start, 0)], packed = value.Unpack(&ctx.Arena, packed)
		}
	case c.Kind.IsText():
		for row := range p.end {
			length, from := int(data[0]), 1
			if length == longText {
				length, from = data[1:].word(0), 1+wordSize
			}
			c.Strs[at+max(row-p.start, 0)], data = value.View(data[from:from+length]), data[from+length:]
		}
	case c.Kind.IsFraction():
		copy(bytesOf(c.Floats[at:end]), data[p.start*wordSize:])
	default:
		copy(bytesOf(c.Ints[at:end]), data[p.start*wordSize:])
	}
}

// batchOf returns the pieces' rows as one batch.
func batchOf(pieces []piece, n, width int) *column.Batch {
	return column.Computed(n, width, func(ctx *column.Context, i int, rows []int32) *column.Column {
		return concatenate(ctx, pieces, n, i).Gather(ctx, rows)
	})
}

// concatenate returns field i of the pieces. It is boxed if their columns differ in kind.
func concatenate(ctx *column.Context, pieces []piece, n, i int) *column.Column {
	kind := pieces[0].kind(i)
	if kind == schema.Null || slices.ContainsFunc(pieces, func(p piece) bool { return p.kind(i) != kind }) {
		kind = schema.Any
	}
	c, at := ctx.New(kind, n), 0
	for _, p := range pieces {
		count := p.end - p.start
		switch own := p.kind(i); own {
		case kind:
			p.unpack(ctx, i, c, at)
		case schema.Null:
			clear(c.Vals[at : at+count])
		default:
			part := ctx.New(own, count)
			p.unpack(ctx, i, part, 0)
			copy(c.Vals[at:], part.Boxed(ctx))
		}
		at += count
	}
	return c
}
