package command

import (
	"slices"

	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/syntax"
)

// WillFilter says that the operator does nothing with the rows that fail a condition, so that they need not be read.
func (in *Input) WillFilter(cond syntax.Expr) { in.laterFilter = &syntax.Filter{Cond: cond} }

// WillRead says that the operator looks only at some fields.
func (in *Input) WillRead(demand *expr.Demand) { in.demand = demand }

// pushDown tells a binary format, or the writer of a pipe, which rows and fields the command has a use for.
func (in *Input) pushDown() {
	if in.steps.Stages != nil { // windows look at other rows, and may hold whole ones
		return
	}
	if in.Table != nil && in.call.Options.Rejects == "" && !in.schema.IsOpen() {
		in.Table.ReadsOnly(in.steps.Reads(in.demand))
	}
	if in.dataset == nil {
		return
	}
	var conditions []syntax.Expr
	for _, step := range append(slices.Clip(in.parsed), in.laterFilter) {
		filter, _ := step.(*syntax.Filter)
		if filter == nil {
			break
		}
		conditions = append(conditions, filter.Cond)
	}
	in.dataset.Filter, in.dataset.Needs = in.call.Env.MayMatch(conditions, in.schema), in.steps.Reads(in.demand).Has
}
