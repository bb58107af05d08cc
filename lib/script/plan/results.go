package plan

import (
	"slices"

	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
)

// Apache Pig's scripting engines don't convert a result to its declared type: Jython's 0 under double is written as 0,
// and JavaScript's 2.5 under int as 2.5. So, like a CUBE's dimension, such a number is untyped where nothing computes with it.

// untypeScriptResults does that for each item of a GENERATE that is a call of such a function.
func (o *optimiser) untypeScriptResults(outputs []*Output) {
	order := Upstream(o.roots...)
	for at, n := range order {
		if n.generate() == nil {
			continue
		}
		for i := range n.generate().Items {
			untyped := o.withUntypedItem(n, i)
			if untyped != nil {
				o.retypeIfHarmless(n, untyped, order[at+1:], outputs)
			}
		}
	}
}

// withUntypedItem returns a FOREACH whose item calls the untyped form of its function, or nil if there is none.
func (o *optimiser) withUntypedItem(n *Node, i int) *Node {
	generate := *n.generate()
	item := *generate.Items[i]
	call, isCall := item.X.(*syntax.Call)
	if !isCall {
		return nil
	}
	functions := o.session.bindings.functions
	spec, hasForm := udf.Untyped(functions[call.Name])
	if !hasForm {
		return nil
	}
	if item.As.Known() && o.onlyRenames(n, &item) {
		item.As = namesOf(item.As) // a type that only restates the declared one is no cast in Pig
	}
	name := bind(functions, call.Name, spec, sameSpec)
	item.X = &syntax.Call{Pos: call.Pos, Name: name, Args: call.Args}
	generate.Items = slices.Clone(generate.Items)
	generate.Items[i] = &item
	untyped := n.with(foreachOp{generate: &generate})
	untyped.functions = append(slices.Clip(n.functions), name)
	return untyped
}

func sameSpec(a, b syntax.FuncSpec) bool { return a.Name == b.Name && slices.Equal(a.Args, b.Args) }
