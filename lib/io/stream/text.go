package stream

import (
	"slices"
	"strings"

	"pigpipe/lib/base/scan"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/csv"
	"pigpipe/lib/lang/schema"
)

// text is a block whose fields have been found. It parses a field only when a batch asks for it.
type text struct {
	layout *Layout
	block  *Block // nil for rows that no longer know their place
	data   string
	index  scan.Index
	lines  []string // found on first use where blanks separate the fields

	hasReturn, hasBackslash, hasQuotes bool
	// unclosed is the offset of a quote that is never closed, or -1.
	unclosed int
	// strays has the offset of each cell with text after its closing quote.
	strays []int32
	// lineOf has the line on which each row starts, if quoted line breaks make that another than its number.
	lineOf []int32
}

const emptyString = `\e`

// emptyRow is a typed stream's row of no fields; an empty line is one null field.
const emptyRow = `\z`

func (t *text) rows() int { return len(t.index.Rows) - 1 }

func (t *text) batch() *column.Batch { return column.NewBatch(t, t.rows()) }

func (t *text) Place(row int) column.Place {
	if t.block == nil {
		return column.Place{}
	}
	if t.lineOf != nil {
		row = int(t.lineOf[row])
	}
	return t.block.Place(row)
}

// countLines returns the number of lines in the block, and notes where rows start that have several.
func (t *text) countLines() int {
	if !t.hasQuotes {
		return t.rows()
	}
	lines := strings.Count(t.data, "\n")
	if lines == t.rows() {
		return lines
	}
	t.lineOf = make([]int32, t.rows()+1)
	for row := range t.rows() {
		t.lineOf[row+1] = t.lineOf[row] + int32(strings.Count(t.data[t.offset(row):t.offset(row+1)], "\n"))
	}
	return lines
}

// offset returns where a row starts, unless blanks separate the fields.
func (t *text) offset(row int) int { return int(t.index.Marks[t.index.Rows[row]]) + 1 }

// HasExtraCells reports whether some row has cells to keep past the schema's fields.
func (t *text) HasExtraCells(ctx *column.Context) bool {
	l := t.layout
	return l.KeepsExtraCells && !l.Blanks && l.Schema.Known() && t.rows() > 0 && int(slices.Max(t.ownWidths(ctx, nil))) > len(l.Schema)
}

func (t *text) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	l := t.layout
	declared := l.Schema.TypeAt(i, l.Untyped)
	var c *column.Column
	switch {
	case l.Tag == nil:
		all := column.OrAll(ctx, rows, t.rows())
		c = t.cells(ctx, i, all)
		if l.Blanks && l.KeepsExtraCells && i == len(l.Schema)-1 {
			t.extendToLineEnds(c.Strs, i, all)
		}
	case i == 0:
		c = column.Repeat(ctx, l.Untyped, value.Text(l.Untyped, l.Tag(t.block.File.Name)), column.Count(rows, t.rows()))
	default:
		c = t.cells(ctx, i-1, column.OrAll(ctx, rows, t.rows()))
	}
	if t.hasQuotes {
		for at, cell := range c.Strs {
			c.Strs[at] = csv.Unquote(&ctx.Arena, cell)
		}
	}
	var placer column.Placer
	if t.block != nil {
		placer = t
	}
	c.ReadFrom(placer, rows, l.Schema.Label(i))
	if l.Form != Typed {
		return column.Cast(ctx, c, declared)
	}
	return l.parseCells(ctx, c, declared, t.hasBackslash)
}

// CanSkip implements column.Skippable.
func (t *text) CanSkip(i int) bool { return t.layout.Schema.TypeAt(i, t.layout.Untyped).Kind.IsText() }

// parseCells reads the cells of a typed stream's field.
func (l *Layout) parseCells(ctx *column.Context, c *column.Column, declared schema.Type, mayBeEscaped bool) *column.Column {
	escaped := mayBeEscaped && slices.ContainsFunc(c.Strs, func(s string) bool { return strings.IndexByte(s, '\\') >= 0 })
	kind := declared.Kind
	if escaped || !kind.IsText() && kind != schema.Int && kind != schema.Long && kind != schema.Double {
		return parseTyped(ctx, c, declared, l.Untyped)
	}
	c.Kind = schema.Bytearray // whose rules read all that Java prints, such as NaN
	return column.Cast(ctx, c, declared)
}

