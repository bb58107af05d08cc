package load

import (
	"fmt"
	"strings"

	"pigpipe/lib/format/csv"
)

// dialectOf returns the dialect of a CSV or TSV file: by -d, by Excel's "sep=;" line, or by its first rows.
func (l *loader) dialectOf(in *input, quoted bool) (csv.Dialect, error) {
	dialect := csv.Dialect{Delimiter: l.delimiter, Quoted: quoted}
	line, rest := cutLine(in.text())
	if declared, found := strings.CutPrefix(strings.Trim(line, `"`), "sep="); found && len(declared) == 1 {
		in.consume(len(in.text()) - len(rest))
		in.sample(headBytes)
		if dialect.Delimiter == 0 {
			dialect.Delimiter = declared[0]
		}
	}
	if dialect.Delimiter != 0 {
		return dialect, nil
	}
	guess := guessDelimiter(in)
	if quoted {
		dialect.Delimiter = guess.delimiter
		return dialect, nil
	}
	if guess.sure && guess.rows > 1 && !strings.Contains(in.text(), "\t") {
		return dialect, fmt.Errorf("%s has no tabs, but its lines split at %q: use --format csv, or -d '\\t' if each line is one field",
			in.Name, guess.delimiter)
	}
	// A program that quotes every name, as R does, quotes the data too.
	line, _ = cutLine(in.text())
	names := strings.Split(line, "\t")
	dialect.Delimiter, dialect.Quoted = '\t', !l.noHeader
	for _, name := range names {
		dialect.Quoted = dialect.Quoted && len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"'
	}
	return dialect, nil
}

// delimiterGuess says how well a delimiter fits the first rows.
type delimiterGuess struct {
	delimiter byte
	rows      int  // that have the usual width
	sure      bool // the first row is one of them
}

func (g delimiterGuess) score() int {
	if g.sure {
		return 2 * g.rows
	}
	return g.rows
}

// guessDelimiter returns the delimiter that cuts most of the first rows into the same number of fields.
func guessDelimiter(in *input) delimiterGuess {
	const rowsSeen = 50
	best := delimiterGuess{delimiter: ','}
	for _, delimiter := range []byte(",;\t|") {
		head := in.records(csv.Dialect{Delimiter: delimiter, Quoted: true})
		var widths []int
		for row := range min(head.Len(), rowsSeen) {
			if width := len(head.Record(row)); width > 1 {
				widths = append(widths, width)
			}
		}
		if len(widths) == 0 {
			continue
		}
		usual, rows := commonest(widths)
		guess := delimiterGuess{delimiter, rows, len(head.Record(0)) > 1 && (len(head.Record(0)) == usual || rows < len(widths))}
		if !guess.sure && (delimiter == '|' || 2*rows < min(head.Len(), rowsSeen)) {
			continue
		}
		tie := guess.score() == best.score() && best.delimiter == ','
		if guess.score() > best.score() || tie && (delimiter == '\t' || delimiter == ';' && commasAreDecimal(head.Record(head.Len()-1))) {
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
