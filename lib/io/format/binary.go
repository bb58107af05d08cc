package format

import (
	"bytes"
	"slices"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// OfMagic returns the format that a file's first bytes show, or nil.
func OfMagic(file *stream.File) *Format {
	return find(func(f *Format) bool {
		return slices.ContainsFunc(f.Magic, func(magic string) bool { return bytes.HasPrefix(file.Ahead(), []byte(magic)) })
	})
}

// IsBinary reports whether there is a format, and package dataset reads it.
func (f *Format) IsBinary() bool { return f != nil && f.Binary != nil }

// Opener returns the reader of a class that package dataset reads, and nil for any other.
func (s *Storage) Opener() dataset.Opener { return s.opener }

// Given returns the schema that such a class's arguments declare, if they do. It picks fields by name.
func (s *Storage) Given() schema.Schema { return s.given }

// readsBinary makes a class the loader of a binary format.
func (s *Storage) readsBinary(part *heavy.Part[dataset.Opener]) (err error) {
	s.needsWholeFile = true
	s.opener, err = part.Get()
	return err
}
