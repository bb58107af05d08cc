package plan

import (
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// joinOp is JOIN.
type joinOp struct {
	keys inputKeys
	// left and right say whose unmatched rows are kept.
	left, right bool
	hint        string
}

var _ interface {
	fieldPasser
	filterPusher
	distributor
	tracer
} = joinOp{}

func init() {
	registerOperator(func(s *Session, n *Node, parsed *syntax.Join) (operator, error) {
		keys, err := s.connectByKeys(n, "JOIN", parsed.Inputs)
		return joinOp{keys: keys, left: parsed.Left, right: parsed.Right, hint: parsed.Hint}, err
	})
}

// pads reports whether an outer join puts nulls in the place of an input's row.
func (op joinOp) pads(input int) bool { return input == 0 && op.right || input == 1 && op.left }

func (op joinOp) traits() traits {
	return traits{
		keyword: "JOIN", holdsRows: true, monotonic: !op.left && !op.right, copiesFields: true, pigPhase: phaseOfHint(op.hint),
		unstableOrder: true, // once it spills
	}
}

func (op joinOp) check(c *checker) (schema.Schema, error) {
	if _, err := op.keys.check(c); err != nil {
		return nil, err
	}
	for i, in := range c.node.Inputs {
		if op.pads(i) && !in.Schema.Known() {
			return nil, c.errorf("an outer JOIN must know how many nulls stand for a row of %s: give it a schema", c.node.inputAliases[i])
		}
	}
	return c.concatenatedSchema()
}

func (op joinOp) rewrite(f rewriter) operator {
	op.keys = op.keys.rewrite(f)
	return op
}

func (op joinOp) command(n *Node, c *Command) {
	c.Name = "pigjoin"
	c.flag("left", op.left && !op.right)
	c.flag("right", op.right && !op.left)
	c.flag("full", op.left && op.right)
	c.flag("unordered", !isMapSide(op.hint))
	op.keys.addOptions(n, c)
}

func (joinOp) fieldOffsets(n *Node) []int { return concatenatedOffsets(n) }

func (op joinOp) pushFilter(o *optimiser, n *Node, p predicate) bool {
	return o.filterOneSide(n, p, op.pads)
}

func (op joinOp) distribute(b *jobBuilder, stage *Stage, inputs []dataset) dataset {
	if small, found := b.smallerSide(stage, inputs, op); found {
		return b.broadcast(stage, inputs, 1-small)
	}
	first, others := byHash, byHash
	switch {
	case (op.hint == "replicated" || op.hint == "repl") && !op.right:
		return b.broadcast(stage, inputs, 0)
	case op.hint == "skewed" && !op.right:
		first, others = hotToAny, hotToAll
	case op.hint == "merge" || op.hint == "merge-sparse":
		first, others = byRange, byRange
	}
	return b.shuffle(stage, inputs, op.keys.shuffles(b.session, stage.node, first, others)...)
}

func (op joinOp) trace(n *Node) Trace {
	parts := func(row []value.Value, width func(int) int) [][]value.Value {
		parts := splitRow(n, row, width)
		for i, part := range parts {
			if op.pads(i) && !slices.ContainsFunc(part, func(v value.Value) bool { return !v.IsNull() }) {
				parts[i] = nil
			}
		}
		return parts
	}
	return Trace{Lineage: FromParts, Parts: parts, Effect: Matches, Expands: true}
}

// AsInnerJoin returns a JOIN that keeps no unmatched rows.
func (n *Node) AsInnerJoin() *Node {
	op := n.op.(joinOp)
	op.left, op.right = false, false
	return n.with(op)
}

// Pads reports whether a JOIN puts nulls in the place of an input's row.
func (n *Node) Pads(input int) bool { return n.op.(joinOp).pads(input) }

// JoinKeyTerms returns each key of one input of a JOIN.
func (s *Session) JoinKeyTerms(n *Node, input int) (terms []Term) {
	for _, key := range n.op.(joinOp).keys[input] {
		terms = append(terms, s.term(key))
	}
	return terms
}
