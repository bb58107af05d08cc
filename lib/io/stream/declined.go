package stream

import (
	"sync/atomic"

	"pigpipe/lib/engine/column"
)

// A command that reads a typed stream from a pipe tells the writer which fields it will not look at. A writer that would have to
// decode and print those, as from Parquet, leaves their cells empty. Text that is passed on as it came costs less whole.

// DeclineAllBut names the fields that will be read, before any row is. nil stands for all.
func (t *Table) DeclineAllBut(isRead func(field int) bool) {
	if isRead == nil || t.first == nil || !t.header.typed || t.Layout.Tag != nil {
		return
	}
	t.first.declined = nil
	for field := range t.header.schema {
		if !isRead(field) {
			t.first.declined = append(t.first.declined, field)
		}
	}
}

// Declined is the fields of an output that its reader has declined. They may become known at any time. It may be nil.
type Declined struct {
	fields *atomic.Pointer[[]bool]
	// first is the output's field from which has counts.
	first int
}

// From returns the same for the part of a row that starts at the given field.
func (d *Declined) From(field int) *Declined {
	if d == nil {
		return nil
	}
	return &Declined{d.fields, d.first + field}
}

// Skippable is a source whose fields cost something to make.
type Skippable interface {
	// CanSkip reports whether making a field can give no warning.
	CanSkip(field int) bool
}

// skips reports whether a field of a batch is to be left empty.
func (d *Declined) skips(b *column.Batch, field int) bool {
	if d == nil {
		return false
	}
	fields := d.fields.Load()
	if fields == nil || d.first+field >= len(*fields) || !(*fields)[d.first+field] {
		return false
	}
	source, _ := b.Source()
	skippable, ok := source.(Skippable)
	return ok && skippable.CanSkip(field)
}
