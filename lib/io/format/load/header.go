package load

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/csv"
)

var newField = &column.Fault{
	One:  "field is not in the first file's header, and is left out (" + keepsAll + ")",
	Many: "fields are not in the first file's header, and are left out (" + keepsAll + ")",
}

var numericHeader = &column.Fault{
	One:  "header holds only numbers (--no-header reads it as data, --skip 0 as names)",
	Many: "headers hold only numbers (--no-header reads them as data, --skip 0 as names)",
}

// ErrNoNames says that names were sought in a file whose first line looks like data.
var ErrNoNames = errors.New("the input has no line of names")

// readHeader returns the fields that the first record names.
func (l *loader) readHeader(in *input, head *csv.Records, hasGuards, hasRowNames bool) ([]field, error) {
	if head.Len() == 0 {
		return nil, unclosedQuote(in.place(head.Unclosed))
	}
	if l.SeeksNames && slices.ContainsFunc(head.Record(0), looksNumeric) {
		return nil, ErrNoNames
	}
	if l.Skip == nil && !l.Schema.Known() && !slices.ContainsFunc(head.Record(0), func(cell string) bool { return !looksNumeric(cell) }) {
		in.notice(numericHeader, int(head.Offsets[0]), excerptOfLine(in.text()[head.Offsets[0]:]))
	}
	// A delimiter at the end of every line makes no field.
	width := 1
	for row := range head.Len() {
		width = max(width, filled(head.Record(row)))
	}
	names := head.Record(0)
	if hasGuards {
		csv.UnguardAll(names)
	}
	if hasRowNames {
		in.notice(shortHeader, int(head.Offsets[0]), excerptOfLine(in.text()[head.Offsets[0]:]))
		names = append([]string{rowName}, names...)
	}
	return untypedFields(distinctNames(names[:min(width, len(names))])), nil
}

// commonest returns the number that occurs most often, and the larger of two that tie.
func commonest(numbers []int) (number, count int) {
	counts := map[int]int{}
	for _, n := range numbers {
		counts[n]++
		if counts[n] > count || counts[n] == count && n > number {
			number, count = n, counts[n]
		}
	}
	return number, count
}

// distinctNames trims the names, and numbers those that repeat: id, id_2. An empty name stays empty.
func distinctNames(header []string) []string {
	names, taken := make([]string, len(header)), map[string]int{}
	for i, name := range header {
		names[i] = strings.Clone(strings.TrimSpace(name))
		taken[names[i]] = 0
	}
	for i, name := range names {
		taken[name]++
		if name == "" || taken[name] == 1 {
			continue
		}
		for clash := true; clash; taken[name]++ {
			names[i] = name + "_" + strconv.Itoa(taken[name])
			_, clash = taken[names[i]]
		}
		taken[name]--
		taken[names[i]] = 1
	}
	return names
}

// matchFirstFile returns the first file's fields, each from the cell that has its name in this one.
// In a survey, the names that are new join the first file's.
func (l *loader) matchFirstFile(in *input, own []field) ([]field, error) {
	if l.first == nil {
		l.first, l.firstFile = own, in.Name
		return own, nil
	}
	matched, used := slices.Clone(l.first), make([]bool, len(own))
	for i := range matched {
		matched[i].cell = -1
	}
	for _, normalize := range []func(string) string{strings.Clone, strings.ToLower} { // exact names go first
		free := map[string][]int{}
		for cell, f := range own {
			if !used[cell] {
				free[normalize(f.Name)] = append(free[normalize(f.Name)], cell)
			}
		}
		for i, f := range matched {
			cells := free[normalize(f.Name)]
			if f.cell < 0 && len(cells) > 0 {
				matched[i].cell, used[cells[0]], free[normalize(f.Name)] = cells[0], true, cells[1:]
			}
		}
	}
	if !slices.Contains(used, true) {
		return nil, fmt.Errorf("%s: its header has none of the first file's names; if the files have no header, use --no-header", in.Name)
	}
	for cell, f := range own {
		switch {
		case used[cell] || l.picks.Known():
		case l.surveying:
			l.first = append(l.first, f)
		default:
			in.notice(newField, 0, column.Excerpt(f.Name))
		}
	}
	return matched, nil
}
