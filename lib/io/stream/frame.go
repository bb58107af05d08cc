package stream

import (
	"encoding/binary"
	"unsafe"

	"pigpipe/lib/base/scan"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
)

// A frame stands for some lines of a typed stream, and holds their fields as columns, so that no number is printed and
// parsed again. It is sent only on an offer and never stored, so its numbers are in the machine's own form.
//
//	frame    mark:u64 bytes:u32 rows:u32 width:u32 section... mark:u64
//	section  bytes:u32, and unless the field is declined, one of:
//	         asValues values
//	         asCodes  dictionary:u64 size:u32 values code:i32...
//	         asCells  texts
//	values   hasNulls:u8 [null:u8...] (number:u64... | texts)
//	texts    end:u32... text...
const (
	asValues = iota
	asCodes
	// asCells is for what has no unboxed form. Each text is as it would stand in a line.
	asCells
)

const (
	frameVersion = 1
	markBytes    = 8
	// frameHeadBytes come before the sections.
	frameHeadBytes = markBytes + 12
	// mostFrameBytes keeps a reader's blocks small. Longer rows go as lines.
	mostFrameBytes = 1 << 20
)

// appendFrame reports false, with dst as it was, if the rows must go as lines.
func (e *Encoder) appendFrame(ctx *column.Context, dst []byte, b *column.Batch, o *offer) ([]byte, bool) {
	width := e.evenWidth(ctx, b)
	if b.N == 0 || width == 0 {
		return dst, false
	}
	start := len(dst)
	dst = binary.LittleEndian.AppendUint64(dst, o.mark)
	dst = binary.NativeEndian.AppendUint32(append(dst, 0, 0, 0, 0), uint32(b.N))
	dst = binary.NativeEndian.AppendUint32(dst, uint32(width))
	for i := range width {
		section := len(dst)
		dst = append(dst, 0, 0, 0, 0)
		fits := true
		if !o.declines(i) {
			dst, fits = e.appendSection(ctx, dst, b.Column(ctx, i), e.Schema.TypeAt(i, e.Untyped))
		} else if !b.CanSkip(i) {
			b.Column(ctx, i) // for its warnings
		}
		if !fits || len(dst)-start > mostFrameBytes {
			return dst[:start], false
		}
		binary.NativeEndian.PutUint32(dst[section:], uint32(len(dst)-section-4))
	}
	dst = binary.LittleEndian.AppendUint64(dst, o.mark)
	binary.NativeEndian.PutUint32(dst[start+markBytes:], uint32(len(dst)-start))
	return dst, true
}

func (e *Encoder) appendSection(ctx *column.Context, dst []byte, c *column.Column, declared schema.Type) (_ []byte, fits bool) {
	isAsDeclared := c.Kind == declared.Kind || c.Kind.IsUntyped() && declared.Kind.IsUntyped()
	if c.Kind == schema.Any || !isAsDeclared {
		return appendTexts(ctx, append(dst, asCells), e.Cells(ctx, c, declared))
	}
	const leastRepeats = 4
	codes := c.Codes(ctx, c.N/leastRepeats)
	if codes.Dictionary == 0 {
		return appendValues(ctx, append(dst, asValues), c)
	}
	dst = binary.NativeEndian.AppendUint64(append(dst, asCodes), codes.Dictionary)
	dst, fits = appendValues(ctx, binary.NativeEndian.AppendUint32(dst, uint32(codes.Values.N)), codes.Values)
	return append(dst, bytesOf(codes.Rows)...), fits
}

func appendValues(ctx *column.Context, dst []byte, c *column.Column) (_ []byte, fits bool) {
	if c.Nulls == nil {
		dst = append(dst, 0)
	} else {
		dst = append(append(dst, 1), bytesOf(c.Nulls[:c.N])...)
	}
	switch {
	case c.Kind.IsText():
		return appendTexts(ctx, dst, c.Strs[:c.N])
	case c.Kind.IsFraction():
		return append(dst, bytesOf(c.Floats[:c.N])...), true
	}
	return append(dst, bytesOf(c.Ints[:c.N])...), true
}

func appendTexts(ctx *column.Context, dst []byte, texts []string) (_ []byte, fits bool) {
	ends, start := ctx.Rows(len(texts)), len(dst)
	dst, fits = scan.Pack(append(dst, bytesOf(ends)...), texts, ends, mostFrameBytes)
	copy(dst[start:], bytesOf(ends))
	return dst, fits
}

func bytesOf[T bool | int32 | int64 | float64](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}
