// Package pigfilter holds the operators that take a row at a time:
// filter, foreach, limit, sample, split, union and stream.
package pigfilter

import (
	"fmt"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/syntax"
)

// Filter is FILTER and ASSERT.
var Filter = command.Definition{
	Name:        "pigfilter",
	Summary:     "keep the rows for which a condition holds",
	Usage:       "COND [FILE...]",
	Description: "Rows keep their order and their bytes. A row whose condition is null is dropped.",
	Examples: []command.Example{
		{Comment: "failed requests of an access log", Command: `pigfilter -w '$8 >= 500' access.log`},
		{Comment: "fields by name, from CSV into JSON Lines", Command: `pigfilter 'total > 100 AND city ~ "^L"' orders.csv -o large.jsonl`},
		{Comment: "the largest orders of each city", Command: `pigfilter --by city 'total == MAX(total)' orders.csv`},
	},
	NewSpec: func() command.Spec { return new(filterSpec) },
}

type filterSpec struct {
	assert  *string
	windows windowOptions
}

func (spec *filterSpec) Declare(set *option.Set) {
	option.Optional(set.String, &spec.assert, "assert", "fail with `MESSAGE` at the first row for which COND does not hold")
	spec.windows.declare(set)
}

func (spec *filterSpec) Run(call *command.Call) error {
	parsed, err := command.ParseArgument(call, "COND", syntax.ParseExpr)
	if err != nil {
		return err
	}
	in, err := spec.windows.open(call)
	if err != nil {
		return err
	}
	if spec.assert != nil && spec.windows.by != nil {
		return command.Usagef("--assert and --by cannot go together")
	}
	if spec.assert == nil && call.TakesWindows(&syntax.Filter{Cond: parsed}) && (spec.windows.by != nil || call.Env.MayHaveWindows(parsed)) {
		return spec.windows.filter(call, in, parsed)
	}
	cond, err := call.Env.Condition(parsed, in.Schema)
	if err != nil {
		return err
	}
	out, err := call.OutputOf(in)
	if err != nil {
		return err
	}
	if spec.assert == nil {
		in.WillFilter(parsed)
	}
	return in.Each(func(w *stream.Worker, b *column.Batch) error {
		kept := cond.Select(w.Context, b)
		if spec.assert != nil && len(kept) < b.N {
			return violation(w, b, kept, in, *spec.assert, parsed)
		}
		return out.Write(w, b.Filter(w.Context, kept))
	})
}

// violation describes the first row of b that is not among those kept.
func violation(w *stream.Worker, b *column.Batch, kept []int32, in *command.Input, message string, cond syntax.Expr) error {
	row := 0
	for row < len(kept) && int(kept[row]) == row {
		row++
	}
	if message == "" {
		message = syntax.String(cond)
	}
	bad := b.Slice(w.Context, row, row+1)
	text := value.AppendPig(nil, bad.Tuples(w.Context, in.Schema)[0])
	return fmt.Errorf("assertion violated: %s: the row is %s%s", message, column.Excerpt(string(text)), bad.Column(w.Context, 0).Where(0))
}
