package expr

import (
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
)

// A condition on one field is decided once for each value, where the source has the field as positions in a dictionary.

// soleFieldOf returns the position of the one field on which the terms depend, or -1.
func soleFieldOf(terms ...*term) int {
	found := -1
	for _, t := range terms {
		if t.constant != nil {
			continue
		}
		if !t.plain && !t.ofOneField || found >= 0 && t.position != found {
			return -1
		}
		found = t.position
	}
	return found
}

// codeVerdicts is what a worker knows of a condition over the dictionary that it last met.
type codeVerdicts struct {
	dictionary uint64
	// rows counts those met, until they are as many as the values. It is negative if the values cannot be judged apart from their rows.
	rows  int
	holds []bool
	// scratch is strict, since a fault must be counted in each row that has it.
	scratch *column.Context
}

// decideByCodes reports false if the rows must be decided one by one, as it does for a nil term.
func (t *term) decideByCodes(ctx *column.Context, f *frame) (_ verdict, ok bool) {
	if t == nil || !t.ofOneField {
		return verdict{}, false
	}
	codes := f.Codes(ctx, t.position)
	if codes.Dictionary == 0 {
		return verdict{}, false
	}
	known := column.Local(ctx, t, func() *codeVerdicts { return new(codeVerdicts) })
	if !known.learn(t, codes) {
		return verdict{}, false
	}
	rows, n, holds := ctx.Rows(f.N), 0, known.holds
	for row, code := range codes.Rows {
		if uint(code) >= uint(len(holds)) {
			return verdict{}, false // the source reports the damage
		}
		rows[n] = int32(row)
		n += number.Bit(holds[code])
	}
	return verdict{yes: rows[:n]}, true
}

// learn reports whether holds has the verdict on each value of the dictionary.
func (k *codeVerdicts) learn(t *term, codes column.Codes) bool {
	if k.dictionary != codes.Dictionary {
		k.dictionary, k.rows, k.holds = codes.Dictionary, 0, k.holds[:0]
	}
	if len(k.holds) > 0 || k.rows < 0 {
		return k.rows >= 0
	}
	values := codes.Values
	if k.rows += len(codes.Rows); k.rows < values.N {
		return false
	}
	if k.scratch == nil || k.scratch.Err() != nil {
		k.scratch = &column.Context{Strict: true}
	}
	defer k.scratch.Release(column.Mark{})
	v := t.decideByRows(k.scratch, &frame{Batch: column.Computed(values.N, t.position+1, func(ctx *column.Context, _ int, rows []int32) *column.Column {
		return ctx.Header(*values).Gather(ctx, rows) // a copy, as other workers have the same
	})})
	if k.scratch.Err() != nil || v.nulls != nil {
		k.rows = -1
		return false
	}
	k.holds = append(k.holds, make([]bool, values.N)...)
	for _, code := range v.yes {
		k.holds[code] = true
	}
	return true
}

// fieldRuns returns, for each term that starts a run of several on one field, their conjunction and their number.
func (c *checker) fieldRuns(terms []*term) []fieldRun {
	runs := make([]fieldRun, len(terms))
	for start, end := 0, 1; start < len(terms); start, end = end, end+1 {
		for end < len(terms) && soleFieldOf(terms[start]) >= 0 && soleFieldOf(terms[start], terms[end]) >= 0 {
			end++
		}
		if n := end - start; n > 1 && n < len(terms) {
			runs[start] = fieldRun{c.and(terms[start:end]), n}
		}
	}
	return runs
}

type fieldRun struct {
	all    *term
	length int
}
