package load

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/io/format/csv"
)

// usualDelimiters are those that are guessed.
const usualDelimiters = ",;\t|"

// fence stands above and below a table that was copied out of Markdown.
const fence = "```"

// dialectOf returns the dialect of a CSV or TSV file: by -d, by Excel's "sep=;" line, or by its first rows.
// It leaves the file at its header.
func (l *loader) dialectOf(in *input, isCSV bool) (csv.Dialect, error) {
	dialect := csv.Dialect{Delimiter: l.Delimiter, Lead: l.DelimiterLead, Quoted: isCSV, Backslash: l.Escape == escapeBackslash, Comment: l.Comment}
	if in.isSheet {
		dialect = csv.Dialect{Delimiter: ',', Quoted: true, Comment: l.Comment}
	}
	if dialect.Comment == "" && !l.NoHeader && strings.HasPrefix(in.firstLine(), fence) {
		dialect.Comment = fence
	}
	declared := takeSepLine(in, isCSV)
	if dialect.Delimiter == 0 {
		dialect.Delimiter = declared
	}
	seeksHeader := !l.NoHeader && l.Skip == nil
	if seeksHeader {
		skipHashLines(in)
	}
	in.settle(isRegularSample)
	guessesQuotes := dialect.Delimiter == 0 && !isCSV && !dialect.Backslash
	if dialect.Delimiter == 0 {
		guess := guessDelimiter(in, dialect)
		if !isCSV && guess.sure && guess.rows > 1 && !strings.Contains(in.text(), "\t") {
			return dialect, fmt.Errorf("%s has no tabs, but its lines split at %q: use --from csv (for pigload, --format csv), or -d '\\t' if each line is one field",
				in.Name, guess.delimiter)
		}
		dialect.Delimiter = '\t'
		if isCSV {
			dialect.Delimiter = guess.delimiter
		}
	}
	dialect.Loose = guessesQuotes
	if l.hasRowNames(in, dialect) {
		if guessesQuotes && strings.HasPrefix(in.firstLine(), `"`) {
			dialect.Loose, dialect.Quoted = false, true
		}
		return dialect, nil
	}
	if seeksHeader {
		if err := skipTitle(in, dialect); err != nil {
			return dialect, err
		}
	}
	if guessesQuotes {
		dialect = withTSVQuotes(in, dialect, !l.NoHeader)
	}
	return dialect, nil
}

// takeSepLine moves past a first line such as sep=; and returns its delimiter, or else 0.
func takeSepLine(in *input, isCSV bool) byte {
	line, rest := cutLine(in.text())
	declared, found := strings.CutPrefix(strings.Trim(line, `"`), "sep=")
	if !found || len(declared) != 1 {
		return 0
	}
	delimiter, length := declared[0], len(in.text())-len(rest)
	// In quotes it may be the name of a lone column.
	inQuotes := line[0] == '"'
	next, _ := cutLine(in.settle(isRegularSample)[length:])
	if inQuotes && (!isCSV || strings.IndexByte(next, delimiter) < 0 || csv.NeedsItsQuotes(next)) {
		return 0
	}
	in.consume(length)
	return delimiter
}

// isRegularSample reports whether enough lines have the same delimiters to settle the dialect or the header.
func isRegularSample(sample string) bool {
	const enough = 20
	if strings.Count(sample, "\n") != enough {
		return false
	}
	_, width := likeliestDelimiter(sample[:strings.IndexByte(sample, '\n')])
	for line := range strings.Lines(sample) {
		_, own := likeliestDelimiter(line)
		if own != width {
			return false
		}
	}
	return width > 1
}

// likeliestDelimiter returns the delimiter that a line has most of, and the number of cells that it makes.
func likeliestDelimiter(line string) (delimiter string, width int) {
	for _, c := range usualDelimiters {
		n := strings.Count(line, string(c)) + 1
		if n > width {
			delimiter, width = string(c), n
		}
	}
	return delimiter, width
}

