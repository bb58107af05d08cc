package column

// Attach gives the batch columns that are none of its fields, such as the results of window functions.
// They go along with its rows through Select. A place may be nil.
func (b *Batch) Attach(columns []*Column) { b.attached = columns }

// Attached returns the attached column at a place, or nil if there is none.
func (b *Batch) Attached(ctx *Context, place int) *Column {
	if place < len(b.attached) && b.attached[place] != nil {
		return b.attached[place]
	}
	if b.parent == nil {
		return nil
	}
	c := b.parent.Attached(ctx, place)
	if c == nil {
		return nil
	}
	return c.Gather(ctx, b.picked)
}
