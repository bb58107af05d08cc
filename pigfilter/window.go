package pigfilter

import (
	"cmp"
	"maps"
	"slices"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/syntax"
)

// Windows are computed in passes, each of which takes the rows in order and gives them on with its results attached.
// A running pass (window_running.go) streams. One for NEXT or for aggregates (window_total.go) holds the rows
// (window_held.go). A pass whose state outgrows the budget sorts the rows by key, and then back (window_sorted.go).

// windowOptions is --by.
type windowOptions struct{ by *string }

func (o *windowOptions) declare(set *option.Set) {
	option.Optional(set.String, &o.by, "by", "PREV, RUNNING_SUM, SUM and their like count within the rows that have equal `KEYS`")
}

// open opens the call's input, whose steps may then have windows.
func (o *windowOptions) open(call *command.Call) (*command.Input, error) {
	call.Windows = &command.Windows{Run: runWindows}
	if o.by != nil {
		keys, err := command.Parse(call, *o.by, syntax.ParseExprs)
		if err != nil {
			return nil, err
		}
		call.Windows.Keys = keys
	}
	return call.Input()
}

// finish comes after the input's last step.
func (o *windowOptions) finish(in *command.Input) error {
	hasWindows, err := in.FinishWindows()
	if err == nil && o.by != nil && !hasWindows {
		return command.Usagef("--by needs a function that looks at other rows, such as PREV, ROW_NUMBER or SUM; for one row of each key, use piggroup")
	}
	return err
}

// filter writes the rows for which a condition with windows holds.
func (o *windowOptions) filter(call *command.Call, in *command.Input, cond syntax.Expr) error {
	if err := in.Then(&syntax.Filter{Cond: cond}); err != nil {
		return err
	}
	if err := o.finish(in); err != nil {
		return err
	}
	out, err := call.OutputOf(in)
	if err != nil {
		return err
	}
	return in.Each(out.Write)
}

// rowSource calls a visitor with all its batches, as Input.Each does.
type rowSource = func(command.Visitor) error

// pass computes some windows of a stage that are of one kind, and do not depend on each other.
type pass struct {
	*command.WindowRun
	keys    []*expr.Expr
	windows []*expr.Window
	// storage is the layout in which the stage's rows are held.
	storage *stream.Layout
	// narrow returns what is held of a batch.
	narrow func(*column.Batch) *column.Batch
	// places is the number of columns that a batch may have attached.
	places int
	memory int
}

func runWindows(run *command.WindowRun, read rowSource, visit command.Visitor) error {
	places, passes := 0, 0
	for _, stage := range run.Stages {
		places += len(stage.Windows)
	}
	for _, stage := range run.Stages[1:] {
		passes += len(groupWindows(stage.Windows))
	}
	for _, stage := range run.Stages {
		for _, windows := range groupWindows(stage.Windows) {
			storage, narrow := run.Storage(stage)
			p := &pass{run, stage.Keys, windows, storage, narrow, places, run.Memory / passes}
			read = p.over(read)
		}
		read = withSteps(stage.Steps, read)
	}
	return read(visit)
}

// groupWindows returns the windows of each pass, in the order of the passes.
func groupWindows(windows []*expr.Window) (passes [][]*expr.Window) {
	type passKey struct{ level, kind int }
	groups := map[passKey][]*expr.Window{}
	for i, w := range windows {
		key := passKey{level: w.Level}
		switch {
		case w.Func != nil && !w.Func.Reversed:
			key.kind = 1 // after the others, so that its results need not be held
		case w.Func != nil:
			key.kind = -1
		case w.Aggregate != nil && w.Aggregate.Distinct:
			key.kind = -2 - i // each sorts the rows in its own way
		}
		groups[key] = append(groups[key], w)
	}
	byOrder := func(a, b passKey) int { return cmp.Or(a.level-b.level, a.kind-b.kind) }
	for _, key := range slices.SortedFunc(maps.Keys(groups), byOrder) {
		passes = append(passes, groups[key])
	}
	return passes
}

func withSteps(steps *expr.Steps, read rowSource) rowSource {
	return func(visit command.Visitor) error {
		return read(func(w *stream.Worker, b *column.Batch) error {
			return steps.Run(w.Context, b, func(b *column.Batch) error { return visit(w, b) })
		})
	}
}

// over returns the rows of read with the pass's results attached.
func (p *pass) over(read rowSource) rowSource {
	first := p.windows[0]
	switch {
	case first.Aggregate != nil:
		return func(visit command.Visitor) error { return p.total(read, visit) }
	case first.Func == nil:
		return func(visit command.Visitor) error {
			return read(func(w *stream.Worker, b *column.Batch) error {
				return visit(w, p.attach(w.Context, b, p.args(w.Context, b)))
			})
		}
	case first.Func.Reversed:
		p.memory /= 3
		return func(visit command.Visitor) error { return p.lookAhead(read, visit) }
	}
	return p.running(read)
}

func (p *pass) args(ctx *column.Context, b *column.Batch) []*column.Column {
	args := make([]*column.Column, len(p.windows))
	for i, w := range p.windows {
		args[i] = w.Arg(ctx, b)
	}
	return args
}

// attached returns the columns that earlier passes have attached to b.
func (p *pass) attached(ctx *column.Context, b *column.Batch) []*column.Column {
	columns := make([]*column.Column, p.places)
	for place := range columns {
		columns[place] = b.Attached(ctx, place)
	}
	return columns
}

// attach adds a result for each window to b.
func (p *pass) attach(ctx *column.Context, b *column.Batch, results []*column.Column) *column.Batch {
	columns := p.attached(ctx, b)
	for i, w := range p.windows {
		columns[w.Place] = results[i]
	}
	b.Attach(columns)
	return b
}

// hashKeys returns each row's key, or nil if there is no --by.
func (p *pass) hashKeys(ctx *column.Context, b *column.Batch) []string {
	if len(p.keys) == 0 {
		return nil
	}
	return hash.Keys(ctx, expr.Fields(p.keys).Types(), expr.EvalAll(ctx, p.keys, b))
}

// stateLimit is the memory for the keys and their states. Tables need up to three times their size while they grow.
func (p *pass) stateLimit() int { return min(p.memory/4, hash.MaxBytes/2) }

func (p *pass) newSorter(group func(key string) int) *spill.Sorter {
	return spill.NewSorter(spill.Options{Memory: p.memory * 2 / 5, Workers: len(p.Pool.Workers), Dir: p.TmpDir, Group: group})
}

// oneShard hashes keys ahead of the in-order step that looks them up.
var oneShard = hash.NewShards(1)

// keyTable numbers the keys of a pass. Without --by, all rows have key 0.
type keyTable struct{ hash.Table }

// hashedKeys is a batch's keys before and after they are numbered.
type hashedKeys struct {
	hashed *hash.Hashed
	ids    []uint32
}

func hashAhead(ctx *column.Context, keys []string, n int) hashedKeys {
	k := hashedKeys{ids: aggregate.Groups(ctx, n)}
	if keys == nil {
		clear(k.ids)
	} else {
		k.hashed = oneShard.Hash(ctx, keys)
	}
	return k
}

// number sets the ids, and returns how many keys there are.
func (t *keyTable) number(k hashedKeys) int {
	if k.hashed != nil {
		t.InsertShard(k.hashed, 0, k.ids)
	}
	return max(t.Len(), 1)
}
