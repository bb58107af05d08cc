package pigfilter

import (
	"cmp"
	"slices"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/lang/syntax"
)

// Foreach is FOREACH.
var Foreach = command.Definition{
	Name:    "pigforeach",
	Summary: "pick, compute and flatten fields",
	Usage:   "'EXPR [AS NAME], ...' | '{ BLOCK }' | --set 'NAME = EXPR' | --drop NAMES ... [FILE...]",
	Description: "FLATTEN(bag) gives a row for each item. A block may FILTER, ORDER, LIMIT\n" +
		"and DISTINCT bags before its GENERATE. An aggregate of a field, such as SUM(x),\n" +
		"is that of all rows, or of those with the same --by. Rows keep their order.\n" +
		"--set, --drop, --keep, --rename, --first, --flatten and --unpivot change the row,\n" +
		"stand in place of EXPR, and apply in the order in which they are given.",
	Examples: []command.Example{
		{Comment: "the seventh and the last field of a log", Command: `pigforeach -w '$6, $NF' access.log`},
		{Comment: "compute and name fields", Command: `pigforeach 'req.path, ms / 1000 AS seconds' events.jsonl`},
		{Comment: "change one field and keep the others", Command: `pigforeach --set 'total = total * 2' orders.csv --to csv`},
		{Comment: "drop and rename columns", Command: `pigforeach --drop id --rename 'total AS amount' orders.csv`},
		{Comment: "nested JSON as CSV", Command: `pigforeach --flatten events.jsonl --to csv`},
		{Comment: "number each city's orders, and give each one's share", Command: `pigforeach --by city 'city, ROW_NUMBER() AS n, total / SUM(total) AS share' orders.csv`},
	},
	NewSpec: func() command.Spec { return new(foreachSpec) },
}

type foreachSpec struct {
	// edits are the options that change the row, in the order in which they were given.
	edits   []editOption
	into    string
	windows windowOptions
}

type editOption struct{ name, text string }

// editValue is the flag.Value of such an option.
type editValue struct {
	spec *foreachSpec
	name string
}

func (v editValue) String() string   { return "" }
func (v editValue) IsBoolFlag() bool { return v.name == "flatten" }

func (v editValue) Set(text string) error {
	if !v.IsBoolFlag() || text != "false" {
		v.spec.edits = append(v.spec.edits, editOption{v.name, text})
	}
	return nil
}

func (spec *foreachSpec) Declare(set *option.Set) {
	declare := func(name, usage string) { set.Var(editValue{spec, name}, name, usage) }
	declare("set", "with `'NAME = EXPR, ...'`, change that field or add it at the end; NAME may be $2 or user.mail")
	declare("drop", "leave out the fields `NAMES`, such as 'id, tmp_*, a..c'")
	declare("keep", "leave out all fields but `NAMES`")
	declare("rename", "rename fields, with `'OLD AS NEW, ...'` or 'tmp_* AS *'")
	declare("first", "move the fields `NAMES` to the front")
	declare("flatten", "make a field of each member of a nested object, such as user.mail")
	declare("unpivot", "make a row of each of the fields `NAMES`, with its name and its value")
	set.String(&spec.into, "into", "call --unpivot's two fields `'NAME, VALUE'`, not name and value")
	spec.windows.declare(set)
}

func (spec *foreachSpec) Run(call *command.Call) error {
	edits, err := spec.parseEdits(call)
	if err != nil {
		return err
	}
	in, err := spec.windows.open(call)
	if err != nil {
		return err
	}
	e := &editor{call: call, in: in}
	for _, apply := range edits {
		if err := apply(e); err != nil {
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
	if err := in.Each(out.Write); err != nil {
		return err
	}
	return e.checkLateNames()
}

func (spec *foreachSpec) parseEdits(call *command.Call) ([]edit, error) {
	unpivots := slices.ContainsFunc(spec.edits, func(o editOption) bool { return o.name == "unpivot" })
	switch {
	case unpivots:
	case spec.into != "" && call.Options.Store == "":
		return nil, command.Usagef("--into names the fields of --unpivot, which is missing")
	default:
		call.Options.Into = spec.into // the common option of that name, which goes with --store
	}
	if len(spec.edits) == 0 {
		items, err := command.ParseArgument(call, "EXPR", syntax.ParseGenerate)
		return []edit{func(e *editor) error { return e.in.Then(items) }}, err
	}
	edits := make([]edit, len(spec.edits))
	for i, o := range spec.edits {
		text, err := command.Code(o.text)
		if err != nil {
			return nil, err
		}
		edits[i], err = spec.parseEdit(call, o.name, text)
		if err != nil {
			return nil, err
		}
	}
	return edits, nil
}

func (spec *foreachSpec) parseEdit(call *command.Call, name, text string) (edit, error) {
	switch name {
	case "set":
		assignments, err := syntax.ParseSet(text, call.Dialect)
		return func(e *editor) error { return e.set(assignments) }, err
	case "rename":
		list, err := parseRenamings(text)
		return func(e *editor) error { return e.rename(list) }, err
	case "flatten":
		return (*editor).flatten, nil
	}
	names, err := parseNames(name, text)
	switch {
	case name == "drop" || err != nil:
		return func(e *editor) error { return e.drop(names) }, err
	case name == "keep":
		return func(e *editor) error { return e.keepOnly(names) }, nil
	case name == "first":
		return func(e *editor) error { return e.first(names) }, nil
	}
	into, err := parseNames("into", cmp.Or(spec.into, "name, value"))
	if len(into) != 2 {
		err = command.Usagef("--into takes two names, as in 'status, n'")
	}
	return func(e *editor) error { return e.unpivot(names, into) }, err
}
