package plan

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/lang/syntax"
)

// Command is a stage as a command line, with its temporary files still to be named.
type Command struct {
	Name     string
	Options  []Arg
	Operands []Arg
}

// Arg is an option with its value, an option that takes none, or an operand.
type Arg struct {
	Option string
	Switch bool
	Text   string
	// Code marks an expression or a schema, which may be given as @FILE.
	Code bool
	// Spool is a file whose path follows Text.
	Spool *Spool
	// Load is the LOAD whose location Text is.
	Load *Load
	// Folder is an output, for which the argument names the folder that it is written in until its commit.
	Folder *Output
	// Part marks the name of a part file, which on a cluster is each task's own.
	Part bool
}

func (c *Command) flag(name string, set bool) {
	if set {
		c.Options = append(c.Options, Arg{Option: name, Switch: true})
	}
}

func (c *Command) option(name string, values ...string) {
	for _, text := range values {
		c.Options = append(c.Options, Arg{Option: name, Text: text})
	}
}

func (c *Command) optionIfGiven(name, text string) {
	if text != "" {
		c.option(name, text)
	}
}

// perInput returns the values of an option that describes each input: one if all are the same, and none if all are empty.
func perInput(texts []string) []string {
	switch {
	case len(slices.Compact(slices.Clone(texts))) != 1:
		return texts
	case texts[0] == "":
		return nil
	}
	return texts[:1]
}

// code adds an option that takes code, for each input.
func (c *Command) code(name string, texts ...string) {
	for _, text := range perInput(texts) {
		c.Options = append(c.Options, Arg{Option: name, Text: text, Code: true})
	}
}

func (c *Command) argument(code string) {
	c.Operands = append(c.Operands, Arg{Text: code, Code: true})
}

// Command returns the command line that runs the stage.
func (s *Stage) Command() Command {
	var c Command
	c.flag("pig", true)
	c.optionIfGiven("line", lines(inOrder(s.statements)))
	s.addScope(&c)
	s.addInputFormats(&c)
	if s.node != nil {
		s.addBefore(&c)
		s.node.op.command(s.node, &c)
		c.flag("combine", s.writesStates)
		if s.states != nil {
			c.Options = append(c.Options, Arg{Option: "merge", Spool: s.states})
		}
		addAfter(&c, s.After)
	} else {
		s.addOnlySteps(&c)
	}
	s.addOutputFormat(&c)
	s.addOperands(&c)
	return c
}

// lines lists where statements stand, as in report.pig:1,2,5.
func lines(statements []Statement) string {
	const mostListed = 12
	var places []string
	var source, previous string
	for _, s := range statements {
		place := s.Pos.Place()
		if place == "" || place == previous {
			continue
		}
		previous = place
		if s.Pos.Source.Name == source && len(places) > 0 {
			place = strconv.Itoa(s.Pos.Line())
		}
		places, source = append(places, place), s.Pos.Source.Name
	}
	if len(places) > mostListed {
		return places[0] + "-" + places[len(places)-1]
	}
	return strings.Join(places, ",")
}

func (s *Stage) addScope(c *Command) {
	for _, key := range slices.Sorted(maps.Keys(s.properties)) {
		c.option("property", key+"="+s.properties[key])
	}
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		c.option("define", name+"="+syntax.String(s.functions[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(s.scalars)) {
		c.Options = append(c.Options, Arg{Option: "scalar", Text: name + "=", Spool: s.scalars[name]})
	}
}

func (s *Stage) addBefore(c *Command) {
	if len(s.Inputs) == 1 {
		addBefore(c, s.Inputs[0].Before)
		return
	}
	var steps []string
	for _, in := range s.Inputs {
		steps = append(steps, syntax.Steps(in.Before))
	}
	c.code("before", steps...)
}

func addBefore(c *Command, steps []syntax.Step) {
	addSteps(c, steps, "before", stepOption{name: "where", isFilter: true}, stepOption{name: "map"})
}

func addAfter(c *Command, steps []syntax.Step) {
	addSteps(c, steps, "after", stepOption{name: "generate"}, stepOption{name: "having", isFilter: true})
}

// stepOption is an option that takes one FILTER or one GENERATE.
type stepOption struct {
	name     string
	isFilter bool
}

// addSteps gives each step an option of its own if they come in the order of those options.
// Otherwise they all go into the option that takes a chain.
func addSteps(c *Command, steps []syntax.Step, chain string, single ...stepOption) {
	var separate Command
	rest := steps
	for _, option := range single {
		if len(rest) == 0 {
			break
		}
		if isFilter(rest[0]) == option.isFilter {
			separate.code(option.name, stepText(rest[0]))
			rest = rest[1:]
		}
	}
	if len(rest) > 0 {
		c.code(chain, syntax.Steps(steps))
		return
	}
	c.Options = append(c.Options, separate.Options...)
}

func isFilter(step syntax.Step) bool {
	_, is := step.(*syntax.Filter)
	return is
}

// stepText returns a step without its keyword.
func stepText(step syntax.Step) string {
	if filter, ok := step.(*syntax.Filter); ok {
		return syntax.String(filter.Cond)
	}
	return syntax.Items(step.(*syntax.Generate))
}

// addOnlySteps makes the command of a stage that has no operator. Its last step serves as one.
func (s *Stage) addOnlySteps(c *Command) {
	steps := slices.Concat(s.Inputs[0].Before, s.After)
	if len(steps) == 0 || s.Inputs[0].isJavaLoad() && isFilter(steps[len(steps)-1]) {
		addBefore(c, steps) // where a Java loader finds the filters that it may take over
		identityOp{}.command(nil, c)
		return
	}
	addBefore(c, steps[:len(steps)-1])
	stepOperator(steps[len(steps)-1]).command(nil, c)
}

func (s *Stage) addOperands(c *Command) {
	for _, in := range s.Inputs {
		switch {
		case in.Spool != nil:
			c.Operands = append(c.Operands, Arg{Spool: in.Spool})
		case in.Load != nil:
			c.Operands = append(c.Operands, Arg{Text: in.Load.Operand(), Load: in.Load})
		case len(s.Inputs) > 1:
			c.Operands = append(c.Operands, Arg{Text: "-"})
		}
	}
}
