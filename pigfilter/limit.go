package pigfilter

import (
	"fmt"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/syntax"
)

// Limit is LIMIT.
var Limit = command.Definition{
	Name:        "piglimit",
	Summary:     "keep the first rows",
	Usage:       "N [FILE...]",
	Description: "N counts rows over all files; a header is not a row. No more input is read than is needed.",
	Examples: []command.Example{
		{Comment: "the header and three rows", Command: "piglimit -H 3 requests.tsv"},
		{Comment: "the first failed request", Command: `piglimit -w --where '$8 >= 500' 1 access.log`},
		{Comment: "the two largest orders of each city", Command: `pigsort 'total DESC' orders.csv | piglimit 2 --by city`},
	},
	NewSpec: func() command.Spec { return new(limitSpec) },
}

type limitSpec struct {
	giving  *string
	windows windowOptions
}

func (spec *limitSpec) Declare(set *option.Set) {
	option.Optional(set.String, &spec.windows.by, "by", "keep the first N rows that have each value of `KEYS`")
	option.Optional(set.String, &spec.giving, "giving", "take only rows of which `STEPS` make something, as ILLUSTRATE does: 'GENERATE items; FILTER cond'")
}

func (spec *limitSpec) Run(call *command.Call) error {
	text, err := call.Argument("N")
	if err != nil {
		return err
	}
	wanted, err := call.RowCount(text)
	if err != nil {
		return err
	}
	if spec.windows.by != nil {
		return spec.runByKey(call, wanted)
	}
	in, err := call.Input()
	if err != nil {
		return err
	}
	var giving *expr.Steps
	if spec.giving != nil {
		steps, err := command.Parse(call, *spec.giving, syntax.ParseSteps)
		if err == nil {
			giving, err = call.Env.Steps(steps, in.Schema)
		}
		if err != nil {
			return err
		}
	}
	if giving == nil {
		in.NeedsOnly(max(wanted, 1))
	}
	out, err := call.OutputOf(in)
	if err != nil || wanted == 0 {
		return err
	}
	var rows stream.RowCounter
	return in.Each(func(w *stream.Worker, b *column.Batch) error {
		if giving != nil {
			kept, err := giving.Sources(w.Context, b)
			if err != nil || len(kept) == 0 {
				return err
			}
			b = b.Filter(w.Context, kept)
		}
		first, err := rows.Take(w, b.N)
		if err == nil {
			err = out.Write(w, b.Slice(w.Context, 0, int(min(max(wanted-first, 0), int64(b.N)))))
		}
		if err == nil && first+int64(b.N) >= wanted {
			return stream.ErrEnough
		}
		return err
	})
}

// runByKey keeps the rows whose number within their key is low enough.
func (spec *limitSpec) runByKey(call *command.Call, wanted int64) error {
	if spec.giving != nil {
		return command.Usagef("--giving and --by cannot go together")
	}
	cond, err := syntax.ParseExpr(fmt.Sprintf("ROW_NUMBER() <= %dL", wanted), call.Dialect)
	if err != nil {
		return err
	}
	in, err := spec.windows.open(call)
	if err != nil {
		return err
	}
	return spec.windows.filter(call, in, cond)
}