// withTSVQuotes says how to read the quotes of a TSV file. They are CSV's if the first rows have them where
// they are not needed, as R writes them. Otherwise each cell decides for itself, wherever in the file it is.
func withTSVQuotes(in *input, loose csv.Dialect, hasHeader bool) csv.Dialect {
	plain, quoted := loose, loose
	plain.Loose, quoted.Loose, quoted.Quoted = false, false, true
	raw, parsed := in.records(plain), in.records(quoted)
	if raw.Len() == 0 {
		return loose
	}
	loose.Width = len(raw.Record(0))
	if parsed.Len() == 0 || parsed.Unclosed >= 0 || len(parsed.Strays) > 0 || !isRectangle(parsed) {
		return loose
	}
	isBare := func(cell string) bool { return len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' }
	if hasHeader && !slices.ContainsFunc(raw.Record(0), isBare) {
		return quoted
	}
	if !slices.ContainsFunc(raw.Fields, csv.NeedsItsQuotes) || !isRectangle(raw) {
		return loose
	}
	for cell := range loose.Width {
		isQuoted := raw.Len() > 2
		for row := 1; row < raw.Len(); row++ {
			isQuoted = isQuoted && !isBare(raw.Record(row)[cell])
		}
		if isQuoted {
			return quoted
		}
	}
	return loose
}

func isRectangle(r *csv.Records) bool {
	for row := range r.Len() {
		if len(r.Record(row)) != len(r.Record(0)) {
			return false
		}
	}
	return true
}

// isPadded reports whether a header has a space after each delimiter, as when people type "a, b".
func isPadded(header, separator string, width int) bool {
	return width > 1 && strings.Count(header, separator) == width-1 && strings.Count(header, separator+" ") == width-1
}

// delimiterGuess says how well a delimiter fits the first rows.
type delimiterGuess struct {
	delimiter byte
	rows      int  // that have the usual width
	sure      bool // the first row is one of them
	quotes    int  // that are left in the cells, as they are where a wrong delimiter cuts through a quoted one
}

func (g delimiterGuess) score() int {
	if g.sure {
		return 2 * g.rows
	}
	return g.rows
}

// guessDelimiter returns the delimiter that cuts most of the first rows into the same number of fields.
func guessDelimiter(in *input, known csv.Dialect) delimiterGuess {
	const rowsSeen = 50
	best := delimiterGuess{delimiter: ','}
	for _, delimiter := range []byte(usualDelimiters) {
		head := in.records(csv.Dialect{Delimiter: delimiter, Quoted: true, Backslash: known.Backslash, Comment: known.Comment})
		var widths []int
		for row := range min(head.Len(), rowsSeen) {
			width := len(head.Record(row))
			if width > 1 {
				widths = append(widths, width)
			}
		}
		if len(widths) == 0 {
			continue
		}
		usual, rows := commonest(widths)
		guess := delimiterGuess{delimiter, rows, len(head.Record(0)) > 1 && (len(head.Record(0)) == usual || rows < len(widths)), 0}
		for _, cell := range head.Fields {
			guess.quotes += strings.Count(cell, `"`)
		}
		if !guess.sure && (delimiter == '|' || 2*rows < min(head.Len(), rowsSeen)) {
			continue
		}
		tie := guess.score() == best.score() && best.delimiter == ',' && !strings.Contains(in.text(), `,"`)
		isBetter := guess.score() > best.score() || guess.score() == best.score() && guess.quotes < best.quotes
		if isBetter || tie && (delimiter == '\t' || delimiter == ';' && commasAreDecimal(head.Record(head.Len()-1))) {
			best = guess
		}
	}
	return best
}

func commasAreDecimal(record []string) bool {
	for _, cell := range record {
		if strings.Contains(cell, ",") && !isCommaNumber(cell) {
			return false
		}
	}
	return true
}
