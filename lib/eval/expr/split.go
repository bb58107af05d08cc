package expr

import (
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Split is a GROUP and the steps after it, cut so that bags are built only where they must be.
type Split struct {
	// BagUses are what the operator gathers for each group as it reads its inputs.
	BagUses []*BagUse
	// Rest turns rows of (group, result of each BagUse) into the output.
	Rest *Steps

	uses []fieldSet
}

// Uses returns the fields of one input that the BagUses read, or else that they may read any.
func (s *Split) Uses(input int) (fields []int, all bool) { return s.uses[input].list() }

// Combines reports whether every BagUse is an aggregate whose states, made of any shares of the rows, can be merged.
func (s *Split) Combines() bool {
	return !slices.ContainsFunc(s.BagUses, func(f *BagUse) bool {
		return f.Aggregate == nil || f.Distinct || f.Aggregate.Distinct || f.Aggregate.Positional
	})
}

// BagUse is one use of a group's bag. Distinct, Order and Limit apply to its rows in that order.
type BagUse struct {
	Input int
	// Schema is that of the rows that Rows gives.
	Schema   schema.Schema
	Distinct bool
	Order    []OrderKey
	// Limit is how many rows each group keeps, or -1 for all.
	Limit int64
	// Aggregate gives the BagUse's result, from Arg if it takes an argument. Such a BagUse has no Order or Limit.
	// Without it the result is a bag of the rows.
	Aggregate *aggregate.Spec
	Arg       *Expr
	// Flattened says that Rest gives the same rows if it is run on each piece of the bag in turn.
	Flattened bool
	// Spools says that Rest can read a large bag from a LargeGroup.
	Spools bool

	steps []step
}

// OrderKey is one key of a nested ORDER.
type OrderKey struct {
	Key  *Expr
	Desc bool
}

// Rows turns a batch of the input into the BagUse's rows. Row i of those came from input row from[i],
// or from row i if from is nil.
func (f *BagUse) Rows(ctx *column.Context, b *column.Batch, emit func(rows *column.Batch, from []int32) error) error {
	return runSteps(ctx, f.steps, b, nil, true, emit)
}

// TakesEveryRow reports whether Rows passes its batch on as it is.
func (f *BagUse) TakesEveryRow() bool { return len(f.steps) == 0 }

// SplitGroup checks the steps that follow a GROUP whose schema is grouped. In a command they may
// use the keys, if those are given, by their own names.
func (e *Env) SplitGroup(steps []syntax.Step, grouped schema.Schema, keys []*Expr) (*Split, error) {
	split, err := e.splitGroup(steps, nil, grouped, keys)
	if e.Settings.Rules.GroupsAreBags || len(steps) != 2 {
		return split, err
	}
	// --having filters what -g gives. If it makes sense only for the groups, as in SQL, it filters those.
	movable, aggregates := inspectHaving(steps[1])
	isBag := func(f schema.Field) bool { return f.Kind == schema.Bag }
	if movable && (err != nil || aggregates && !slices.ContainsFunc(split.Rest.Schema, isBag)) {
		if filtered, err := e.filterGroups(steps[1].(*syntax.Filter), steps[0], grouped, keys); err == nil {
			return filtered, nil
		}
	}
	return split, err
}

// filterGroups checks a step that gives rows only for the groups that pass a filter. A function with state still sees them all.
func (e *Env) filterGroups(having *syntax.Filter, st syntax.Step, grouped schema.Schema, keys []*Expr) (*Split, error) {
	split, err := e.splitGroup([]syntax.Step{having, st}, nil, grouped, keys)
	if err != nil || split.Rest.checker.lookBacks == 0 {
		return split, err
	}
	return e.splitGroup([]syntax.Step{st}, having.Cond, grouped, keys)
}

// HasAggregate reports whether x calls an aggregate.
func HasAggregate(x syntax.Expr) bool {
	_, aggregates := inspectHaving(&syntax.Filter{Cond: x})
	return aggregates
}

// inspectHaving reports whether a step is a filter that takes no generated field by position, and whether it aggregates.
func inspectHaving(st syntax.Step) (movable, aggregates bool) {
	_, movable = st.(*syntax.Filter)
	syntax.Walk(st, func(x syntax.Expr) bool {
		switch x := x.(type) {
		case *syntax.Index:
			movable = false
		case *syntax.Call:
			if _, ok := aggregate.Lookup(strings.ToUpper(x.Name)); ok {
				aggregates = true
				return false
			}
		}
		return true
	})
	return movable, aggregates
}

func (e *Env) splitGroup(steps []syntax.Step, having syntax.Expr, grouped schema.Schema, keys []*Expr) (*Split, error) {
	sp := &splitter{checker: e.newChecker(), having: having, grouped: grouped, split: &Split{uses: make([]fieldSet, len(grouped)-1)}}
	for input, bag := range grouped[1:] {
		root := &bagPlan{splitter: sp, input: input, limit: -1, trace: sp.split.uses[input].addAll}
		sp.inputs = append(sp.inputs, root.relation(bag.Fields, !sp.rules.SchemaFixesWidth))
	}
	if !slices.ContainsFunc(steps, func(st syntax.Step) bool { _, ok := st.(*syntax.Generate); return ok }) {
		steps = append(slices.Clip(steps), &syntax.Generate{Items: []*syntax.Item{{X: &syntax.Star{}}}})
		sp.keepsName = true
	}
	if !sp.rules.GroupsAreBags {
		sp.keys = keys
	}
	sp.split.Rest = sp.steps(steps, grouped, sp)
	if sp.err != nil {
		return nil, sp.err
	}
	if sp.flattened != nil && sp.canRunOnPieces(sp.flattened) {
		sp.flattened.use.Flattened, sp.flattened.spools = true, false
	}
	for _, d := range sp.collected {
		d.finish()
		d.use.Spools = d.spools
	}
	return sp.split, nil
}

// canRunOnPieces reports whether Rest may be run on each piece of a flattened bag, which spares spooling it.
// That does not pay if each run would read another bag's spool.
func (sp *splitter) canRunOnPieces(flattened *bagPlan) bool {
	othersSpool := slices.ContainsFunc(sp.collected, func(d *bagPlan) bool { return d != flattened && d.spools })
	return flattened.readers == 1 && sp.volatiles == 0 && (!othersSpool || !flattened.spools)
}

// splitter stands in for the bags of a GROUP while the steps after it are checked, and notes what is asked of them.
// A nil splitter is that of rows that are not groups.
type splitter struct {
	*checker
	split   *Split
	grouped schema.Schema
	inputs  []*relation

	keys []*Expr
	// having is a condition on the groups that the GENERATE itself must apply, or nil.
	having syntax.Expr
	// keepsName says that the key stays "group", because the bags are put out too.
	keepsName bool

	collected []*bagPlan
	// calls has the aggregates met so far, by their text.
	calls map[string]*term
	// flattened is the bag that the first FLATTEN takes apart item by item, if there is one.
	flattened  *bagPlan
	sawFlatten bool
}

func (sp *splitter) field(i int) *term {
	if i > 0 {
		return sp.inputs[i-1].term(sp.grouped[i].TupleName).named(sp.grouped[i].Name)
	}
	group := plainField(0, sp.grouped[0])
	if len(sp.keys) == 1 && sp.keys[0].Field.Name != "" && !sp.keepsName {
		group.Name = sp.keys[0].Field.Name
	}
	return group
}

// key returns the group's key that has the given name, or nil.
func (sp *splitter) key(name string) *term {
	if sp == nil {
		return nil
	}
	i, err := Fields(sp.keys).Find(name, true)
	if err != nil {
		return nil
	}
	return sp.keyAt(i)
}

// repeatedKey returns the group's key that is written as x is, or nil.
func (sp *splitter) repeatedKey(x syntax.Expr) *term {
	if sp == nil {
		return nil
	}
	i := slices.IndexFunc(sp.keys, func(k *Expr) bool { return k.text != "" && k.text == syntax.String(x) })
	if i < 0 {
		return nil
	}
	return sp.keyAt(i)
}

func (sp *splitter) keyAt(i int) *term {
	if len(sp.keys) == 1 {
		return sp.field(0)
	}
	return sp.tupleField(sp.field(0), i)
}

// once returns what check gives, or gave for an equal call, so that equal calls share a BagUse.
func (sp *splitter) once(x *syntax.Call, check func() *term) *term {
	if sp == nil {
		return check()
	}
	text := syntax.String(x)
	if t, ok := sp.calls[text]; ok {
		return t
	}
	before := sp.volatiles
	t := check()
	if sp.calls == nil {
		sp.calls = map[string]*term{}
	}
	// Any other term belongs to the scope of one step.
	if sp.volatiles == before && t.plain {
		sp.calls[text] = t
	}
	return t
}

// forgetCalls is for when a name gets a new meaning.
func (sp *splitter) forgetCalls() {
	if sp != nil {
		clear(sp.calls)
	}
}

// checkFlattened checks a generated item. The outer join's FLATTEN(IsEmpty(b) ? x : b) is as good as FLATTEN(b),
// since a bag that comes in several pieces is not empty.
func (sp *splitter) checkFlattened(item *syntax.Item, check func(syntax.Expr) *term) *term {
	if sp == nil || sp.sawFlatten || !item.Flatten || !replacesEmptyBag(item.X) {
		return check(item.X)
	}
	known := len(sp.collected)
	t := check(item.X)
	if len(sp.collected) == known+1 {
		sp.flattened, sp.sawFlatten = sp.collected[known], true
	}
	return t
}

// replacesEmptyBag reports whether x is a bag or some of its fields, but a constant where that bag is empty.
func replacesEmptyBag(x syntax.Expr) bool {
	choice, ok := x.(*syntax.Conditional)
	if !ok {
		return false
	}
	test, ifEmpty, otherwise := choice.If, choice.Then, choice.Else
	if not, ok := test.(*syntax.Not); ok {
		test, ifEmpty, otherwise = not.X, otherwise, ifEmpty
	}
	call, ok := test.(*syntax.Call)
	if !ok || call.Name != "IsEmpty" || len(call.Args) != 1 || !isName(rootOf(otherwise)) {
		return false
	}
	constant := true
	syntax.Walk(ifEmpty, func(part syntax.Expr) bool {
		_, isPosition := part.(*syntax.Index)
		constant = constant && !isName(part) && !isPosition && !standsForFields(part)
		return constant
	})
	return constant && syntax.String(rootOf(call.Args[0])) == syntax.String(rootOf(otherwise))
}

func (sp *splitter) noteFlatten(bag *relation) {
	if sp == nil || sp.sawFlatten {
		return
	}
	for bag != nil && bag.bagPlan == nil {
		bag = bag.source
	}
	sp.sawFlatten = true
	if bag != nil {
		sp.flattened = bag.bagPlan
	}
}

// add adds a BagUse, and returns the position of its result in the rows that Rest takes.
func (sp *splitter) add(use *BagUse) int {
	sp.split.BagUses = append(sp.split.BagUses, use)
	return len(sp.split.BagUses)
}
