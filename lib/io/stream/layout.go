package stream

import (
	"bytes"
	"sync/atomic"

	"pigpipe/lib/base/scan"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/csv"
	"pigpipe/lib/lang/schema"
)

// Form is a way of encoding rows as lines.
type Form uint8

// The forms of a stream, and Pig's own two.
const (
	Plain Form = iota
	Typed
	PigText // PigStorage and TextLoader
	Dump    // only written
)

// Layout says how the lines of an input hold their fields.
type Layout struct {
	Form Form
	// Delimiter separates the fields. A newline makes each line one field.
	Delimiter byte
	// Lead is what stands before that byte in a long delimiter.
	Lead string
	// Blanks splits on runs of spaces and tabs instead.
	Blanks bool
	// Quoted lets a field stand in double quotes, as in CSV.
	Quoted bool
	// KeepsExtraCells says that cells past the schema stay with a row that passes whole. A declared schema drops them.
	KeepsExtraCells bool
	// Tag, if set, makes a first field from each file's name.
	Tag     func(path string) string
	Schema  schema.Schema
	Untyped schema.Kind

	// wanted is the greatest width that an expression needs, and widest the greatest that a row has had.
	wanted, widest atomic.Int64
}

// TypedLayout returns the layout of a typed stream.
func TypedLayout(s schema.Schema, untyped schema.Kind) *Layout {
	return &Layout{Form: Typed, Delimiter: '\t', Schema: s, Untyped: untyped, KeepsExtraCells: untyped == schema.Auto}
}

// WithSchema returns the same layout for other names and types.
func (l *Layout) WithSchema(s schema.Schema) *Layout {
	return &Layout{Form: l.Form, Delimiter: l.Delimiter, Lead: l.Lead, Blanks: l.Blanks, Quoted: l.Quoted, Tag: l.Tag, Schema: s, Untyped: l.Untyped}
}

// NoteWidth says that some row has so many fields, so that no warning calls any of them missing.
func (l *Layout) NoteWidth(width int) { raise(&l.widest, width) }

// Unpack returns a batch of lines that an input of this layout gave, or that its Encoder wrote.
func (l *Layout) Unpack(ctx *column.Context, lines []string) *column.Batch {
	if len(lines) == 0 {
		return column.FromColumns(0)
	}
	return l.UnpackJoined(ctx, joinInArena(ctx, [][]string{lines}, '\n'))
}

// UnpackJoined is Unpack for lines that each end in a newline.
func (l *Layout) UnpackJoined(ctx *column.Context, data []byte) *column.Batch {
	return l.split(ctx, data).batch()
}

// Batch returns the rows in data, which is whole lines and may be changed.
func (l *Layout) Batch(ctx *column.Context, data []byte) *column.Batch {
	return l.splitInput(ctx, data).batch()
}

func (l *Layout) splitInput(ctx *column.Context, data []byte) *text {
	t := l.split(ctx, data)
	if t.hasReturn {
		t = l.split(ctx, dropReturns(data, l.Form == PigText))
	}
	return t
}

// dropReturns turns CRLF into LF in place. Hadoop also ends a line at a lone CR.
func dropReturns(data []byte, loneEndsLine bool) []byte {
	kept := data[:0]
	for {
		i := bytes.IndexByte(data, '\r')
		if i < 0 {
			return append(kept, data...)
		}
		end := i + 1
		if data[end] == '\n' {
			end--
		} else if loneEndsLine {
			data[i] = '\n'
		}
		kept, data = append(kept, data[:end]...), data[i+1:]
	}
}

// masksKey names a worker's masks among its local state.
var masksKey = new(byte)

func (l *Layout) split(ctx *column.Context, data []byte) *text {
	if l.Quoted || l.Lead != "" {
		x := IndexCells(ctx, value.View(data), l.dialect())
		return &text{layout: l, data: x.Text, index: x.Index, hasReturn: x.HasReturns, hasQuotes: l.Quoted && x.HasQuotes, strays: x.Strays, unclosed: x.Unclosed}
	}
	masks := column.Local(ctx, masksKey, func() *scan.Masks { return new(scan.Masks) })
	classes := scan.Classes{First: [2]byte{'\n', '\n'}, Second: [2]byte{'\n', l.Delimiter}, Watched: [2]byte{'\r', '\\'}}
	if l.Blanks {
		classes.Second = [2]byte{' ', '\t'}
	}
	t := &text{layout: l, data: value.View(data), unclosed: -1}
	if masks.Classify(data, &classes) {
		t.hasReturn, t.hasBackslash = bytes.IndexByte(data, '\r') >= 0, bytes.IndexByte(data, '\\') >= 0
	}
	if l.Blanks {
		scan.Edges(masks.Second, masks.First)
	}
	t.index = scan.Locate(masks.Second, masks.First, ctx.Rows)
	return t
}

func (l *Layout) dialect() csv.Dialect {
	return csv.Dialect{Delimiter: l.Delimiter, Lead: l.Lead, Quoted: l.Quoted}
}

type indexerKey struct{}

// IndexCells locates the cells of a block of CSV, in the worker's memory.
func IndexCells(ctx *column.Context, text string, d csv.Dialect) csv.Index {
	return column.Local(ctx, indexerKey{}, func() *csv.Indexer { return new(csv.Indexer) }).Index(text, d, ctx.Rows)
}

// CutRecordsOf makes the file's blocks end where a record of the dialect does, which a quoted line break does not.
func (f *File) CutRecordsOf(d csv.Dialect) {
	f.Cut = func(data []byte) int { return d.Cut(value.View(data)) }
	f.CutsAtLines, f.Uncut = true, "a quote in it is never closed"
}

func raise(peak *atomic.Int64, n int) {
	for old := peak.Load(); int64(n) > old && !peak.CompareAndSwap(old, int64(n)); old = peak.Load() {
	}
}
