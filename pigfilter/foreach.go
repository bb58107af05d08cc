package pigfilter

import (
	"errors"
	"strconv"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Foreach is FOREACH.
var Foreach = command.Definition{
	Name:    "pigforeach",
	Summary: "pick, compute and flatten fields",
	Usage:   "'EXPR [AS NAME], ...' | '{ BLOCK }' | --set 'NAME = EXPR' [FILE...]",
	Description: "FLATTEN(bag) gives a row for each item. A block may FILTER, ORDER, LIMIT\n" +
		"and DISTINCT bags before its GENERATE. An aggregate of a field, such as SUM(x),\n" +
		"is that of all rows, or of those with the same --by. Rows keep their order.",
	Examples: []command.Example{
		{Comment: "the seventh and the last field of a log", Command: `pigforeach -w '$6, $NF' access.log`},
		{Comment: "compute and name fields", Command: `pigforeach 'req.path, ms / 1000 AS seconds' events.jsonl`},
		{Comment: "change one field and keep the others", Command: `pigforeach --set 'total = total * 2' orders.csv --to csv`},
		{Comment: "number each city's orders, and give each one's share", Command: `pigforeach --by city 'city, ROW_NUMBER() AS n, total / SUM(total) AS share' orders.csv`},
	},
	NewSpec: func() command.Spec { return new(foreachSpec) },
}

type foreachSpec struct {
	assignments []string
	windows     windowOptions
}

func (spec *foreachSpec) Declare(set *option.Set) {
	set.Strings(&spec.assignments, "set", "with `'NAME = EXPR'`, change that field or add it at the end; NAME may be $2")
	spec.windows.declare(set)
}

// stepMaker makes a step once the schema of the rows that reach it is known.
type stepMaker func(schema.Schema) (syntax.Step, error)

func (spec *foreachSpec) Run(call *command.Call) error {
	makers, err := spec.steps(call)
	if err != nil {
		return err
	}
	in, err := spec.windows.open(call)
	if err != nil {
		return err
	}
	for _, makeStep := range makers {
		step, err := makeStep(in.Schema)
		if err != nil {
			return err
		}
		if err := in.Then(step); err != nil {
			return err
		}
	}
	if err := spec.windows.finish(in); err != nil {
		return err
	}
	out, err := call.Output(in.Schema)
	if err != nil {
		return err
	}
	return in.Each(out.Write)
}

func (spec *foreachSpec) steps(call *command.Call) ([]stepMaker, error) {
	if len(spec.assignments) == 0 {
		items, err := command.ParseArgument(call, "EXPR", syntax.ParseGenerate)
		return []stepMaker{func(schema.Schema) (syntax.Step, error) { return items, nil }}, err
	}
	var makers []stepMaker
	for _, assignment := range spec.assignments {
		text, err := command.Code(assignment)
		if err != nil {
			return nil, err
		}
		name, x, err := syntax.ParseSet(text, call.Dialect)
		if err != nil {
			return nil, err
		}
		makers = append(makers, func(s schema.Schema) (syntax.Step, error) { return setField(s, name, x) })
	}
	return makers, nil
}

// setField returns the GENERATE that keeps every field but the one called name, which becomes x.
func setField(s schema.Schema, name string, x syntax.Expr) (syntax.Step, error) {
	pos := x.Position()
	at, err := s.Find(name, true)
	if position, notNumber := strconv.Atoi(strings.TrimPrefix(name, "$")); err != nil && name[0] == '$' && notNumber == nil {
		at, name, err = position, "", nil
	}
	if _, isNew := errors.AsType[*schema.UnknownNameError](err); err != nil && !isNew {
		return nil, command.Usagef("%w", err)
	}
	if at >= 0 && s.Rests() != nil && (at >= len(s) || s[at].Rest != schema.NoRest) {
		return nil, command.Usagef("--set cannot set $%d, as the rows' keys have no fixed positions there: give the field a name", at)
	}
	if at >= 0 && at < len(s) {
		name = s[at].Name
	}
	changed := &syntax.Item{Pos: pos, X: x}
	if name != "" {
		changed.As = schema.Schema{{Name: name}}
	}
	if at < 0 {
		return &syntax.Generate{Pos: pos, Items: []*syntax.Item{{Pos: pos, X: &syntax.Star{Pos: pos}}, changed}}, nil
	}
	if at > stream.MaxRow>>8 {
		return nil, command.Usagef("--set cannot reach as far as $%d", at)
	}
	generate := &syntax.Generate{Pos: pos}
	for i := range max(at+1, len(s)) {
		var kept syntax.Expr = &syntax.Index{Pos: pos, Index: i}
		if i < len(s) && s[i].Rest != schema.NoRest { // which only * and ranges reach
			kept = &syntax.Range{Pos: pos, From: kept, To: kept}
		}
		generate.Items = append(generate.Items, &syntax.Item{Pos: pos, X: kept})
	}
	generate.Items[at] = changed
	if !s.Known() {
		rest := &syntax.Range{Pos: pos, From: &syntax.Index{Pos: pos, Index: at + 1}}
		generate.Items = append(generate.Items, &syntax.Item{Pos: pos, X: rest})
	}
	return generate, nil
}
