// Package dataset reads the files of a typed, binary format as one relation of lazy batches. A format supplies an
// Opener. This package matches the files by name, adds the keys of key=value folders, and runs the splits on all workers.
package dataset

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
)

// Opener reads what a file says about itself. It may be called more than once for a file that is no pipe.
// Its errors, and those of the File, need not name the file.
type Opener func(*Input) (File, error)

// File is one open file of a format. If it is an io.Closer, it is closed after its last split has been read.
type File interface {
	Schema() schema.Schema
	// Rows returns the number of rows, or -1 if that is not known before they are read.
	Rows() int64
	// Next returns the next split, or nil after the last. Calls do not overlap, so leave all that can wait to Read.
	Next(*Scan) (*Split, error)
}

// Split is a run of a file's rows that one worker reads, while others read the following splits.
type Split struct {
	// Rows is their number, or -1 if that is not known. The rows from there on then have no $NR.
	Rows int64
	// Memory is about how many bytes reading them holds, besides the context's. It limits the number of workers.
	Memory int
	// Read passes the rows to emit, in order. Nothing of a batch is used after emit returns, and a batch's source
	// reports a late error with ctx.Fail(input.Error(err)). Read is nil for rows that are skipped by their statistics.
	Read func(ctx *column.Context, emit func(*column.Batch) error) error
}

// Scan is what the operator wants of a file. A format may ignore any of it. Fields are numbered as in the File's schema.
type Scan struct {
	// SplitRows is a good number of rows for the next split, and BatchRows for each of its batches.
	SplitRows, BatchRows int
	// Needs reports whether a field may be asked for. A source that is lazy has no use for it.
	Needs func(field int) bool
	// MayMatch reports whether the filter may pass any of some rows, given what is known of their fields.
	MayMatch func(bounds func(field int) column.Bounds) bool
}

// Filter is MayMatch for the fields of the whole relation.
type Filter = func(bounds func(field int) column.Bounds) bool
