package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// parsePicks reads --as. It is a schema whose names are the data's own,
// so without any quoting they may be paths such as req.path, or hold spaces.
func parsePicks(text string) (picks schema.Schema, err error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		text = text[1 : len(text)-1]
	}
	for more := true; more; {
		var item string
		item, text, more = cutOutside(text, ',')
		name, typeName, typed := cutOutside(item, ':')
		name = strings.TrimSpace(name)
		if name == "" {
			return nil, usagef("--as: a field's name is missing")
		}
		if name[0] != '`' {
			name = schema.QuoteName(name)
		}
		if typed {
			name += ":" + typeName
		}
		one, err := syntax.ParseSchema(name, schema.Auto)
		if err != nil {
			return nil, fmt.Errorf("--as: %w", err)
		}
		picks = append(picks, one...)
	}
	return picks, nil
}

// cutOutside cuts text at the first separator that no brackets or backquotes enclose. A "::" is part of a name.
func cutOutside(text string, separator byte) (before, after string, found bool) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '`':
			quoted = !quoted
		case quoted && c == '\\', !quoted && strings.HasPrefix(text[i:], "::"):
			i++
		case quoted:
		case c == '(' || c == '{' || c == '[':
			depth++
		case c == ')' || c == '}' || c == ']':
			depth--
		case c == separator && depth == 0:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// inOrder returns a field for each of the schema's, from the cell in the same position.
func inOrder(s schema.Schema) (fields []field) {
	for i, f := range s {
		fields = append(fields, field{Field: f, cell: i})
	}
	return fields
}

// untypedFields returns fields of the given names, in order.
func untypedFields(names []string) []field {
	s := make(schema.Schema, len(names))
	for i, name := range names {
		s[i] = schema.Field{Name: name, Type: schema.Of(schema.Auto)}
	}
	return inOrder(s)
}

// choose applies -s and --as to the fields that a format has. -s renames them in order.
// --as picks among them by name or as $N, and goes in order too where they have no names.
func (r *Request) choose(own []field) ([]field, error) {
	names := (&layout{fields: own}).schema()
	if r.Schema.Known() {
		own = slices.Clone(own)
		for i, f := range inOrder(r.Schema) {
			if i == len(own) {
				own = append(own, f)
			}
			own[i] = own[i].as(f.Field)
		}
		own = own[:len(r.Schema)]
		names = r.Schema
	}
	if !r.picks.Known() {
		return own, nil
	}
	named := slices.ContainsFunc(names, func(f schema.Field) bool { return f.Name != "" })
	chosen := make([]field, len(r.picks))
	for i, pick := range r.picks {
		at, err := names.Find(pick.Name, true)
		if n, isPosition := position(pick.Name); err != nil && isPosition {
			at, pick.Name = n, ""
		} else if !named {
			at = i
		} else if err != nil {
			return nil, usagef("--as: %v (-s renames the fields in order)", err)
		}
		chosen[i] = field{Field: schema.Field{Type: schema.Of(schema.Auto)}, cell: at}
		if at < len(own) {
			chosen[i] = own[at]
		}
		chosen[i] = chosen[i].as(pick)
	}
	return chosen, nil
}

// as returns the field under a declaration's name and type, as far as it has them.
func (f field) as(declared schema.Field) field {
	if declared.Name != "" {
		f.Name = declared.Name
	}
	if declared.Kind != schema.Auto {
		f.Type = declared.Type
	}
	return f
}

func position(name string) (int, bool) {
	digits, found := strings.CutPrefix(name, "$")
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), found && err == nil
}

// Choose is choose for a format that is not text. It also returns the place of each field among those that the format has.
func (r *Request) Choose(own schema.Schema) (fields schema.Schema, positions []int, err error) {
	if err := r.check(); err != nil {
		return nil, nil, err
	}
	if !own.Known() {
		own = r.declared()
	}
	chosen, err := r.choose(inOrder(own))
	for _, f := range chosen {
		fields, positions = append(fields, f.Field), append(positions, f.cell)
	}
	return fields, positions, err
}
