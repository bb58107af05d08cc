package stream

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// Table is the rows of some files, read one after another under one layout.
type Table struct {
	*Reader
	Layout *Layout
	// NameLine is the first file's line of names, if the layout's names come from it.
	NameLine string
	// Empty says that no file had even a header.
	Empty bool
	// AsStored says that the first file is a local one that needs no decoding, and so is cheap to read again.
	AsStored bool
	// CountsExtraCells asks for a warning of the cells past a line of names, for a command that has no place for them.
	CountsExtraCells bool
	// Sample is the first whole lines, as many as came with the first read.
	Sample []byte

	files    *Files
	hasNames bool
	header   header
	first    *File
	name     string
	// hint says how the start of the input suggests another layout.
	hint string
}

// OpenTable reads the start of the first file to complete the layout: a typed stream's header sets the form and schema,
// and with hasNames each file's first line names the fields. A schema that the layout has already overrides both.
func OpenTable(files *Files, layout *Layout, hasNames bool) (*Table, error) {
	t := &Table{Layout: layout, files: files, hasNames: hasNames}
	t.Reader = NewReader(func() (*File, error) {
		f, err := t.nextFile()
		if f != nil && layout.Quoted {
			f.CutRecordsOf(layout.dialect())
		}
		return f, err
	})
	var err error
	t.first, t.header, err = t.open()
	if t.first == nil {
		t.Empty = true
		return t, err
	}
	t.name, t.AsStored = t.first.Name, t.first.Size() >= 0
	if t.header.typed {
		layout.Form, layout.Delimiter, layout.Lead, layout.Blanks, layout.Quoted = Typed, '\t', "", false, false
	}
	layout.KeepsExtraCells = !layout.Schema.Known() && layout.Untyped == schema.Auto
	if !layout.Schema.Known() {
		layout.Schema, t.NameLine = t.header.schema, t.header.line
	}
	head := value.View(t.first.Ahead())
	t.Sample = []byte(head[:layout.dialect().Cut(head)])
	if layout.Form == Plain && !layout.Blanks && layout.Delimiter == '\t' {
		t.hint = hintAtCSV(t.name, t.header.line+"\n"+value.View(t.Sample))
	}
	return t, nil
}

// OpenTyped is OpenTable for one file that holds a typed stream.
func OpenTyped(path string, untyped schema.Kind) (*Table, error) {
	return OpenTable(&Files{Paths: []string{path}, Sniff: true}, TypedLayout(nil, untyped), false)
}

// TableOf returns the table of one file that has no header.
func TableOf(f *File, layout *Layout) *Table {
	t := &Table{Layout: layout, first: f, name: f.Name, files: &Files{}}
	t.Reader = NewReader(t.nextFile)
	return t
}

// Suspend closes the first file and drops the sample, for a table that is not read yet. Each opens the file again,
// so it must be no pipe.
func (t *Table) Suspend() {
	if t.first == nil {
		return
	}
	t.first.Close()
	t.files.Restart()
	t.first, t.Sample = nil, nil
}

// CountAhead reads ahead in the first file, up to about so many lines or bytes. If it ends before that, it returns its lines.
func (t *Table) CountAhead(mostLines int64, mostBytes int) (lines int64, ended bool, err error) {
	if t.first == nil {
		return 0, t.Empty, nil
	}
	for counted := 0; lines <= mostLines && counted < min(mostBytes, MaxRow/2); {
		ahead := t.first.Ahead()
		lines, counted = lines+int64(bytes.Count(ahead[counted:], newline)), len(ahead)
		if more, err := t.first.More(); !more {
			return lines, err == nil, err
		}
	}
	return lines, false, nil
}

// Release gives up a table that has no header and has not been read, and returns its files for another reader.
func (t *Table) Release() *Files {
	t.files.PutBack(t.first)
	return t.files
}

// open returns the next file that is not empty, past its header.
func (t *Table) open() (*File, header, error) {
	for {
		f, err := t.files.Next()
		if f == nil || t.Layout.Form == PigText {
			return f, header{}, err
		}
		h, err := readHeader(f, t.Layout, t.hasNames)
		if err == nil && (h.line != "" || len(f.Ahead()) > 0 || !f.ended) {
			return f, h, nil
		}
		f.Close()
		if err != nil {
			return nil, h, err
		}
	}
}

