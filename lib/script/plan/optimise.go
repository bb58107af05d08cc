package plan

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// The optimiser's rules, by the names that switch them off. Those that Pig has too have Pig's names.
const (
	ruleRepeat = "RepeatCheapInput"
	ruleFilter = "PushUpFilter"
	ruleExists = "JoinByExistence"
	ruleInner  = "ImplyInner"
	ruleScan   = "ShareScan"
	ruleReduce = "ReduceGroup"
	ruleLimit  = "LimitOptimizer"
	ruleOrder  = "WaiveOrder"
	rulePrune  = "ColumnMapKeyPrune"
	ruleFold   = "MergeForEach"
	ruleShip   = "ReplicateSmallInput"
)

// rewriteRules are the passes over the logical plan, in the order in which they run.
// ruleRepeat acts before them, while the plan is copied, and ruleFold after them, while stages are built.
var rewriteRules = []struct {
	name  string
	apply func(*optimiser)
}{
	{ruleFilter, (*optimiser).pushFilters},
	{ruleExists, (*optimiser).joinByExistence},
	{ruleInner, (*optimiser).implyInner},
	{ruleScan, (*optimiser).shareScans},
	{ruleReduce, (*optimiser).reduceGroups},
	{ruleLimit, (*optimiser).pushLimits},
	{ruleOrder, (*optimiser).skipUnneededSorts},
	{rulePrune, (*optimiser).prune},
}

// optimiser rewrites its own copy of the nodes that a batch needs.
type optimiser struct {
	session *Session
	// fieldOf is the session's map. A rule adds each field reference that it makes.
	fieldOf map[syntax.Expr]int
	// roots has the node of each output.
	roots []*Node
	// copies has the shared copy of each of the session's nodes, and reuses caches reuseOf.
	copies map[*Node]*Node
	reuses map[*Node]reuse
	// readers counts the outputs and nodes that read each node. A scalar counts twice, since it needs a file.
	readers map[*Node]int
	// soleStep has the row step that is a node's only reader, if there is one.
	soleStep map[*Node]*Node
	notes    []string
}

func (s *Session) optimise(outputs []*Output) *optimiser {
	o := &optimiser{session: s, fieldOf: s.fieldOf, copies: map[*Node]*Node{}, reuses: map[*Node]reuse{}}
	for _, out := range outputs {
		o.roots = append(o.roots, o.copyForReader(out.Relation))
	}
	o.untypeDimensions(outputs)
	o.untypeScriptResults(outputs)
	o.keepWidths(outputs)
	o.countReaders()
	for _, rule := range rewriteRules {
		if s.enabled(rule.name) {
			rule.apply(o)
			o.countReaders()
		}
	}
	return o
}

func (s *Session) enabled(rule string) bool {
	disabled := slices.Concat(s.options.Disabled, strings.Split(s.options.Properties["pig.optimizer.rules.disabled"], ","))
	return !slices.ContainsFunc(disabled, func(name string) bool {
		name = strings.TrimSpace(name)
		return strings.EqualFold(name, rule) || strings.EqualFold(name, "All")
	})
}

// note records a change for EXPLAIN.
func (o *optimiser) note(rule, format string, args ...any) {
	note := rule + ": " + fmt.Sprintf(format, args...)
	if !slices.Contains(o.notes, note) {
		o.notes = append(o.notes, note)
	}
}

// reuse is the cheapest way to give a node's rows to several readers.
type reuse uint8

const (
	materialise reuse = iota // compute them once, into a spool
	rescan                   // read plain files again, through steps that call no function
	regroup                  // group again for each reader, which seldom builds the bags that a spool would hold
)

func (o *optimiser) reuseOf(n *Node) reuse {
	how, cached := o.reuses[n]
	if op, ok := n.op.(recomputer); ok && !cached {
		how = op.reuse(o, n)
		o.reuses[n] = how
	}
	return how
}

func reuseOfGroups(n *Node) reuse {
	if n.volatile {
		return materialise
	}
	return regroup
}

// copyForReader returns a copy of a node for one reader. If the node is cheap to compute again,
// each reader gets its own copy, which is then optimised for that reader alone.
func (o *optimiser) copyForReader(n *Node) *Node {
	if !o.session.enabled(ruleRepeat) || o.reuseOf(n) == materialise {
		return o.sharedCopy(n)
	}
	return o.newCopy(n)
}

func (o *optimiser) sharedCopy(n *Node) *Node {
	if o.copies[n] == nil {
		o.copies[n] = o.newCopy(n)
	}
	return o.copies[n]
}

func (o *optimiser) newCopy(n *Node) *Node {
	c := n.Over(nil, nil)
	for _, in := range n.Inputs {
		c.Inputs = append(c.Inputs, o.copyForReader(in))
	}
	for _, scalar := range n.Scalars {
		c.Scalars = append(c.Scalars, o.sharedCopy(scalar))
	}
	return c
}

func (o *optimiser) countReaders() {
	o.readers, o.soleStep = map[*Node]int{}, map[*Node]*Node{}
	for _, root := range o.roots {
		o.readers[root]++
	}
	for _, n := range Upstream(o.roots...) {
		for _, in := range n.Inputs {
			o.readers[in]++
		}
		for _, scalar := range n.Scalars {
			o.readers[scalar] += 2
		}
	}
	for n := range o.readers {
		if n.isStep() && !o.shared(n.Inputs[0]) {
			o.soleStep[n.Inputs[0]] = n
		}
	}
}

func (o *optimiser) shared(n *Node) bool { return o.readers[n] > 1 }

// fieldRef returns an expression for field i of a schema: its name if that is unambiguous and quickly found, or else its position.
func (o *optimiser) fieldRef(fields schema.Schema, i int, pos syntax.Pos) syntax.Expr {
	const mostNamed = 200
	var ref syntax.Expr = &syntax.Index{Pos: pos, Index: i}
	if name := fields[i].Name; name != "" && len(fields) <= mostNamed {
		if found, _ := fields.Find(name, false); found == i {
			ref = &syntax.Name{Pos: pos, Name: name}
		}
	}
	o.fieldOf[ref] = i
	return ref
}
