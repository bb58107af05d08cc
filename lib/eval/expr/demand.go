package expr

import "slices"

// Demand is the fields that an operator reads of the rows that it is given.
type Demand struct{ fields fieldSet }

// Demand returns what a grouping by the given keys reads of one input.
func (s *Split) Demand(input int, keys []*Expr) *Demand {
	d := DemandOf(keys, nil)
	d.fields.addAll(s.uses[input])
	return d
}

// DemandOf returns what an operator reads that evaluates some expressions and passes on some fields.
func DemandOf(exprs []*Expr, fields []int) *Demand {
	d := new(Demand)
	for _, x := range exprs {
		d.fields.addAll(x.scope.uses)
	}
	for _, field := range fields {
		d.fields.add(field)
	}
	return d
}

// Reads returns which fields of their input the steps and the operator after them may read, or nil if that may be any.
// A nil demand is for whole rows.
func (s *Steps) Reads(after *Demand) func(field int) bool {
	used := fieldsRead(s.steps)
	if after != nil && !slices.ContainsFunc(s.steps, isGenerator) {
		used = after.fields
		for _, st := range s.steps {
			used = used.with(st.input().uses)
		}
	}
	if used.all {
		return nil
	}
	return func(field int) bool { return used.fields[field] }
}

func fieldsRead(steps []step) (used fieldSet) {
	for _, st := range steps {
		used.addAll(st.input().uses)
		if isGenerator(st) {
			return used
		}
	}
	return everyField()
}
