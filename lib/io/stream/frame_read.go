package stream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"pigpipe/lib/base/scan"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

var errBrokenFrame = errors.New("the stream breaks off, as when its writer is killed or several write at once")

// startsWithFrame is false for a file whose reader has made no offer.
func (f *File) startsWithFrame(data []byte) bool {
	return f.frameMark != nil && bytes.HasPrefix(data, f.frameMark)
}

// frameLength returns the length of the frame that starts data, or 0 if there is none or it is not all there.
func (f *File) frameLength(data []byte) int {
	if len(data) < frameHeadBytes || !f.startsWithFrame(data) {
		return 0
	}
	// A wrong length is cut to one that soon shows the frame to be broken.
	length := min(max(int(binary.NativeEndian.Uint32(data[markBytes:])), frameHeadBytes), 2*mostFrameBytes)
	if length > len(data) {
		return 0
	}
	return length
}

// wholeFrames returns the length of about size bytes of frames.
func (f *File) wholeFrames(data []byte, size int) (whole int) {
	for next := f.frameLength(data); next > 0 && whole < size; next = f.frameLength(data[whole:]) {
		whole += next
	}
	return whole
}

// linesBeforeFrame returns the length of lines up to the first frame among them.
func (f *File) linesBeforeFrame(lines []byte) int {
	if f.frameMark != nil {
		if at := bytes.Index(lines, f.frameMark); at > 0 && lines[at-1] == '\n' {
			return at
		}
	}
	return len(lines)
}

// eachFrame visits the rows of a block of frames.
func (t *Table) eachFrame(w *Worker, block *Block, visit Visitor) error {
	var frames []*frame
	rows, f, data := 0, block.File, block.Data
	for n := f.frameLength(data); n > 0 && bytes.HasSuffix(data[frameHeadBytes:n], f.frameMark); n = f.frameLength(data) {
		next := &frame{layout: t.Layout, block: block, firstLine: rows, unfound: data[markBytes+4 : n-markBytes]}
		next.rows = next.unfound.count()
		next.width = next.unfound.count()
		t.Layout.NoteWidth(next.width)
		frames, rows, data = append(frames, next), rows+next.rows, data[n:]
	}
	t.count(block, rows)
	defer func() { w.HasMoreBatches = false }()
	for i, each := range frames {
		w.HasMoreBatches = i+1 < len(frames)
		mark := w.Mark()
		if err := visit(w, column.NewBatch(each, each.rows)); err != nil {
			return err
		}
		w.Release(mark)
	}
	if len(data) > 0 {
		return fmt.Errorf("%s: %w", block.Place(rows), errBrokenFrame)
	}
	return nil
}

// frame is the source of one frame's batch. Its columns share the block's memory.
type frame struct {
	layout                 *Layout
	block                  *Block
	firstLine, rows, width int
	// sections has those that have been found, and unfound the bytes of the rest.
	sections []frameBytes
	unfound  frameBytes
}

func (f *frame) Place(row int) column.Place { return f.block.Place(f.firstLine + row) }

// CanSkip implements column.Skippable.
func (*frame) CanSkip(int) bool { return true }

func (f *frame) Widths(ctx *column.Context, rows []int32) []int32 {
	return column.SameWidths(ctx, f.width, column.Count(rows, f.rows))
}

func (f *frame) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	l := f.layout
	declared := l.Schema.TypeAt(i, l.Untyped)
	raise(&l.wanted, i+1)
	for len(f.sections) < min(i+1, f.width) {
		f.sections = append(f.sections, take[byte](&f.unfound, f.unfound.count()))
	}
	if i >= f.width || len(f.sections[i]) == 0 {
		return column.Repeat(ctx, declared.Kind, value.Value{}, column.Count(rows, f.rows))
	}
	section := f.sections[i]
	var c *column.Column
	switch take[byte](&section, 1)[0] {
	case asValues:
		c = section.values(ctx, declared.Kind, f.rows, rows)
	case asCodes:
		id := binary.NativeEndian.Uint64(take[byte](&section, 8))
		dictionary := section.values(ctx, declared.Kind, section.count(), nil)
		dictionary.MarkDictionaryAs(id)
		c = dictionary.Gather(ctx, column.Compose(ctx, take[int32](&section, f.rows), rows))
	default:
		c = ctx.Header(column.Column{Kind: l.Untyped, N: column.Count(rows, f.rows), Strs: section.texts(ctx, f.rows, rows)})
		for at, cell := range c.Strs {
			if cell == "" {
				c.SetNull(ctx, at)
			}
		}
		c.ReadFrom(f, rows, l.Schema.Label(i))
		return l.parseCells(ctx, c, declared, true)
	}
	c.ReadFrom(f, rows, l.Schema.Label(i))
	return c
}

// frameBytes is the unread part of a frame. Both marks have shown that it is whole, as one of our commands wrote it.
type frameBytes []byte

func take[T byte | bool | int32 | int64 | float64](from *frameBytes, n int) []T {
	var item T
	size := n * int(unsafe.Sizeof(item))
	taken := (*from)[:size]
	*from = (*from)[size:]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(taken))), n)
}

func (b *frameBytes) count() int { return int(binary.NativeEndian.Uint32(take[byte](b, 4))) }

// values returns the given rows of n values.
func (b *frameBytes) values(ctx *column.Context, kind schema.Kind, n int, rows []int32) *column.Column {
	c := column.Column{Kind: kind, N: n}
	if take[bool](b, 1)[0] {
		c.Nulls = take[bool](b, n)
	}
	switch {
	case kind.IsText() && c.Nulls == nil:
		return ctx.Header(column.Column{Kind: kind, N: column.Count(rows, n), Strs: b.texts(ctx, n, rows)})
	case kind.IsText():
		c.Strs = b.texts(ctx, n, nil)
	case kind.IsFraction():
		c.Floats = take[float64](b, n)
	default:
		c.Ints = take[int64](b, n)
	}
	return ctx.Header(c).Gather(ctx, rows)
}

func (b *frameBytes) texts(ctx *column.Context, n int, rows []int32) []string {
	ends := take[int32](b, n)
	texts := ctx.Strs(column.Count(rows, n))
	scan.Unpack(texts, value.View(take[byte](b, int(ends[n-1]))), ends, rows)
	return texts
}