// extendToLineEnds lets word i of each row run on to the row's last word, as the command does in the output of ps.
func (t *text) extendToLineEnds(words []string, i int, rows []int32) {
	marks, starts := t.index.Marks, t.index.Rows
	for at, row := range rows {
		if words[at] != "" {
			words[at] = t.data[marks[starts[row]+int32(2*i+1)]:marks[starts[row+1]]]
		}
	}
}

func parseTyped(ctx *column.Context, c *column.Column, declared schema.Type, untyped schema.Kind) *column.Column {
	vals := ctx.Values(c.N)
	for i, cell := range c.Strs {
		if cell == emptyRow || cell == emptyString && declared.Kind.IsNumber() {
			cell = ""
		}
		var ok bool
		vals[i], ok = value.ParseTyped(&ctx.Arena, cell, declared, untyped)
		if !ok {
			ctx.Bad(c, i, c.Value(i), column.Article(declared.Kind))
		}
	}
	parsed := column.FromValues(ctx, declared.Kind, vals)
	parsed.MadeFrom(c)
	return parsed
}

// cells returns the bytes of field i, with any quotes still on. Empty and missing fields are null, except that TextLoader has empty lines.
func (t *text) cells(ctx *column.Context, i int, rows []int32) *column.Column {
	l := t.layout
	c := ctx.New(l.Untyped, len(rows))
	// Field i lies between two marks: after a delimiter, or from a word's first byte.
	mark, skip := int32(min(i, MaxRow)), int32(1)
	if l.Blanks {
		mark, skip = 2*mark+1, 0
	}
	anyEmpty := t.index.Cut(c.Strs, t.data, rows, mark, skip)
	if l.Lead != "" {
		l.dialect().TrimLeads(&t.index, c.Strs, rows, i)
	} else if !anyEmpty {
		if len(rows) > 0 {
			raise(&l.widest, i+1)
			raise(&l.wanted, i+1)
		}
		return c
	}
	if l.Delimiter != '\n' || i > 0 {
		c.Nulls = ctx.Bools(len(rows))
		for at, cell := range c.Strs {
			c.Nulls[at] = cell == ""
		}
	}
	raise(&l.wanted, i+1)
	if l.widest.Load() <= int64(i) {
		raise(&l.widest, int(slices.Max(t.ownWidths(ctx, nil))))
	}
	return c
}

func (t *text) Widths(ctx *column.Context, rows []int32) []int32 {
	widths := t.ownWidths(ctx, rows)
	if t.layout.Tag != nil {
		for i := range widths {
			widths[i]++
		}
	}
	if t.layout.Form == Typed && t.hasBackslash {
		for i, line := range t.Lines(ctx, rows) {
			if line == emptyRow {
				widths[i] = 0
			}
		}
	}
	return widths
}

func (t *text) ownWidths(ctx *column.Context, rows []int32) []int32 {
	rows = column.OrAll(ctx, rows, t.rows())
	widths, starts, halve := ctx.Rows(len(rows)), t.index.Rows, 0
	if t.layout.Blanks {
		halve = 1
	}
	for at, row := range rows {
		widths[at] = (starts[row+1] - starts[row]) >> halve
	}
	return widths
}

func (t *text) Lines(ctx *column.Context, rows []int32) []string {
	rows = column.OrAll(ctx, rows, t.rows())
	lines, marks, starts := ctx.Strs(len(rows)), t.index.Marks, t.index.Rows
	if !t.layout.Blanks {
		for at, row := range rows {
			lines[at] = t.data[marks[starts[row]]+1 : marks[starts[row+1]]]
		}
		return lines
	}
	if t.lines == nil {
		t.lines = strings.Split(t.data, "\n")
	}
	for at, row := range rows {
		lines[at] = t.lines[row]
	}
	return lines
}
