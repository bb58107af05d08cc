package stream

import (
	"io"
	"math"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/location"
)

// This file has what the readers of binary formats need of files and of the pool.

// StdinName is what messages call standard input.
const StdinName = "standard input"

// OpenBinary is Open for a format that is known, and may itself start as a codec does. Only the name says how it is compressed.
func OpenBinary(path string) (*File, error) {
	if path == location.StandardInput || codec.Named(path) != nil {
		return Open(path, true)
	}
	source, err := location.Open(path)
	if err != nil {
		return nil, ReadError(path, err)
	}
	f := &File{Name: path, source: countingReader{source}, closer: source, size: -1}
	f.users.Store(1)
	return f, nil
}

// NewConverted returns a typed stream that was made from the named file. Its rows are numbered from 1, as the file's are.
func NewConverted(name string, rows io.ReadCloser) *File {
	f := &File{Name: name, source: rows, closer: rows, size: -1, skipped: -1}
	f.users.Store(1)
	return f
}

// Unread returns all that has not been skipped. The file is then of no use but to be closed.
func (f *File) Unread() io.Reader { return f.rest() }

// IsDecoded reports whether a regular file is read through a decompressor.
func (f *File) IsDecoded() bool { return f.regular && f.size < 0 }

// RunAffordable is Run on a few workers, until the tasks call Afford.
func (p *Pool) RunAffordable(claim func(w *Worker) (task func() error, err error)) error {
	return p.run(surelyAffordable, claim)
}

// Afford says how many workers there is memory for. It does not stop one that has started.
func (w *Worker) Afford(workers int) { w.run.affordable.Store(int64(max(workers, surelyAffordable))) }

// RowsPerTask returns how many rows a task can have and not hold up later ones, going by the one at hand, which had so many.
func (w *Worker) RowsPerTask(rows int64) int64 {
	switch {
	case w.wasOrdered:
		return 0
	case len(w.Out) == 0:
		return math.MaxInt64
	}
	return rows * int64(w.run.pool.backlog()/2) / int64(len(w.Out))
}
