package xlsx

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/codec/bounded"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/load"
)

// The size of a sheet.
const (
	mostRows    = 1 << 20
	mostColumns = 1 << 14
)

// Register puts xlsx into the table of formats.
func Register() {
	load.Sheets.Register(Open)
	format.XLSXWriter.Register(writer)
	codec.Workbook.Code.Register(codec.Code{NewReader: func(r *bufio.Reader) (io.Reader, error) {
		rows, err := Open(r, load.SheetRequest{Memory: 1 << 30, TmpDir: files.TempDir()})
		if err != nil {
			return nil, codec.Unsupported(err.Error())
		}
		return rows, nil
	}})
}

// Open returns a sheet as CSV, in which an empty row is an empty line.
func Open(packed io.Reader, r load.SheetRequest) (_ io.ReadCloser, err error) {
	rows := &sheetReader{copy: spill.NewFile(r.TmpDir)}
	defer func() {
		if err != nil {
			rows.copy.Close()
		}
	}()
	stored, size, err := keep(packed, rows.copy)
	if err != nil {
		return nil, err
	}
	rows.workbook, err = openWorkbook(stored, size, bounded.Limit(r.Memory))
	if err != nil {
		return nil, err
	}
	chosen, err := rows.choose(r.Sheet)
	if err == nil {
		rows.scanner, err = rows.open(chosen.part)
	}
	return rows, err
}

// keep copies a workbook, since a zip archive is read from its end. A large one goes to the temporary file.
func keep(packed io.Reader, file *spill.File) (_ io.ReaderAt, size int64, err error) {
	const mostHeld = 4 << 20
	var held bytes.Buffer
	for {
		held.Reset()
		n, err := held.ReadFrom(io.LimitReader(packed, mostHeld))
		if err == nil && n < mostHeld && size == 0 {
			return bytes.NewReader(held.Bytes()), n, nil
		}
		if err == nil {
			_, err = file.Append(held.Bytes())
		}
		size += n
		if err != nil || n < mostHeld {
			return file, size, err
		}
	}
}

type sheetReader struct {
	*workbook
	scanner *scanner
	copy    *spill.File
	err     error
	// lines are made and not yet read, from start on.
	lines []byte
	start int

	// row is the number of the latest row, and column that of its latest cell. filled is that of the latest with a value.
	row, column, filled int
	// margin is the number of empty columns to the left of all cells, and width that of the widest row so far.
	margin, width int
	// stored and formula are the cell's, and text what it shows.
	stored, formula, text []byte
}

func (r *sheetReader) Close() error {
	r.copy.Close()
	return nil
}

func (r *sheetReader) Read(p []byte) (int, error) {
	if r.start == len(r.lines) {
		r.lines, r.start = r.lines[:0], 0
		for r.err == nil && len(r.lines) < len(p) {
			whole := len(r.lines)
			r.err = r.readRow()
			if r.err != nil {
				r.lines = r.lines[:whole]
			}
		}
	}
	n := copy(p, r.lines[r.start:])
	r.start += n
	if n > 0 {
		return n, nil
	}
	return 0, r.err
}

func (r *sheetReader) damaged(what string) error {
	return fmt.Errorf("the workbook is damaged: in row %d of the sheet, %s", r.row, what)
}

// readRow adds the next row that the sheet has, after a line for each that it leaves out.
func (r *sheetReader) readRow() error {
	s := r.scanner
	for s.next() {
		switch {
		case s.name == "dimension" && s.opens && r.row == 0:
			first, _, isRange := bytes.Cut([]byte(s.attribute("ref")), []byte(":"))
			if isRange {
				r.margin = max(columnNumber(first)-1, 0)
			}
		case s.name == "row" && s.opens:
			return r.readCells()
		}
	}
	if s.err != nil {
		return s.err
	}
	return io.EOF
}

func (r *sheetReader) readCells() error {
	s, row := r.scanner, int64(r.row+1)
	for name, content, rest := cutAttribute(s.attributes); name != ""; name, content, rest = cutAttribute(rest) {
		if name == "r" {
			row, _ = number.ParseDigits(value.View(content))
			break
		}
	}
	if row <= int64(r.row) || row > 16*mostRows {
		return r.damaged("the next row's number is out of order")
	}
	for r.row++; r.row < int(row); r.row++ {
		r.lines = append(r.lines, '\n')
	}
	r.column, r.filled = 0, 0
	if !s.closes {
		for depth := s.depth; s.depth >= depth; {
			if !s.next() {
				return s.err
			}
			if s.name != "c" || !s.opens {
				continue
			}
			if err := r.readCell(); err != nil {
				return err
			}
		}
	}
	if r.filled > 0 {
		r.width = max(r.width, r.filled)
		r.moveTo(r.width)
	}
	r.lines = append(r.lines, '\n')
	return nil
}

