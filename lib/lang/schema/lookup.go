package schema

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/base/ascii"
)

// Find returns the position of the field that name means: the field of that very name,
// or else the only one that ends in ::name. With anyCase, letter case is then ignored,
// and last a JSON path such as req.name fits too.
// The error is an *UnknownNameError when no field fits.
func (s Schema) Find(name string, anyCase bool) (int, error) {
	rules := []func(field string) bool{
		func(field string) bool { return field == name },
		func(field string) bool { return strings.HasSuffix(field, "::"+name) },
	}
	if anyCase {
		lower := strings.ToLower(name)
		rules = append(rules,
			func(field string) bool { return strings.ToLower(field) == lower },
			func(field string) bool { return strings.HasSuffix(strings.ToLower(field), "::"+lower) },
			func(field string) bool { return strings.HasSuffix(field, "."+name) })
	}
	for _, fits := range rules {
		found := -1
		for i, f := range s {
			if !fits(f.Name) {
				continue
			}
			if found >= 0 {
				return -1, fmt.Errorf("the name %s is ambiguous: it fits %s ($%d) and %s ($%d)", name, s[found].Name, found, f.Name, i)
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	return -1, &UnknownNameError{Name: name, Schema: s}
}

// Positions maps each name to the first field that has it, for matching wide schemas in linear time.
func (s Schema) Positions() map[string]int {
	positions := make(map[string]int, len(s))
	for i, f := range slices.Backward(s) {
		positions[f.Name] = i
	}
	return positions
}

// Nameless qualifies the fields that a script flattens out of a value with no name.
const Nameless = "null"

// MayRepeat reports whether two fields may have this name. Those of nameless values do so in an
// outer join that is written as a COGROUP, with FLATTEN((IsEmpty(a) ? null : a)) for each side.
func MayRepeat(name string) bool {
	return name == "" || strings.Contains("::"+name, "::"+Nameless+"::")
}

// RepeatedName returns a name that two of the fields have and should not, or "".
func (s Schema) RepeatedName() string {
	seen := map[string]bool{}
	for _, f := range s {
		if seen[f.Name] {
			return f.Name
		}
		seen[f.Name] = !MayRepeat(f.Name)
	}
	return ""
}

// NumberRepeats renames each field that has the name of an earlier one, as in total, total_2.
func (s Schema) NumberRepeats() {
	taken := s.Positions()
	for i, f := range s {
		if !MayRepeat(f.Name) && taken[f.Name] != i {
			s[i].Name = FreeName(f.Name, taken)
			taken[s[i].Name] = i
		}
	}
}

// FreeName returns the first of name_2, name_3, ... that is not taken.
func FreeName(name string, taken map[string]int) string {
	for n := 2; ; n++ {
		numbered := fmt.Sprint(name, "_", n)
		if _, isTaken := taken[numbered]; !isTaken {
			return numbered
		}
	}
}

// UnknownNameError says that a schema has no field of some name.
type UnknownNameError struct {
	Name   string
	Schema Schema
}

func (e *UnknownNameError) Error() string {
	var names []string
	for _, f := range e.Schema {
		if f.Name != "" {
			names = append(names, f.Name)
		}
	}
	if len(names) == 0 {
		return fmt.Sprintf("no field is named %s: the fields have no names, so use $0, $1, ... or give a schema", e.Name)
	}
	return fmt.Sprintf("no field is named %s; the nearest is %s", e.Name, QuoteName(Nearest(e.Name, names)))
}

// ShortName returns a name without its alias:: prefixes.
func ShortName(name string) string {
	i := strings.LastIndex(name, "::")
	if i >= 0 {
		return name[i+2:]
	}
	return name
}

// Nearest returns the candidate that is fewest edits away from name, or "" if there are none.
func Nearest(name string, candidates []string) string {
	name = strings.ToLower(name)
	best, bestDistance := "", 0
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := min(ascii.EditDistance(name, lower), ascii.EditDistance(name, ShortName(lower)))
		if best == "" || distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
