package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/format/typedfile"
	"pigpipe/lib/lang/schema"
)

func writer(r *store.Request) *store.Writer {
	hasHeader := !r.NoHeader && slices.ContainsFunc(r.Schema, func(f schema.Field) bool { return f.Name != "" || f.Rest != schema.NoRest })
	f := &typedfile.Format{
		Name: "xlsx", GroupRows: 8 << 10, GroupBytes: 1 << 20, IsFlat: true,
		Open: func(out io.Writer, fields []typedfile.Field) (typedfile.Encoder, error) {
			return newEncoder(out, fields, hasHeader)
		},
	}
	return f.Writer(r)
}

// encoder writes the sheet as one deflate stream, whose pieces are compressed side by side.
type encoder struct {
	archive *zip.Writer
	// entry gets the sheet's checksum and sizes as it is written, and the archive takes them from there at its end.
	entry *zip.FileHeader
	sheet io.Writer

	fields     []typedfile.Field
	letters    []string
	headerRows int64
}

func newEncoder(out io.Writer, fields []typedfile.Field, hasHeader bool) (_ *encoder, err error) {
	if len(fields) > mostColumns {
		return nil, fmt.Errorf("cannot write %d fields to xlsx: a sheet holds at most %d columns; write CSV or Parquet", len(fields), mostColumns)
	}
	e := &encoder{archive: zip.NewWriter(out), fields: fields}
	if hasHeader {
		e.headerRows = 1
	}
	for i := range fields {
		e.letters = append(e.letters, columnLetters(i))
	}
	for _, part := range fixedParts() {
		w, err := e.archive.CreateHeader(newEntry(part[0]))
		if err == nil {
			_, err = io.WriteString(w, declaration+part[1])
		}
		if err != nil {
			return nil, err
		}
	}
	e.entry = newEntry(sheetPart)
	e.sheet, err = e.archive.CreateRaw(e.entry)
	return e, err
}

func newEntry(name string) *zip.FileHeader {
	const sizesFollow, version, firstDay = 0x8, 20, 1<<5 | 1
	return &zip.FileHeader{
		Name: name, Method: zip.Deflate, Flags: sizesFollow, CreatorVersion: version, ReaderVersion: version,
		ModifiedDate: firstDay, //nolint:staticcheck // CreateRaw does not look at Modified
	}
}

// piece is one worker's memory for a part of the sheet.
type piece struct {
	cellWriter
	packed   bytes.Buffer
	deflater *flate.Writer
}

type pieceKey struct{}

func pieceOf(ctx *column.Context) *piece {
	p := column.Local(ctx, pieceKey{}, func() *piece {
		deflater, _ := flate.NewWriter(nil, 2) // the level is valid
		return &piece{cellWriter: cellWriter{ctx: ctx}, deflater: deflater}
	})
	p.xml = p.xml[:0]
	p.packed.Reset()
	p.deflater.Reset(&p.packed)
	return p
}

func (e *encoder) write(p *piece) error {
	e.entry.CRC32 = crc32.Update(e.entry.CRC32, crc32.IEEETable, p.xml)
	e.entry.UncompressedSize64 += uint64(len(p.xml))
	e.entry.CompressedSize64 += uint64(p.packed.Len())
	_, err := e.sheet.Write(p.packed.Bytes())
	return err
}

func (e *encoder) Encode(ctx *column.Context, g *typedfile.Group) (func() error, error) {
	if e.headerRows+g.First+int64(g.N) > mostRows {
		return nil, fmt.Errorf("cannot write more than %d rows to xlsx, which is all that a sheet holds; write CSV or Parquet", mostRows-e.headerRows)
	}
	p, vectors := pieceOf(ctx), g.Columns(ctx)
	if g.First == 0 {
		e.begin(&p.cellWriter, vectors)
	}
	for row := range g.N {
		p.startRow(e.headerRows + g.First + int64(row) + 1)
		for i, v := range vectors {
			if !v.IsNull(row) {
				p.letters, p.field = e.letters[i], e.fields[i].Name
				p.cell(v, row, &e.fields[i].Type)
			}
		}
		p.xml = append(p.xml, "</row>"...)
	}
	_, _ = p.deflater.Write(p.xml) // a buffer takes all
	return func() error { return e.write(p) }, p.deflater.Flush()
}

// begin writes all that comes before the rows, of which first has the first few.
func (e *encoder) begin(w *cellWriter, first []*typedfile.Vector) {
	w.xml = append(w.xml, declaration+"<worksheet "+mainNamespace+">"...)
	if e.headerRows > 0 {
		w.xml = append(w.xml, frozenHeader...)
	}
	if first != nil {
		w.xml = append(w.xml, "<cols>"...)
		for i, v := range first {
			w.xml = fmt.Appendf(w.xml, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, widthOf(e.fields[i], v))
		}
		w.xml = append(w.xml, "</cols>"...)
	}
	w.xml = append(w.xml, "<sheetData>"...)
	if e.headerRows == 0 {
		return
	}
	w.startRow(1)
	for i, f := range e.fields {
		w.letters, w.field = e.letters[i], f.Name
		w.text(f.Name, headerStyle)
	}
	w.xml = append(w.xml, "</row>"...)
}

// widthOf returns a column's width in characters. In too narrow a one, Excel shows #### for a date or a number.
func widthOf(f typedfile.Field, v *typedfile.Vector) int {
	const usual, widest, padding = 10, 60, 2
	width := max(usual, utf8.RuneCountInString(f.Name))
	switch f.Kind {
	case typedfile.Timestamp:
		width = max(width, len("2024-03-04 05:06:07.000"))
	case typedfile.String, typedfile.Binary:
		for _, text := range v.Strs {
			width = max(width, utf8.RuneCountInString(text))
		}
	case typedfile.Long, typedfile.Decimal, typedfile.Double:
		width = max(width, keptDigits)
	}
	return min(width, widest) + padding
}

func (e *encoder) Close() error {
	p := pieceOf(new(column.Context))
	if e.entry.UncompressedSize64 == 0 {
		e.begin(&p.cellWriter, nil)
	}
	p.xml = append(p.xml, "</sheetData></worksheet>"...)
	_, _ = p.deflater.Write(p.xml) // a buffer takes all
	_ = p.deflater.Close()
	if err := e.write(p); err != nil {
		return err
	}
	//nolint:staticcheck // the archive's directory is made from these
	e.entry.CompressedSize, e.entry.UncompressedSize = uint32(min(e.entry.CompressedSize64, math.MaxUint32)), uint32(min(e.entry.UncompressedSize64, math.MaxUint32))
	if err := p.ctx.Err(); err != nil {
		return err
	}
	return e.archive.Close()
}
