package plan

import (
	"slices"
	"strings"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// pruner drops the fields that nothing reads. It first goes from the outputs back, to learn what is needed,
// and then from the inputs on, to narrow the rows and renumber the positions that expressions use.
// Its maps all use the positions from before the narrowing.
type pruner struct {
	*optimiser
	// wanted is what all readers together need of a node, and needed is what the node needs of each input.
	wanted map[*Node]fieldSet
	needed map[*Node][]fieldSet
	// offsets has the answer of each node that is a fieldPasser.
	offsets map[*Node][]int
	// kept lists the fields that a node still has.
	kept map[*Node][]int
}

func (o *optimiser) prune() {
	p := &pruner{o, map[*Node]fieldSet{}, map[*Node][]fieldSet{}, map[*Node][]int{}, map[*Node][]int{}}
	order := Upstream(o.roots...)
	for _, n := range order {
		p.wanted[n], p.kept[n] = make(fieldSet, len(n.Schema)), positions(0, len(n.Schema))
		for _, scalar := range n.Scalars {
			p.wanted[scalar].addAll()
		}
	}
	for _, root := range o.roots {
		p.wanted[root].addAll()
	}
	for _, n := range slices.Backward(order) {
		p.needed[n] = p.neededFields(n)
		for i, in := range n.Inputs {
			p.wanted[in].merge(p.needed[n][i])
		}
	}
	for _, n := range order {
		p.narrow(n)
	}
}

// neededFields returns what a node reads of each input, to give its wanted fields.
func (p *pruner) neededFields(n *Node) []fieldSet {
	needed := make([]fieldSet, len(n.Inputs))
	for i, in := range n.Inputs {
		needed[i] = make(fieldSet, len(in.Schema))
	}
	if op, ok := n.op.(fieldPruner); ok {
		op.pruneFields(p, n, needed)
	} else {
		p.addPassedFields(n, needed)
	}
	n.walk(func(input int, x syntax.Expr) {
		if field, ok := p.fieldOf[x]; ok {
			needed[input].add(field)
		} else if syntax.IsWildcard(x) {
			needed[input].addAll()
		}
	})
	for _, fields := range needed {
		fields.ensureOne()
	}
	return needed
}

// addPassedFields marks the input fields that become wanted fields of the result, or all if the operator does not say which.
func (p *pruner) addPassedFields(n *Node, needed []fieldSet) {
	if op, ok := n.op.(fieldPasser); ok && n.Schema.Known() {
		p.offsets[n] = op.fieldOffsets(n)
	}
	for i, fields := range needed {
		if p.offsets[n] == nil {
			fields.addAll()
		} else {
			fields.merge(p.wanted[n][p.offsets[n][i]:])
		}
	}
}

// narrow fits a node to its inputs, which have been narrowed already.
func (p *pruner) narrow(n *Node) {
	for i, in := range n.Inputs {
		if p.worthProjecting(n, in) {
			n.Inputs[i] = p.project(in, p.needed[n][i].list())
		}
	}
	n.op = n.op.rewrite(func(input int, x syntax.Expr) syntax.Expr { return p.renumber(x, n.Inputs[input]) })
	if op, isLoad := n.op.(loadOp); isLoad {
		n.op = op.withFields(p.wanted[n])
	}
	if p.offsets[n] != nil {
		p.kept[n] = p.passedFields(n)
	}
	n.Schema = pick(n.Schema, p.kept[n])
	if op, ok := n.op.(simplifier); ok {
		n.op = op.simplify(p.optimiser, n)
	}
	if p.shared(n) {
		p.narrowSpool(n)
	}
}

// renumber returns a reference to the same field of a narrowed input, or nil if x is no reference or need not change.
func (p *pruner) renumber(x syntax.Expr, in *Node) syntax.Expr {
	former, isField := p.fieldOf[x]
	if !isField || !in.Schema.Known() {
		return nil
	}
	field, _ := slices.BinarySearch(p.kept[in], former)
	var ref syntax.Expr = &syntax.Index{Pos: x.Position(), Index: field}
	if name, ok := x.(*syntax.Name); ok {
		ref = &syntax.Name{Pos: name.Pos, Name: name.Name}
	}
	p.fieldOf[ref] = field
	return ref
}

// worthProjecting reports whether a node would copy an input's fields or get them through a pipe.
// Otherwise unread fields cost nothing.
func (p *pruner) worthProjecting(n, in *Node) bool {
	if n.isStep() {
		return false
	}
	if n.op.traits().copiesFields {
		return true
	}
	for in.isStep() && !p.shared(in) {
		in = in.Inputs[0]
	}
	return !p.shared(in) && in.Load() == nil
}

// passedFields returns the fields that a fieldPasser still has: its own, and those that its inputs have kept.
func (p *pruner) passedFields(n *Node) []int {
	kept := make(fieldSet, len(n.Schema))
	kept.addAll()
	for i, offset := range p.offsets[n] {
		in := n.Inputs[i]
		passed := kept[offset:][:len(p.needed[n][i])]
		clear(passed)
		for _, field := range p.kept[in] {
			passed.add(field)
		}
	}
	return kept.list()
}

// project returns a node with only the given fields of in.
func (p *pruner) project(in *Node, fields []int) *Node {
	if len(fields) == len(in.Schema) {
		return in
	}
	g, at := &syntax.Generate{}, make([]int, len(fields))
	for i, field := range fields {
		at[i], _ = slices.BinarySearch(p.kept[in], field)
		g.Items = append(g.Items, &syntax.Item{X: p.fieldRef(in.Schema, at[i], syntax.Pos{})})
	}
	p.noteDropped(in.Alias, in.Schema, at)
	n := &Node{Alias: in.Alias, Schema: pick(in.Schema, at), Inputs: []*Node{in}, op: foreachOp{generate: g}}
	p.kept[n] = fields
	return n
}

// narrowSpool keeps the fields that no reader needs out of a shared node's spool.
// The readers point at the node, so the projection takes its place in memory.
func (p *pruner) narrowSpool(n *Node) {
	whole := new(*n)
	p.kept[whole] = p.kept[n]
	if narrowed := p.project(whole, p.wanted[n].list()); narrowed != whole {
		*n, p.kept[n] = *narrowed, p.kept[narrowed]
	}
}

func (p *pruner) noteDropped(alias string, fields schema.Schema, kept []int) {
	const mostListed = 12
	var dropped []string
	for i := range fields {
		if _, found := slices.BinarySearch(kept, i); !found {
			dropped = append(dropped, fields.Label(i))
		}
	}
	if len(dropped) > mostListed {
		dropped = append(dropped[:mostListed], "...")
	}
	if len(dropped) > 0 {
		p.note(rulePrune, "%s drops %s", alias, strings.Join(dropped, ", "))
	}
}

func positions(from, count int) []int {
	list := make([]int, count)
	for i := range list {
		list[i] = from + i
	}
	return list
}

func pick(fields schema.Schema, at []int) (picked schema.Schema) {
	for _, i := range at {
		picked = append(picked, fields[i])
	}
	return picked
}

// fieldSet marks some fields of a schema. It is empty for an unknown schema, whose rows stay whole.
type fieldSet []bool

func (s fieldSet) addAll() {
	for i := range s {
		s[i] = true
	}
}

// add ignores a field that is out of range.
func (s fieldSet) add(field int) {
	if field < len(s) {
		s[field] = true
	}
}

func (s fieldSet) merge(other fieldSet) {
	for i, marked := range other {
		if marked {
			s.add(i)
		}
	}
}

// ensureOne marks the first field if none is marked, because a schema of no fields is an unknown one.
func (s fieldSet) ensureOne() {
	if !slices.Contains(s, true) {
		s.add(0)
	}
}

func (s fieldSet) list() (fields []int) {
	for i, marked := range s {
		if marked {
			fields = append(fields, i)
		}
	}
	return fields
}
