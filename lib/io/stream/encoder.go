package stream

import (
	"bytes"
	"slices"
	"strings"

	"pigpipe/lib/base/number"
	"pigpipe/lib/base/scan"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Encoder encodes rows as lines. Workers share it.
type Encoder struct {
	Form      Form
	Delimiter byte
	Schema    schema.Schema
	Untyped   schema.Kind
	// Whole is an input whose lines are passed on as they were read, if there is one.
	Whole *Layout
	// DropsExtraCells leaves out a row's cells past the schema, as it must where other fields follow.
	DropsExtraCells bool
	// Offer is heeded only by Append and FinalLines.
	Offer *Offer
}

// Encoder returns the encoder whose lines a typed layout reads back.
func (l *Layout) Encoder() *Encoder {
	return &Encoder{Form: l.Form, Delimiter: l.Delimiter, Schema: l.Schema, Untyped: l.Untyped, Whole: l}
}

// Append appends a line for each row, or a frame if the reader has offered to take one.
func (e *Encoder) Append(ctx *column.Context, dst []byte, b *column.Batch) []byte {
	var lines []string
	source, _ := b.Source()
	if _, mustTranscode := source.(Transcodable); !mustTranscode || !e.Offer.SparesMost() {
		lines = e.asRead(ctx, b)
	}
	if o := e.Offer.load(); o != nil && lines == nil {
		var isFramed bool
		if dst, isFramed = e.appendFrame(ctx, dst, b, o); isFramed {
			return dst
		}
		lines = e.asRead(ctx, b)
	}
	if lines != nil || e.Form == Dump {
		return e.AppendLines(dst, e.linesOr(ctx, b, lines, nil))
	}
	dst, _ = e.join(ctx, b, e.Offer, func(cells [][]string) ([]byte, int) {
		return scan.JoinRows(dst, cells, e.Delimiter), len(dst)
	})
	return dst
}

// Lines returns each row's line, without its end.
func (e *Encoder) Lines(ctx *column.Context, b *column.Batch) []string {
	return e.linesOr(ctx, b, e.asRead(ctx, b), nil)
}

// FinalLines is Lines for lines that are only written, and never compared or read back.
func (e *Encoder) FinalLines(ctx *column.Context, b *column.Batch) []string {
	return e.linesOr(ctx, b, e.asRead(ctx, b), e.Offer)
}

func (e *Encoder) linesOr(ctx *column.Context, b *column.Batch, lines []string, offer *Offer) []string {
	if lines != nil {
		return lines
	}
	joined, cells := e.join(ctx, b, offer, func(cells [][]string) ([]byte, int) {
		return joinInArena(ctx, cells, e.Delimiter), 0
	})
	lines = ctx.Strs(b.N)
	for row := range lines {
		length := len(cells) - 1
		for _, field := range cells {
			length += len(field[row])
		}
		lines[row], joined = value.View(joined[:length]), joined[length+1:]
	}
	return lines
}

// AppendLines appends a line for each row of parts, which Lines gave and which stand side by side.
func (e *Encoder) AppendLines(dst []byte, parts ...[]string) []byte {
	if e.Form != Dump {
		return scan.JoinRows(dst, parts, e.Delimiter)
	}
	for row := range parts[0] {
		dst = append(dst, '(')
		for _, part := range parts {
			dst = append(append(dst, part[row]...), e.Delimiter)
		}
		dst = append(dst[:len(dst)-1], ")\n"...)
	}
	return dst
}

func joinInArena(ctx *column.Context, cells [][]string, delimiter byte) []byte {
	return scan.JoinRows(ctx.Buffer(scan.JoinedSize(cells))[:0], cells, delimiter)
}

// Transcodable is a source in another format, whose rows may become lines faster than a cell at a time.
type Transcodable interface {
	// TypedLines returns the rows as the lines of a typed stream of the given schema, or nil if it has no short cut.
	// Without escapes, it also gives nil if a line would need one.
	TypedLines(ctx *column.Context, rows []int32, s schema.Schema, escapes bool) []string
}

// asRead returns the lines that b was read from if they are what this encoder would write, and else nil.
func (e *Encoder) asRead(ctx *column.Context, b *column.Batch) []string {
	source, rows := b.Source()
	if other, ok := source.(Transcodable); ok && (e.Form == Typed || e.Form == Plain) && e.Delimiter == '\t' {
		return other.TypedLines(ctx, rows, e.Schema, e.Form == Typed)
	}
	t, ok := source.(*text)
	if !ok {
		return nil
	}
	if t.layout == e.Whole {
		return t.Lines(ctx, rows)
	}
	l := t.layout
	if l.Delimiter != e.Delimiter || l.Lead != "" || l.Blanks || l.Tag != nil || t.hasReturn || t.hasQuotes ||
		t.hasBackslash && (l.Form == Typed) != (e.Form == Typed) {
		return nil
	}
	var wholes []int
	for i := range max(len(l.Schema), len(e.Schema)) {
		read, written := l.Schema.TypeAt(i, l.Untyped), e.Schema.TypeAt(i, e.Untyped)
		// Where text was read as a number, 007 must become 7, and 1.50 must become 1.5.
		kind := read.Kind
		switch {
		case !read.Equal(written):
			return nil
		case kind.IsText() || l.Form == Typed && e.Form == Typed:
		case kind == schema.Int || kind == schema.Long:
			wholes = append(wholes, i)
		case kind != schema.Double || slices.ContainsFunc(t.cells(ctx, i, column.OrAll(ctx, rows, t.rows())).Strs, isOddDouble):
			return nil
		}
	}
	if e.Schema.Known() && !allEqual(t.Widths(ctx, rows), len(e.Schema)) ||
		slices.ContainsFunc(wholes, func(i int) bool { return b.Column(ctx, i).SourceText(ctx) == nil }) {
		return nil
	}
	return t.Lines(ctx, rows)
}

func isOddDouble(cell string) bool { return cell != "" && !number.PrintsAsRead(cell) }

func allEqual(widths []int32, width int) bool {
	return !slices.ContainsFunc(widths, func(w int32) bool { return int(w) != width })
}

// evenWidth returns how many cells each row has, or 0 if that differs.
func (e *Encoder) evenWidth(ctx *column.Context, b *column.Batch) int {
	if !e.DropsExtraCells && b.HasExtraCells(ctx) {
		return 0
	}
	if !e.Schema.Known() && b.N > 0 {
		if widths := b.Widths(ctx); allEqual(widths, int(widths[0])) {
			return int(widths[0])
		}
	}
	return len(e.Schema)
}

// join encodes the rows, and has them joined. Text goes in unexamined; only if the result then
// has a tab, line break or backslash too many is it escaped and joined again.
func (e *Encoder) join(ctx *column.Context, b *column.Batch, offer *Offer, joined func([][]string) (out []byte, start int)) ([]byte, [][]string) {
	width := e.evenWidth(ctx, b)
	if width == 0 {
		cells := [][]string{e.raggedLines(ctx, b)}
		out, _ := joined(cells)
		return out, cells
	}
	cells := make([][]string, width)
	var unexamined []int
	var empty []string
	for i := range cells {
		if offer.skips(b, i) {
			if empty == nil {
				empty = ctx.Strs(b.N)
				clear(empty)
			}
			cells[i] = empty
			continue
		}
		c, declared := b.Column(ctx, i), e.Schema.TypeAt(i, e.Untyped)
		if e.isBare(c, declared) {
			cells[i], unexamined = c.Strs, append(unexamined, i)
		} else {
			cells[i] = e.Cells(ctx, c, declared)
		}
	}
	out, start := joined(cells)
	if unexamined != nil && !e.isClean(out[start:], b.N, width) {
		for _, i := range unexamined {
			cells[i] = e.Cells(ctx, b.Column(ctx, i), e.Schema.TypeAt(i, e.Untyped))
		}
		out, _ = joined(cells)
	}
	return out, cells
}

// isBare reports whether a column's strings are their own encoding, escapes aside.
func (e *Encoder) isBare(c *column.Column, declared schema.Type) bool {
	if !c.Kind.IsText() || e.Form != Typed {
		return c.Kind.IsText()
	}
	for i, s := range c.Strs {
		if s == "" && !c.IsNull(i) {
			return false
		}
	}
	return c.Kind == declared.Kind || c.Kind.IsUntyped() && declared.Kind.IsUntyped()
}

func (e *Encoder) isClean(out []byte, rows, width int) bool {
	if e.Form != Plain && e.Form != Typed {
		return true
	}
	return bytes.Count(out, newline) == rows && bytes.Count(out, []byte{'\t'}) == rows*(width-1) &&
		bytes.IndexByte(out, '\r') < 0 && (e.Form == Plain || bytes.IndexByte(out, '\\') < 0)
}

// Cells returns the text of each value of a column.
func (e *Encoder) Cells(ctx *column.Context, c *column.Column, declared schema.Type) []string {
	untagged := e.Form != Typed || c.Kind == declared.Kind || c.Kind == schema.Long && declared.Kind == schema.Auto
	whole := untagged && (c.Kind == schema.Int || c.Kind == schema.Long)
	if whole {
		asRead := c.SourceText(ctx)
		if asRead != nil {
			return asRead
		}
	}
	cells := ctx.Strs(c.N)
	switch {
	case whole:
		formatNumbers(ctx, cells, c.Ints, number.AppendInt)
	case untagged && c.Kind == schema.Double:
		formatNumbers(ctx, cells, c.Floats, number.AppendDouble)
	case c.Kind == schema.Any:
		for i, v := range c.Vals[:c.N] {
			if i > 0 && v == c.Vals[i-1] { // as the times of a log mostly are
				cells[i] = cells[i-1]
			} else {
				cells[i] = ctx.Keep(e.appendValue(ctx.Scratch(), v, declared))
			}
		}
	default:
		bare := untagged && c.Kind.IsText()
		for i := range cells {
			if bare && c.Strs[i] != "" && !strings.ContainsAny(c.Strs[i], "\t\n\r\\") {
				cells[i] = c.Strs[i]
			} else {
				cells[i] = ctx.Keep(e.appendValue(ctx.Scratch(), c.Value(i), declared))
			}
		}
	}
	for i, null := range c.Nulls {
		if null {
			cells[i] = ""
		}
	}
	return cells
}

func formatNumbers[T any](ctx *column.Context, cells []string, numbers []T, appendText func([]byte, T) []byte) {
	const longest = 32
	buffer := ctx.Buffer(longest * (len(numbers) + 1))[:0]
	for i, n := range numbers {
		start := len(buffer)
		buffer = appendText(buffer, n)
		cells[i] = value.View(buffer[start:])
	}
}

func (e *Encoder) appendValue(dst []byte, v value.Value, declared schema.Type) []byte {
	switch e.Form {
	case Plain:
		return value.AppendPlain(dst, v)
	case Typed:
		return value.AppendTyped(dst, v, declared)
	case Dump:
		return value.AppendDump(dst, v)
	}
	return value.AppendPig(dst, v)
}

func (e *Encoder) raggedLines(ctx *column.Context, b *column.Batch) []string {
	lines := ctx.Strs(b.N)
	for row, tuple := range b.WholeTuples(ctx, e.Schema) {
		line := ctx.Scratch()
		for i, v := range tuple.Items() {
			if i > 0 {
				line = append(line, e.Delimiter)
			}
			line = e.appendValue(line, v, e.Schema.TypeAt(i, e.Untyped))
		}
		if len(tuple.Items()) == 0 && e.Form == Typed {
			line = append(line, emptyRow...)
		}
		lines[row] = ctx.Keep(line)
	}
	return lines
}
