package plan

import (
	"slices"
	"strconv"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// This file finds filters that a script implies but does not spell out.

// weaken returns a condition on one input that holds wherever p does, if there is one. From
// (a.x == 1 AND b.y == 2) OR (a.x == 3 AND b.y == 4) it makes x == 1 OR x == 3. source is as for translate.
func (o *optimiser) weaken(p predicate, in *Node, source func(field int) int) (predicate, bool) {
	whole, isLogical := p.cond.(*syntax.Logical)
	if !isLogical {
		return o.translate(p, in, source)
	}
	var terms []syntax.Expr
	for _, term := range whole.Terms {
		p.cond = term
		weaker, ok := o.weaken(p, in, source)
		if ok {
			terms = append(terms, weaker.cond)
		} else if whole.Op == syntax.Or {
			return p, false
		}
	}
	if len(terms) == 0 {
		return p, false
	}
	p.cond = logical(whole.Op, terms)
	return p, true
}

// keyField returns the field of an input that key k is, or -1 if the key is computed or its type has
// equal values that a condition can tell apart.
func (o *optimiser) keyField(n *Node, keys inputKeys, input, k int) int {
	fields := n.Inputs[input].Schema
	if slices.ContainsFunc(keys[input], syntax.IsWildcard) || k >= len(keys[input]) {
		return -1
	}
	field, isField := o.fieldOf[keys[input][k]]
	if !isField || field >= len(fields) {
		return -1
	}
	if kind := fields[field].Kind; kind != schema.Int && kind != schema.Long && kind != schema.Chararray {
		return -1
	}
	return field
}

// matchingField returns the field of input "to" that equals the given field of input "from" in rows that match, or -1.
func (o *optimiser) matchingField(n *Node, keys inputKeys, from, field, to int) int {
	for k := range keys[from] {
		other := o.keyField(n, keys, to, k)
		if other >= 0 && field >= 0 && o.keyField(n, keys, from, k) == field && n.Inputs[to].Schema[other].Kind == n.Inputs[from].Schema[field].Kind {
			return other
		}
	}
	return -1
}

// mirrorKeyFilter applies a predicate that all rows of one input of a JOIN meet to the other inputs, if it reads only keys.
func (o *optimiser) mirrorKeyFilter(n *Node, from int, p predicate) {
	op, isJoin := n.op.(joinOp)
	if !isJoin || op.pads(from) || p.mayFail || !o.readsFields(p.cond) {
		return
	}
	for to, in := range n.Inputs {
		if to == from {
			continue
		}
		if over, ok := o.translate(p, in, func(field int) int { return o.matchingField(n, op.keys, from, field, to) }); ok {
			o.filterInput(n, to, over)
		}
	}
}

func (o *optimiser) readsFields(x syntax.Expr) (reads bool) {
	syntax.Walk(x, func(x syntax.Expr) bool {
		_, isField := o.fieldOf[x]
		reads = reads || isField
		return true
	})
	return reads
}

// mirrorInputFilters does mirrorKeyFilter for the FILTERs that the script has put straight before a JOIN.
func (o *optimiser) mirrorInputFilters(n *Node) {
	if _, isJoin := n.op.(joinOp); !isJoin {
		return
	}
	for from, in := range slices.Clone(n.Inputs) {
		op, isFilter := in.op.(filterOp)
		if !isFilter || in.volatile || len(in.Scalars) > 0 {
			continue
		}
		for _, x := range syntax.Conjuncts(op.filter.Cond) {
			if _, testsNull := x.(*syntax.IsNull); !testsNull { // a join drops null keys anyway
				o.mirrorKeyFilter(n, from, predicate{cond: x, from: in, mayFail: o.mayFail(x, in.Schema)})
			}
		}
	}
}

// implyInner makes an input of a COGROUP INNER if the steps after it drop each group in which that bag is empty.
// The command then drops the other inputs' rows by its keys. This is how Pig Latin expresses semi-joins and anti-joins.
func (o *optimiser) implyInner() {
	for _, n := range Upstream(o.roots...) {
		op, isGroup := n.op.(groupOp)
		if !isGroup || len(n.Inputs) < 2 || op.isAll() {
			continue
		}
		op.inner = slices.Clone(op.inner)
		for _, input := range o.bagsThatNeedRows(n) {
			if !op.inner[input] {
				op.inner[input] = true
				o.note(ruleInner, "%s keeps only the keys that %s has", n.Alias, n.inputAliases[input])
			}
		}
		n.op = op
	}
}

func (o *optimiser) bagsThatNeedRows(group *Node) (inputs []int) {
	for n := o.soleStep[group]; n != nil && !n.volatile; n = o.soleStep[n] {
		if g := n.generate(); g != nil {
			for _, item := range g.Items {
				if input := o.bagInput(group, item.X); item.Flatten && input >= 0 {
					inputs = append(inputs, input)
				}
			}
			break
		}
		op, isFilter := n.op.(filterOp)
		if !isFilter || len(n.functions) > 0 {
			continue
		}
		for _, x := range syntax.Conjuncts(op.filter.Cond) {
			bag, isEmpty := emptinessTest(x)
			switch input := o.bagInput(group, bag); {
			case input < 0:
			case !isEmpty:
				inputs = append(inputs, input)
			case len(group.Inputs) == 2: // a group has some row
				inputs = append(inputs, 1-input)
			}
		}
	}
	return inputs
}

// bagInput returns the input of a GROUP whose bag x is, whole or with some of its fields, or else -1.
func (o *optimiser) bagInput(group *Node, x syntax.Expr) int {
	if project, ok := x.(*syntax.Project); ok {
		x = project.X
	}
	if field, isField := o.fieldOf[x]; isField && field < len(group.Schema) {
		return field - 1
	}
	return -1
}

// emptinessTest returns a bag that must be empty, or must not be, for a condition to hold. It returns nil if there is none.
func emptinessTest(x syntax.Expr) (bag syntax.Expr, isEmpty bool) {
	switch x := x.(type) {
	case *syntax.Call:
		if x.Name == "IsEmpty" && len(x.Args) == 1 {
			return x.Args[0], true
		}
	case *syntax.Not:
		if call, ok := x.X.(*syntax.Call); ok {
			bag, _ = emptinessTest(call)
			return bag, false
		}
	case *syntax.Binary:
		return countTest(x)
	}
	return nil, false
}

// countTest is emptinessTest for a count that is compared with a whole number.
func countTest(x *syntax.Binary) (bag syntax.Expr, isEmpty bool) {
	count, isCall := x.X.(*syntax.Call)
	limit, isLiteral := x.Y.(*syntax.Literal)
	if !isCall || !isLiteral || len(count.Args) != 1 || !slices.Contains([]string{"COUNT", "COUNT_STAR", "SIZE"}, count.Name) {
		return nil, false
	}
	n, err := strconv.Atoi(limit.Text)
	switch {
	case err != nil || n < 0 || !limit.Kind.IsNumber():
	case x.Op == syntax.Greater, x.Op == syntax.NotEqual && n == 0, (x.Op == syntax.GreaterEqual || x.Op == syntax.Equal) && n > 0:
		return count.Args[0], false
	case x.Op == syntax.Equal && count.Name != "COUNT": // COUNT leaves out nulls
		return count.Args[0], true
	}
	return nil, false
}
