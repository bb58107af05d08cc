// Package xlsx reads a sheet of an Excel workbook as CSV, to which the rules of CSV then apply, and writes a workbook
// of one sheet. Both are streamed.
package xlsx

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/codec/bounded"
)

// workbook is all but the cells.
type workbook struct {
	parts map[string]*zip.File
	limit int
	// left is the memory that lists may still take.
	left int

	sheets []sheet
	is1904 bool
	// styles has what each style says of a number.
	styles []numberStyle
	// shared has the shared strings one after another, and sharedEnds where each ends.
	shared     []byte
	sharedEnds []int32
}

type sheet struct {
	name, part string
	isHidden   bool
}

type relationship struct{ kind, part string }

func openWorkbook(stored io.ReaderAt, size int64, limit int) (*workbook, error) {
	archive, err := zip.NewReader(stored, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("it is not an xlsx workbook, or it is cut short")
	}
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(r) })
	w := &workbook{parts: map[string]*zip.File{}, limit: limit, left: limit}
	for _, file := range archive.File {
		w.parts[partKey(file.Name)] = file
	}
	top, err := w.relationships("")
	if err != nil {
		return nil, err
	}
	main := partOfKind(top, "officeDocument")
	switch {
	case strings.HasSuffix(main, ".bin"):
		return nil, errors.New("it is a binary workbook (.xlsb), which is not read: save it as .xlsx")
	case !strings.Contains(strings.ToLower(main), "workbook"):
		return nil, errors.New("it is a zip archive, but no xlsx workbook")
	}
	related, err := w.relationships(main)
	if err != nil {
		return nil, err
	}
	if err := w.readSheets(main, related); err != nil {
		return nil, err
	}
	if err := w.readStyles(partOfKind(related, "styles")); err != nil {
		return nil, err
	}
	return w, w.readShared(partOfKind(related, "sharedStrings"))
}

// partKey allows for the writers that use backslashes. The names of parts have no letter case.
func partKey(name string) string {
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

func (w *workbook) open(part string) (*scanner, error) {
	file := w.parts[partKey(part)]
	if file == nil {
		return nil, fmt.Errorf("the workbook is damaged: it lacks the part %s", column.Excerpt(part))
	}
	r, err := file.Open()
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged: %w", err)
	}
	return newScanner(r), nil
}

// scan shows each tag of a part to visit, which returns the bytes of memory that it has kept. A part with no name has no tags.
func (w *workbook) scan(part string, visit func(s *scanner) (kept int)) error {
	if part == "" {
		return nil
	}
	s, err := w.open(part)
	if err != nil {
		return err
	}
	for s.next() {
		w.left -= visit(s)
		if w.left < 0 {
			return bounded.TooLarge("the workbook's part "+column.Excerpt(part), w.limit)
		}
	}
	return s.err
}

// entryBytes is about what an item of a map takes besides its text.
const entryBytes = 128

// relationships returns those of a part, or of the whole package for "", by their ids.
func (w *workbook) relationships(part string) (map[string]relationship, error) {
	folder, name := path.Split(part)
	list, found := folder+"_rels/"+name+".rels", map[string]relationship{}
	if w.parts[partKey(list)] == nil {
		return found, nil
	}
	return found, w.scan(list, func(s *scanner) int {
		if s.name != "Relationship" || !s.opens {
			return 0
		}
		target := s.attribute("Target")
		if !strings.HasPrefix(target, "/") {
			target = folder + target
		}
		found[s.attribute("Id")] = relationship{path.Base(s.attribute("Type")), target}
		return len(s.attributes) + len(folder) + entryBytes
	})
}

func partOfKind(related map[string]relationship, kind string) string {
	for _, r := range related {
		if r.kind == kind {
			return r.part
		}
	}
	return ""
}

func (w *workbook) readSheets(main string, related map[string]relationship) error {
	return w.scan(main, func(s *scanner) int {
		switch {
		case !s.opens:
		case s.name == "workbookPr" && s.attribute("date1904") != "":
			w.is1904 = s.attribute("date1904") == "1" || s.attribute("date1904") == "true"
		case s.name == "sheet" && related[s.attribute("id")].kind == "worksheet":
			state := s.attribute("state")
			w.sheets = append(w.sheets, sheet{s.attribute("name"), related[s.attribute("id")].part, state != "" && state != "visible"})
			return len(s.attributes) + entryBytes
		}
		return 0
	})
}

func (w *workbook) readStyles(part string) error {
	custom, inCells := map[string]numberStyle{}, false
	return w.scan(part, func(s *scanner) int {
		switch {
		case s.name == "cellXfs":
			inCells = !s.closes
		case s.name == "numFmt" && s.opens:
			custom[s.attribute("numFmtId")] = styleOfCode(s.attribute("formatCode"))
			return len(s.attributes) + entryBytes
		case s.name == "xf" && s.opens && inCells:
			style, isCustom := custom[s.attribute("numFmtId")]
			if !isCustom {
				style = builtinStyle(s.attribute("numFmtId"))
			}
			w.styles = append(w.styles, style)
			return 2
		}
		return 0
	})
}

func (w *workbook) readShared(part string) error {
	return w.scan(part, func(s *scanner) int {
		if s.name != "si" || !s.opens {
			return 0
		}
		before := len(w.shared)
		if !s.closes {
			w.shared = s.appendRichText(w.shared)
		}
		w.sharedEnds = append(w.sharedEnds, int32(len(w.shared)))
		return 2 * (len(w.shared) - before + 4) // both lists grow by copying
	})
}

// choose finds a sheet by its name, or else by its number. The default is the first that is not hidden.
func (w *workbook) choose(wanted string) (sheet, error) {
	if len(w.sheets) == 0 {
		return sheet{}, errors.New("the workbook has no sheet of cells")
	}
	if wanted == "" {
		return w.sheets[max(slices.IndexFunc(w.sheets, func(s sheet) bool { return !s.isHidden }), 0)], nil
	}
	at := slices.IndexFunc(w.sheets, func(s sheet) bool { return strings.EqualFold(s.name, wanted) })
	if at >= 0 {
		return w.sheets[at], nil
	}
	number, err := strconv.Atoi(wanted)
	if err == nil && number >= 1 && number <= len(w.sheets) {
		return w.sheets[number-1], nil
	}
	const mostShown = 50
	var choices []string
	for i, s := range w.sheets[:min(len(w.sheets), mostShown)] {
		choices = append(choices, fmt.Sprintf("%d %s", i+1, column.Excerpt(s.name)))
	}
	return sheet{}, fmt.Errorf("it has no sheet %s; its sheets are %s", column.Excerpt(wanted), strings.Join(choices, ", "))
}
