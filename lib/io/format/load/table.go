package load

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/csv"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// decodeFunc returns the rows of a block.
type decodeFunc func(ctx *column.Context, b *block) (*column.Batch, error)

// decoder reads the blocks of one file. Workers share it.
type decoder struct {
	schema schema.Schema
	// cut returns the length of the whole records in some text; nil cuts after the last line.
	cut    func(text string) int
	decode decodeFunc
	// transcode, if set, is a short cut from a block to the typed text of all its rows. It may decline.
	transcode func(ctx *column.Context, dst []byte, text string) ([]byte, bool)
	// totals, if set, checks that the file does not end in a row of totals.
	totals *totalsCheck
	// survey, if set, finds the fields that the start of the file may not show.
	survey surveyor
	// maxLines, if set, is the most lines that decode may get at once.
	maxLines int
	// notices are the faults of the file as a whole. They are counted with its first block.
	notices []notice
	noticed sync.Once
}

// block is whole records of one file. As a column.Placer it takes byte offsets for rows.
type block struct {
	text  string
	place func(line int) column.Place
	// counted and lines remember the last answer, as places are mostly asked for in order.
	counted, lines int
	// hasWideRows says that some row fills more cells than the header.
	hasWideRows bool
	// guess is set if the format was found from the content.
	guess *guess
	// firstRecord, if set, returns the record that some text starts with. Otherwise each line is one.
	firstRecord func(text string) string
}

func (b *block) Place(offset int) column.Place {
	if offset < b.counted {
		b.counted, b.lines = 0, 0
	}
	b.lines, b.counted = b.lines+strings.Count(b.text[b.counted:offset], "\n"), offset
	return b.place(b.lines)
}

// reading turns a column of cells into a field's values.
type reading func(ctx *column.Context, cells *column.Column) *column.Column

// field is where one output field comes from.
type field struct {
	schema.Field
	cell int     // negative if the file has no such field
	read reading // nil leaves the cells as untyped text
}

// layout is how records become rows.
type layout struct {
	fields  []field // none if the schema is unknown, and each record keeps its own cells
	untyped schema.Kind
	// firstExtra is the first cell past the header, if such cells are kept after the fields, and else 0.
	firstExtra int
	keepsEmpty bool // an empty cell is the empty string, not null
}

func (l *layout) schema() (s schema.Schema) {
	for _, f := range l.fields {
		s = append(s, f.Field)
	}
	return s
}

// records returns the worker's own empty records.
func (l *layout) records(ctx *column.Context) *csv.Records {
	records := column.Local(ctx, recordsKey{}, func() *csv.Records { return new(csv.Records) })
	records.Reset()
	return records
}

type recordsKey struct{}

// batch returns the rows of a block that has been cut into records.
func (l *layout) batch(b *block, records *csv.Records) *column.Batch {
	return column.NewBatch(&table{l, b, splitRecords{records, l}}, records.Len())
}

// cellSource is a block whose cells have been found.
type cellSource interface {
	Len() int
	// Offset returns where a row starts in the block.
	Offset(row int) int
	Width(row int) int
	// Cells returns one cell of each of the rows, as untyped text.
	Cells(ctx *column.Context, cell int, rows []int32) *column.Column
}

// splitRecords is the cellSource of a format that makes a string of every cell.
type splitRecords struct {
	*csv.Records
	layout *layout
}

func (r splitRecords) Offset(row int) int { return int(r.Offsets[row]) }
func (r splitRecords) Width(row int) int  { return len(r.Record(row)) }

func (r splitRecords) Cells(ctx *column.Context, cell int, rows []int32) *column.Column {
	cells, firsts, keepsEmpty := r.Fields, r.Firsts, r.layout.keepsEmpty
	c := ctx.New(r.layout.untyped, len(rows))
	for at, row := range rows {
		i := int(firsts[row]) + cell
		if i < int(firsts[row+1]) && (cells[i] != "" || keepsEmpty) {
			c.Strs[at] = cells[i]
		} else {
			c.SetNull(ctx, at)
		}
	}
	return c
}

// table is the source of a block's batches. A cell is converted only when its field is used.
type table struct {
	*layout
	block *block
	cells cellSource
}

