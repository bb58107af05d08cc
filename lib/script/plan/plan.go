package plan

import (
	"maps"
	"slices"

	"pigpipe/lib/lang/syntax"
)

// Plan is the physical plan of one batch.
type Plan struct {
	// Outputs hold the logical plan, as the script wrote it.
	Outputs []*Output
	// Pipelines run one after another.
	Pipelines []*Pipeline
	// Notes say what the optimiser changed.
	Notes []string
}

// Empty reports whether there is nothing to run.
func (p *Plan) Empty() bool { return len(p.Pipelines) == 0 }

// Pipeline is a chain of stages that run at once, each reading the one before. It writes a Spool or an Output.
type Pipeline struct {
	Stages []*Stage
	Spool  *Spool
	Output *Output
	// PrintsAfterwards says that a DUMP's text goes to a temporary file, which is printed once the stages have succeeded.
	PrintsAfterwards bool
	// Commits are the outputs that take their real names once this pipeline has succeeded.
	Commits []*Output
	// Jobs do the work of the stages on a cluster, one after another. In local mode there are none.
	Jobs []*Job
}

// Statements returns what the pipeline carries out, in the script's order.
func (p *Pipeline) Statements() (statements []Statement) {
	for _, stage := range p.Stages {
		statements = append(statements, stage.statements...)
	}
	return inOrder(statements)
}

func inOrder(statements []Statement) []Statement {
	statements = slices.DeleteFunc(slices.Clone(statements), func(s Statement) bool { return s.number == 0 })
	slices.SortFunc(statements, func(a, b Statement) int { return a.number - b.number })
	return slices.Compact(statements)
}

// Spool is a temporary file that holds a relation as a typed stream.
type Spool struct {
	Alias string
	// Argument, if not 0, says that the file is that argument of a cluster's task.
	Argument int
}

// Stage is one process: row steps on each input, an operator, and row steps on its result.
type Stage struct {
	Inputs []*Input
	After  []syntax.Step
	// Output is set if the stage writes a STORE's or DUMP's format rather than a typed stream.
	Output *Output

	// node is that of the operator. A stage with none only runs its steps and converts formats.
	node *Node
	// sharesProcess says that the stage takes the batches of the one before it, with no pipe between.
	sharesProcess bool
	// A grouping in two phases writes the states of its aggregates before the shuffle, and merges them after it.
	writesStates bool
	states       *Spool
	scope
}

// Input is one input of a stage: a LOAD's files or a spool. With neither, it is a pipe from the stage before.
type Input struct {
	Load   *Load
	Spool  *Spool
	Before []syntax.Step
}

// scope is what a stage's expressions refer to, and the statements that they come from.
type scope struct {
	statements []Statement
	scalars    map[string]*Spool
	functions  map[string]syntax.FuncSpec
	properties map[string]string
	clock      bool
	// stateful says that a function must see all rows in order.
	stateful bool
	// randomSteps are the steps that may give other rows on a second run.
	randomSteps []syntax.Step
	// attachments are the files that travel with the stage to a cluster.
	attachments []Attachment
}

func (s *scope) include(other scope) {
	s.statements = append(s.statements, other.statements...)
	s.scalars, s.functions = union(s.scalars, other.scalars), union(s.functions, other.functions)
	s.properties, s.clock = union(s.properties, other.properties), s.clock || other.clock
	s.stateful = s.stateful || other.stateful
	s.randomSteps = slices.Concat(s.randomSteps, other.randomSteps)
	s.attachments = slices.Concat(s.attachments, other.attachments)
}

func union[V any](a, b map[string]V) map[string]V {
	if a == nil {
		return maps.Clone(b)
	}
	maps.Copy(a, b)
	return a
}

// traits returns those of the stage's operator, if it has one.
func (s *Stage) traits() traits {
	if s.node == nil {
		return traits{}
	}
	return s.node.op.traits()
}

// HoldsRows reports whether the stage keeps rows until its input ends.
func (s *Stage) HoldsRows() bool { return s.traits().holdsRows }

// NeedsBudget reports whether the stage needs a share of the memory budget.
func (s *Stage) NeedsBudget() bool { return s.HoldsRows() || s.UsesJVM() }

// NeedsClock reports whether the stage calls a function that reads the clock.
func (s *Stage) NeedsClock() bool { return s.clock }

// Loads returns the LOADs that a pipeline reads.
func (p *Pipeline) Loads() (loads []*Load) {
	for _, stage := range p.Stages {
		for _, in := range stage.Inputs {
			if in.Load != nil {
				loads = append(loads, in.Load)
			}
		}
	}
	return loads
}

// Spools returns the spools that a pipeline reads.
func (p *Pipeline) Spools() (spools []*Spool) {
	add := func(spool *Spool) {
		if spool != nil && !slices.Contains(spools, spool) {
			spools = append(spools, spool)
		}
	}
	for _, stage := range p.Stages {
		for _, in := range stage.Inputs {
			add(in.Spool)
		}
		for _, name := range slices.Sorted(maps.Keys(stage.scalars)) {
			add(stage.scalars[name])
		}
	}
	return spools
}

// HoldingStages returns how many of the stages share the memory budget.
func (p *Pipeline) HoldingStages() (count int) {
	for _, stage := range p.Stages {
		if stage.NeedsBudget() {
			count++
		}
	}
	return count
}

// Processes groups the stages by the process that runs them. With apart, each has its own, so that it can be measured.
func (p *Pipeline) Processes(apart bool) (processes [][]*Stage) {
	for _, stage := range p.Stages {
		if last := len(processes) - 1; stage.sharesProcess && !apart && last >= 0 {
			processes[last] = append(processes[last], stage)
		} else {
			processes = append(processes, []*Stage{stage})
		}
	}
	return processes
}
