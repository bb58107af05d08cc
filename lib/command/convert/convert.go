// Package convert holds pigload and pigstore: the commands that only read a format, and only write one.
package convert

import (
	"cmp"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/io/format"
)

// Load is LOAD.
var Load = command.Definition{
	Name:    "pigload",
	Summary: "read CSV, JSON, a log, Parquet or another format as a typed stream (LOAD)",
	Usage:   "[FILE...]",
	Description: `Every command reads these formats. pigload does only that, and always looks for one.
The format comes from --format, the file's extension (also under compression), or else its content.
tsv and csv have a header, and later files are matched to the first by name. A csv's delimiter may be , ; tab or |.
combined gives ip, ident, user, time, method, url, protocol, status, bytes, referer, agent, extra, vhost, forwarded.
syslog gives time, host, program, pid, message, facility, severity, msgid, data. lines gives line.`,
	Examples: []command.Example{
		{Comment: "look at a CSV export", Command: `pigload orders.csv --to table`},
		{Comment: "pick and type keys of JSON Lines", Command: `pigload --as 'level, req.path, ms:int' events.jsonl --to tsv`},
		{Comment: "convert a log", Command: `pigload access.log -o access.jsonl`},
	},
	Role:    command.Loader,
	NewSpec: func() command.Spec { return new(loadSpec) },
}

type loadSpec struct {
	format, using string
	noHeader      bool
}

func (spec *loadSpec) Declare(set *option.Set) {
	set.String(&spec.format, "format f", "as for --from, the input's `FORMAT`: "+format.ReadableNames())
	set.Bool(&spec.noHeader, "no-header", "the first row of tsv or csv is data")
	set.String(&spec.using, "using", "read with `LOADER`, as for --load")
}

func (spec *loadSpec) Run(call *command.Call) error {
	call.InputDefaults.Read.From, call.InputDefaults.Load, call.Options.NoHeader = spec.format, spec.using, spec.noHeader
	return copyRows(call)
}

// Store is STORE and DUMP.
var Store = command.Definition{
	Name:    "pigstore",
	Summary: "write a stream as TSV, CSV, JSON, a table or a bar chart (STORE, DUMP)",
	Usage:   "[FILE...]",
	Description: `Every command writes these formats, with --to or -o. pigstore does only that.
The format comes from --format or the name of the file that is written, and is otherwise tsv.
A header is written when the fields have names. bars draws the last field that holds numbers.
table and bars show control characters as escapes, so that data can't drive the terminal.`,
	Examples: []command.Example{
		{Comment: "look at a CSV file", Command: `pigstore --format table orders.csv`},
		{Comment: "chart a count", Command: `piggroup city -g 'city, COUNT(*)' orders.csv | pigstore --format bars`},
		{Comment: "convert and compress", Command: `pigstore -o orders.jsonl.gz orders.csv`},
	},
	Role:    command.Storer,
	NewSpec: func() command.Spec { return new(storeSpec) },
}

type storeSpec struct {
	format, using string
	noHeader      bool
}

func (spec *storeSpec) Declare(set *option.Set) {
	set.String(&spec.format, "format f", "as for --to, the output's `FORMAT`: "+format.WritableNames())
	set.Bool(&spec.noHeader, "no-header", "write no line of names")
	set.String(&spec.using, "using", "write with `STORER`, as for --store")
}

func (spec *storeSpec) Run(call *command.Call) error {
	o := &call.Options
	o.Write.To, o.Store, o.NoHeader = cmp.Or(o.Write.To, spec.format), cmp.Or(o.Store, spec.using), spec.noHeader
	if err := o.CheckOutputName(); err != nil {
		return err // before any input is waited for
	}
	return copyRows(call)
}

func copyRows(call *command.Call) error {
	in, err := call.Input()
	if err != nil {
		return err
	}
	out, err := call.Output(in.Schema)
	if err != nil {
		return err
	}
	return out.Copy(in)
}
