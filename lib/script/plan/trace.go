package plan

import (
	"strconv"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// This file is the plan's interface to ILLUSTRATE: what operators say of themselves, and the nodes with which it queries the data.

// Trace tells ILLUSTRATE how to find example rows for an operator. The zero value suits any operator.
type Trace struct {
	Lineage Lineage
	Effect  Effect
	// Parts returns the row of each input that a result row may come from, or nil for an input that had no part in it.
	// It is told how many fields each input's rows have. Only the lineage FromParts needs it.
	Parts func(row []value.Value, width func(input int) int) [][]value.Value

	// DependsOnOtherRows says that a row's values change with the rows round it, as a rank does.
	DependsOnOtherRows bool
	// Expands says that the result may have far more rows than the inputs.
	Expands bool
	// DropsByChance says that running the operator would lose the chosen rows.
	DropsByChance bool
	// MayFailOnFewRows is for a program such as grep, which fails if it finds nothing.
	MayFailOnFewRows bool
}

// Lineage says which input rows a result row comes from.
type Lineage uint8

const (
	Opaque    Lineage = iota // it can't be told
	Source                   // there is no input
	RowStep                  // from one row, by a FILTER or FOREACH
	SameRows                 // it is an input row
	Grouped                  // from the rows that have its key; see GroupKeys
	FromParts                // from the rows that Trace.Parts finds in it
)

// Effect is what an example of the operator should show.
type Effect uint8

const (
	GivesRow     Effect = iota // any result
	NeedsTwoRows               // a result from two rows of each input
	Truncates                  // two input rows, of which one is dropped
	Deduplicates               // two equal rows
	Computes                   // a FOREACH's result, and that of each nested statement; see NestedRelations
	Rejects                    // a row that passes a FILTER, and one that does not; see Rejected
	Matches                    // a JOIN's match, and its unmatched rows; see AsInnerJoin
	Gathers                    // a group of several rows
)

// Trace returns what the node's operator tells ILLUSTRATE.
func (n *Node) Trace() Trace {
	if op, ok := n.op.(tracer); ok {
		return op.trace(n)
	}
	return Trace{}
}

// Probe returns the plan that writes a node's rows to standard output as a typed stream, on this machine.
func (s *Session) Probe(n *Node) *Plan {
	return s.plan([]*Output{{Relation: n, Path: location.StandardInput}}, false)
}

// Over returns the node's operator over other inputs and scalars, which must have the same schemas as its own.
func (n *Node) Over(inputs, scalars []*Node) *Node {
	moved := *n
	moved.Inputs, moved.Scalars = inputs, scalars
	return &moved
}

// followedBy returns a node that reads n, and has its alias and schema.
func (n *Node) followedBy(op operator) *Node {
	return &Node{Alias: n.Alias, Schema: n.Schema, Inputs: []*Node{n}, inputAliases: []string{n.Alias}, op: op}
}

// First returns the first count of the node's rows from which a chain of FILTERs and FOREACHes makes any row.
func (n *Node) First(count int, chain ...*Node) *Node {
	for len(chain) > 0 && chain[0].op.traits().keepsRows {
		n, chain = chain[0].Over([]*Node{n}, chain[0].Scalars), chain[1:]
	}
	limit := limitOp{count: &syntax.Literal{Kind: schema.Long, Text: strconv.Itoa(count)}}
	first := n.followedBy(nil)
	for _, step := range chain {
		if step.looksAhead { // what it makes of a row depends on which others are taken
			break
		}
		limit.giving = append(limit.giving, step.step())
		first.functions = append(first.functions, step.functions...)
		first.Scalars = append(first.Scalars, step.Scalars...)
		first.scalarNames = append(first.scalarNames, step.scalarNames...)
	}
	first.op = limit
	return first
}

// Where returns a FILTER of a node by a condition that uses no scalar or DEFINE.
func (s *Session) Where(n *Node, condition string) (*Node, error) {
	cond, err := syntax.ParseExpr(condition, syntax.Script)
	if err != nil {
		return nil, err
	}
	env := s.boundEnv()
	env.OnResolve = func(ref syntax.Expr, field int) { s.fieldOf[ref] = field }
	_, err = env.Condition(cond, n.Schema)
	return n.followedBy(newFilter(cond.Position(), cond)), err
}

// project returns a FOREACH over one of a node's inputs, which may use the node's scalars and DEFINEs.
func (s *Session) project(n *Node, input int, g *syntax.Generate) (*Node, error) {
	steps, err := s.boundEnv().Steps([]syntax.Step{g}, n.Inputs[input].Schema)
	if err != nil {
		return nil, err
	}
	foreach := n.Inputs[input].followedBy(foreachOp{generate: g})
	foreach.Schema, foreach.Scalars, foreach.scalarNames, foreach.functions = steps.Schema, n.Scalars, n.scalarNames, n.functions
	return foreach, nil
}

// Term is what an expression mentions: fields of the input by position, and literals.
type Term struct {
	Fields   []int
	Literals []string
}

func (s *Session) term(x syntax.Expr) (t Term) {
	syntax.Walk(x, func(x syntax.Expr) bool {
		if field, ok := s.fieldOf[x]; ok {
			t.Fields = append(t.Fields, field)
		} else if literal, ok := x.(*syntax.Literal); ok {
			t.Literals = append(t.Literals, literal.Text)
		}
		return true
	})
	return t
}
