package load

import (
	"cmp"
	"fmt"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/csv"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

var (
	wideRow = &column.Fault{
		One:  "row has more fields than the header, and its extra ones have no name",
		Many: "rows have more fields than the header, and their extra ones have no name",
	}
	cutRow = &column.Fault{
		One:  "row has more fields than the header, and --as or -s leaves the extra ones out",
		Many: "rows have more fields than the header, and --as or -s leaves the extra ones out",
	}
	shortRow = &column.Fault{
		One:  "row has fewer fields than the header",
		Many: "rows have fewer fields than the header",
	}
	looseQuote = &column.Fault{
		One:  `pair of quotes may hold tabs or line breaks, but is read as data (-d '\t' says so, and --from csv -d '\t' the opposite)`,
		Many: `pairs of quotes may hold tabs or line breaks, but are read as data (-d '\t' says so, and --from csv -d '\t' the opposite)`,
	}
	strayQuote = &column.Fault{
		One:  "field has text after its closing quote, and is kept as written",
		Many: "fields have text after their closing quote, and are kept as written",
	}
)

// CSV and TSV have a header, and guess their dialect from the first rows.
var (
	CSV = &Reader{open: func(l *loader, in *input) (*decoder, error) { return l.openDelimited(in, true) }}
	TSV = &Reader{open: func(l *loader, in *input) (*decoder, error) { return l.openDelimited(in, false) }}
)

// delimited reads a CSV or TSV file.
type delimited struct {
	layout
	dialect csv.Dialect
	// width is that of the header or of a longer schema, and leastWidth that of the header. Both are 0 if there is none.
	width, leastWidth int
	// isPadded says that spaces round a cell are no part of it, and hasGuards that formulas have a ' before them.
	isPadded, hasGuards bool
	// knowsEscapes and knowsDelimiter say that an option set them, so they are not checked against the rows.
	knowsEscapes, knowsDelimiter bool
	decimals                     decimals
	// hasRowNames says that each row starts with a cell which the header does not name.
	hasRowNames bool
	nonData     nonData
}

// openDelimited reads the header of a file, and matches it to that of the first file.
func (l *loader) openDelimited(in *input, isCSV bool) (*decoder, error) {
	d := &delimited{layout: layout{untyped: schema.Auto}, hasGuards: isCSV, knowsEscapes: l.Escape != "", knowsDelimiter: l.Delimiter != 0}
	if in.isSheet {
		d.hasGuards, d.knowsEscapes, d.knowsDelimiter = false, true, true
	}
	var err error
	d.dialect, err = l.dialectOf(in, isCSV)
	if err != nil {
		return nil, err
	}
	in.CutRecordsOf(d.dialect)
	in.await(func() bool { return in.records(d.dialect).Len() > 0 })
	head := in.records(d.dialect)
	if head.Len() == 0 && head.Unclosed < 0 {
		return nil, nil
	}
	result := &decoder{decode: d.decode}
	if l.NoHeader {
		d.fields, err = l.choose(nil)
		if err == nil {
			err = l.guessDecimals(in, d, 0)
		}
	} else {
		err = l.takeHeader(in, d, head)
	}
	if !l.NoHeader && l.SkipLast == nil {
		result.totals = &totalsCheck{dialect: d.dialect, width: d.width}
	}
	result.schema = d.schema()
	if d.passesCellsOn() {
		result.transcode = d.transcode
	}
	return result, err
}

// takeHeader settles the fields by the first record, and moves past it.
func (l *loader) takeHeader(in *input, d *delimited, head *csv.Records) error {
	d.hasRowNames = l.hasRowNames(in, d.dialect)
	own, err := l.readHeader(in, head, d.hasGuards, d.hasRowNames)
	if err != nil {
		return err
	}
	d.width, d.leastWidth = max(len(own), len(l.Schema)), len(own)
	if !l.declared().Known() {
		d.firstExtra = d.width
	}
	own, err = l.matchFirstFile(in, own)
	if err != nil {
		return err
	}
	d.fields, err = l.choose(own)
	if err != nil {
		return err
	}
	start := int(head.Offsets[0])
	header, _ := cutLine(in.text()[start:])
	d.isPadded = !in.isSheet && isPadded(header, d.dialect.Separator(), len(head.Record(0)))
	d.nonData = nonData{hasShellLines: l.SkipLast == nil, isOneColumn: d.leastWidth == 1}
	if d.leastWidth > 1 && !l.trustsHeader() {
		d.nonData.header = strings.Clone(d.firstRecord(in.text()[start:]))
	}
	if err := l.guessDecimals(in, d, 1); err != nil {
		return err
	}
	in.consume(start)
	in.consume(firstRecordEnd(in.text(), d.dialect))
	return nil
}

// firstRecordEnd returns the length of the record that text starts with.
func firstRecordEnd(text string, dialect csv.Dialect) int {
	for end := 0; ; {
		_, rest := cutLine(text[end:])
		end = len(text) - len(rest)
		if rest == "" || dialect.Cut(text[:end]) == end {
			return end
		}
	}
}

func (d *delimited) firstRecord(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text[:firstRecordEnd(text, d.dialect)], "\n"), "\r")
}

