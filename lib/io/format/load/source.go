package load

import (
	"cmp"
	"fmt"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// Source is the rows of some files that have the same fields.
type Source struct {
	*stream.Reader
	Schema schema.Schema
	// Empty says that no file had even a header.
	Empty bool
	// AsStored says that the first file is a local one that needs no decompression, and so is cheap to read again.
	AsStored bool
	// Hint says how else the first file might be read, for a user who misses a field.
	Hint string

	files    *stream.Files
	open     opener
	first    *stream.File // open, and not yet read
	lastRows lastRows
	finish   func(*stream.Pool) error
}

// opener reads the start of a file, and returns its decoder, or nil if it holds no rows.
type opener func(*input) (*decoder, error)

func newSource(files *stream.Files, open opener) *Source {
	s := &Source{files: files, open: open}
	s.Reader = stream.NewReader(s.nextAlike)
	return s
}

// openFirst takes the schema from the first file that holds anything.
func (s *Source) openFirst() (err error) {
	s.first, err = s.next()
	s.Empty = s.first == nil
	if !s.Empty {
		s.Hint = s.first.State.(*decoder).hint()
		s.Schema, s.AsStored = s.first.State.(*decoder).schema, s.first.Size() >= 0
	}
	return err
}

// next returns the next file that holds anything, with its decoder for State, or nil.
func (s *Source) next() (*stream.File, error) {
	if s.first != nil {
		file := s.first
		s.first = nil
		return file, nil
	}
	for {
		file, err := s.files.Next()
		if file == nil {
			return nil, err
		}
		in := &input{File: file}
		d, err := s.open(in)
		err = cmp.Or(in.err, err)
		if err == nil && d != nil {
			file.State, d.notices = d, in.notices
			if d.cut != nil {
				file.Cut = func(data []byte) int { return d.cut(value.View(data)) }
			}
			return file, nil
		}
		file.Close()
		if err != nil {
			return nil, err
		}
	}
}

// nextAlike opens the next file, which must have the source's fields.
func (s *Source) nextAlike() (*stream.File, error) {
	file, err := s.next()
	if file != nil && file.State.(*decoder).schema.Declare(",") != s.Schema.Declare(",") {
		return nil, fmt.Errorf("%s has other fields than the first file: name those that they share with --as, or read it by itself", file.Name)
	}
	return file, err
}

// Suspend closes the first file of a source that is not read yet. Each opens it again, so it must be no pipe.
func (s *Source) Suspend() {
	if s.first != nil {
		s.first.Close()
		s.first = nil
		s.files.Restart()
	}
}

// Release abandons a source that has consumed nothing of its first file, and returns its files for another reader.
func (s *Source) Release() *stream.Files {
	s.first.Cut = nil
	s.files.PutBack(s.first)
	return s.files
}

// Each calls visit with the rows of each block, as one task.
func (s *Source) Each(pool *stream.Pool, visit stream.Visitor) error {
	return s.Transcode(pool, nil, nil, visit)
}

// Transcode is Each for a visitor that only writes a typed stream. A block that can become that text with no batch
// between goes straight to the worker's output, and its lines are shown to wrote. That stops while the output's
// reader declines most fields.
func (s *Source) Transcode(pool *stream.Pool, offer *stream.Offer, wrote func(lines []byte), visit stream.Visitor) error {
	err := s.Reader.Each(pool, func(w *stream.Worker, b *stream.Block) error {
		d := b.File.State.(*decoder)
		if d.totals != nil {
			s.lastRows.note(d.totals, w.Position, &block{text: value.View(b.Data), place: b.Place})
		}
		if offer.SparesMost() {
			return d.run(w, b, nil, visit)
		}
		return d.run(w, b, wrote, visit)
	})
	if err != nil || !s.Done() {
		return err
	}
	if err := s.lastRows.check(); err != nil || s.finish == nil {
		return err
	}
	return s.finish(pool)
}

// run gives the rows of a block to visit. If wrote is set, it may write them itself and pass that their lines.
func (d *decoder) run(w *stream.Worker, b *stream.Block, wrote func([]byte), visit stream.Visitor) error {
	d.noticed.Do(func() {
		for i := range d.notices {
			d.notices[i].count(w)
		}
	})
	text := value.View(b.Data)
	if wrote != nil && d.transcode != nil {
		if out, ok := d.transcode(w.Context, w.Out, text); ok {
			wrote(out[len(w.Out):])
			w.Out = out
			return nil
		}
	}
	for before := 0; text != ""; before += d.maxLines {
		part := firstLines(text, d.maxLines)
		text = text[len(part):]
		mark := w.Mark()
		rows, err := d.decode(w.Context, &block{text: part, place: func(line int) column.Place { return b.Place(before + line) }})
		if err == nil && rows.N > 0 {
			err = visit(w, rows)
		}
		w.Release(mark)
		if err != nil {
			return err
		}
	}
	return nil
}

// firstLines returns up to n lines of text, or all of it if n is 0.
func firstLines(text string, n int) string {
	if n == 0 || strings.Count(text, "\n") <= n {
		return text
	}
	rest := text
	for range n {
		_, rest = cutLine(rest)
	}
	return text[:len(text)-len(rest)]
}
