package command

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Visitor takes one batch of rows.
type Visitor = stream.Visitor

// Input is one relation that a command reads, as it is after --where and --map.
type Input struct {
	Schema schema.Schema
	*Source
	// Pool reads the source. It is the call's, unless two inputs are to be read at once.
	Pool *stream.Pool

	call   *Call
	parsed []syntax.Step
	steps  *expr.Steps
	rows   atomic.Int64 // read so far
	// laterFilter is the operator's own, if it has called WillFilter.
	laterFilter *syntax.Filter
	demand      *expr.Demand
	// afterReading, if set, is called when Each ends.
	afterReading func()
}

// Input opens the operands, or standard input, as one relation.
func (c *Call) Input() (*Input, error) {
	plans, err := c.planInputs(1)
	if err != nil {
		return nil, err
	}
	return c.open(0, c.Files(), plans[0])
}

// EmptyInput returns what Input would for no bytes at all.
func (c *Call) EmptyInput() (*Input, error) {
	plans, err := c.planInputs(1)
	if err != nil {
		return nil, err
	}
	source, err := c.openSource(nil, plans[0])
	if err != nil {
		return nil, err
	}
	return c.add(source)
}

// IsSilentUntil waits for the first byte of the input, if that is standard input, and reports whether none has come by then.
func (c *Call) IsSilentUntil(deadline time.Time) bool {
	return c.Files()[0] == "-" && !stream.Readable(c.Stdin, time.Until(deadline)+time.Millisecond)
}

// Files returns the operands, or "-" if there are none.
func (c *Call) Files() []string {
	c.readsStdin = len(c.Operands) == 0 || slices.Contains(c.Operands, "-")
	if len(c.Operands) == 0 {
		return []string{"-"}
	}
	return c.Operands
}

// mostOpenInputs is how many inputs may wait with a descriptor and a decompressor each. More are opened again in their turn.
const mostOpenInputs = 3

// Inputs opens each operand as a relation of its own. There must be at least the given number.
func (c *Call) Inputs(least int) ([]*Input, error) {
	files := c.Files()
	if len(files) < least {
		return nil, Usagef("%d inputs are needed, of which one may be - for standard input; usage: %s %s", least, c.definition.Name, c.definition.Usage)
	}
	first := slices.Index(files, "-")
	if first >= 0 && slices.Contains(files[first+1:], "-") {
		return nil, Usagef("standard input can be only one of the inputs")
	}
	plans, err := c.planInputs(len(files))
	if err != nil {
		return nil, err
	}
	inputs := make([]*Input, len(files))
	for i := range inputs {
		inputs[i], err = c.open(i, files[i:i+1], plans[i])
		if err != nil {
			return nil, err
		}
		if len(files) > mostOpenInputs && inputs[i].canReopen() {
			inputs[i].suspend()
		}
	}
	return inputs, nil
}

// open returns the input that has the given place among the call's. A second run of the command finds its source open.
func (c *Call) open(place int, operands []string, plan inputPlan) (*Input, error) {
	if place == len(c.sources) {
		source, err := c.openSource(operands, plan)
		if err != nil {
			return nil, err
		}
		c.sources = append(c.sources, source)
	}
	return c.add(c.sources[place])
}

func (c *Call) add(source *Source) (*Input, error) {
	in := &Input{Schema: source.schema, Source: source, Pool: c.Pool, call: c}
	c.inputs = append(c.inputs, in)
	c.Env.Settings.IsLive = c.Env.Settings.IsLive || in.Size < 0 && !c.Pig && c.Options.Now == 0
	c.progress.expect(in.Size)
	c.watchInput(in)
	return in, in.addOwnSteps()
}

// addOwnSteps adds the steps that the input's options ask for.
func (in *Input) addOwnSteps() error {
	fit, err := in.call.fitToScript(in.Source)
	if err != nil {
		return err
	}
	if in.plan.Null != "" {
		step, err := nullPart.Get()
		if err != nil {
			return err
		}
		fit = slices.Insert(fit, 0, step(in.schema, strings.Split(in.plan.Null, ",")))
	}
	return in.Then(append(fit, in.plan.steps...)...)
}

