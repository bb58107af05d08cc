package pigjoin

import (
	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/io/stream"
)

// Cross is CROSS.
var Cross = command.Definition{
	Name:        "pigcross",
	Summary:     "make every combination of the rows of several inputs",
	Usage:       "FILE FILE...",
	Description: "Rows follow the first input, then the second, and so on.",
	Examples: []command.Example{
		{Comment: "every pair of hosts, once", Command: "pigcross -H --having 'left::host < right::host' hosts.tsv hosts.tsv"},
	},
	Spills:  true,
	NewSpec: func() command.Spec { return new(crossSpec) },
}

type crossSpec struct {
	alias option.PerInput[string]
}

func (spec *crossSpec) Declare(set *option.Set) {
	declareAlias(set, &spec.alias)
}

func (spec *crossSpec) Run(call *command.Call) error {
	j, err := newJoin(call, &spec.alias)
	if err != nil {
		return err
	}
	if err := j.startResult(); err != nil {
		return err
	}
	build, lists, fanOut := j.buildSides(), make([]*spill.Spool, len(j.sides)), 1
	for _, side := range build {
		list := spill.NewSpool(call.TmpDir, call.Memory()/2/len(build))
		err := j.sides[side].each(func(w *stream.Worker, b *column.Batch) error {
			rows := j.sides[side].pack(w.Context, b)
			return w.InOrder(func() error { return list.AddAll(rows) })
		})
		if err != nil {
			return err
		}
		lists[side], fanOut = list, min(fanOut*list.Len(), 1<<20)
	}
	// Each row of the first input is much work, so even a short one is shared out.
	const rowsPerTask = 8 * batchRows
	first := j.sides[j.probe]
	if first.input.Reader != nil {
		first.input.Reader.ShrinkBlocks(rowsPerTask / max(fanOut, 1))
	}
	return first.each(func(w *stream.Worker, b *column.Batch) error {
		e := j.emitter(w)
		packed := e.startProbing(b)
		for row := 0; row < b.N && e.err == nil && fanOut > 0; row++ {
			e.pickProbeRow(packed, row)
			e.addProduct(lists, build)
		}
		return e.endProbing()
	})
}
