package command

import (
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Sample shows visit the first rows of an input that has not been read, in the shape that its steps give them.
// It reports whether those are all the rows.
func (in *Input) Sample(visit func(*column.Context, *column.Batch)) (isWhole bool, err error) {
	steps, err := in.shapingSteps(in.parsed)
	if err != nil {
		return false, err
	}
	err = in.peek(func(ctx *column.Context, b *column.Batch) { runQuietly(ctx, steps, b, visit) })
	return in.AsStored && len(in.paths) == 1 && in.dataset == nil && in.Size >= 0 && in.Size <= stream.PeekBytes, err
}

func (in *Input) peek(visit func(*column.Context, *column.Batch)) error {
	const enough = 20_000
	switch {
	case in.Table != nil:
		return in.Table.Peek(in.neededRows, visit)
	case in.decoded != nil:
		return in.decoded.Peek(in.neededRows, visit)
	case !in.canReopen():
		return nil
	}
	again, rows := &Source{plan: in.plan, paths: in.paths, where: in.where, Size: in.Size}, 0
	if err := in.call.openFiles(again); err != nil {
		return err
	}
	return again.each(stream.NewPool(1, false, nil), func(w *stream.Worker, b *column.Batch) error {
		visit(w.Context, b.Slice(w.Context, 0, min(b.N, enough-rows)))
		rows += b.N
		if rows >= enough {
			return stream.ErrEnough
		}
		return nil
	})
}

// shapingSteps compiles some of the input's steps afresh, so that a look ahead shares no state with the reading
// that counts. Filters change no row's shape, and are left out.
func (in *Input) shapingSteps(parsed []syntax.Step) (*expr.Steps, error) {
	withoutWindows := func(x syntax.Expr) syntax.Expr {
		if call, ok := x.(*syntax.Call); ok && in.call.Env.MayHaveWindows(call) {
			return &syntax.Literal{Pos: call.Pos, Kind: schema.Null, Text: "null"}
		}
		return nil
	}
	var steps []syntax.Step
	for _, step := range parsed {
		if _, isFilter := step.(*syntax.Filter); !isFilter {
			steps = append(steps, step)
		}
	}
	compiled, err := in.call.Env.Steps(steps, in.schema)
	if err == nil {
		return compiled, nil
	}
	for i, step := range steps { // a window needs the other rows, and makes no keys
		steps[i] = syntax.Rewrite(step, withoutWindows)
	}
	return in.call.Env.Steps(steps, in.schema)
}

// keySteps returns the steps up to the last that may change a row's late keys.
func (in *Input) keySteps() []syntax.Step {
	for i, step := range slices.Backward(in.parsed) {
		if _, ok := step.(*expr.Transform); ok {
			return in.parsed[:i+1]
		}
	}
	return nil
}

// runQuietly leaves a fault to the reading that counts, which knows its place.
func runQuietly(ctx *column.Context, steps *expr.Steps, b *column.Batch, visit func(*column.Context, *column.Batch)) {
	ctx.Lenient = true
	_ = steps.Run(ctx, b, func(b *column.Batch) error {
		visit(ctx, b)
		return nil
	})
}