// Then adds row steps to the input.
func (in *Input) Then(steps ...syntax.Step) (err error) {
	in.parsed = append(in.parsed, steps...)
	in.steps, err = in.compileSteps()
	if err == nil {
		in.Schema = in.steps.Schema
	}
	return in.Blame(err)
}

// Each calls visit with every batch of the input, none of them empty, on all workers at once.
// What a batch holds lasts until visit returns.
func (in *Input) Each(visit Visitor) error {
	return in.run(visit, func(visit Visitor) error { return in.each(in.Pool, visit) })
}

// run takes the batches that read gives through the input's steps.
func (in *Input) run(visit Visitor, read func(Visitor) error) error {
	if in.afterReading != nil {
		defer in.afterReading()
	}
	in.pushDown()
	keepTurn := !in.steps.OneBatch() || len(in.call.after) > 0 && in.call.Env.AnySequential || in.producer != nil || in.call.feeds != nil
	var fixed *rest.Closer
	if in.call.Pig && in.schema.IsOpen() { // a script would drop the keys that the header lacks
		fixed = rest.NewCloser(in.schema, new(rest.Keys))
	}
	source := func(visit Visitor) error {
		return read(func(w *stream.Worker, b *column.Batch) error {
			if fixed != nil {
				fixed.Close(w.Context, b)
			}
			w.KeepTurn = keepTurn
			in.rows.Add(int64(b.N))
			return cmp.Or(visit(w, b), in.call.Context.Err())
		})
	}
	checked := func(w *stream.Worker, b *column.Batch) error {
		return cmp.Or(visit(w, b), w.Err(), in.call.Context.Err())
	}
	var err error
	if in.steps.Stages != nil {
		err = in.runWindows(keepTurn, source, checked)
	} else {
		err = source(func(w *stream.Worker, b *column.Batch) error {
			return in.steps.Run(w.Context, b, func(b *column.Batch) error { return checked(w, b) })
		})
	}
	return cmp.Or(err, in.call.checkScriptInput())
}

// Again opens the input anew, for a look ahead whose faults are not counted. It returns nil if it can be read only once,
// or if a second reading may give other rows.
func (in *Input) Again() (*Input, error) {
	if !in.canReopen() || in.Volatile() {
		return nil, nil
	}
	c, start := in.call, stream.BytesRead.Load()
	source := &Source{plan: in.plan, paths: in.paths, where: in.where, Size: in.Size}
	if err := c.openFiles(source); err != nil {
		return nil, err
	}
	again := &Input{Source: source, Pool: c.LookAhead(in.Size), call: c}
	again.afterReading = func() { c.progress.subtractExpected(again.Size - (stream.BytesRead.Load() - start)) }
	return again, again.addOwnSteps()
}

// HasSteps reports whether the input's rows are filtered or changed before the operator sees them.
func (in *Input) HasSteps() bool { return len(in.parsed) > 0 }

// Volatile reports whether the input's steps may give other rows when they are run again.
func (in *Input) Volatile() bool { return in.steps.Volatile() }

// Named returns the input as a schema rule sees it.
func (in *Input) Named(alias string) schema.Input {
	return schema.Input{Alias: alias, Schema: in.Schema}
}

// KeepsLines reports whether the input's rows are still the lines that were read.
func (in *Input) KeepsLines() bool {
	return in.Table != nil && in.steps.KeepsRows() && in.Table.Layout.Tag == nil
}

// Storage returns the layout in which the input's rows are cheapest to keep without loss.
// Its Encoder's Lines packs them, and its Unpack brings them back.
func (in *Input) Storage() *stream.Layout {
	if in.KeepsLines() {
		return in.Table.Layout
	}
	return stream.TypedLayout(in.Schema, in.call.Env.Untyped())
}
