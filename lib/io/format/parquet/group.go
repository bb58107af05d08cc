package parquet

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"pigpipe/lib/engine/column"
)

// group is a row group that is being read, by one split or several.
type group struct {
	file    *file
	meta    *groupMeta
	number  int
	rows    int64
	account account

	mu sync.Mutex
	// chunks has those that have been used, by leaf, and used has them in a list.
	chunks, used []*chunk
	// claimed is the number of rows that have been given to splits, and reading has the splits that have not ended.
	claimed int64
	reading []*split
}

// split is some rows of a group. start is that of the batch at hand.
type split struct{ start, end int64 }

func (g *group) chunk(l *leaf) *chunk {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.chunks[l.index] != nil {
		return g.chunks[l.index]
	}
	entry := &g.meta.Columns[l.index]
	c := &chunk{file: g.file, group: g, leaf: l, meta: &entry.Meta, offset: entry.Meta.start()}
	switch {
	case entry.Encryption.Valid:
		c.err = ownError{errEncrypted}
	case entry.FilePath != "":
		c.err = ownError{errors.New("its data is in other files: read those")}
	case c.meta.Type != l.physical || c.offset < int64(len(magic)):
		c.err = errors.New("the footer does not describe it rightly")
	}
	g.chunks[l.index], g.used = c, append(g.used, c)
	g.file.isUsed[l.index].Store(true)
	return c
}

// claim returns the next rows: about so many, or all that are left if that is not many more.
func (g *group) claim(rows int64) *split {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &split{start: g.claimed, end: g.rows}
	if g.rows-g.claimed > rows+rows/2 || rows <= int64(g.file.batchRows) {
		s.end = min(g.claimed+rows, g.rows)
	}
	g.claimed, g.reading = s.end, append(g.reading, s)
	return s
}

// advance moves a split past a batch, and frees the pages that all splits have passed.
func (g *group) advance(s *split, start int64) {
	g.mu.Lock()
	s.start = start
	g.reading = slices.DeleteFunc(g.reading, func(s *split) bool { return s.start == s.end })
	needed, used := g.claimed, g.used
	if len(g.reading) > 0 {
		needed = g.reading[0].start
	}
	g.mu.Unlock()
	for _, c := range used {
		c.freeBefore(needed)
	}
	g.file.peak.Store(max(g.file.peak.Load(), g.account.peak.Load()))
}

func (g *group) read(ctx *column.Context, s *split, batchRows int, emit func(*column.Batch) error) error {
	if err := g.checkRows(s.end); err != nil {
		return err
	}
	for start := s.start; start < s.end; {
		n := int(min(s.end-start, int64(batchRows)))
		if err := emit(column.NewBatch(&groupRows{g, start, n}, n)); err != nil {
			return err
		}
		start += int64(n)
		g.advance(s, start)
	}
	return nil
}

// checkRows finds the pages of a group that claims very many rows for its size, since counting them reads no column.
func (g *group) checkRows(end int64) error {
	const usualRowsPerByte = 1024
	l := g.file.leaves[0]
	if g.rows/usualRowsPerByte <= min(g.meta.Columns[0].Meta.StoredBytes, g.file.dataEnd) {
		return nil
	}
	if _, _, _, err := g.chunk(l).locate(nil, end-1, end); err != nil {
		return g.explain(l.path, err)
	}
	return nil
}

// ownError is one that does not mean that the file is damaged.
type ownError struct{ error }

func (e ownError) Unwrap() error { return e.error }

func (g *group) explain(name string, err error) error {
	place := fmt.Sprintf("column %s of row group %d", column.Excerpt(name), g.number+1)
	if _, isOwn := errors.AsType[ownError](err); isOwn {
		return fmt.Errorf("%s: %w", place, err)
	}
	return damaged("%s: %w", place, err)
}

// recoverDamage turns a panic into an error. Go's own check of an index is the only one that a position in a dictionary
// gets, since a second would slow every scan.
func recoverDamage(err *error) {
	if recover() != nil {
		*err = errors.New("a value or a length is out of range")
	}
}
