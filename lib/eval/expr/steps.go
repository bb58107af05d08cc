package expr

import (
	"iter"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// step is a checked FILTER or GENERATE.
type step interface {
	// input is the scope of the rows that it takes.
	input() *scope
	// run yields batches of results, and the row of f that each result came from (nil for the same row).
	// A step that can multiply rows yields at most most at a time, and frees each batch before the next.
	run(ctx *column.Context, f *frame, most int) iter.Seq2[*column.Batch, []int32]
}

// pieceRows is how many rows FLATTEN puts out at a time: few enough for their columns to stay in the cache.
const pieceRows = 4096

type filter struct {
	scope     *scope
	condition *term
}

func (st *filter) input() *scope { return st.scope }

func (st *filter) run(ctx *column.Context, f *frame, _ int) iter.Seq2[*column.Batch, []int32] {
	return func(yield func(*column.Batch, []int32) bool) {
		rows := st.condition.decide(ctx, f).yes
		yield(f.Filter(ctx, rows), rows)
	}
}

// Steps is a checked chain of FILTER and GENERATE steps.
type Steps struct {
	// Schema is that of the results.
	Schema schema.Schema
	// Nested has the schema of each alias in the last nested block.
	Nested map[string]schema.Schema
	// Stages is set if the steps have windows for the operator to compute. It then runs those, and not the whole.
	Stages []*Stage

	steps   []step
	checker *checker
}

// Steps checks a chain of steps over rows of the given schema.
func (e *Env) Steps(steps []syntax.Step, in schema.Schema) (*Steps, error) {
	c := e.newChecker()
	if e.AllowsLookAhead && e.LooksAhead(steps...) {
		c.windowing, c.volatiles = new(windowing), 1
	}
	chain := c.steps(steps, in, nil)
	return chain, c.err
}

// steps checks a chain. With a splitter, the rows up to the first GENERATE are groups whose bags it provides.
func (c *checker) steps(steps []syntax.Step, in schema.Schema, group *splitter) *Steps {
	chain := &Steps{Schema: in, checker: c}
	open := !c.rules.SchemaFixesWidth && group == nil
	for _, st := range steps {
		s := &scope{checker: c, schema: chain.Schema, open: open, group: group}
		switch st := st.(type) {
		case *syntax.Filter:
			chain.steps = append(chain.steps, &filter{s, s.condition(st.Cond)})
		case *syntax.Generate:
			g := s.generate(st)
			chain.steps, chain.Schema, chain.Nested = append(chain.steps, g), g.schema, g.nested
			open, group = false, nil
		case *Transform:
			s.uses.all = true // its code may read any field
			chain.steps, chain.Schema, open = append(chain.steps, &transformer{st, s}), st.Schema, false
		}
	}
	return chain
}

// Run puts a batch through the steps, and passes the results to emit in order, never as an empty batch.
// Unless OneBatch holds, what a batch points to may be gone once emit returns.
func (s *Steps) Run(ctx *column.Context, b *column.Batch, emit func(*column.Batch) error) error {
	return runSteps(ctx, s.steps, b, nil, false, func(b *column.Batch, _ []int32) error { return emit(b) })
}

// Trace is Run for a caller that must know which row of b each result came from.
func (s *Steps) Trace(ctx *column.Context, b *column.Batch, emit func(results *column.Batch, from []int32) error) error {
	return runSteps(ctx, s.steps, b, ctx.AllRows(b.N), true, emit)
}

// Sources returns, in order, the rows of a batch from which the steps make any row.
func (s *Steps) Sources(ctx *column.Context, b *column.Batch) ([]int32, error) {
	sources := []int32{}
	err := s.Trace(ctx, b, func(_ *column.Batch, from []int32) error {
		sources = slices.Compact(append(sources, from...))
		return nil
	})
	return sources, err
}

// runSteps runs a chain. With trace, emit also learns which of the chain's input rows each result came from.
func runSteps(ctx *column.Context, steps []step, b *column.Batch, from []int32, trace bool, emit func(*column.Batch, []int32) error) error {
	if err := ctx.Err(); err != nil || b.N == 0 {
		return err
	}
	if len(steps) == 0 {
		return emit(b, from)
	}
	if b.N == 1 || !takesSlices(steps[0]) {
		return runBatch(ctx, steps, b, from, trace, emit)
	}
	bounds := slicesFor(ctx, steps[0], b)
	mark := ctx.Mark()
	for start, end := range bounds {
		rows := ctx.AllRows(end)[start:]
		if err := runBatch(ctx, steps, b.Select(ctx, rows), column.Compose(ctx, from, rows), trace, emit); err != nil {
			return err
		}
		ctx.Release(mark)
	}
	return nil
}

// runBatch is runSteps for a batch that the first step can take whole.
func runBatch(ctx *column.Context, steps []step, b *column.Batch, from []int32, trace bool, emit func(*column.Batch, []int32) error) error {
	for out, made := range steps[0].run(ctx, steps[0].input().frame(ctx, b, nil, nil), mostRows(steps[0])) {
		var rows []int32
		if trace {
			rows = column.Compose(ctx, from, made)
		}
		if err := runSteps(ctx, steps[1:], out, rows, trace, emit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func isGenerator(st step) bool {
	_, isFilter := st.(*filter)
	return !isFilter
}

// KeepsRows reports whether the steps only filter, so that each result is an input row.
func (s *Steps) KeepsRows() bool { return !slices.ContainsFunc(s.steps, isGenerator) }

// OneBatch reports whether Run calls emit at most once, with a batch that lasts as long as its input.
func (s *Steps) OneBatch() bool {
	return !slices.ContainsFunc(s.steps, func(st step) bool { return flattens(st) || takesSlices(st) })
}

// Volatile reports whether the steps may give other results when they are run again.
func (s *Steps) Volatile() bool { return s.checker.volatiles > 0 }

// Sequential reports whether the steps carry state from row to row.
func (s *Steps) Sequential() bool { return s.checker.sequential }
