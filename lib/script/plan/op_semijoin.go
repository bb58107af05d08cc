package plan

import (
	"slices"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// semiJoinOp keeps the rows of its first input whose keys the second has, or with anti lacks. Only the optimiser makes it.
type semiJoinOp struct {
	keys inputKeys
	anti bool
}

var _ fieldPruner = semiJoinOp{}

func (op semiJoinOp) traits() traits {
	return traits{keyword: "JOIN", holdsRows: true, monotonic: !op.anti, copiesFields: true, unstableOrder: true}
}

func (semiJoinOp) check(c *checker) (schema.Schema, error) { return c.input(), nil }
func (op semiJoinOp) rewrite(f rewriter) operator          { return semiJoinOp{op.keys.rewrite(f), op.anti} }

func (op semiJoinOp) command(n *Node, c *Command) {
	c.Name = "pigjoin"
	c.flag("semi", !op.anti)
	c.flag("anti", op.anti)
	op.keys.addOptions(n, c)
}

func (semiJoinOp) pruneFields(p *pruner, n *Node, needed []fieldSet) {
	needed[0].merge(p.wanted[n])
	p.offsets[n] = []int{0}
}

// smallSideRatio is how many times larger a GROUP's files must be than those whose keys reduce it.
const smallSideRatio = 4

// reduceGroups looks for a large GROUP whose result is joined, by its keys, with a small filtered relation.
// A semi-join with that relation then drops the rows of the groups that would find no match.
func (o *optimiser) reduceGroups() {
	for _, n := range Upstream(o.roots...) {
		op, isJoin := n.op.(joinOp)
		if !isJoin || len(n.Inputs) != 2 || o.session.options.Cluster {
			continue
		}
		for large := range n.Inputs {
			if !op.pads(1-large) && o.reduceGroup(n, op.keys, large) {
				o.countReaders()
				break
			}
		}
	}
}

func (o *optimiser) reduceGroup(join *Node, joinKeys inputKeys, large int) bool {
	var group *Node
	small, keys := join.Inputs[1-large], make(inputKeys, 2)
	for k := range joinKeys[large] {
		own, other := o.keyField(join, joinKeys, large, k), o.keyField(join, joinKeys, 1-large, k)
		found, field := o.groupedField(join.Inputs[large], own)
		if field < 0 || other < 0 || found.inputSchema()[field].Kind != small.Schema[other].Kind {
			continue
		}
		group = found
		keys[0] = append(keys[0], o.fieldRef(group.inputSchema(), field, join.Pos))
		keys[1] = append(keys[1], o.fieldRef(small.Schema, other, join.Pos))
	}
	if group == nil || !o.ignoresOrder(group) || !paysToReduce(group.Inputs[0], small) {
		return false
	}
	in := group.Inputs[0]
	group.Inputs[0] = &Node{
		Statement: join.Statement, Alias: in.Alias, Schema: in.Schema, Inputs: []*Node{in, small},
		op: semiJoinOp{keys: keys}, inputAliases: []string{"rows", "keys"},
	}
	o.note(ruleReduce, "%s groups only the rows whose keys %s has", group.Alias, join.inputAliases[1-large])
	return true
}

func paysToReduce(large, small *Node) bool {
	isSelective := func(n *Node) bool {
		op, isFilter := n.op.(filterOp)
		return isFilter && selectivity(op.filter.Cond) < 1
	}
	largeBytes, _ := bytesRead(large)
	smallBytes, known := bytesRead(small)
	return known && largeBytes >= max(largeInput, smallSideRatio*smallBytes) && slices.ContainsFunc(Upstream(small), isSelective)
}

// groupedField follows a field back through row steps to a key of a GROUP of one input, and returns the GROUP and
// the field of its input that the key is. That is -1 if there is none, or if anything else may see the groups.
func (o *optimiser) groupedField(n *Node, field int) (*Node, int) {
	for ; field >= 0 && n.isStep() && !o.shared(n) && !n.volatile; n = n.Inputs[0] {
		if n.generate() == nil {
			continue
		}
		if group := o.groupUnder(n); group != nil {
			k := o.keyNumber(n, group, field)
			if k < 0 {
				break
			}
			key := o.keyField(group, group.op.(groupOp).keys, 0, k)
			if key >= 0 && group.inputSchema()[key].Kind != n.Schema[field].Kind {
				break
			}
			return group, key
		}
		sources := o.copiedFields(n)
		if field >= len(sources) {
			break
		}
		field = sources[field]
	}
	return nil, -1
}

// groupUnder returns the GROUP of one input whose groups, perhaps filtered, only a FOREACH reads, or nil.
func (o *optimiser) groupUnder(foreach *Node) *Node {
	for n := foreach.Inputs[0]; !o.shared(n) && !n.volatile && n.generate() == nil; n = n.Inputs[0] {
		if _, isGroup := n.op.(groupOp); isGroup && len(n.Inputs) == 1 {
			return n
		}
		if !n.isStep() {
			break
		}
	}
	return nil
}

// keyNumber returns which of a GROUP's keys a field of the FOREACH after it is, or -1.
func (o *optimiser) keyNumber(foreach, group *Node, field int) int {
	keys := len(group.op.(groupOp).keys[0])
	for i, width := range o.itemWidths(foreach) {
		if field >= width {
			field -= width
			continue
		}
		item := foreach.generate().Items[i]
		x := item.X
		if project, ok := x.(*syntax.Project); ok && keys > 1 && len(project.Fields) == 1 {
			if name, ok := project.Fields[0].(*syntax.Name); ok {
				x, width = project.X, keys
				field, _ = group.Schema[0].Fields.Find(name.Name, false)
			}
		}
		if source, isField := o.fieldOf[x]; isField && source == 0 && width == keys {
			return field
		}
		break
	}
	return -1
}
