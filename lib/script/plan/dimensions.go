package plan

import (
	"slices"
	"strings"

	"pigpipe/lib/engine/key"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Apache Pig's CUBE puts the text 'unknown' for a null in a dimension of any type. In a number's field that text
// can be counted, sorted and written, and fails whatever computes with it. Only an untyped field holds both
// numbers and text here, so a dimension is made untyped wherever that changes no other result.

// untypeDimensions does that for each dimension that is not text.
func (o *optimiser) untypeDimensions(outputs []*Output) {
	order := Upstream(o.roots...)
	for at, cube := range order {
		op, isCube := cube.op.(cubeOp)
		if !isCube {
			continue
		}
		dimensions, _ := o.session.boundEnv().Keys(op.dimensions(), cube.inputSchema()) // they have been checked
		for i, dimension := range dimensions {
			// An untyped key is read back from its encoding, which has no datetime's zone or bigdecimal's scale.
			if t := dimension.Field.Type; t.Kind.IsText() || !key.New(key.Part{Type: t}).Lossless() {
				continue
			}
			untyped := cube.op.(cubeOp)
			untyped.untyped = append(slices.Clip(untyped.untyped), i)
			o.retypeIfHarmless(cube, cube.with(untyped), order[at+1:], outputs)
		}
	}
}

// retypeIfHarmless replaces a node by one with untyped fields, unless that would change what the later nodes compute.
func (o *optimiser) retypeIfHarmless(source, untyped *Node, later []*Node, outputs []*Output) {
	changed := o.retype(source, untyped, later)
	if !o.keepsOutputTypes(changed, outputs) {
		return
	}
	for n, retyped := range changed {
		retyped.Inputs = n.Inputs
		*n = *retyped
	}
}

// retype returns a replacement for the source and for each later node whose types change with it, or nil if one can't change.
func (o *optimiser) retype(source, untyped *Node, later []*Node) map[*Node]*Node {
	if !o.recheck(untyped) {
		return nil
	}
	changed := map[*Node]*Node{source: untyped}
	differs := func(n *Node) bool { return changed[n] != nil && !sameTypes(changed[n].Schema, n.Schema) }
	for _, n := range later {
		if slices.ContainsFunc(n.Scalars, differs) {
			return nil
		}
		if !slices.ContainsFunc(n.Inputs, differs) {
			continue
		}
		retyped := *n
		retyped.Inputs = slices.Clone(n.Inputs)
		for i, in := range n.Inputs {
			if differs(in) {
				retyped.Inputs[i] = changed[in]
			}
		}
		if n.op.traits().unifiesTypes || o.computesWith(n, &retyped) {
			return nil
		}
		o.dropRestatedTypes(n, &retyped)
		if !o.recheck(&retyped) {
			return nil
		}
		changed[n] = &retyped
	}
	return changed
}

// keepsOutputTypes reports whether each output that uses its schema keeps its types.
func (o *optimiser) keepsOutputTypes(changed map[*Node]*Node, outputs []*Output) bool {
	for i, root := range o.roots {
		if retyped := changed[root]; retyped != nil && outputs[i].needsSchema() && !sameTypes(retyped.Schema, root.Schema) {
			return false
		}
	}
	return true
}

// recheck gives n the schema that follows from its inputs'.
func (o *optimiser) recheck(n *Node) bool {
	fields, err := n.op.check(&checker{env: o.session.boundEnv(), node: n, scalars: o.session.bindings.scalars})
	n.Schema = fields
	return err == nil
}

// computesWith reports whether n does more with a field that has another type in retyped than to pass it on,
// sort by it, count it or test it for null.
func (o *optimiser) computesWith(n, retyped *Node) (computes bool) {
	passive := map[syntax.Expr]bool{}
	if op, ok := n.op.(sorter); ok {
		for _, by := range op.sortKeys() {
			passive[by.X] = true
		}
	}
	if g := n.generate(); g != nil {
		for _, item := range g.Items {
			passive[item.X] = !item.As.Known() || o.onlyRenames(n, item)
		}
	}
	seen := map[syntax.Expr]bool{}
	n.walk(func(input int, x syntax.Expr) {
		switch x := x.(type) {
		case *syntax.IsNull:
			passive[x.X] = true
		case *syntax.Call:
			if len(x.Args) == 1 && slices.Contains([]string{"COUNT", "COUNT_STAR"}, strings.TrimPrefix(x.Name, "org.apache.pig.builtin.")) {
				passive[x.Args[0]] = true
			}
		}
		if seen[x] || !o.isPath(x) {
			return
		}
		syntax.Walk(x, func(part syntax.Expr) bool { seen[part] = true; return true })
		computes = computes || !passive[x] && !o.sameIn(x, n.Inputs[input].Schema, retyped.Inputs[input].Schema)
	})
	return computes
}

// isPath reports whether x is some of the row's fields, or a part of one.
func (o *optimiser) isPath(x syntax.Expr) bool {
	if project, ok := x.(*syntax.Project); ok {
		return o.isPath(project.X)
	}
	_, isField := o.fieldOf[x]
	return isField || syntax.IsWildcard(x)
}

// sameIn reports whether x has the same types over rows of either schema.
func (o *optimiser) sameIn(x syntax.Expr, a, b schema.Schema) bool {
	step := []syntax.Step{&syntax.Generate{Items: []*syntax.Item{{X: x}}}}
	overA, errA := o.session.boundEnv().Steps(step, a)
	overB, errB := o.session.boundEnv().Steps(step, b)
	return errA == nil && errB == nil && sameTypes(overA.Schema, overB.Schema)
}

// dropRestatedTypes takes from each AS of retyped the types that its item had anyway in n, since they would now be casts.
func (o *optimiser) dropRestatedTypes(n, retyped *Node) {
	g := n.generate()
	if g == nil {
		return
	}
	loose := &syntax.Generate{Pos: g.Pos, Block: g.Block, Items: slices.Clone(g.Items)}
	for i, item := range g.Items {
		if item.As.Known() && o.isPath(item.X) && o.onlyRenames(n, item) {
			loose.Items[i] = &syntax.Item{Pos: item.Pos, X: item.X, Flatten: item.Flatten, As: namesOf(item.As)}
		}
	}
	retyped.op = foreachOp{generate: loose}
}

// namesOf returns an AS that gives the names of the fields, at every depth, and no type to what is not nested.
func namesOf(fields schema.Schema) schema.Schema {
	names := slices.Clone(fields)
	for i, f := range names {
		names[i].Fields = namesOf(f.Fields)
		if !f.Kind.IsNested() {
			names[i].Kind = schema.Null
		}
	}
	return names
}
