package load

import (
	"bytes"
	"io"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/stream"
)

// XLSX reads a sheet of a workbook, which openSheet has turned into CSV.
var XLSX = &Reader{open: func(l *loader, in *input) (*decoder, error) { return l.openDelimited(in, true) }}

// SheetRequest says which sheet to read, and what may be spent on it.
type SheetRequest struct {
	Sheet  string
	Memory int
	TmpDir string
}

// Sheets is the part that turns a sheet into CSV.
var Sheets = heavy.NewPart[func(workbook io.Reader, r SheetRequest) (io.ReadCloser, error)]("xlsx", "xlsx", ".xlsm", "--sheet")

// openSheet makes a workbook read as the CSV of its sheet. It leaves any other file as it is.
func (l *loader) openSheet(in *input) error {
	in.isSheet = bytes.HasPrefix(in.Ahead(), []byte(codec.ZipMagic)) || l.Sheet != "" || l.Reader == XLSX || l.Reader == nil && l.ReaderByName(in.Name) == XLSX
	if !in.isSheet {
		return nil
	}
	err := in.Convert(func(workbook io.Reader) (io.ReadCloser, error) {
		open, err := Sheets.Get()
		if err != nil {
			return codec.Workbook.NewReader(workbook)
		}
		r := SheetRequest{Sheet: l.Sheet, TmpDir: l.TmpDir}
		if l.Memory != nil {
			r.Memory = l.Memory()
		}
		return open(workbook, r)
	})
	if err != nil {
		return stream.ReadError(in.Name, err)
	}
	in.more()
	return nil
}
