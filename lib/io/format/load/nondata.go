package load

import (
	"strings"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/engine/column"
)

// This file finds the lines among a table's rows that are no data: its header again, and what a database's shell prints round it.

var (
	repeatedHeader = &column.Fault{
		One:  "line repeats the header, and is left out (--skip 0 reads it as data)",
		Many: "lines repeat the header, and are left out (--skip 0 reads them as data)",
	}
	shellLine = &column.Fault{
		One:  "line is a database shell's rule or count of rows, and is left out (--skip-last 0 reads it as data)",
		Many: "lines are a database shell's rules or counts of rows, and are left out (--skip-last 0 reads them as data)",
	}
)

// byteOrderMark stands before the header of each of some files that were joined with cat.
const byteOrderMark = "\ufeff"

// nonData says which such lines a file may have.
type nonData struct {
	// header is the line of names. It is empty if there is only one, which a value may well equal.
	header string
	// hasShellLines is set unless they are to be read as data, and isOneColumn if their width does not give them away.
	hasShellLines, isOneColumn bool
}

// mayBeIn is a quick test of a block whose rows all have the header's width.
func (n *nonData) mayBeIn(text string) bool {
	return n.header != "" && ascii.Contains(text, n.header) || n.hasShellLines && n.isOneColumn && ascii.Contains(text, " row")
}

// faultOf returns why a row is left out, or nil if it is data.
func (n *nonData) faultOf(cells *delimitedCells, row int) *column.Fault {
	line := cells.Line(row)
	switch {
	case n.header != "" && strings.TrimPrefix(line, byteOrderMark) == n.header:
		return repeatedHeader
	case n.hasShellLines && cells.Index.Width(row) == 1 && (isRowCount(line) || !n.isOneColumn && isRule(line)):
		return shellLine
	}
	return nil
}

// isRowCount reports whether a line is the footer of psql, sqlcmd, MySQL or SQL*Plus, such as (2 rows).
func isRowCount(line string) bool {
	count, inBrackets := strings.CutPrefix(line, "(")
	digits := ascii.DigitsSize(count)
	rest, isCount := strings.CutPrefix(count[digits:], " row")
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "(s)"), "s")
	switch {
	case digits == 0 || !isCount:
		return false
	case inBrackets:
		return rest == ")" || rest == " affected)"
	}
	return rest == " selected." || strings.HasPrefix(rest, " in set (")
}

// isRule reports whether a line is such as ----+----, which psql prints below the header.
func isRule(line string) bool { return strings.Trim(line, "-+") == "" && strings.Contains(line, "-+-") }