// passesCellsOn reports whether the rows are the records as they stand.
func (d *delimited) passesCellsOn() bool {
	for i, f := range d.fields {
		if f.cell != i || !f.Kind.IsText() {
			return false
		}
	}
	return len(d.fields) >= d.width && !d.isPadded && !d.decimals.hasCommas
}

type transcoderKey struct{}

func (d *delimited) transcode(ctx *column.Context, dst []byte, text string) ([]byte, bool) {
	if d.hasGuards && csv.MayHaveGuards(text) || d.decimals.mayMatter(text) || d.nonData.mayBeIn(text) {
		return dst, false
	}
	transcoder := column.Local(ctx, transcoderKey{}, func() *csv.Transcoder { return new(csv.Transcoder) })
	return transcoder.Append(dst, text, d.dialect, len(d.fields))
}

func (d *delimited) decode(ctx *column.Context, b *block) (*column.Batch, error) {
	b.firstRecord = d.firstRecord
	cells := &delimitedCells{Index: stream.IndexCells(ctx, b.text, d.dialect), file: d, block: b}
	cells.mayHaveMarks = !d.decimals.hasCommas && d.decimals.mayMatter(b.text)
	cells.mayHaveGuards = d.hasGuards && strings.IndexByte(b.text, '\'') >= 0
	if err := d.checkQuotes(ctx, b, cells); err != nil {
		return nil, err
	}
	rows := column.NewBatch(&table{&d.layout, b, cells}, cells.Len())
	width := d.width
	if width == 0 && cells.Len() > 0 { // there is no header, and any width will do
		width = cells.Index.Width(0)
	}
	if d.width == d.leastWidth && cells.IsRectangle(width) && !d.nonData.mayBeIn(b.text) {
		return rows, nil
	}
	kept := ctx.Rows(cells.Len())[:0]
	for row := range cells.Len() {
		if cells.IsBlank(row) {
			continue
		}
		if fault := d.nonData.faultOf(cells, row); fault != nil {
			countLine(ctx, fault, b, cells.Offset(row))
			continue
		}
		kept = append(kept, int32(row))
		if err := d.checkWidth(ctx, b, cells, row); err != nil {
			return nil, err
		}
	}
	return rows.Filter(ctx, kept), nil
}

// checkQuotes reports the quotes that do not follow the rules of CSV.
func (d *delimited) checkQuotes(ctx *column.Context, b *block, cells *delimitedCells) error {
	fault := strayQuote
	if d.dialect.Loose {
		fault = looseQuote
	}
	for _, offset := range cells.Strays {
		if err := d.checkEscapes(b, int(offset)); err != nil {
			return err
		}
		if cells.Unclosed < 0 {
			countLine(ctx, fault, b, int(offset))
		}
	}
	if cells.Unclosed >= 0 {
		return cmp.Or(d.checkEscapes(b, cells.Unclosed), unclosedQuote(b.Place(cells.Unclosed)))
	}
	return nil
}

// checkEscapes refuses a line that does not parse, if a backslash before a quote is the likely cause.
func (d *delimited) checkEscapes(b *block, offset int) error {
	if d.knowsEscapes || !d.dialect.Quoted || !csv.HasEscapedQuote(b.text[offset:]) {
		return nil
	}
	return fmt.Errorf("%s: a quote has a backslash before it, which is not CSV's way: use --escape backslash, or --escape none if backslashes are data",
		b.Place(offset))
}