// moveTo adds the commas before a column.
func (r *sheetReader) moveTo(column int) {
	for r.filled = max(r.filled, r.margin+1); r.filled < column; r.filled++ {
		r.lines = append(r.lines, ',')
	}
}

// columnNumber reads the letters of a reference such as AB12.
func columnNumber(reference []byte) (n int) {
	for _, c := range reference {
		if c|0x20 < 'a' || c|0x20 > 'z' || n > mostColumns {
			break
		}
		n = 26*n + int(c|0x20-'a') + 1
	}
	return n
}

func (r *sheetReader) readCell() error {
	s := r.scanner
	var kind byte = 'n'
	var style numberStyle
	r.column++
	for name, content, rest := cutAttribute(s.attributes); name != ""; name, content, rest = cutAttribute(rest) {
		switch name {
		case "r":
			r.column = columnNumber(content)
		case "t":
			kind = kindOf(content)
		case "s":
			index, _ := number.ParseDigits(value.View(content))
			if index >= 0 && index < int64(len(r.styles)) {
				style = r.styles[index]
			}
		}
	}
	if s.closes {
		return nil
	}
	text, err := r.cellText(kind, style, r.readContent())
	switch {
	case err != nil || len(text) == 0:
		return err
	case r.column <= max(r.filled, r.margin) || r.column > mostColumns:
		return r.damaged("a cell is out of order, or outside the sheet")
	case len(r.lines) > r.limit/2:
		return bounded.TooLarge("a row of the sheet", r.limit)
	}
	r.moveTo(r.column)
	r.lines = appendQuoted(r.lines, text)
	return nil
}

// kindOf returns the first letter of a cell's type, but i for all text that is not shared.
func kindOf(name []byte) byte {
	if len(name) == 0 {
		return 'n'
	}
	if len(name) > 1 {
		return 'i'
	}
	return name[0]
}

// readContent fills in stored, and reports whether the cell is a formula.
func (r *sheetReader) readContent() (isFormula bool) {
	s := r.scanner
	r.stored, r.formula = r.stored[:0], r.formula[:0]
	for depth := s.depth; s.depth >= depth && s.next(); {
		switch {
		case s.name == "v" && !s.opens:
			r.stored = appendUnescaped(r.stored[:0], s.text)
		case s.name == "f" && !s.opens:
			r.formula = append(r.formula[:0], s.text...)
		case s.name == "f":
			isFormula = true
		case s.name == "is" && !s.closes:
			r.stored = s.appendRichText(r.stored[:0])
		}
	}
	return isFormula
}

func (r *sheetReader) cellText(kind byte, style numberStyle, isFormula bool) ([]byte, error) {
	switch {
	case len(r.stored) == 0 && isFormula && kind == 'n':
		// No spreadsheet has computed it. A null would pass for an empty cell.
		r.text = appendUnescaped(append(r.text[:0], '='), r.formula)
		return r.text, nil
	case len(r.stored) == 0:
		return nil, nil
	case kind == 'n':
		r.text = appendNumber(r.text[:0], r.stored, style, r.is1904)
		return r.text, nil
	case kind == 'b' && (r.stored[0] == '0' || r.stored[0] == 'f'):
		return append(r.text[:0], "false"...), nil
	case kind == 'b':
		return append(r.text[:0], "true"...), nil
	case kind == 's':
		return r.sharedText()
	}
	return r.stored, nil
}

func (r *sheetReader) sharedText() ([]byte, error) {
	i, isNumber := number.ParseDigits(value.View(r.stored))
	if !isNumber || i < 0 || i >= int64(len(r.sharedEnds)) {
		return nil, r.damaged("a cell has a shared text that does not exist")
	}
	var start int32
	if i > 0 {
		start = r.sharedEnds[i-1]
	}
	return r.shared[start:r.sharedEnds[i]], nil
}

func appendQuoted(dst, text []byte) []byte {
	needsQuotes := text[0] == ' '
	for _, c := range text {
		needsQuotes = needsQuotes || c <= ',' && (c == ',' || c == '"' || c == '\n' || c == '\r' || c == 0)
	}
	if !needsQuotes {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		dst = append(dst, c)
		if c == '"' {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
