package expr

import (
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

func (s *scope) caseOf(x *syntax.Case) *term {
	var subject *term
	if x.Subject != nil {
		subject = s.sharedValue(x.Subject)
	}
	var conditions, branches []*term
	for _, when := range x.Whens {
		if subject != nil {
			conditions = append(conditions, s.compare(when.When, syntax.Equal, subject, s.value(when.When)))
		} else {
			conditions = append(conditions, s.condition(when.When))
		}
		branches = append(branches, s.value(when.Then))
	}
	if subject != nil && s.rules.CaseTriesLastFirst {
		// Pig tries the values of a CASE from the last to the first.
		slices.Reverse(conditions)
		slices.Reverse(branches)
	}
	otherwise := s.null()
	if x.Else != nil {
		otherwise = s.value(x.Else)
	}
	return s.choose(x, conditions, append(branches, otherwise))
}

// ifCall checks IF. Unlike ?:, and as in SQL, a null condition takes the last branch.
func (s *scope) ifCall(x *syntax.Call, f *builtin.Func) *term {
	if len(x.Args) != 3 {
		return s.fail(x, "%s is called as %s", f.Name, f.Usage())
	}
	condition := s.condition(x.Args[0])
	holds := s.fold(predicate(func(ctx *column.Context, f *frame) verdict { return verdict{yes: condition.decide(ctx, f).yes} }), condition)
	return s.choose(x, []*term{holds}, []*term{s.value(x.Args[1]), s.value(x.Args[2])})
}

// choose takes, in each row, the branch of the first condition that holds, or else the last branch.
// A null condition on the way makes the result null. A branch is computed only for the rows that take it.
func (c *checker) choose(at syntax.Node, conditions, branches []*term) *term {
	name, declared := branches[0].Name, slices.ContainsFunc(branches, isDeclaredWhole)
	derived := slices.ContainsFunc(branches, func(t *term) bool { return isWhole(t.Kind) && hasWrittenType(t) })
	// Pig reads CASE as nested ?:, so the types meet from the last branch to the first.
	common := branches[len(branches)-1]
	for i := len(branches) - 2; i >= 0; i-- {
		merged, ok := c.branchType(branches[i], common)
		if !ok {
			return c.fail(at, "the branches must have one type, but one is %s and another %s", describe(branches[i].Type), describe(common.Type))
		}
		if !common.isNull() || !branches[i].isNull() {
			common = computed(merged, nil)
		}
	}
	for i, branch := range branches {
		// Pig converts nothing inside a nested branch.
		if !c.rules.UncheckedNestedTypes || !common.Kind.IsNested() || branch.Kind != common.Kind {
			branches[i] = c.cast(branch, common.Type)
		}
	}
	result := computed(common.Type, func(ctx *column.Context, f *frame) *column.Column {
		parts := make([]column.Part, 0, len(branches))
		rows, rest := ctx.AllRows(f.N), f
		for i, condition := range conditions {
			v := condition.decide(ctx, rest)
			taken := column.Compose(ctx, rows, v.yes)
			parts = append(parts, column.Part{Rows: taken, Column: branches[i].evalOn(ctx, f, taken)})
			rows = column.Compose(ctx, rows, v.no(ctx, len(rows)))
			if i+1 < len(conditions) {
				rest = f.keep(ctx, rows)
			}
		}
		parts = append(parts, column.Part{Rows: rows, Column: branches[len(conditions)].evalOn(ctx, f, rows)})
		return column.Scatter(ctx, common.Kind, f.N, parts...)
	})
	result.Name, result.declared, result.derived = name, declared, derived
	return c.fold(result, slices.Concat(conditions, branches)...)
}

// evalOn computes t for some rows of a frame, which ascend.
func (t *term) evalOn(ctx *column.Context, f *frame, rows []int32) *column.Column {
	if len(rows) == 0 {
		return ctx.New(t.Kind, 0)
	}
	return t.eval(ctx, f.keep(ctx, rows))
}

func (c *checker) branchType(a, b *term) (schema.Type, bool) {
	switch {
	case a.isNull() && a.Kind.IsUntyped():
		return b.Type, true
	case b.isNull() && b.Kind.IsUntyped():
		return a.Type, true
	case a.Kind.IsNumber() && b.Kind.IsNumber():
		return schema.Of(max(a.Kind, b.Kind)), true
	case a.Kind == b.Kind && c.rules.UncheckedNestedTypes:
		// Pig compares only the widths of the tuples.
		return a.Type, a.Kind != schema.Tuple || !a.Fields.Known() || !b.Fields.Known() || len(a.Fields) == len(b.Fields)
	case a.Kind == b.Kind:
		return a.Type, compatible(a.Type, b.Type)
	case !c.rules.StrictTypes && mixesAsAuto(a.Kind) && mixesAsAuto(b.Kind):
		return schema.Of(schema.Auto), true
	case a.Kind.IsUntyped():
		return b.Type, true
	}
	return a.Type, b.Kind.IsUntyped()
}

func mixesAsAuto(k schema.Kind) bool { return k.IsNumber() || k.IsText() }

// compatible reports whether two types agree wherever both say what they hold.
func compatible(a, b schema.Type) bool {
	switch {
	case a.Kind.IsUntyped() || b.Kind.IsUntyped() || a.Kind.IsNumber() && b.Kind.IsNumber() && (a.Kind >= b.Kind || isWhole(b.Kind)):
		return true
	case a.Kind != b.Kind:
		return false
	case a.Elem != nil && b.Elem != nil:
		return compatible(*a.Elem, *b.Elem)
	}
	return !a.Fields.Known() || !b.Fields.Known() ||
		slices.EqualFunc(a.Fields, b.Fields, func(x, y schema.Field) bool { return compatible(x.Type, y.Type) })
}
