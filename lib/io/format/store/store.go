// Package store writes rows in a format for other programs, for people, or for Pig.
// Workers encode batches side by side, and a sink takes their bytes in order.
package store

import (
	"io"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// Request is what a format needs to know of the rows that it is to write.
type Request struct {
	Schema  schema.Schema
	Untyped schema.Kind
	// NoHeader leaves out the names above the rows.
	NoHeader bool
	// Separator stands between the fields of CSV, if it is not 0.
	Separator byte
	// Verbatim leaves a spreadsheet's formulas unguarded.
	Verbatim bool
	// IsStream says that TSV is a plain stream with a header, whose lines are its rows.
	IsStream bool
	// Live says that somebody may be waiting for each row.
	Live bool
	// ToPipe says that the output is no regular file.
	ToPipe bool
	// MaxWidth, if it is not 0, is the number of columns that a table must fit.
	MaxWidth int
	// Threads, Memory (in bytes) and TmpDir are for a writer that holds rows back.
	Threads int
	Memory  func() int
	TmpDir  string
}

// names returns the header's values, or nil if there is to be none.
func (r *Request) names() []value.Value {
	if r.NoHeader {
		return nil
	}
	return labels(r.Schema)
}

// Format makes the writer for some rows.
type Format func(*Request) *Writer

// Heavy returns a format whose code only the full binary has.
func Heavy(part *heavy.Part[Format]) Format {
	return func(r *Request) *Writer {
		format, err := part.Get()
		if err != nil {
			return &Writer{Err: err}
		}
		return format(r)
	}
}

// Writer writes rows of one schema. Workers share it.
type Writer struct {
	// Header is written before the rows.
	Header []byte
	// Encode appends whole rows.
	Encode func(ctx *column.Context, dst []byte, b *column.Batch) []byte
	// Lines is set if Encode is this encoder's. An operator may then put rows together from their lines.
	Lines *stream.Encoder
	// Wrap, if set, returns a sink that has more to do with the encoded rows than pass them on.
	Wrap func(out io.Writer) Sink
	// IsBinary says that the output is unfit for a terminal, and can't be added to an existing file.
	IsBinary bool
	// Err, if set, says why the rows can't be written. No other field is then set.
	Err error
}

// Sink takes encoded rows, and is closed after the last. Closing it does not close what it writes to.
type Sink interface {
	io.WriteCloser
	// Flush writes the rows that the sink holds back.
	Flush() error
}

// Open writes the header to out, and returns the sink for the rows.
func (w *Writer) Open(out io.Writer) (Sink, error) {
	if len(w.Header) > 0 {
		if _, err := out.Write(w.Header); err != nil {
			return nil, err
		}
	}
	if w.Wrap != nil {
		return w.Wrap(out), nil
	}
	return passThrough{out}, nil
}

type passThrough struct{ io.Writer }

func (passThrough) Flush() error { return nil }
func (passThrough) Close() error { return nil }

// Lines returns the writer of one of the stream's own forms.
func Lines(e *stream.Encoder, header string) *Writer {
	return &Writer{Header: []byte(header), Encode: e.Append, Lines: e}
}

func (r *Request) lines(form stream.Form, delimiter byte, header string) *Writer {
	return Lines(&stream.Encoder{Form: form, Delimiter: delimiter, Schema: r.Schema, Untyped: r.Untyped}, header)
}

// Typed writes a typed stream.
func Typed(r *Request) *Writer { return r.lines(stream.Typed, '\t', stream.TypedHeader(r.Schema)) }

// Dump writes rows as Pig's DUMP does.
func Dump(r *Request) *Writer { return r.lines(stream.Dump, ',', "") }

// Rows returns the format that writes a row at a time, and the names as one more row above them.
func Rows(encode RowEncoder) Format {
	return func(r *Request) *Writer {
		w := r.batches(encode.append)
		w.Header = encode.header(r.names())
		return w
	}
}

func (r *Request) batches(encode batchEncoder) *Writer {
	s := r.Schema
	return &Writer{Encode: func(ctx *column.Context, dst []byte, b *column.Batch) []byte { return encode(ctx, dst, b, s) }}
}
