package plan

import (
	"slices"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// predicate is a conjunct of a FILTER that is being pushed down.
type predicate struct {
	cond syntax.Expr
	// from is the FILTER.
	from *Node
	// mayFail says that it must not move past anything that drops rows, since it could fail on one of those.
	mayFail bool
}

// pushFilters moves each conjunct of each FILTER towards the inputs, as far as the operators allow.
func (o *optimiser) pushFilters() {
	for _, n := range Upstream(o.roots...) {
		o.mirrorInputFilters(n)
		op, isFilter := n.op.(filterOp)
		if !isFilter || n.volatile || len(n.Scalars) > 0 {
			continue
		}
		terms := syntax.Conjuncts(op.filter.Cond)
		count := len(terms)
		staying := slices.DeleteFunc(terms, func(x syntax.Expr) bool {
			p := predicate{cond: x, from: n, mayFail: o.mayFail(x, n.inputSchema())}
			return (!p.mayFail || count == 1) && o.pushInto(n.Inputs[0], p)
		})
		if len(staying) == 0 {
			n.op, n.functions = identityOp{}, nil
		} else if len(staying) < count {
			n.op = newFilter(op.filter.Pos, logical(syntax.And, staying))
		}
	}
}

// mayFail reports whether x, over the given fields, holds a call, or anything that may overflow or divide by zero.
func (o *optimiser) mayFail(x syntax.Expr, fields schema.Schema) (fails bool) {
	syntax.Walk(x, func(x syntax.Expr) bool {
		switch x := x.(type) {
		case *syntax.Call, *syntax.Negate:
			fails = true
		case *syntax.Cast:
			if x.Type.Kind == schema.Int {
				from, err := o.session.boundEnv().Compile(x.X, fields)
				fails = fails || err != nil || from.Field.Kind == schema.Long
			}
		case *syntax.Binary:
			_, constant := x.Y.(*syntax.Literal)
			fails = fails || x.Op == syntax.Add || x.Op == syntax.Subtract || x.Op == syntax.Multiply ||
				!constant && (x.Op == syntax.Divide || x.Op == syntax.Modulo || x.Op == syntax.Matches)
		}
		return true
	})
	return fails
}

// pushInto makes a node give only the rows for which a predicate holds, and reports whether it could.
// A predicate that would pass only row steps stays where it is, since that gains nothing.
func (o *optimiser) pushInto(n *Node, p predicate) bool {
	op, ok := n.op.(filterPusher)
	return ok && !o.shared(n) && !n.volatile && op.pushFilter(o, n, p)
}

// translate rewrites a predicate for the fields of an input. source gives the input's position of each field,
// or one that is out of range if it has none, and then the translation fails.
func (o *optimiser) translate(p predicate, in *Node, source func(field int) int) (predicate, bool) {
	possible := true
	p.cond = syntax.Rewrite(p.cond, func(x syntax.Expr) syntax.Expr {
		field, isField := o.fieldOf[x]
		if !isField {
			possible = possible && !syntax.IsWildcard(x)
			return nil
		}
		field = source(field)
		if field < 0 || field >= len(in.Schema) {
			possible = false
			return x
		}
		return o.fieldRef(in.Schema, field, x.Position())
	})
	return p, possible
}

// filterInput applies a predicate to one input of a node, as early as it can.
func (o *optimiser) filterInput(n *Node, input int, p predicate) {
	in := n.Inputs[input]
	if o.pushInto(in, p) {
		return
	}
	o.note(ruleFilter, "a condition of %s is tested on %s, before the %s of %s", p.from.Alias, n.inputAliases[input], n.Operator(), n.Alias)
	earlier, isFilter := in.op.(filterOp)
	if isFilter && in.Alias == p.from.Alias && in.number == p.from.number && !o.shared(in) {
		in.op = newFilter(earlier.filter.Pos, logical(syntax.And, append(syntax.Conjuncts(earlier.filter.Cond), p.cond)))
		return
	}
	n.Inputs[input] = &Node{
		Statement: p.from.Statement, Alias: p.from.Alias, Schema: in.Schema, Inputs: []*Node{in},
		op: newFilter(p.cond.Position(), p.cond), functions: p.from.functions,
	}
}
