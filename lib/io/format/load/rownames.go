package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/csv"
)

// rowName is the field of the names that R's write.table puts before each row, and leaves out of the header.
const rowName = "rowname"

var shortHeader = &column.Fault{
	One:  "header is one name short, as R writes it, so the first field is called " + rowName + " (--skip 0 takes it as it is)",
	Many: "headers are one name short, as R writes them, so the first field is called " + rowName + " (--skip 0 takes them as they are)",
}

// trustsHeader reports whether an option says that the header is what it seems, and that all below it is data.
func (l *loader) trustsHeader() bool { return l.Skip != nil && *l.Skip == 0 }

// hasRowNames reports whether each row of the sample starts with a name of its own, for which the header has no cell.
func (l *loader) hasRowNames(in *input, dialect csv.Dialect) bool {
	head := in.records(dialect)
	if l.NoHeader || l.trustsHeader() || l.Schema.Known() || head.Len() < 2 {
		return false
	}
	names, seen := head.Record(0), map[string]bool{}
	isQuoted := func(row int) bool { return in.text()[head.Offsets[row]] == '"' }
	hasNumbers := func(row int) bool { return row < head.Len() && slices.ContainsFunc(head.Record(row), looksNumeric) }
	allQuoted, isNumbered, isMatrix, fillsLast := isQuoted(0), !isKeyName(names[0]), len(names) > 2, false
	for row := 1; row < head.Len(); row++ {
		record := head.Record(row)
		if len(record) != len(names)+1 || record[0] == "" || seen[record[0]] {
			return false
		}
		seen[record[0]] = true
		allQuoted = allQuoted && isQuoted(row)
		isNumbered = isNumbered && strings.Trim(record[0], `"`) == strconv.Itoa(row)
		isMatrix = isMatrix && !looksNumeric(record[0]) && !slices.ContainsFunc(record[1:], isNoMeasurement)
		fillsLast = fillsLast || filled(record) == len(record)
	}
	switch {
	case !fillsLast, slices.Contains(names, ""):
		return false
	case !hasNumbers(1) && (hasNumbers(2) || len(names) == 1) && !isNumbered:
		return false // a title above the header
	case allQuoted:
		return true
	}
	// A comma too many may be one in a value, such as a decimal comma. A tab is seldom that.
	return head.Len() > 2 && (isNumbered || len(names) > 1 && (isMatrix || dialect.Delimiter == '\t' && !isKeyName(names[0])))
}

func isNoMeasurement(cell string) bool { return cell != "NA" && !looksNumeric(cell) }

// isKeyName reports whether a name is such as id, which would fit the first cell of each row.
func isKeyName(name string) bool {
	name = strings.Trim(name, `". `)
	last := strings.ToLower(name[strings.LastIndexAny(name, "_. -")+1:])
	return strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID") ||
		slices.Contains([]string{"id", "key", "no", "nr", "num", "number", "index", "row", "rank", "#"}, last)
}

func missingRowName(at column.Place) error {
	return fmt.Errorf("%s: the row has as many cells as the header, but those above have one more, which was taken for R's name of the row: "+
		"use --skip 0 to take the header as it is, or name all the fields with -s", at)
}
