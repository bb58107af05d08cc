package dataset

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
)

const (
	batchRows = 4096
	// mostSplitRows is a row group's usual length.
	mostSplitRows = 128 << 10
)

func usualBatchRows() int {
	const rowBytes = 16
	return min(batchRows, max(stream.MostBlockBytes()/rowBytes, 1))
}

// reading is the state of a source's scan.
type reading struct {
	// Filter and Needs, if set, say which rows and fields the operator has a use for.
	Filter Filter
	Needs  func(field int) bool

	batchRows int
	// splitRows is 0 while each batch should be a task of its own.
	splitRows atomic.Int64
	// current is the open file, and next the number of the one after it.
	current *openPart
	next    int
	// passed counts the rows of the splits so far, and is -1 once one has not said.
	passed   int64
	skipped  int64
	done     bool
	deadline time.Time
	pending  chan claimed // a claim that a deadline overtook
}

type openPart struct {
	*part
	binding *binding
	scan    Scan
	passed  int64
	// rowBytes is the share of the file that a row takes, if the file is not read as a stream.
	rowBytes float64
}

type claimed struct {
	part  *openPart
	split *Split
	first column.Place
	err   error
}

// ShrinkBlocks makes a batch about so many rows, for a command to which each row is much work.
func (s *Source) ShrinkBlocks(rows int) { s.batchRows = min(max(rows, 1), s.batchRows) }

// StopAt makes Each return at the given time, even while it waits for input. A later Each goes on from there.
func (s *Source) StopAt(deadline time.Time) { s.deadline = deadline }

// Done reports whether the last file has been read to its end.
func (s *Source) Done() bool { return s.pending == nil && s.done }

// Skipped returns how many rows are known to have been passed over for the filter.
func (s *Source) Skipped() int64 { return s.skipped }

// Each calls visit with every batch. Each split is one task.
func (s *Source) Each(pool *stream.Pool, visit stream.Visitor) error {
	return pool.RunAffordable(func(w *stream.Worker) (func() error, error) {
		c := s.claimInTime()
		if c.split == nil {
			return nil, c.err
		}
		return func() error {
			defer c.part.release()
			return s.read(w, c, visit)
		}, nil
	})
}

func (s *Source) claimInTime() claimed {
	if s.deadline.IsZero() && s.pending == nil {
		return s.claim()
	}
	if !time.Now().Before(s.deadline) {
		return claimed{}
	}
	if s.pending == nil {
		pending := make(chan claimed, 1)
		s.pending = pending
		go func() { pending <- s.claim() }()
	}
	select {
	case c := <-s.pending:
		s.pending = nil
		return c
	case <-time.After(time.Until(s.deadline)):
		return claimed{}
	}
}

// claim returns the next split that has rows to read, or none at the end.
func (s *Source) claim() claimed {
	for {
		if s.current == nil {
			err := s.openNext()
			if s.current == nil {
				s.done = true
				return claimed{err: err}
			}
		}
		p := s.current
		p.scan.BatchRows = s.batchRows
		p.scan.SplitRows = max(int(s.splitRows.Load()), s.batchRows)
		split, err := p.file.Next(&p.scan)
		if err != nil {
			return claimed{err: p.input.Error(err)}
		}
		if split == nil {
			p.release()
			s.current = nil
			continue
		}
		first := s.count(p, split.Rows)
		if split.Read != nil {
			p.users.Add(1)
			return claimed{part: p, split: split, first: first}
		}
		s.skipped += split.Rows
	}
}

// count adds up a split's rows, and returns the place of the first.
func (s *Source) count(p *openPart, rows int64) column.Place {
	first := column.Place{File: p.binding.name}
	if rows < 0 || s.passed < 0 {
		s.passed = -1
		return first
	}
	first.Line, first.Overall = p.passed+1, s.passed+1
	p.passed, s.passed = p.passed+rows, s.passed+rows
	stream.BytesRead.Add(int64(float64(rows) * p.rowBytes))
	return first
}

func (p *openPart) release() {
	if p.users.Add(-1) == 0 {
		p.close()
	}
}

