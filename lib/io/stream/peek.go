package stream

import (
	"bytes"
	"io"
	"time"

	"pigpipe/lib/engine/column"
)

// PeekBytes and peekTime bound the look at the first rows of a pipe. The time counts from the first of them.
const (
	PeekBytes = 4 << 20
	peekTime  = time.Second
)

// PeekLines returns a copy of the first whole lines. If enough is not 0, it waits for no more than so many.
func (f *File) PeekLines(enough int64) ([]byte, error) {
	first, err := f.peekLine()
	if err != nil {
		return nil, err
	}
	most, deadline := max(PeekBytes, len(first)), time.Now().Add(peekTime)
	for !f.ended && len(f.ahead) < most && time.Now().Before(deadline) {
		if enough > 0 && int64(bytes.Count(f.ahead, newline)) >= enough || !f.Ready(time.Until(deadline)) {
			break
		}
		if _, err := f.More(); err != nil {
			return nil, err
		}
	}
	head := bytes.Clone(f.ahead[:min(len(f.ahead), most)])
	if f.ended && len(head) == len(f.ahead) && len(head) > 0 && !bytes.HasSuffix(head, newline) {
		head = append(head, '\n')
	}
	return head[:bytes.LastIndexByte(head, '\n')+1], nil
}

// Peek shows visit the first rows of a table that has not been read, as PeekLines finds them.
func (t *Table) Peek(enough int64, visit func(*column.Context, *column.Batch)) error {
	if t.first == nil {
		return nil
	}
	lines, err := t.first.PeekLines(enough)
	if len(lines) > 0 {
		ctx := new(column.Context)
		visit(ctx, t.Layout.WithSchema(t.Layout.Schema).Batch(ctx, lines))
	}
	return err
}

// Rewrite makes the file hold what a filter makes of all that has not been skipped.
func (f *File) Rewrite(filter func(io.Reader) io.Reader) {
	unread := []io.Reader{bytes.NewReader(f.ahead)}
	if !f.ended {
		unread = append(unread, f.source)
	}
	f.source, f.ahead, f.ended, f.size, f.isBarePipe = filter(io.MultiReader(unread...)), nil, false, -1, false
}
