package stream

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
)

// A command that reads only some fields of a typed stream on a pipe says so to the writer, and offers to take frames.
// The offer travels as locks on the pipe (offer_linux.go), so any other reader gets plain text with every field.

// offer is what such a reader tells the writer.
type offer struct {
	// terms must be the writer's too: see termsOf.
	terms uint32
	// mark starts and ends each frame. It is drawn for the run, so no data can pass for a frame.
	mark uint64
	// declined marks the fields that will not be read. Nor will any past its end.
	declined []bool
}

// termsOf sums up all on which the meaning of a frame depends.
func termsOf(s schema.Schema, untyped schema.Kind) uint32 {
	return crc32.ChecksumIEEE(append([]byte(TypedHeader(s)), frameVersion, byte(untyped)))
}

// newMark returns a positive number whose bytes have no line end, and start with one that UTF-8 lacks.
func newMark() uint64 { return rand.Uint64()&0x2fffffffffffffff | 0x10808080808080ff }

func (o *offer) markBytes() []byte { return binary.LittleEndian.AppendUint64(nil, o.mark) }

// fieldsWithoutSchema is how many fields an offer covers if the schema is unknown.
const fieldsWithoutSchema = 64

func offeredFields(s schema.Schema) int { return cmp.Or(len(s), fieldsWithoutSchema) }

// ReadsOnly names the fields that will be read, in ascending order, before any row is. nil stands for all, and for the rows' own text.
func (t *Table) ReadsOnly(fields []int) {
	f, l := t.first, t.Layout
	if fields == nil || f == nil || !f.isBarePipe || !t.header.typed || l.Tag != nil || t.blockRows < rowsPerBlock {
		return
	}
	o := &offer{terms: termsOf(l.Schema, l.Untyped), mark: newMark(), declined: slices.Repeat([]bool{true}, offeredFields(l.Schema))}
	for _, field := range fields {
		if field >= len(o.declined) {
			return
		}
		o.declined[field] = false
	}
	f.frameMark, f.renewOffer = o.markBytes(), postOffer(f.handle, o)
}

// Offer is the offer of an output's reader, which may come and go at any time. It may be nil.
type Offer struct {
	current *atomic.Pointer[offer]
	// first is the output's field from which this part of a row counts.
	first int
}

// From returns the same for the part of a row that starts at the given field.
func (o *Offer) From(field int) *Offer {
	if o == nil {
		return nil
	}
	return &Offer{o.current, o.first + field}
}

// Stands reports whether batches are sent as frames at present.
func (o *Offer) Stands() bool { return o.load() != nil }

// SparesMost reports whether at least half of the fields are declined. A frame then beats even lines that are transcoded in bulk.
func (o *Offer) SparesMost() bool {
	current := o.load()
	if current == nil {
		return false
	}
	declined := 0
	for _, isDeclined := range current.declined {
		declined += number.Bit(isDeclined)
	}
	return 2*declined >= len(current.declined)
}

func (o *Offer) load() *offer {
	if o == nil {
		return nil
	}
	return o.current.Load()
}

// skips reports whether a field of a batch is to be left empty.
func (o *Offer) skips(b *column.Batch, field int) bool {
	current := o.load()
	return current != nil && current.declines(o.first+field) && b.CanSkip(field)
}

func (o *offer) declines(field int) bool { return field >= len(o.declined) || o.declined[field] }
