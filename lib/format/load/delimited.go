package load

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/column"
	"pigpipe/lib/format/csv"
	"pigpipe/lib/schema"
	"pigpipe/lib/stream"
)

var (
	wideRow = &column.Fault{
		One:  "row has more fields than the header, and lost the extra ones (--no-header keeps them)",
		Many: "rows have more fields than the header, and lost the extra ones (--no-header keeps them)",
	}
	strayQuote = &column.Fault{
		One:  "field has text after its closing quote, and is kept as written",
		Many: "fields have text after their closing quote, and are kept as written",
	}
)

// delimited reads a CSV or TSV file.
type delimited struct {
	layout
	dialect  csv.Dialect
	width    int // of the header, or 0
	mendings []mending
}

// mending changes the cells of a record.
type mending func(ctx *column.Context, record []string)

// openDelimited reads the header of a file, and matches it to that of the first file.
func (l *loader) openDelimited(in *input, quoted bool) (*decoder, error) {
	d := &delimited{layout: layout{untyped: schema.Auto}}
	var err error
	if d.dialect, err = l.dialectOf(in, quoted); err != nil {
		return nil, err
	}
	in.await(func() bool { return in.records(d.dialect).Len() > 0 })
	head := in.records(d.dialect)
	if head.Len() == 0 && head.Unclosed < 0 {
		return nil, nil
	}
	var own []field
	body := 0
	if !l.noHeader {
		if own, err = l.readHeader(in, head); err != nil {
			return nil, err
		}
		d.width, body = len(own), 1
		own = l.matchFirstFile(in, own)
		if !slices.ContainsFunc(own, func(f field) bool { return f.cell >= 0 }) {
			return nil, fmt.Errorf("%s: its header has none of the first file's names; if the files have no header, use --no-header", in.Name)
		}
	}
	if d.fields, err = l.choose(own); err != nil {
		return nil, err
	}
	if l.schema.Known() && !l.noHeader {
		d.width = max(d.width, len(l.schema))
	}
	if commas := l.decimalCommas(in, d, head, body); commas != nil {
		d.mendings = append(d.mendings, withDecimalPoints(commas))
	}
	if !l.noHeader {
		if isPadded(in, head, d.dialect.Delimiter) {
			d.mendings = append(d.mendings, trimPadding)
		}
		in.consume(int(head.Offsets[0]))
		in.consume(firstRecordEnd(in.text(), d.dialect))
	}
	result := &decoder{schema: d.schema(), decode: d.decode}
	if d.dialect.Quoted {
		result.cut = d.cut
	}
	if d.passesCellsOn() {
		result.transcode = d.transcode
	}
	return result, nil
}

// cut lets a record that has grown too long go to decode, which can say which quote is to blame.
func (d *delimited) cut(text string) int {
	if whole := d.dialect.Cut(text); whole > 0 || len(text) <= stream.MaxRow || !strings.Contains(text, "\n") {
		return whole
	}
	return len(text)
}

// firstRecordEnd returns the length of the record that text starts with.
func firstRecordEnd(text string, dialect csv.Dialect) int {
	for end := 0; ; {
		_, rest := cutLine(text[end:])
		if end = len(text) - len(rest); rest == "" || dialect.Cut(text[:end]) == end {
			return end
		}
	}
}

// passesCellsOn reports whether the rows are the records as they stand.
func (d *delimited) passesCellsOn() bool {
	for i, f := range d.fields {
		if f.cell != i || !f.Kind.IsText() {
			return false
		}
	}
	return len(d.fields) >= d.width && d.mendings == nil
}

func (d *delimited) transcode(ctx *column.Context, dst []byte, text string) ([]byte, bool) {
	t := column.Local(ctx, transcoderKey{}, func() *csv.Transcoder { return new(csv.Transcoder) })
	return t.Append(dst, text, d.dialect, len(d.fields))
}

type transcoderKey struct{}

func (d *delimited) decode(ctx *column.Context, b *block) (*column.Batch, error) {
	records := d.records(ctx)
	d.dialect.Split(records, &ctx.Arena, b.text)
	if records.Unclosed >= 0 {
		return nil, unclosedQuote(b.Place(records.Unclosed))
	}
	count := func(fault *column.Fault, row int) {
		offset := int(records.Offsets[row])
		ctx.Count(fault, b, offset, func() string { return excerptOfLine(b.text[offset:]) })
	}
	for _, row := range records.Strays {
		count(strayQuote, int(row))
	}
	for row := range records.Len() {
		record := records.Record(row)
		if d.width > 0 && len(record) > d.width && filled(record) > d.width {
			count(wideRow, row)
		}
		for _, mend := range d.mendings {
			mend(ctx, record)
		}
	}
	return d.batch(b, records), nil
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
