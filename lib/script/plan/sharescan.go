package plan

import (
	"slices"

	"pigpipe/lib/lang/syntax"
)

// spoolCostsScans is how many scans of a text file cost as much as writing all its rows to a spool and reading them back.
const spoolCostsScans = 4

// shareScans reads a large file once where each of its uses would read it again for a few of its rows.
// The rows that any use wants go to a spool.
func (o *optimiser) shareScans() {
	var loads []*Load
	uses := map[*Load][]*Node{}
	for _, n := range Upstream(o.roots...) {
		if l := n.Load(); l != nil {
			if uses[l] == nil {
				loads = append(loads, l)
			}
			uses[l] = append(uses[l], n)
		}
	}
	for _, l := range loads {
		if len(uses[l]) > 1 && !o.session.options.Cluster {
			o.shareScan(uses[l])
		}
	}
}

// shareScan does so for the copies of one LOAD, if it pays.
func (o *optimiser) shareScan(copies []*Node) {
	var wanted []syntax.Expr
	for _, n := range copies {
		cond := o.firstCondition(n)
		if cond == nil {
			return
		}
		if !slices.ContainsFunc(wanted, func(x syntax.Expr) bool { return syntax.String(x) == syntax.String(cond) }) {
			wanted = append(wanted, cond)
		}
	}
	load, anyUse := copies[0], logical(syntax.Or, wanted)
	if selectivity(anyUse)*spoolCostsScans >= min(float64(len(copies)-1), spoolCostsScans) {
		return
	}
	if bytes, _ := bytesRead(load); bytes < largeInput {
		return
	}
	filter := o.soleStep[load]
	scan := &Node{Statement: filter.Statement, Alias: load.Alias, Schema: load.Schema, Inputs: []*Node{load}, op: newFilter(filter.Pos, anyUse)}
	for _, n := range copies {
		o.soleStep[n].Inputs[0] = scan
	}
	o.note(ruleScan, "%s is read once for its %d uses", load.Alias, len(copies))
}

// firstCondition returns what the FILTERs straight after a LOAD ask of its rows, as far as that can't fail, or nil.
func (o *optimiser) firstCondition(load *Node) syntax.Expr {
	var terms []syntax.Expr
	for n := o.soleStep[load]; n != nil && load.Schema.Known(); n = o.soleStep[n] {
		op, isFilter := n.op.(filterOp)
		if !isFilter || n.volatile || len(n.Scalars) > 0 {
			break
		}
		terms = append(terms, slices.DeleteFunc(syntax.Conjuncts(op.filter.Cond), func(x syntax.Expr) bool { return o.mayFail(x, load.Schema) })...)
	}
	if len(terms) == 0 {
		return nil
	}
	return logical(syntax.And, terms)
}