// checkWidth reports a row that does not have the header's width.
func (d *delimited) checkWidth(ctx *column.Context, b *block, cells *delimitedCells, row int) error {
	width, offset := cells.Width(row), cells.Offset(row)
	switch {
	case d.width > 0 && width > d.width:
		fault := wideRow
		if d.firstExtra == 0 {
			fault = cutRow
		}
		b.hasWideRows = true
		countLine(ctx, fault, b, offset)
		return d.checkEscapes(b, offset)
	case width >= d.leastWidth:
		return nil
	case d.hasRowNames && width == d.leastWidth-1:
		return missingRowName(b.Place(offset))
	case width == 1 && !d.knowsDelimiter && d.leastWidth > 2:
		for _, other := range []byte(usualDelimiters) {
			line := cells.Line(row)
			if strings.Count(line, string(other))+1 == d.leastWidth && line[0] != '#' && line[0] != '"' {
				return fmt.Errorf("%s: the row splits at %q, and the header at %q; -d %q reads it as one field all the same",
					b.Place(offset), other, d.dialect.Delimiter, d.dialect.Delimiter)
			}
		}
	}
	if ctx.Strict { // otherwise it is usual to leave out the empty cells at a row's end
		countLine(ctx, shortRow, b, offset)
	}
	return d.checkEscapes(b, offset)
}

func countLine(ctx *column.Context, fault *column.Fault, b *block, offset int) {
	ctx.Count(fault, b, offset, func() string { return excerptOfLine(b.text[strings.LastIndexByte(b.text[:offset], '\n')+1:]) })
}

// delimitedCells is the cellSource of a block of CSV or TSV.
type delimitedCells struct {
	csv.Index
	file  *delimited
	block *block
	// mayHaveMarks caches decimals.mayMatter for the block.
	mayHaveMarks  bool
	mayHaveGuards bool
}

// Width leaves out the empty cells past the header, such as a delimiter at the end of each line makes.
func (c *delimitedCells) Width(row int) int {
	width, header := c.Index.Width(row), c.file.width
	for header > 0 && width > header && strings.Trim(c.RawCell(row, width-1), ` "`) == "" {
		width--
	}
	return width
}

func (c *delimitedCells) Cells(ctx *column.Context, cell int, rows []int32) *column.Column {
	d, texts := c.file, ctx.New(schema.Auto, len(rows))
	anyEmpty := c.RawCells(texts.Strs, rows, cell)
	if d.isPadded {
		for at, text := range texts.Strs {
			texts.Strs[at] = strings.Trim(text, " ")
		}
	}
	if anyEmpty || d.isPadded || d.dialect.Backslash {
		texts.Nulls = ctx.Bools(len(rows))
		for at, text := range texts.Strs {
			texts.Nulls[at] = text == "" || d.dialect.Backslash && text == csv.EscapedNull
		}
	}
	d.decimals.convert(ctx, c, cell, rows, texts.Strs)
	if c.HasQuotes {
		c.unquote(ctx, texts, rows)
	}
	if c.mayHaveGuards {
		csv.UnguardAll(texts.Strs)
	}
	return texts
}

func (c *delimitedCells) unquote(ctx *column.Context, texts *column.Column, rows []int32) {
	dialect := c.file.dialect
	isCSV := dialect.Quoted && !dialect.Backslash
	for at, text := range texts.Strs {
		// A row of nulls is written with "" in its last cell, so as not to be taken for a blank one.
		if text == `""` && strings.TrimLeft(c.Line(int(rows[at])), dialect.Separator()) == text {
			texts.SetNull(ctx, at)
		}
		if isCSV {
			texts.Strs[at] = csv.Unquote(&ctx.Arena, text)
		} else {
			texts.Strs[at] = dialect.Text(&ctx.Arena, text)
		}
	}
}

func unclosedQuote(at column.Place) error {
	return fmt.Errorf("%s: the quote that opens on this line is never closed", at)
}

func excerptOfLine(text string) string {
	line, _ := cutLine(text)
	return column.Excerpt(line)
}

// filled returns a record's width without the empty fields at its end.
func filled(record []string) int {
	n := len(record)
	for n > 0 && strings.TrimSpace(record[n-1]) == "" {
		n--
	}
	return n
}
