package expr

import (
	"slices"
	"sync/atomic"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/eval/window"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Window is a call whose result depends on other rows. The operator computes it ahead of its step,
// and attaches the result to each batch.
type Window struct {
	// Place is that of the result among a batch's attached columns.
	Place int
	// Level is higher than that of each window in the argument.
	Level int
	// Func or Aggregate computes the result. With neither, it is the argument, which rows lose when they are held.
	Func      *window.Func
	Aggregate *aggregate.Spec
	// Meaning is a Meaning. The operator settles it before it passes on a row.
	Meaning atomic.Int32

	arg, raw *term
	scope    *scope
}

// Meaning says what an aggregate adds up. An untyped argument may turn out to hold JSON arrays, and its first value decides.
type Meaning = int32

// The meanings.
const (
	OverRows Meaning = iota
	OverItems
	Unsettled
)

// Arg computes the argument, or returns nil if there is none.
func (w *Window) Arg(ctx *column.Context, b *column.Batch) *column.Column {
	if w.arg == nil {
		return nil
	}
	return w.arg.eval(ctx, w.scope.lazyFrame(b))
}

// Settle looks at the next rows, and settles the Meaning if one of them has a value.
func (w *Window) Settle(ctx *column.Context, b *column.Batch) {
	c := w.raw.eval(ctx, w.scope.lazyFrame(b))
	for row := range c.N {
		if c.IsNull(row) {
			continue
		}
		meaning := OverRows
		if readNested(ctx, c.Value(row)).Kind.IsNested() {
			meaning = OverItems
		}
		w.Meaning.Store(meaning)
		return
	}
}

// Stage is some windows, and the steps from the one that uses them up to the next that has any.
type Stage struct {
	// Input is the schema of the rows that reach the stage. AreAsRead says that they have only been filtered.
	Input     schema.Schema
	AreAsRead bool
	// Needs has the fields of those rows that are used from here on. It is nil if all are.
	Needs   []int
	Keys    []*Expr
	Windows []*Window
	Steps   *Steps
}

// windowing is the state of a compilation that leaves windows to the operator.
type windowing struct {
	all []*Window
	// places are the uses of $NR and its like.
	places []*Window
	// takesAggregates is false in a script, where an aggregate is always that of a bag.
	takesAggregates bool
}

// WindowedSteps is Steps for an operator that runs the Stages. Window functions and aggregates count within the keys, which may be nil.
func (e *Env) WindowedSteps(steps []syntax.Step, in schema.Schema, keys []syntax.Expr) (*Steps, error) {
	c := e.newChecker()
	c.windowing = &windowing{takesAggregates: !c.rules.GroupsAreBags || keys != nil}
	chain := c.steps(steps, in, nil)
	if c.err != nil || len(c.windowing.all) == len(c.windowing.places) {
		return chain, c.err
	}
	stages := []*Stage{{Input: in, AreAsRead: true, Windows: c.windowing.places, Steps: &Steps{checker: c}}}
	for i, st := range chain.steps {
		s := st.input()
		if len(s.windows) > 0 {
			compiled, err := e.stageKeys(keys, s.schema, in)
			if err != nil {
				return nil, err
			}
			areAsRead := !slices.ContainsFunc(chain.steps[:i], isGenerator)
			stages = append(stages, &Stage{s.schema, areAsRead, neededFields(chain.steps[i:], compiled), compiled, s.windows, &Steps{checker: c}})
		}
		last := stages[len(stages)-1].Steps
		last.steps = append(last.steps, st)
	}
	chain.Stages = stages
	return chain, nil
}

// stageKeys checks the keys against the rows of a stage. first is the schema before any step.
func (e *Env) stageKeys(keys []syntax.Expr, stage, first schema.Schema) ([]*Expr, error) {
	compiled, err := e.Keys(keys, stage)
	if err == nil {
		return compiled, nil
	}
	if _, errAtFirst := e.Keys(keys, first); errAtFirst != nil {
		return nil, err
	}
	return nil, syntax.Errorf(keys[0].Position(), "--by needs a field that an earlier step has dropped or renamed: keep it until after the last window function")
}

func neededFields(steps []step, keys []*Expr) []int {
	used := fieldsRead(steps)
	for _, key := range keys {
		used.addAll(key.scope.uses)
	}
	used.add(0) // a row has at least one field
	fields, all := used.list()
	// A position far past the schema, such as $1000000, would make each row that wide.
	if all || fields[len(fields)-1] >= max(len(steps[0].input().schema), 256) {
		return nil
	}
	return fields
}

// MayHaveWindows reports whether a node calls a window function or an aggregate.
func (e *Env) MayHaveWindows(node syntax.Node) (found bool) {
	syntax.Walk(node, func(x syntax.Expr) bool {
		if call, ok := x.(*syntax.Call); ok {
			_, isAggregate := aggregate.Lookup(e.functionName(call.Name))
			found = found || isAggregate || e.Traits(call.Name).Stateful
		}
		return !found
	})
	return found
}

// LooksAhead reports whether any of the steps calls a function such as NEXT.
func (e *Env) LooksAhead(steps ...syntax.Step) (found bool) {
	for _, st := range steps {
		syntax.Walk(st, func(x syntax.Expr) bool {
			call, isCall := x.(*syntax.Call)
			found = found || isCall && e.Traits(call.Name).LooksAhead
			return !found
		})
	}
	return found
}

func (s *scope) takesWindows() bool { return s.windowing != nil && s.outer == nil }

// addWindow returns the term for a window's result. firstInner is how many windows the scope had before the argument was checked.
func (s *scope) addWindow(w *Window, result schema.Field, firstInner int) *term {
	w.Place, w.scope = len(s.windowing.all), s
	if len(s.aliases) > 0 {
		firstInner = 0 // the argument may use any of them by its alias
	}
	for _, inner := range s.windows[firstInner:] {
		w.Level = max(w.Level, inner.Level+1)
	}
	s.windowing.all, s.windows = append(s.windowing.all, w), append(s.windows, w)
	return &term{Field: result, eval: func(ctx *column.Context, f *frame) *column.Column { return f.Attached(ctx, w.Place) }}
}

// windowCall leaves a window function to the operator.
func (c *checker) windowCall(site *callSite, bound *builtin.Bound, args []*term) *term {
	if site.addWindow == nil {
		if c.rules.GroupsAreBags {
			return c.fail(site.source, "%s looks ahead, which only a relation's FOREACH or FILTER can; for an ordered bag, use Over(bag, 'lead')", site.function.Name)
		}
		return c.fail(site.source, "%s looks ahead, which only pigforeach and pigfilter can: pipe the rows through one of them", site.function.Name)
	}
	w := &Window{Func: bound.Window()}
	if len(args) > 0 {
		w.arg = c.cast(args[0], bound.Params[0])
	}
	result := site.addWindow(w, bound.Result)
	result.derived = anyWrittenType(args...)
	return result
}

// keptPlace makes a fact about where a row was read outlast the holding of that row.
func (s *scope) keptPlace(t *term) *term {
	if !s.takesWindows() {
		return t
	}
	w := &Window{Place: len(s.windowing.all), arg: t, scope: s.inputScope(nil)}
	s.windowing.all, s.windowing.places = append(s.windowing.all, w), append(s.windowing.places, w)
	return computed(t.Type, func(ctx *column.Context, f *frame) *column.Column {
		if kept := f.Attached(ctx, w.Place); kept != nil {
			return kept
		}
		return t.eval(ctx, f)
	})
}

// windowAggregate checks an aggregate over the rows of a key. It returns nil if the argument is a bag.
func (s *scope) windowAggregate(x *syntax.Call, f *aggregate.Func) *term {
	firstInner := len(s.windows)
	w, name := new(Window), aggregateName(x, nil, false)
	arg := s.null()
	var overItems *term
	if _, isStar := x.Args[0].(*syntax.Star); isStar && (f.Name == "COUNT" || f.Name == "COUNT_STAR") {
		f, _ = aggregate.Lookup("COUNT_STAR")
	} else {
		// The argument is checked once, however many meanings it may have.
		raw := s.check(x.Args[0])
		if s.resolved == nil {
			s.resolved = map[syntax.Expr]*term{}
		}
		s.resolved[x.Args[0]] = raw
		if raw.Kind == schema.Bag {
			return nil
		}
		arg = s.aggregand(f.Name, x.Args[0])
		if raw.Kind.IsUntyped() && !raw.numeric && raw.constant == nil {
			w.raw, overItems = arg, s.namedAggregate(x, f)
			w.Meaning.Store(Unsettled)
		}
		name = aggregateName(x, &relation{schema: schema.Schema{arg.Field}}, true)
	}
	w.Aggregate = s.bindAggregate(x, f, arg.Type)
	if w.Aggregate == nil {
		return s.null()
	}
	if w.Aggregate.Param.Kind != schema.Null {
		w.arg = s.cast(arg, w.Aggregate.Param)
	}
	result := s.addWindow(w, schema.Field{Name: name, Type: w.Aggregate.Result}, firstInner)
	result.derived = hasWrittenType(arg) && !w.Aggregate.Counts
	if overRows := result.eval; overItems != nil {
		result.eval = func(ctx *column.Context, f *frame) *column.Column {
			if w.Meaning.Load() == OverItems {
				return overItems.eval(ctx, f)
			}
			return overRows(ctx, f)
		}
	}
	return result
}
