package command

import (
	"io"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// Closer returns what gives rows of the schema fixed fields, with one for each key that can be found in the inputs.
// That takes a first reading of files whose schema is open, and a look at the start of such a pipe.
func (c *Call) Closer(s schema.Schema) (*rest.Closer, error) {
	var keys rest.Keys
	for i, in := range c.inputs {
		if !s.HasOpenPart() || !in.schema.HasOpenPart() && in.keySteps() == nil {
			continue
		}
		if in.lateKeys == nil || in.keySteps() != nil {
			in.lateKeys = new(rest.Keys)
			if err := in.findLateKeys(); err != nil {
				return nil, err
			}
		}
		keys.Merge(in.lateKeys, i)
	}
	return rest.NewCloser(s, &keys), nil
}

// NeedsOnly says that the operator reads no more than the first n rows.
func (in *Input) NeedsOnly(n int64) {
	if !in.HasSteps() {
		in.neededRows = n
	}
}

func (in *Input) findLateKeys() error {
	steps, err := in.shapingSteps(in.keySteps())
	if err != nil {
		return err
	}
	addKeys := func(keys *rest.Keys, ctx *column.Context, b *column.Batch) {
		runQuietly(ctx, steps, b, func(ctx *column.Context, b *column.Batch) { keys.AddFrom(ctx, b, steps.Schema) })
	}
	switch {
	case in.started:
		return nil
	case in.Size < 0:
		return in.peek(func(ctx *column.Context, b *column.Batch) { addKeys(in.lateKeys, ctx, b) })
	case slices.Contains(in.paths, "-"):
		in.suspend()
		start, _ := stream.Stdin.Seek(0, io.SeekCurrent) // a regular file can seek
		defer func() { _, _ = stream.Stdin.Seek(start, io.SeekStart) }()
	}
	again := &Source{plan: in.plan, paths: in.paths, where: in.where, Size: in.Size}
	if err := in.call.openFiles(again); err != nil {
		return err
	}
	var rows int64
	return again.each(in.call.LookAhead(in.Size), func(w *stream.Worker, b *column.Batch) error {
		var keys rest.Keys
		addKeys(&keys, w.Context, b)
		w.KeepTurn = true // a block may give several batches
		return w.InOrder(func() error {
			in.lateKeys.Merge(&keys, 0)
			rows += int64(b.N)
			if in.neededRows > 0 && rows >= in.neededRows {
				return stream.ErrEnough
			}
			return nil
		})
	})
}

// namesAllKeys reports whether the command is pigload, and writes a header. It can't know whether the next command
// writes CSV, which must get every key of a file.
func (c *Call) namesAllKeys() bool {
	if c.definition.Role != Loader || c.definition.TakesAnyKeys {
		return false
	}
	f, _ := c.Options.Write.Format(c.Options.outputPath()) // a wrong one has been refused
	return f == nil || !f.TakesAnyKeys
}
