package pigfilter

import (
	"pigpipe/lib/column"
	"pigpipe/lib/command"
	"pigpipe/lib/stream"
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
	},
	Run: limit,
}

func limit(call *command.Call) error {
	text, err := call.Argument("N")
	if err != nil {
		return err
	}
	left, err := call.RowCount(text)
	if err != nil {
		return err
	}
	in, err := call.Input()
	if err != nil {
		return err
	}
	out, err := call.OutputOf(in)
	if err != nil || left == 0 {
		return err
	}
	return in.Each(func(w *stream.Worker, b *column.Batch) error {
		var taken int64
		var last bool
		err := w.InOrder(func() error {
			taken = min(left, int64(b.N))
			left -= taken
			last = left == 0
			return nil
		})
		if err == nil {
			err = out.Write(w, b.Slice(w.Context, 0, int(taken)))
		}
		if err == nil && last {
			return stream.ErrEnough
		}
		return err
	})
}
