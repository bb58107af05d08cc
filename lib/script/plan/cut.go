package plan

import (
	"cmp"
	"slices"
	"strconv"

	"pigpipe/lib/engine/key"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// jobBuilder cuts a pipeline into jobs. A reducer runs the same stage as local mode does, on its partition of the rows.
// An operator's distribute method picks among the strategies in this file.
type jobBuilder struct {
	session *Session
	jobs    []*Job
	// namesParts says that the stage at hand may be the last to run in reducers, which the names of a STORE's parts show.
	namesParts bool
}

// dataset is a relation that is partitioned over tasks: either some mappers, or the reducers of a job.
type dataset struct {
	maps []*Map
	job  *Job
}

func (s *Session) cutIntoJobs(p *Pipeline) []*Job {
	b := &jobBuilder{session: s}
	var rows dataset
	reduces := func(stage *Stage) bool { return stage.traits().pigPhase == reducePhase }
	for i, stage := range p.Stages {
		b.namesParts = p.Output != nil && !slices.ContainsFunc(p.Stages[i+1:], reduces)
		rows = b.addStage(stage.withAttachments(s.Dir), rows)
	}
	last := b.finish(rows)
	last.Spool, last.Output = p.Spool, p.Output
	return b.jobs
}

// addStage returns the rows that a stage makes of its inputs, of which one may be piped.
func (b *jobBuilder) addStage(stage *Stage, piped dataset) dataset {
	inputs := make([]dataset, len(stage.Inputs))
	for i, in := range stage.Inputs {
		inputs[i] = piped
		if in.Load != nil || in.Spool != nil {
			inputs[i] = dataset{maps: []*Map{{Load: in.Load, Spool: in.Spool}}}
		}
	}
	n := stage.node
	switch {
	case len(inputs) == 1 && inputs[0].inOneTask() && (n == nil || n.parallel <= 1):
		return inputs[0].pipe(stage, 0)
	case n == nil && !stage.stateful && !stage.writesHeaderOverSortedRows():
		return inputs[0].pipe(stage, 0)
	case n == nil || n.volatile:
		return b.gather(stage, inputs)
	case stage.writesHeaderOverSortedRows():
		// The sort may have many tasks, but one must write.
		return b.addStage(stage.onlyAfter(), b.addStage(stage.withoutAfter(), piped))
	}
	if op, ok := n.op.(distributor); ok && !stage.stateful {
		return op.distribute(b, stage, inputs)
	}
	return b.gather(stage, inputs)
}

// isSortedAsOne reports whether the rows come from an ORDER that has no PARALLEL of its own.
// A script may then expect one task to see them all.
func (n *Node) isSortedAsOne() bool {
	if n.isStep() {
		return n.Inputs[0].isSortedAsOne()
	}
	return n.op.traits().sorted && n.parallel <= 1
}

func (d dataset) inOneTask() bool { return d.job != nil && d.job.Reducers == 1 }

// pipe appends a stage to every task of a dataset. The rows feed the given input, and the other inputs stay as they are.
func (d dataset) pipe(stage *Stage, input int) dataset {
	reading := func(in Input) *Stage {
		next := *stage
		in.Before, next.Inputs = stage.Inputs[input].Before, slices.Clone(stage.Inputs)
		next.Inputs[input] = &in
		return &next
	}
	if d.job != nil {
		d.job.Reduce = append(d.job.Reduce, reading(Input{}))
	}
	for _, m := range d.maps {
		if len(m.Stages) == 0 && m.Load != nil {
			m.Stages = append(m.Stages, reading(m.Load.ofTask()))
		} else {
			m.Stages = append(m.Stages, reading(Input{}))
		}
	}
	return d
}

// toTypedStream runs steps on a dataset, and makes sure that the result is a typed stream.
func (d dataset) toTypedStream(steps []syntax.Step, scope scope) dataset {
	if len(steps) == 0 && (d.job != nil || len(d.maps[0].Stages) > 0 || d.maps[0].Load == nil) {
		return d
	}
	return d.pipe(&Stage{Inputs: []*Input{{Before: steps}}, scope: scope}, 0)
}

// finish returns the job that ends with a dataset. The caller sets its destination.
func (b *jobBuilder) finish(d dataset) *Job {
	job := cmp.Or(d.job, &Job{Maps: d.maps})
	b.jobs = append(b.jobs, job)
	return job
}

// spool writes a dataset out, and returns the mappers that read it back.
func (b *jobBuilder) spool(d dataset) dataset {
	job := b.finish(d.toTypedStream(nil, scope{}))
	job.Spool = &Spool{Alias: "rows"}
	return dataset{maps: []*Map{{Spool: job.Spool}}}
}

func (b *jobBuilder) inMappers(d dataset) dataset {
	if d.job != nil {
		return b.spool(d)
	}
	return d
}

// reducers returns how many reducers the script asks for, or 0.
func (b *jobBuilder) reducers(n *Node) int {
	if n.parallel > 0 {
		return n.parallel
	}
	count, _ := strconv.Atoi(b.session.options.Properties["default_parallel"]) // text that is no number counts as 0
	return max(count, 0)
}

// shuffle runs a stage in reducers. It takes a shuffle for each input.
func (b *jobBuilder) shuffle(stage *Stage, inputs []dataset, shuffles ...shuffleOp) dataset {
	job := &Job{Reducers: b.reducers(stage.node)}
	for i, in := range inputs {
		shuffles[i].input = i
		b.addMappers(job, in.toTypedStream(stage.Inputs[i].Before, stage.scope), shuffles[i], stage.scope)
	}
	return startReducers(job, stage.withoutBefore())
}

// gather runs a stage in one reducer, which sees all the rows in order.
func (b *jobBuilder) gather(stage *Stage, inputs []dataset) dataset {
	job := &Job{Reducers: 1}
	for i, in := range inputs {
		b.addMappers(job, in.toTypedStream(nil, scope{statements: stage.statements}), shuffleOp{route: toAny, input: i}, scope{})
	}
	return startReducers(job, stage)
}

// localThenGlobal runs a stage's operator in each task, and again in one reducer on what they keep.
func (b *jobBuilder) localThenGlobal(stage *Stage, in dataset) dataset {
	return b.gather(stage.withoutBefore(), []dataset{in.pipe(stage.withoutAfter(), 0)})
}

// aggregateInTwoPhases has the mappers compute partial aggregates, and the reducers merge them. It needs canCombine.
func (b *jobBuilder) aggregateInTwoPhases(stage *Stage, inputs []dataset, reducers int) dataset {
	job := &Job{Reducers: reducers, Inputs: 1}
	byGroup := shuffleOp{route: byHash, keys: []syntax.SortKey{{X: &syntax.Index{}}}}
	for i, in := range inputs {
		partial := stage.withOnlyInput(i)
		partial.Output, partial.writesStates = nil, true
		b.addMappers(job, in.pipe(partial, i), byGroup, scope{statements: stage.statements})
	}
	final := stage.withOnlyInput(-1)
	final.states = &Spool{Argument: 1}
	job.Reduce = []*Stage{final}
	return dataset{job: job}
}

// canCombine reports whether a stage only aggregates its groups, in states that another process can merge.
// Each process numbers time zones for itself, so keys and results must hold no datetime.
func (b *jobBuilder) canCombine(stage *Stage) bool {
	portable := func(t schema.Type) bool { return key.New(key.Part{Type: t}).Lossless() }
	split, err := b.session.boundEnv().SplitGroup(stage.After, stage.node.Schema, nil)
	return err == nil && split.Combines() && portable(stage.node.Schema[0].Type) &&
		!slices.ContainsFunc(split.BagUses, func(f *expr.BagUse) bool { return !portable(f.Aggregate.Result) })
}

// addMappers makes a dataset's tasks mappers of a job, which end in the given shuffle.
func (b *jobBuilder) addMappers(job *Job, in dataset, shuffle shuffleOp, scope scope) {
	in = b.inMappers(in)
	if job.Reducers != 1 && !in.isDeterministic(shuffle.route) {
		in = b.spool(in)
	}
	in.pipe(&Stage{Inputs: []*Input{{}}, node: &Node{op: shuffle}, scope: scope}, 0)
	job.Maps = append(job.Maps, in.maps...)
	if shuffle.input == 0 && job.Reducers != 1 && shuffle.route.needsSample() {
		job.Sampled = len(job.Maps)
	}
}

// isDeterministic reports whether a retried mapper sends each row to the same reducer as before. If it did not,
// rows would be lost or doubled when some reducers read the first attempt and others the second.
func (d dataset) isDeterministic(by route) bool {
	return !slices.ContainsFunc((&Job{Maps: d.maps}).Pipeline().Stages, func(stage *Stage) bool {
		return stage.isRandom() || by.dependsOnOrder() && stage.traits().unstableOrder
	})
}

// startReducers gives a job's reducers their first stage, whose inputs are the task's arguments.
func startReducers(job *Job, stage *Stage) dataset {
	first := *stage
	first.Inputs = nil
	for i, in := range stage.Inputs {
		first.Inputs = append(first.Inputs, &Input{Spool: &Spool{Argument: i + 1}, Before: in.Before})
	}
	job.Reduce, job.Inputs = []*Stage{&first}, len(stage.Inputs)
	return dataset{job: job}
}

// isRandom reports whether the stage may make other rows of the same input on a second run.
// It looks at its own steps, since its scope may also list those that the cut has moved to another stage.
func (s *Stage) isRandom() bool {
	steps := slices.Clone(s.After)
	for _, in := range s.Inputs {
		steps = append(steps, in.Before...)
	}
	return s.node != nil && s.node.isRandom() ||
		slices.ContainsFunc(steps, func(step syntax.Step) bool { return slices.Contains(s.randomSteps, step) })
}

// withoutAfter returns the stage without what follows its operator.
func (s *Stage) withoutAfter() *Stage {
	head := *s
	head.After, head.Output = nil, nil
	return &head
}

// onlyAfter returns a stage of what follows the operator.
func (s *Stage) onlyAfter() *Stage {
	return &Stage{Inputs: []*Input{{}}, After: s.After, Output: s.Output, scope: s.scope}
}

// withoutBefore returns the stage without the steps on its inputs.
func (s *Stage) withoutBefore() *Stage {
	rest := *s
	rest.Inputs = nil
	for range s.Inputs {
		rest.Inputs = append(rest.Inputs, &Input{})
	}
	return &rest
}

// withOnlyInput returns a stage in which every input but one has its schema and no rows.
func (s *Stage) withOnlyInput(input int) *Stage {
	only := *s
	only.Inputs = slices.Clone(s.Inputs)
	for i, in := range s.node.Inputs {
		if i != input {
			only.Inputs[i] = &Input{Load: emptyLoad(in.Schema)}
		}
	}
	return &only
}
