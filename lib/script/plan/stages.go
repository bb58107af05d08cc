package plan

import (
	"slices"
	"strconv"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
)

// A longer pipeline is cut by a spool, so that each stage has a fair part of the memory.
const (
	mostStages        = 16
	mostHoldingStages = 8
	// Each process costs some 20 MiB beside its part, so a small budget allows few at once.
	leastStages, bytesPerStage = 2, 96 << 20
	bytesPerHoldingStage       = 128 << 20
)

// stageBuilder cuts the optimised plan into pipelines.
type stageBuilder struct {
	session   *Session
	optimiser *optimiser
	plan      *Plan
	spools    map[*Node]*Spool
	// tasks counts the nodes whose functions read the task id, so that each gets its own.
	tasks int
}

// fragment is the unfinished part of a pipeline that gives a node's rows. The last of its stages writes them.
// If it has no stages, the reader opens the input by itself.
type fragment struct {
	stages []*Stage
	input  Input
	scope
}

func (s *Session) plan(outputs []*Output, cluster bool) *Plan {
	b := &stageBuilder{session: s, optimiser: s.optimise(outputs), plan: &Plan{Outputs: outputs}, spools: map[*Node]*Spool{}}
	for i, out := range outputs {
		b.store(out, b.read(b.optimiser.roots[i]), cluster)
	}
	b.plan.placeCommits()
	for _, pipeline := range b.plan.Pipelines {
		if !cluster && s.enabled(ruleFold) {
			b.shareProcesses(pipeline.Stages)
		}
	}
	if cluster {
		for _, pipeline := range b.plan.Pipelines {
			if pipeline.Output == nil || !pipeline.Output.IsJava() {
				pipeline.Jobs = s.cutIntoJobs(pipeline)
			}
		}
	}
	b.plan.Notes = b.optimiser.notes
	return b.plan
}

// asStages returns the stages of the fragment, or one that copies its input if it has none.
func (f fragment) asStages() []*Stage {
	if len(f.stages) > 0 {
		return f.stages
	}
	return []*Stage{{Inputs: []*Input{&f.input}, scope: f.scope}}
}

func (f fragment) fromStdin() bool {
	return len(f.stages) == 0 && f.input.Load != nil && f.input.Load.IsStdin()
}

// read returns the fragment of n for one of its readers.
func (b *stageBuilder) read(n *Node) fragment {
	if b.optimiser.shared(n) {
		return fragment{input: Input{Spool: b.spoolOf(n)}}
	}
	return b.compute(n)
}

func (b *stageBuilder) spoolOf(n *Node) *Spool {
	if b.spools[n] == nil {
		b.spools[n] = b.spool(b.compute(n), n.Alias).input.Spool
	}
	return b.spools[n]
}

// spool runs a fragment to its end, and returns the fragment that reads the result.
func (b *stageBuilder) spool(f fragment, alias string) fragment {
	file := &Spool{Alias: alias}
	b.plan.Pipelines = append(b.plan.Pipelines, &Pipeline{Stages: f.asStages(), Spool: file})
	return fragment{input: Input{Spool: file}}
}

func (b *stageBuilder) compute(n *Node) fragment {
	switch {
	case n.Load() != nil:
		f := fragment{input: Input{Load: n.Load()}, scope: b.scopeOf(n)}
		if n.Load().IsJava() {
			f.useJVM(b.session.options.Properties)
		}
		return f
	case n.isStep() && (n.step() == nil || b.session.enabled(ruleFold) && !n.looksAhead):
		return b.fold(n, b.read(n.Inputs[0]))
	}
	return b.operator(n)
}

// fold runs a step in the process that makes its input, or else in the one that will read its result.
func (b *stageBuilder) fold(n *Node, f fragment) fragment {
	steps, into := &f.input.Before, &f.scope
	if len(f.stages) > 0 {
		last := f.stages[len(f.stages)-1]
		steps, into = &last.After, &last.scope
	}
	into.include(b.scopeOf(n))
	if n.step() != nil {
		*steps = append(*steps, n.step())
	}
	if n.step() != nil && n.number > 0 {
		b.optimiser.note(ruleFold, "the %s of %s needs no process of its own", n.Operator(), n.Alias)
	}
	return f
}

