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

// Positions is the positions of some fields, in ascending order. nil stands for all.
type Positions []int

// Has reports whether the field is among them.
func (p Positions) Has(field int) bool {
	_, found := slices.BinarySearch(p, field)
	return found || p == nil
}

// Reads returns which fields of their input the steps and the operator after them may read. A nil demand is for whole rows.
func (s *Steps) Reads(after *Demand) Positions {
	used := fieldsRead(s.steps)
	if after != nil && !slices.ContainsFunc(s.steps, isGenerator) {
		used = after.fields
		for _, st := range s.steps {
			used = used.with(st.input().uses)
		}
	}
	fields, all := used.list()
	if all {
		return nil
	}
	return append(Positions{}, fields...)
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
