package piggroup

import (
	"slices"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/dialect"
	"pigpipe/lib/lang/schema"
)

// resources are what an operator may use.
type resources struct {
	pool         *stream.Pool
	memory       int
	tmpDir       string
	fractionRead func() float64
}

func resourcesOf(c *command.Call) resources {
	return resources{c.Pool, c.Memory(), c.TmpDir, c.FractionRead}
}

func (r resources) workers() int { return len(r.pool.Workers) }

// part returns the same resources with 1/n of the memory.
func (r resources) part(n int) resources {
	r.memory /= n
	return r
}

// sorter returns a sorter that keeps keys in one partition if their first group(key) bytes are equal.
func (r resources) sorter(group func(key string) int) *spill.Sorter {
	return spill.NewSorter(spill.Options{Memory: r.memory, Workers: r.workers(), Dir: r.tmpDir, Group: group})
}

// keyVisitor receives a batch of rows and a column for each group key.
type keyVisitor func(w *stream.Worker, b *column.Batch, keys []*column.Column) error

// source is one input of a grouping.
type source struct {
	each func(keyVisitor) error
	// input, if set, is told which of its fields are read.
	input *command.Input
	// inner drops the groups in which this input has no row.
	inner bool
	// size is in bytes, or negative for a pipe.
	size int64
}

// grouping is the plan of a GROUP, COGROUP or CUBE with the steps after it.
type grouping struct {
	resources
	keys    *groupKeys
	sources []source
	rules   dialect.Rules
	// inOrder says that expressions must meet the rows in input order.
	inOrder bool
	untyped schema.Kind
	// statesFile is the file of --merge, with the partial states that mappers wrote.
	statesFile string
	// partial says that other processes see further rows of the same groups.
	partial bool

	// addGroups, if set, gives the sorter further groups once the inputs have been read.
	addGroups func(*spill.Sorter) error
	// partitionLength returns the length of the start of a record's key inside which no partition may end.
	partitionLength func(recordKey string) int

	uses []*bagUse
	// specs describes every accumulator. The first keys.kept are a FIRST of each key, and the rest belong to uses.
	specs []*aggregate.Spec
	// statesOf lists, for each input, the accumulators whose states make up the payload of its records.
	statesOf [][]int
	// tagged lists the uses in tag order. Their tags start at len(sources).
	tagged []*bagUse
	// onlyStates says that there is one input and all records are partial states, so every tag is one byte.
	onlyStates bool
}

func newGrouping(r resources, env *expr.Env, keys schema.Schema, sources []source, uses []*expr.BagUse) (*grouping, error) {
	g := &grouping{
		resources: r, sources: sources, rules: env.Settings.Rules, untyped: env.Untyped(), inOrder: env.AnySequential,
		keys: newGroupKeys(keys, env.Settings.Rules.NullGroupLast, len(sources) > 1), statesOf: make([][]int, len(sources)),
	}
	g.partitionLength = g.groupLength
	first, _ := aggregate.Lookup("FIRST")
	for i, t := range g.keys.types[:g.keys.kept] {
		spec, err := first.Bind(aggregate.Call{Arg: t})
		if err != nil {
			return nil, err
		}
		g.specs = append(g.specs, spec)
		for input := range sources {
			g.statesOf[input] = append(g.statesOf[input], i)
		}
	}
	for _, planned := range uses {
		use := newBagUse(planned, g.rules.SortedDistinct, g.untyped)
		g.uses = append(g.uses, use)
		if use.Aggregate != nil {
			use.accumulator = len(g.specs)
			g.specs = append(g.specs, use.Aggregate)
			g.statesOf[use.Input] = append(g.statesOf[use.Input], use.accumulator)
		}
	}
	// A flattened bag is written in pieces as it is read, so it must come after the group's other records.
	g.tagged = slices.Concat(g.usesWhere(func(use *bagUse) bool { return !use.Flattened }), g.usesWhere(func(use *bagUse) bool { return use.Flattened }))
	for i, use := range g.tagged {
		use.number = len(sources) + i
		use.tag = tag(use.number)
	}
	g.onlyStates = len(sources) == 1 && len(g.usesWhere(func(use *bagUse) bool { return use.Aggregate == nil || isHolder(use.Aggregate.New()) })) == 0
	return g, nil
}

// tag encodes the number of the input or the use that a record belongs to.
func tag(n int) string { return string(key.AppendUint(nil, uint64(n))) }

// groupLength returns how much of a record's key is the group's.
func (g *grouping) groupLength(recordKey string) int {
	if g.onlyStates {
		return len(recordKey) - 1 // the first tag
	}
	return g.keys.length(recordKey)
}

func (g *grouping) usesWhere(wanted func(*bagUse) bool) []*bagUse {
	return slices.DeleteFunc(slices.Clone(g.uses), func(use *bagUse) bool { return !wanted(use) })
}

// run groups the inputs and writes the result.
func (g *grouping) run(write command.Visitor) error {
	return g.sort(func(sorter *spill.Sorter, partitions int) error { return g.merge(sorter, partitions, write) })
}

// sort turns the inputs into sorted records, and passes those to finish.
func (g *grouping) sort(finish func(sorter *spill.Sorter, partitions int) error) error {
	// The sorter and the tables share the budget, and half of it goes to the dedup sets if there are any.
	share := g.resources
	if slices.ContainsFunc(g.uses, func(use *bagUse) bool { return use.deduped }) {
		share = share.part(2)
	}
	sorter := share.part(2).sorter(g.partitionLength)
	defer sorter.Close()
	inner := &innerFilter{grouping: g}
	defer inner.free()
	for i, input := range g.readingOrder() {
		read := func(visit keyVisitor) error { return inner.read(input, i == len(g.sources)-1, visit) }
		// A table may take twice its size while it grows.
		sink := newInputSink(g, input, sorter, min(share.memory/4/g.workers(), hash.MaxBytes))
		if err := sink.run(read, share); err != nil {
			return err
		}
	}
	if g.addGroups != nil {
		if err := g.addGroups(sorter); err != nil {
			return err
		}
	}
	if g.statesFile != "" {
		if err := g.addStates(sorter); err != nil {
			return err
		}
	}
	partitions, err := g.finishSorting(sorter)
	if err != nil {
		return err
	}
	return finish(sorter, partitions)
}

func (g *grouping) merge(sorter *spill.Sorter, partitions int, write command.Visitor) error {
	mergers := make([]*merger, g.workers())
	defer func() {
		for _, m := range mergers {
			m.free()
		}
	}()
	return g.pool.Each(partitions, func(w *stream.Worker, partition int) error {
		if mergers[w.ID] == nil {
			mergers[w.ID] = newMerger(g, w, write)
		}
		return mergers[w.ID].run(sorter, partition)
	})
}
