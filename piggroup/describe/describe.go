// Package describe is pigdescribe, which sums up each field of its input in one pass.
//
// Each worker counts a field's values in a hash table (tally.go), which goes to the external sorter when memory is
// short and at the end. The type, the extremes and the mean are then worked out once for each different value (summary.go).
// A field that proves to have more than mostExact values gives up its tables: its rows go straight into the summary,
// a HyperLogLog sketch counts them, and a sample of the rows finds the commonest (result.go).
// None of these depends on how the rows were shared out, so neither do the estimates.
package describe

import (
	"fmt"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// Command is pigdescribe.
var Command = &command.Definition{
	Name:    "pigdescribe",
	Summary: "show what each field holds",
	Usage:   "[FILE...]",
	Description: `Finds the input's format as pigload does, and writes a row for each field: field, type, nulls, distinct,
min, max, mean and commonest. The type is the declared one, or else the narrowest that fits every value.
Among numbers, times or booleans, a placeholder such as NA counts as null. Other commands take it for
text, as in IS NULL and COUNT, unless --null names it. For a field of more than 100,000 different values,
distinct and commonest are estimates, and a note on standard error says so.`,
	Examples: []command.Example{
		{Comment: "a first look at a file", Command: "pigdescribe orders.csv"},
		{Comment: "the fields that have gaps", Command: "pigdescribe --having 'nulls > 0' events.jsonl"},
		{Comment: "only some of the rows", Command: "pigdescribe --where 'status >= 500' access.log"},
	},
	Spills:       true,
	Role:         command.Loader,
	TakesAnyKeys: true,
	NewSpec:      func() command.Spec { return new(describeSpec) },
}

type describeSpec struct{}

func (*describeSpec) Declare(*option.Set) {}

func (*describeSpec) Run(call *command.Call) error {
	if call.Options.Blanks {
		call.InputDefaults.Read.From = "plain"
	}
	in, err := call.Input()
	if err != nil {
		return err
	}
	call.Options.Typed = call.Options.Typed || call.Options.Blanks && !call.Options.Header // the results have names all the same
	results := resultSchema(call.Env.Untyped())
	out, err := call.Output(results)
	if err != nil {
		return err
	}
	workers := len(call.Pool.Workers)
	sorter := spill.NewSorter(spill.Options{Memory: call.Memory() / 2, Workers: workers, Dir: call.TmpDir})
	defer sorter.Close()
	// A table may take twice its size while it grows.
	s := newScan(in.Schema, sorter, workers, call.Memory()/4/workers)
	defer s.free()
	if err := in.Each(s.add); err != nil {
		return err
	}
	if err := call.Pool.Each(workers, func(w *stream.Worker, i int) error { return s.flush(w, &s.workers[i]) }); err != nil {
		return err
	}
	fields, err := s.finish()
	if err != nil {
		return err
	}
	err = call.Pool.Each(min(len(fields), 1), func(w *stream.Worker, _ int) error {
		rows := make([]value.Value, len(fields))
		for i, f := range fields {
			rows[i] = f.row(s.rows, call.Env.Untyped())
		}
		return out.Write(w, column.FromTuples(rows, results, call.Env.Untyped()))
	})
	if err != nil {
		return err
	}
	call.Note(noteOn(fields, func(f *field) bool { return f.isEstimated.Load() }, "distinct and commonest are estimates for %s"))
	call.Note(noteOn(fields, (*field).hasUnsettledDates, "min and max are left out for %s, as nothing settles day against month: give --dates dmy|mdy"))
	return nil
}

func resultSchema(untyped schema.Kind) schema.Schema {
	fields := schema.Schema{{Name: "field", Type: schema.Of(schema.Chararray)}, {Name: "type", Type: schema.Of(schema.Chararray)}}
	for _, name := range []string{"nulls", "distinct", "min", "max", "mean", "commonest"} {
		fields = append(fields, schema.Field{Name: name, Type: schema.Of(untyped)})
	}
	return fields
}

// noteOn names the fields that pass a test, or returns "" if there are none.
func noteOn(fields []*field, applies func(*field) bool, format string) string {
	var names []string
	for _, f := range fields {
		if applies(f) {
			names = append(names, f.name)
		}
	}
	if names == nil {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(names, ", "))
}
