// Package plan turns a script's statements into pipelines of commands.
//
// A Session checks each statement and adds it to the logical plan, a graph of Nodes. When a batch ends, the
// optimiser rewrites a copy of that graph, and the copy is cut into Stages, one for each process.
// On a cluster the stages are then grouped into Jobs.
//
// Each operator is one type in one file, op_NAME.go. The passes know it through the interfaces of operator.go.
package plan

import (
	"slices"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Statement is the place and text of a statement, for plans and messages.
type Statement struct {
	Pos  syntax.Pos
	Text string
	// number counts a session's statements from 1.
	number int
	// parallel is how many reducers the statement asks for, or 0.
	parallel int
}

// Node is a relation in the logical plan: an operator over its inputs. A Session's nodes never change.
type Node struct {
	// Statement is zero for a node that the optimiser added.
	Statement
	Alias  string
	Schema schema.Schema
	Inputs []*Node
	// Scalars are the relations that the operator's expressions use as scalars.
	Scalars []*Node

	op operator
	// inputAliases are the names under which the operator knows its inputs.
	inputAliases []string
	// scalarNames and functions are the session's unique names for the scalars and DEFINEs that the node uses.
	scalarNames, functions []string
	// volatile says that the node's expressions may give other values when they are computed again.
	volatile bool
	// looksAhead says that the node is a row step with NEXT, which only pigforeach and pigfilter can run.
	looksAhead bool
	// caster is schema.Type.Caster for the fields of a node that has no schema.
	caster string
	// err is the error of the node's check, if a lenient session has deferred it.
	err error
}

// Operator returns the keyword of the node's operator.
func (n *Node) Operator() string { return n.op.traits().keyword }

// with returns a copy of the node that has another operator.
func (n *Node) with(op operator) *Node {
	changed := *n
	changed.op = op
	return &changed
}

// isRandom reports whether the node may make other rows of the same input on a second run.
func (n *Node) isRandom() bool { return n.volatile || n.op.traits().random }

// inputSchema returns the schema of the first input.
func (n *Node) inputSchema() schema.Schema { return n.Inputs[0].Schema }

func (n *Node) namedInputs() []schema.Input {
	inputs := make([]schema.Input, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = schema.Input{Alias: n.inputAliases[i], Schema: in.Schema}
	}
	return inputs
}

// walk calls visit on every part of the node's expressions.
func (n *Node) walk(visit func(input int, x syntax.Expr)) {
	n.op.rewrite(func(input int, x syntax.Expr) syntax.Expr {
		visit(input, x)
		return nil
	})
}

// calls returns the names of the functions that the node's expressions call.
func (n *Node) calls() (names []string) {
	n.walk(func(_ int, x syntax.Expr) {
		if call, ok := x.(*syntax.Call); ok && !slices.Contains(names, call.Name) {
			names = append(names, call.Name)
		}
	})
	return names
}

// Upstream returns the roots and every node that they depend on, each after its inputs and scalars.
func Upstream(roots ...*Node) (order []*Node) {
	seen := map[*Node]bool{}
	var visit func(nodes []*Node)
	visit = func(nodes []*Node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n] = true
				visit(n.Inputs)
				visit(n.Scalars)
				order = append(order, n)
			}
		}
	}
	visit(roots)
	return order
}