func (t *table) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	f := field{Field: schema.Field{Type: schema.Of(t.untyped)}, cell: -1}
	switch {
	case i < len(t.fields):
		f = t.fields[i]
	case t.fields == nil:
		f.cell = i
	case t.firstExtra > 0:
		f.cell = t.firstExtra + i - len(t.fields)
	}
	cell := f.cell
	if cell < 0 || cell > stream.MaxRow {
		cell = stream.MaxRow // which no row has
	}
	c := t.cells.Cells(ctx, cell, column.OrAll(ctx, rows, t.cells.Len()))
	if f.Name == "" {
		f.Name = schema.Schema(nil).Label(i)
	}
	c.ReadFrom(t, rows, f.Name)
	if f.read != nil {
		c = f.read(ctx, c)
	}
	if f.Kind.IsUntyped() {
		return c
	}
	return column.Cast(ctx, c, f.Type)
}

func (t *table) Widths(ctx *column.Context, rows []int32) []int32 {
	rows = column.OrAll(ctx, rows, t.cells.Len())
	widths, hasExtra := ctx.Rows(len(rows)), t.HasExtraCells(ctx)
	for at, row := range rows {
		width := len(t.fields)
		if t.fields == nil {
			width = t.cells.Width(int(row))
		} else if hasExtra {
			width += max(t.cells.Width(int(row))-t.firstExtra, 0)
		}
		widths[at] = int32(width)
	}
	return widths
}

// CanSkip implements column.Skippable.
func (t *table) CanSkip(i int) bool {
	return t.fields == nil || i < len(t.fields) && t.fields[i].read == nil && t.fields[i].Kind.IsText()
}

func (t *table) HasExtraCells(*column.Context) bool { return t.firstExtra > 0 && t.block.hasWideRows }

func (t *table) Place(row int) column.Place { return t.block.Place(t.cells.Offset(row)) }

// HasLinesOfFormat marks Lines as those of a file, which have no rest field in them.
func (*table) HasLinesOfFormat() {}

// Lines returns the first line of each record.
func (t *table) Lines(ctx *column.Context, rows []int32) []string {
	rows = column.OrAll(ctx, rows, t.cells.Len())
	lines := ctx.Strs(len(rows))
	for at, row := range rows {
		lines[at], _ = cutLine(t.block.text[t.cells.Offset(int(row)):])
	}
	return lines
}

// TypedLines transcodes the whole block, which pays if a fair part of its rows is wanted.
func (t *table) TypedLines(ctx *column.Context, rows []int32, s schema.Schema, escapes bool) []string {
	cells, isDelimited := t.cells.(*delimitedCells)
	isSameField := func(own field, written schema.Field) bool { return own.Equal(written.Type) }
	if !isDelimited || rows != nil && 4*len(rows) < cells.Len() || !cells.file.passesCellsOn() || !slices.EqualFunc(t.fields, s, isSameField) {
		return nil
	}
	const slack = 256
	typed, ok := cells.file.transcode(ctx, ctx.Buffer(len(t.block.text) + slack)[:0], t.block.text)
	if !ok || !escapes && bytes.IndexByte(typed, '\\') >= 0 {
		return nil
	}
	lines, rest := ctx.Strs(cells.Len()), value.View(typed)
	isAligned := !cells.HasQuotes && !cells.HasReturns && len(typed) == len(t.block.text)
	for row := range lines {
		var length int
		if isAligned {
			length = cells.Offset(row+1) - cells.Offset(row) - 1
		} else {
			length = strings.IndexByte(rest, '\n')
		}
		lines[row], rest = rest[:length], rest[length+1:]
	}
	if rows == nil {
		return lines
	}
	picked := ctx.Strs(len(rows))
	for at, row := range rows {
		picked[at] = lines[row]
	}
	return picked
}

// cutLine returns the first line of text without its end, and what follows it.
func cutLine(text string) (line, rest string) {
	end := strings.IndexByte(text, '\n')
	if end >= 0 {
		text, rest = text[:end], text[end+1:]
	}
	return strings.TrimSuffix(text, "\r"), rest
}

func isBlank(line string) bool { return line == "" || line[0] <= ' ' && strings.TrimSpace(line) == "" }
