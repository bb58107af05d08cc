package expr

import (
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// verdict is the value of a condition in each row of a frame: true in yes, which ascends,
// null where nulls says so, and false in the others.
type verdict struct {
	yes   []int32
	nulls []bool
}

// verdictOf takes the null rows out of yes, in place.
func verdictOf(yes []int32, nulls []bool) verdict {
	if nulls == nil {
		return verdict{yes: yes}
	}
	n := 0
	for _, row := range yes {
		yes[n] = row
		n += number.Bit(!nulls[row])
	}
	return verdict{yes[:n], nulls}
}

// notFalse marks the rows that are true or null.
func (v verdict) notFalse(ctx *column.Context, n int) []bool {
	marks := ctx.Bools(n)
	copy(marks, v.nulls)
	for _, row := range v.yes {
		marks[row] = true
	}
	return marks
}

// no returns the rows that are false.
func (v verdict) no(ctx *column.Context, n int) []int32 {
	return column.RowsWhere(ctx, v.notFalse(ctx, n), false)
}

// predicate returns the boolean term whose values test finds.
func predicate(test func(ctx *column.Context, f *frame) verdict) *term {
	t := computed(schema.Of(schema.Boolean), func(ctx *column.Context, f *frame) *column.Column {
		v := test(ctx, f)
		out := ctx.New(schema.Boolean, f.N)
		out.Nulls = v.nulls
		clear(out.Ints)
		for _, row := range v.yes {
			out.Ints[row] = 1
		}
		return out
	})
	t.test = test
	return t
}

// decide evaluates a boolean term as a condition.
func (t *term) decide(ctx *column.Context, f *frame) verdict {
	if v, ok := t.decideByCodes(ctx, f); ok {
		return v
	}
	return t.decideByRows(ctx, f)
}

func (t *term) decideByRows(ctx *column.Context, f *frame) verdict {
	if t.test != nil {
		return t.test(ctx, f)
	}
	c := t.eval(ctx, f)
	return verdictOf(selectByConstant(ctx, syntax.NotEqual, c.Ints, 0), c.Nulls)
}

func (s *scope) condition(x syntax.Expr) *term {
	s.refuseQuotedName(x)
	t := s.value(x)
	if t.Kind != schema.Boolean && t.Kind != schema.Auto && !t.isNull() {
		t = s.fail(x, "a condition must be true or false, and this is %s: compare it with something", describe(t.Type))
	}
	return s.cast(t, schema.Of(schema.Boolean))
}

func (c *checker) not(t *term) *term {
	return c.fold(predicate(func(ctx *column.Context, f *frame) verdict {
		v := t.decide(ctx, f)
		return verdict{v.no(ctx, f.N), v.nulls}
	}), t)
}

func (s *scope) logical(x *syntax.Logical) *term {
	terms := make([]*term, len(x.Terms))
	for i, operand := range x.Terms {
		terms[i] = s.condition(operand)
	}
	if x.Op == syntax.Or {
		return s.or(terms)
	}
	return s.and(terms)
}

func (c *checker) or(terms []*term) *term {
	negated := make([]*term, len(terms))
	for i, t := range terms {
		negated[i] = c.not(t)
	}
	return c.not(c.and(negated))
}

// and evaluates each term only on the rows that no earlier one made false.
func (c *checker) and(terms []*term) *term {
	runs := c.fieldRuns(terms)
	return c.fold(predicate(func(ctx *column.Context, f *frame) verdict {
		rows := append(ctx.Rows(f.N)[:0], ctx.AllRows(f.N)...)
		unknown, anyUnknown := ctx.Bools(f.N), false
		for i := 0; i < len(terms) && len(rows) > 0; i++ {
			// A long chain gives back each term's memory. A short one keeps the fields that it parsed.
			mark := ctx.Mark()
			kept := f.keep(ctx, rows)
			v, isRunDecided := runs[i].all.decideByCodes(ctx, kept)
			if isRunDecided {
				i += runs[i].length - 1
			} else {
				v = terms[i].decide(ctx, kept)
			}
			alive := v.yes
			if v.nulls != nil {
				alive, anyUnknown = column.RowsWhere(ctx, v.notFalse(ctx, len(rows)), true), true
				for at, null := range v.nulls {
					unknown[rows[at]] = unknown[rows[at]] || null
				}
			}
			for to, from := range alive {
				rows[to] = rows[from]
			}
			rows = rows[:len(alive)]
			if i >= shortChain {
				ctx.Release(mark)
			}
		}
		if !anyUnknown {
			return verdict{yes: rows}
		}
		nulls := ctx.Bools(f.N)
		for _, row := range rows {
			nulls[row] = unknown[row]
		}
		return verdictOf(rows, nulls)
	}), terms...)
}

const shortChain = 8

func (s *scope) isNull(x *syntax.IsNull) *term {
	t := s.value(x.X)
	return s.fold(predicate(func(ctx *column.Context, f *frame) verdict {
		return verdict{yes: column.RowsWhere(ctx, nullsOf(ctx, t.eval(ctx, f)), true)}
	}), t)
}