// operator starts a stage for n. One input at most comes through a pipe, and others that need a process are spooled.
func (b *stageBuilder) operator(n *Node) fragment {
	stage := &Stage{node: n}
	var upstream []*Stage
	piped := false
	for i, in := range n.Inputs {
		f := b.read(in)
		if len(f.stages) > 0 || f.fromStdin() {
			if piped || b.tooLong(f.stages) || f.runsAlone() {
				f = b.spool(f, n.Inputs[i].Alias)
			} else {
				piped, upstream = true, f.stages
			}
		}
		if len(f.stages) > 0 {
			f = fragment{}
		}
		stage.Inputs = append(stage.Inputs, &f.input)
		stage.include(f.scope)
	}
	stage.include(b.scopeOf(n))
	if n.isStep() {
		stage.node, stage.After = nil, []syntax.Step{n.step()}
	}
	return fragment{stages: append(upstream, stage)}
}

// shareProcesses lets a join hand its rows to a grouping in one process, since they may be far more than either's result.
func (b *stageBuilder) shareProcesses(stages []*Stage) {
	for i := 1; i < len(stages); i++ {
		from, to := stages[i-1], stages[i]
		if from.canShareProcess("pigjoin") && to.canShareProcess("piggroup") {
			// The workers count the faults of both, and the grouping reports them.
			to.sharesProcess, to.statements = true, slices.Concat(from.statements, to.statements)
			b.optimiser.note(ruleFold, "the JOIN of %s feeds the GROUP of %s in one process", from.node.Alias, to.node.Alias)
		}
	}
}

// canShareProcess reports whether the stage runs the given command, with no user's function and none that keeps state.
func (s *Stage) canShareProcess(command string) bool {
	c := s.Command()
	hasWord := func(a Arg) bool { return a.Text == "--then" }
	return c.Name == command && len(s.functions) == 0 && !s.stateful && !slices.ContainsFunc(slices.Concat(c.Options, c.Operands), hasWord)
}

func (b *stageBuilder) tooLong(stages []*Stage) bool {
	most, mostHolding := mostStages, mostHoldingStages
	if b.session.options.Memory > 0 {
		most = min(most, leastStages+int(b.session.options.Memory/bytesPerStage))
		mostHolding = min(mostHolding, 1+int(b.session.options.Memory/bytesPerHoldingStage))
	}
	return len(stages) >= most || (&Pipeline{Stages: stages}).HoldingStages() >= mostHolding
}

// scopeOf returns what n's expressions need, and plans its scalars.
func (b *stageBuilder) scopeOf(n *Node) scope {
	s := scope{
		statements: []Statement{n.Statement},
		scalars:    map[string]*Spool{},
		functions:  map[string]syntax.FuncSpec{},
		properties: map[string]string{},
	}
	for i, scalar := range n.Scalars {
		s.scalars[n.scalarNames[i]] = b.spoolOf(scalar)
	}
	for _, name := range n.functions {
		s.functions[name] = b.session.bindings.functions[name]
		if language := udf.ByClass(s.functions[name].Name); language != nil && language.OnJVM {
			s.useJVM(b.session.options.Properties)
		}
	}
	env, readsTaskID := b.session.boundEnv(), false
	for _, name := range slices.Concat(n.calls(), n.functions) {
		traits := env.Traits(name)
		s.clock, s.stateful = s.clock || traits.ReadsClock, s.stateful || traits.Stateful
		readsTaskID = readsTaskID || traits.ReadsTaskID
	}
	if n.isRandom() && n.step() != nil {
		s.randomSteps = []syntax.Step{n.step()}
	}
	if readsTaskID {
		if b.tasks > 0 {
			s.properties["pig.task"] = strconv.Itoa(b.tasks)
		}
		b.tasks++
	}
	// The other properties tune Hadoop or Pig's own engine.
	for _, key := range append(udf.Properties(), "pig.overflow", datetime.DefaultZoneProperty) {
		if setting, set := b.session.options.Properties[key]; set {
			s.properties[key] = setting
		}
	}
	return s
}