func (t *Table) nextFile() (*File, error) {
	if t.first != nil {
		f := t.first
		t.first = nil
		return f, nil
	}
	f, h, err := t.open()
	if f == nil {
		return nil, err
	}
	f.State, err = t.header.match(h, f.Name, t.Layout)
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Visitor takes one batch of rows.
type Visitor = func(w *Worker, b *column.Batch) error

// Each calls visit with the rows of each block, as one task.
func (t *Table) Each(pool *Pool, visit Visitor) error {
	defer t.dropLastFile()
	return t.each(pool, func(w *Worker, block *Block) error {
		if block.File.startsWithFrame(block.Data) {
			return t.eachFrame(w, block, visit)
		}
		rows := t.Layout.splitInput(w.Context, block.Data)
		t.count(block, rows.countLines())
		rows.block = block
		if err := rows.checkQuotes(); err != nil {
			return err
		}
		order, _ := block.File.State.(fieldOrder)
		if (w.Strict || t.CountsExtraCells) && t.NameLine != "" && t.Layout.Form == Plain && order == nil {
			rows.countOtherWidths(w.Context)
		}
		if order != nil {
			var err error
			rows, err = rows.rearranged(w.Context, order)
			if err != nil {
				return err
			}
		}
		// The rows that are asked for a field later may all be short. Mostly the first block settles this.
		l := t.Layout
		if l.Tag == nil && l.widest.Load() < int64(len(l.Schema)) {
			l.NoteWidth(int(slices.Max(rows.ownWidths(w.Context, nil))))
		}
		if t.Layout.Form == Typed && t.Layout.Untyped == schema.Auto { // a script never joins streams end to end
			rows.takeFailure()
			if rows.rows() == 0 {
				return nil
			}
			rows.countStrayHeaders(w.Context)
		}
		return visit(w, rows.batch())
	})
}

// dropLastFile lets the buffers and the decompressor of a table that has been read be collected.
func (t *Table) dropLastFile() {
	t.lineCounter.mu.Lock()
	defer t.lineCounter.mu.Unlock()
	file := t.lineCounter.file
	if file != nil && file.users.Load() == 0 {
		file.source, file.closer, file.ahead = nil, nil, nil
	}
}

// Warning says, once the table has been read, whether its fields were not where they were looked for.
func (t *Table) Warning() string {
	wanted, widest := int(t.Layout.wanted.Load()), int(t.Layout.widest.Load())
	switch {
	case wanted > widest && t.hint != "":
		return fmt.Sprintf("no row had the field %s: %s", t.label(wanted-1), t.hint)
	case wanted > widest:
		return fmt.Sprintf("no row of %s had the field %s; the widest ends at $%d", t.name, t.label(wanted-1), max(widest-1, 0))
	case wanted > 0:
		return t.hint
	}
	return ""
}

func (t *Table) label(i int) string {
	if t.Layout.Tag != nil {
		i++
	}
	return t.Layout.Schema.Label(i)
}

// hintAtCSV says why the sample may be a CSV file, which splitting at tabs would misread.
func hintAtCSV(name, sample string) string {
	lines := strings.FieldsFunc(sample[:min(len(sample), 4<<10)], func(r rune) bool { return r == '\n' })
	if len(lines) == 0 || strings.Contains(sample, "\t") {
		return ""
	}
	for _, separator := range []string{",", ";"} {
		n := unquotedCount(lines[0], separator)
		if n > 0 && isRegular(lines, separator, n) {
			return fmt.Sprintf("%s has no tabs and looks like CSV; use --from csv or -d '%s'", name, separator)
		}
	}
	return ""
}

// isRegular reports whether there are several lines, all with n separators. The last may have been cut short.
func isRegular(lines []string, separator string, n int) bool {
	for _, line := range lines[:max(len(lines)-1, min(len(lines), 2))] {
		if unquotedCount(line, separator) != n || strings.ContainsAny(line[:1], "({[") {
			return false
		}
	}
	return len(lines) > 1
}

func unquotedCount(line, separator string) (n int) {
	for i, part := range strings.Split(line, `"`) {
		if i%2 == 0 {
			n += strings.Count(part, separator)
		}
	}
	return n
}
