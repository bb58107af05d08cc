package plan

import (
	"slices"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// joinByExistence finds Pig Latin's spelling of a semi-join or an anti-join: a COGROUP, a FILTER on whether one bag is
// empty, and a FLATTEN of the other. If the flattened input is the larger, a join streams it, where a COGROUP would hold it.
func (o *optimiser) joinByExistence() {
	for _, group := range Upstream(o.roots...) {
		op, isGroup := group.op.(groupOp)
		filter := o.soleStep[group]
		if !isGroup || len(group.Inputs) != 2 || op.isAll() || filter == nil || o.session.options.Cluster {
			continue
		}
		foreach := o.soleStep[filter]
		tested, isEmpty := o.testedInput(group, filter)
		if tested < 0 || foreach == nil || isEmpty && op.inner[tested] || !o.hasPlainKey(group, op.keys) {
			continue
		}
		rows, keys := group.Inputs[1-tested], group.Inputs[tested]
		items := o.flattenedFields(foreach, group, 1-tested)
		if items == nil || !paysToStream(rows, keys) {
			continue
		}
		foreach.op = foreachOp{generate: &syntax.Generate{Pos: foreach.Pos, Items: items}}
		foreach.Inputs[0] = &Node{
			Statement: group.Statement, Alias: rows.Alias, Schema: rows.Schema, Inputs: []*Node{rows, keys},
			op: semiJoinOp{keys: inputKeys{op.keys[1-tested], op.keys[tested]}, anti: isEmpty}, inputAliases: []string{"rows", "keys"},
		}
		o.note(ruleExists, "%s only looks up the keys of %s", group.Alias, group.inputAliases[tested])
		o.countReaders()
	}
}

// testedInput returns the input of a COGROUP whose bag a FILTER keeps exactly when it is empty, or exactly when it is not. Else it returns -1.
func (o *optimiser) testedInput(group, filter *Node) (input int, isEmpty bool) {
	op, isFilter := filter.op.(filterOp)
	if !isFilter || len(filter.functions) > 0 {
		return -1, false
	}
	cond := op.filter.Cond
	not, isNegated := cond.(*syntax.Not)
	if isNegated {
		cond = not.X
	}
	if _, isCall := cond.(*syntax.Call); !isCall {
		return -1, false
	}
	bag, _ := emptinessTest(cond)
	return o.bagInput(group, bag), !isNegated
}

// hasPlainKey reports whether the key is one field, of one type in both inputs, which a join and a COGROUP match alike.
func (o *optimiser) hasPlainKey(group *Node, keys inputKeys) bool {
	return len(keys[0]) == 1 && o.matchingField(group, keys, 0, o.keyField(group, keys, 0, 0), 1) >= 0
}

// flattenedFields returns the items that make a FOREACH's result from one input of a COGROUP, if all it does is flatten that input's bag.
func (o *optimiser) flattenedFields(foreach, group *Node, input int) (items []*syntax.Item) {
	g, fields := foreach.generate(), group.Inputs[input].Schema
	if g == nil || len(g.Block) > 0 || len(g.Items) != 1 || !g.Items[0].Flatten || len(fields) != len(foreach.Schema) {
		return nil
	}
	bag, isField := o.fieldOf[g.Items[0].X]
	if !isField || bag != input+1 || !slices.EqualFunc(fields, foreach.Schema, func(a, b schema.Field) bool { return a.Equal(b.Type) && b.Name != "" }) {
		return nil
	}
	for i, field := range foreach.Schema {
		items = append(items, &syntax.Item{Pos: g.Pos, X: o.fieldRef(fields, i, g.Pos), As: schema.Schema{{Name: field.Name}}})
	}
	return items
}

// paysToStream reports whether rows is large, and larger than the input whose keys it looks up.
func paysToStream(rows, keys *Node) bool {
	rowBytes, _ := bytesRead(rows)
	keyBytes, known := bytesRead(keys)
	return known && rowBytes >= max(largeInput, keyBytes)
}
