package command

import (
	"math"
	"runtime/debug"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Windows lets the steps of a command's input look ahead, aggregate over rows, and count within keys.
type Windows struct {
	Keys []syntax.Expr
	// Run takes the batches that read gives through the stages.
	Run func(run *WindowRun, read func(Visitor) error, visit Visitor) error
}

// WindowRun is what Windows.Run works with.
type WindowRun struct {
	Stages []*expr.Stage
	Pool   *stream.Pool
	Memory int
	TmpDir string
	// KeepTurn is the workers' KeepTurn for a task that visits one batch.
	KeepTurn bool

	input *Input
}

// Storage returns the layout in which the rows of a stage are held, and what to hold of a batch: only the fields in use.
func (r *WindowRun) Storage(stage *expr.Stage) (*stream.Layout, func(*column.Batch) *column.Batch) {
	table, untyped := r.input.Table, r.input.call.Env.Untyped()
	if stage.Needs == nil {
		whole := func(b *column.Batch) *column.Batch { return b }
		if stage.AreAsRead && table != nil && table.Layout.Tag == nil {
			return table.Layout, whole
		}
		return stream.TypedLayout(stage.Input, untyped), whole
	}
	fields := slices.Repeat(schema.Schema{{Type: schema.Of(untyped)}}, stage.Needs[len(stage.Needs)-1]+1)
	for _, i := range stage.Needs {
		if i < len(stage.Input) {
			fields[i] = stage.Input[i]
		}
	}
	return stream.TypedLayout(fields, untyped), func(b *column.Batch) *column.Batch {
		var nulls *column.Column
		return column.Computed(b.N, len(fields), func(ctx *column.Context, i int, rows []int32) *column.Column {
			if _, isNeeded := slices.BinarySearch(stage.Needs, i); isNeeded {
				return b.Select(ctx, rows).Column(ctx, i)
			}
			if nulls == nil {
				nulls = column.Repeat(ctx, untyped, value.Value{}, b.N)
			}
			return nulls.Gather(ctx, rows)
		})
	}
}

// TakesWindows reports whether Windows.Run computes the windows of these steps. A script needs that only to look ahead.
func (c *Call) TakesWindows(steps ...syntax.Step) bool {
	return c.Windows != nil && (!c.Pig || c.Windows.Keys != nil || c.Env.LooksAhead(steps...))
}

// compileSteps checks all the input's steps.
func (in *Input) compileSteps() (*expr.Steps, error) {
	if in.call.TakesWindows(in.parsed...) {
		return in.call.Env.WindowedSteps(in.parsed, in.schema, in.call.Windows.Keys)
	}
	return in.call.Env.Steps(in.parsed, in.schema)
}

// FinishWindows makes -g and --having steps of the input if they may have windows, so that those have the same keys.
// It reports whether any step has one. It is for an operator that does nothing but run the input's steps.
func (in *Input) FinishWindows() (bool, error) {
	c := in.call
	if c.TakesWindows(c.after...) && slices.ContainsFunc(c.after, func(step syntax.Step) bool { return c.Env.MayHaveWindows(step) }) {
		if err := in.Then(c.after...); err != nil {
			return false, err
		}
		c.after = nil
	}
	return in.steps.Stages != nil, nil
}

func (in *Input) runWindows(keepTurn bool, read func(Visitor) error, visit Visitor) error {
	c := in.call
	// The limit of a command that holds no rows would make the collector run without pause.
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64/2 {
		debug.SetMemoryLimit(limit + int64(c.Memory()/2))
	}
	return c.Windows.Run(&WindowRun{in.steps.Stages, in.Pool, c.Memory(), c.TmpDir, keepTurn, in}, read, visit)
}