// openNext makes the next file that the filter may want the current one, if there is any.
func (s *Source) openNext() error {
	for s.next < len(s.parts) {
		p := s.parts[s.next]
		s.next++
		if !s.mayMatchKeys(p) {
			p.close()
			s.countSkipped(p)
			continue
		}
		if p.err == nil {
			p.err = s.openPart(p)
		}
		if p.err != nil {
			return p.err
		}
		b, err := s.bind(p)
		err = cmp.Or(s.checkSurveyed(p), err)
		if err != nil {
			return err
		}
		p.users.Store(1)
		s.current = &openPart{part: p, binding: b, scan: s.newScan(b)}
		if p.input.isStored() && p.input.stored != nil && p.rows > 0 {
			s.current.rowBytes = float64(p.input.stored.Size()) / float64(p.rows)
		}
		return nil
	}
	return nil
}

// countSkipped counts a file as done.
func (s *Source) countSkipped(p *part) {
	s.skipped += max(p.rows, 0)
	if nameOf(p.path) == p.path && !s.newInput(p.path).IsRemote() {
		if info, err := location.Stat(p.path); err == nil {
			stream.BytesRead.Add(info.Size())
		}
	}
}

// mayMatchKeys applies the filter to the keys of a file's folders.
func (s *Source) mayMatchKeys(p *part) bool {
	return s.Filter == nil || len(p.keys) == 0 || s.Filter(func(i int) column.Bounds {
		v, found := p.key(s.stored[i].Name)
		if !found || s.mayHaveField(p, s.stored[i].Name) {
			return column.Bounds{}
		}
		return constantBounds(v, s.Schema[i].Type)
	})
}

// mayHaveField reports whether a file has a field of its own, which hides a folder's key of that name.
// On a server, to save a request for each file that is skipped, the first file speaks for those that were not surveyed.
func (s *Source) mayHaveField(p *part, name string) bool {
	if !p.fields.Known() && s.newInput(p.path).IsRemote() {
		p = s.parts[0]
	}
	if !p.fields.Known() && p.err == nil {
		p.err = s.openPart(p)
		if canReopen(p.path) {
			p.close()
		}
	}
	return slices.Contains(p.fields.Names(), name)
}

func (s *Source) newScan(b *binding) Scan {
	needed := make([]bool, len(b.own))
	for i, f := range b.fields {
		if f.at >= 0 && (s.Needs == nil || s.Needs(i)) {
			needed[f.at] = true
		}
	}
	return Scan{
		Needs: func(field int) bool { return field >= len(needed) || needed[field] },
		MayMatch: func(own func(int) column.Bounds) bool {
			return s.Filter == nil || s.Filter(func(i int) column.Bounds { return b.bounds(i, own) })
		},
	}
}

func (s *Source) read(w *stream.Worker, c claimed, visit stream.Visitor) error {
	var rows int64
	var visitErr error
	defer func() { w.HasMoreBatches = false }()
	err := c.split.Read(w.Context, func(b *column.Batch) error {
		if b.N == 0 {
			return nil
		}
		source := &batchSource{binding: c.part.binding, batch: b, first: c.first}
		source.first = source.Place(int(rows))
		rows += int64(b.N)
		w.HasMoreBatches = rows != c.split.Rows
		mark := w.Mark()
		visitErr = visit(w, column.NewBatch(source, b.N))
		w.Release(mark)
		return visitErr
	})
	if err != nil {
		return cmp.Or(visitErr, c.part.input.Error(err))
	}
	s.resize(w, rows)
	w.Afford(s.request.Memory / 4 / (c.split.Memory + w.Bytes() + 1))
	return nil
}

// resize sets the length of the coming splits. Long ones share no pages between workers, but
// a task that takes its turn or has much output holds up those after it.
func (s *Source) resize(w *stream.Worker, rows int64) {
	const growth = 8
	next := min(max(rows, s.splitRows.Load())*growth, mostSplitRows)
	if s.batchRows < batchRows {
		next = min(next, int64(s.batchRows)*growth/2)
	}
	s.splitRows.Store(min(next, w.RowsPerTask(rows)))
}
