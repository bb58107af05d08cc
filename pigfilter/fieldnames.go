package pigfilter

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// fieldPattern is an item of a list of NAMES: a name, a position, a range or a glob.
// Nothing else can be meant there, so a name needs backquotes only for a comma, a *, a ? or two dots.
type fieldPattern string

// splitOutsideBackquotes cuts text at each separator that is not in backquotes, in any letter case.
func splitOutsideBackquotes(text, separator string) (parts []string) {
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		quoted = quoted != (text[i] == '`')
		if !quoted && i >= start && strings.EqualFold(text[i:min(i+len(separator), len(text))], separator) {
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+len(separator)
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

func parseNames(optionName, text string) (patterns []fieldPattern, err error) {
	for _, item := range splitOutsideBackquotes(text, ",") {
		if item == "" || strings.Count(item, "`")%2 != 0 {
			return nil, command.Usagef("--%s takes names with commas between them, as in 'id, tmp_*, a..c', not %q", optionName, text)
		}
		patterns = append(patterns, fieldPattern(item))
	}
	return patterns, nil
}

func (p fieldPattern) isQuoted() bool { return len(p) > 1 && p[0] == '`' && p[len(p)-1] == '`' }

func (p fieldPattern) name() string {
	if p.isQuoted() {
		return strings.ReplaceAll(string(p[1:len(p)-1]), "``", "`")
	}
	return string(p)
}

func (p fieldPattern) isGlob() bool { return !p.isQuoted() && strings.ContainsAny(string(p), "*?") }

// matches reports whether the pattern stands for a JSON key that has no field.
func (p fieldPattern) matches(key string) bool {
	return p.isGlob() && matchesGlob(string(p), key) || strings.EqualFold(p.name(), key)
}

// matchesGlob knows * and ?. Unlike path.Match, it gives no meaning to the slashes and brackets that names may hold.
func matchesGlob(glob, name string) bool {
	want, have := []rune(glob), []rune(name)
	w, h, star, resume := 0, 0, -1, 0
	for h < len(have) {
		switch {
		case w < len(want) && want[w] == '*':
			w, star, resume = w+1, w+1, h
		case w < len(want) && (want[w] == '?' || want[w] == have[h]):
			w, h = w+1, h+1
		case star >= 0:
			resume++
			w, h = star, resume
		default:
			return false
		}
	}
	return strings.Trim(string(want[w:]), "*") == ""
}

// selection is the fields that a list of NAMES stands for.
type selection struct {
	positions []int // in the order of the list, each once
	// takesTail says that an open range also takes the cells that follow the last position, in rows of no schema.
	takesTail bool
	// late has the globs, and the names that are no field's, if the rows may have further keys.
	late []fieldPattern
}

// width returns how many fields there are to choose from.
func (sel *selection) width(s schema.Schema) int {
	if s.Known() || len(sel.positions) == 0 {
		return len(s)
	}
	return slices.Max(sel.positions) + 1
}

// others returns the positions that are not selected.
func (sel *selection) others(s schema.Schema) (positions []int) {
	chosen := make([]bool, sel.width(s))
	for _, i := range sel.positions {
		chosen[i] = true
	}
	for i := range chosen {
		if !chosen[i] {
			positions = append(positions, i)
		}
	}
	return positions
}

func selectFields(patterns []fieldPattern, s schema.Schema) (*selection, error) {
	sel, taken := new(selection), map[int]bool{}
	tailFrom := -1
	add := func(first, last int) {
		for i := first; i <= last; i++ {
			if !taken[i] && s.TypeAt(i, schema.Auto).Rest == schema.NoRest {
				sel.positions, taken[i] = append(sel.positions, i), true
			}
		}
	}
	for _, p := range patterns {
		ends := splitOutsideBackquotes(string(p), "..")
		at, err := p.find(s)
		switch {
		case err == nil:
			add(at, at)
		case len(ends) == 2:
			first, last, err := rangeOf(fieldPattern(ends[0]), fieldPattern(ends[1]), s)
			if err != nil {
				return nil, err
			}
			add(first, last)
			if ends[1] == "" && !s.Known() {
				sel.takesTail, tailFrom = true, first
			}
		case p.isGlob() && s.Known():
			found := false
			for i, f := range s {
				if f.Rest == schema.NoRest && (p.matches(f.Name) || p.matches(schema.ShortName(f.Name))) {
					add(i, i)
					found = true
				}
			}
			if s.IsOpen() {
				sel.late = append(sel.late, p)
			} else if !found {
				return nil, command.Usagef("no field's name fits %s", p)
			}
		case s.IsOpen() && errors.As(err, new(*schema.UnknownNameError)):
			sel.late = append(sel.late, p)
		default:
			return nil, nameError(err)
		}
	}
	if sel.takesTail {
		add(tailFrom, sel.width(s)-1)
	}
	return sel, nil
}

func (p fieldPattern) find(s schema.Schema) (int, error) {
	at, err := s.Find(p.name(), true)
	if err != nil && p == "$NF" && s.Known() && s.Rests() == nil {
		return len(s) - 1, nil
	}
	position, notNumber := strconv.Atoi(strings.TrimPrefix(string(p), "$"))
	switch {
	case err == nil || p[0] != '$' || notNumber != nil || position < 0:
		return at, err
	case s.Known() && position >= len(s) || position > stream.MaxRow>>8:
		return 0, errors.New("there is no field " + string(p))
	}
	return position, nil
}

func rangeOf(from, to fieldPattern, s schema.Schema) (first, last int, err error) {
	if from != "" {
		first, err = from.find(s)
	}
	last = max(len(s)-1, first)
	if to != "" && err == nil {
		last, err = to.find(s)
	}
	if err == nil && first > last {
		return 0, 0, command.Usagef("the range %s..%s runs backwards", from, to)
	}
	return first, last, nameError(err)
}

// nameError makes a wrong call of an error, and keeps its cause in reach: an unknown name starts the search for a format.
func nameError(err error) error {
	if err == nil {
		return nil
	}
	return command.Usagef("%w", err)
}

// needsNames is the error of an option for rows whose fields have no names.
type needsNames struct {
	cause  *schema.UnknownNameError
	option string
}

func (e needsNames) Unwrap() error { return e.cause }

func (e needsNames) Error() string {
	return e.option + " needs fields with names: -H takes them from the first line, -s gives them, and --from names a format"
}
