package plan

import (
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// This file has what the row steps, FILTER and FOREACH, have in common.

func init() {
	registerOperator(func(s *Session, n *Node, parsed *syntax.Transform) (operator, error) {
		return stepOperator(parsed.Step), s.connect(n, parsed.Input)
	})
}

func stepOperator(step syntax.Step) operator {
	if filter, ok := step.(*syntax.Filter); ok {
		return filterOp{filter}
	}
	return foreachOp{generate: step.(*syntax.Generate)}
}

func (n *Node) isStep() bool {
	_, ok := n.op.(rowStep)
	return ok
}

// step returns the node's row step, or nil if it has none.
func (n *Node) step() syntax.Step {
	if op, ok := n.op.(rowStep); ok {
		return op.step()
	}
	return nil
}

// step checks a row step over the input.
func (c *checker) step(step syntax.Step) (*expr.Steps, error) {
	steps, err := c.env.Steps([]syntax.Step{step}, c.input())
	if err != nil {
		return nil, err
	}
	c.node.volatile, c.node.looksAhead = steps.Volatile(), c.env.LooksAhead(step)
	return steps, nil
}

// identityOp takes the place of an operator that the optimiser has left with nothing to do.
type identityOp struct{}

var _ interface {
	rowStep
	fieldPasser
	filterPusher
} = identityOp{}

func (identityOp) traits() traits                          { return traits{oneToOne: true, keepsRows: true} }
func (identityOp) check(c *checker) (schema.Schema, error) { return c.input(), nil }
func (op identityOp) rewrite(rewriter) operator            { return op }
func (identityOp) step() syntax.Step                       { return nil }
func (identityOp) fieldOffsets(*Node) []int                { return []int{0} }

func (identityOp) command(_ *Node, c *Command) {
	c.Name = "pigfilter"
	c.argument("true")
}

func (identityOp) pushFilter(o *optimiser, n *Node, p predicate) bool {
	return o.pushInto(n.Inputs[0], p)
}
