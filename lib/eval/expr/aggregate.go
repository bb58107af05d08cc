package expr

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// aggregate checks a call of COUNT, SUM or their like.
func (s *scope) aggregate(x *syntax.Call, f *aggregate.Func) *term {
	written := x
	if f.TakesPairs() && len(x.Args) == 2 {
		x = &syntax.Call{Pos: x.Pos, Name: x.Name, Args: []syntax.Expr{s.pairOf(x.Args[0], x.Args[1])}}
	}
	if len(x.Args) != 1+f.Consts {
		return s.fail(x, "%s is called as %s", x.Name, f.Usage)
	}
	if root, ok := rootOf(x.Args[0]).(*syntax.Name); ok && s.outer != nil && !s.has(root.Name) && s.outer.knows(root.Name) {
		// A bag of the outer row is summed once, and not once for each item.
		return s.capture(s.outer.value(written))
	}
	if s.takesWindows() && s.windowing.takesAggregates {
		if t := s.windowAggregate(x, f); t != nil {
			return t
		}
	}
	return s.group.once(x, func() *term {
		return s.onEveryRow(func() *term { return s.namedAggregate(x, f) })
	})
}

// pairOf makes one argument of two: bag.(x, y) of bag.x and bag.y, and else a tuple of doubles.
func (s *scope) pairOf(x, y syntax.Expr) syntax.Expr {
	a, isField := x.(*syntax.Project)
	b, isOtherField := y.(*syntax.Project)
	if isField && isOtherField && syntax.String(a.X) == syntax.String(b.X) && s.kindOf(a.X) == schema.Bag && !s.rules.GroupsAreBags {
		return &syntax.Project{Pos: a.Pos, X: a.X, Fields: slices.Concat(a.Fields, b.Fields)}
	}
	double := func(x syntax.Expr) syntax.Expr {
		return &syntax.Cast{Pos: x.Position(), Type: schema.Of(schema.Double), X: x}
	}
	return &syntax.Construct{Pos: x.Position(), Kind: schema.Tuple, Items: []syntax.Expr{double(x), double(y)}}
}

func (s *scope) namedAggregate(x *syntax.Call, f *aggregate.Func) *term {
	bag, overRows := s.aggregated(x)
	_, projected := x.Args[0].(*syntax.Project)
	if !s.rules.CountSkipsNulls && f.Name == "COUNT" && !overRows && !projected && (len(bag.schema) != 1 || bag.bagPlan.isInput()) {
		f, _ = aggregate.Lookup("COUNT_STAR")
	}
	result := s.reduce(x, f, bag)
	if !s.rules.PigFieldNames {
		result.Name = aggregateName(x, bag, overRows || projected)
	}
	return result
}

func rootOf(x syntax.Expr) syntax.Expr {
	if project, ok := x.(*syntax.Project); ok {
		return rootOf(project.X)
	}
	return x
}

// aggregateName is what a command calls an aggregate: count, sum_x or percentile_x_99.
func aggregateName(x *syntax.Call, bag *relation, ofField bool) string {
	name := strings.ToLower(x.Name)
	if ofField && len(bag.schema) == 1 && bag.schema[0].Name != "" {
		name += "_" + schema.ShortName(bag.schema[0].Name)
	}
	for _, arg := range x.Args[1:] {
		if literal, ok := arg.(*syntax.Literal); ok {
			name += "_" + strings.ReplaceAll(literal.Text, ".", "_")
		}
	}
	return name
}

// aggregated returns the bag that a call aggregates. That may be an expression over a bag's items, or over the grouped rows.
func (s *scope) aggregated(x *syntax.Call) (bag *relation, overRows bool) {
	arg := x.Args[0]
	if s.rules.GroupsAreBags {
		items := s.overItems(x)
		if items != nil {
			return items, true
		}
	}
	if s.rules.GroupsAreBags || s.group == nil || len(s.group.inputs) != 1 || s.namesBag(arg) {
		t := s.check(arg)
		if t.Kind != schema.Bag && !t.Kind.IsUntyped() {
			t = s.fail(arg, "%s needs a bag, such as a group's, and this is %s", x.Name, describe(t.Type))
		}
		if t.Kind.IsUntyped() && !s.rules.GroupsAreBags && !s.takesWindows() {
			t = refuseSingleValues(x, t)
		}
		return s.relationOf(arg, t), false
	}
	rows := s.group.inputs[0]
	if _, ok := arg.(*syntax.Star); ok {
		return rows, false
	}
	inner := s.itemScope(rows)
	before := s.volatiles
	return s.projection(rows, inner, []*term{inner.aggregand(s.env.functionName(x.Name), arg)}, s.volatiles > before), true
}

// refuseSingleValues stops the run if an aggregate's argument holds a number or a date in place of a bag.
// The user then meant all the rows, as in pigforeach, and null would be a wrong answer.
func refuseSingleValues(x *syntax.Call, t *term) *term {
	guarded := *t
	guarded.plain = false
	guarded.eval = func(ctx *column.Context, f *frame) *column.Column {
		c := t.eval(ctx, f)
		for row := 0; row < c.N && !ctx.Lenient; row++ {
			v := c.Value(row)
			if v.IsNull() || v.Kind.IsNested() {
				continue
			}
			text := v.Text(&ctx.Arena)
			if _, _, class := number.ParseAuto(text); class != number.None || datetime.HasISODashes(text) {
				ctx.Fail(fmt.Errorf("%s needs a bag here, and found %s%s: to aggregate over rows, pipe them to pigforeach or pigfilter",
					syntax.String(x), column.Excerpt(text), c.Where(row)))
				break
			}
		}
		return c
	}
	return &guarded
}

// aggregand checks what is aggregated from each row. As in awk, a condition adds up as 1 or 0,
// and whole numbers that nobody declared to be such have a mean that prints with no ".0".
func (s *scope) aggregand(function string, x syntax.Expr) *term {
	s.refuseQuotedName(x)
	t := s.value(x)
	if t.Kind == schema.Boolean && (function == "SUM" || function == "AVG") {
		t = s.cast(t, schema.Of(schema.Long))
		t.declared = false
	}
	givesFraction := slices.Contains([]string{"AVG", "MEDIAN", "PERCENTILE", "STDDEV", "VARIANCE"}, function)
	if givesFraction && !s.rules.IntegerDivision && isWhole(t.Kind) && !t.declared {
		return s.cast(t, schema.Of(schema.Auto))
	}
	return t
}

// namesBag reports whether x is a bag in Pig's sense: it is, or is made from, the group's bag or a nested one.
func (s *scope) namesBag(x syntax.Expr) bool {
	switch root := rootOf(x).(type) {
	case *syntax.Name:
		if found, ok := s.aliases[root.Name]; ok {
			return found.term.Kind == schema.Bag
		}
		return root.Name == s.schema[1].Name
	case *syntax.Index:
		return root != x && root.Index == 1
	case *syntax.Call:
		_, isAggregate := aggregate.Lookup(s.env.functionName(root.Name))
		return !isAggregate && slices.ContainsFunc(root.Args, s.namesBag)
	}
	return false
}

// reduce applies an aggregate to a bag: by a BagUse if the bag is a group's and that can be, and else to its items.
func (s *scope) reduce(x *syntax.Call, f *aggregate.Func, bag *relation) *term {
	bag, arg := s.aggregateArgument(x, f, bag)
	result := s.reduceArgument(x, f, bag, arg)
	result.derived = hasWrittenType(arg.term) && !strings.HasPrefix(f.Name, "COUNT")
	return result
}

// bindAggregate returns nil if the call is wrong.
func (s *scope) bindAggregate(x *syntax.Call, f *aggregate.Func, arg schema.Type) *aggregate.Spec {
	call := aggregate.Call{Arg: arg, StrictTypes: s.rules.StrictTypes, Wrap: s.wrap, Text: syntax.String(x)}
	for _, extra := range x.Args[1:] {
		t := s.value(extra)
		if t.constant == nil {
			s.fail(extra, "this argument of %s must be a constant", x.Name)
			return nil
		}
		call.Consts = append(call.Consts, *t.constant)
	}
	spec, err := f.Bind(call)
	if err != nil {
		s.fail(x, "%v", err)
		return nil
	}
	return spec
}

func (s *scope) reduceArgument(x *syntax.Call, f *aggregate.Func, bag *relation, arg *Expr) *term {
	spec := s.bindAggregate(x, f, arg.Field.Type)
	if spec == nil {
		return s.null()
	}
	var needs fieldSet
	if spec.Param.Kind == schema.Null {
		arg = nil
	} else {
		arg, needs = arg.CastTo(spec.Param), arg.scope.uses
	}
	if bag.bagPlan.canAggregate(spec) {
		return bag.bagPlan.aggregate(bag, spec, arg, needs)
	}
	bag.demand(needs)
	if bag.pieces != nil && spec.StaysSmall() {
		s.crosses.streamers++
		return computed(spec.Result, func(ctx *column.Context, rows *frame) *column.Column {
			return spec.OverPieces(ctx, rows.N, func(yield func(aggregate.Rows) bool) {
				for b, owners := range bag.pieces(ctx, rows) {
					if !yield(aggregateRows(ctx, arg, b, owners)) {
						return
					}
				}
			})
		})
	}
	bag.large.willBeRead()
	result := computed(spec.Result, func(ctx *column.Context, rows *frame) *column.Column {
		if bag.inLargeGroup(ctx) {
			return s.reduceLarge(ctx, spec, arg, bag.large.read(ctx, rows))
		}
		in := bag.items(ctx, rows)
		all := aggregateRows(ctx, arg, in.Batch, in.owners)
		return withNulls(ctx, spec.Result.Kind, spec.OverBags(ctx, all.Groups, rows.N, all.Arg), in.nulls)
	})
	if bag.large == nil {
		return result
	}
	return s.oncePerLargeGroup(result)
}

// aggregateRows returns what an accumulator takes from items. Arg is nil if it only counts them.
func aggregateRows(ctx *column.Context, arg *Expr, items *column.Batch, owners []int32) aggregate.Rows {
	rows := aggregate.Rows{Groups: unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(owners))), len(owners))}
	if arg != nil {
		rows.Arg = arg.Eval(ctx, items)
	}
	return rows
}

// aggregateArgument returns what the aggregate takes from each item, and the bag of those items.
func (s *scope) aggregateArgument(x *syntax.Call, f *aggregate.Func, bag *relation) (*relation, *Expr) {
	if bag.only != nil {
		return bag.source, bag.only
	}
	inner := s.itemScope(bag)
	switch {
	case len(bag.schema) <= 1 || f.Name == "COUNT" || f.Name == "COUNT_STAR":
		return bag, inner.expr(inner.field(0), x.Pos)
	case f.Name != "COUNT_DISTINCT" && f.Name != "FIRST" && f.Name != "LAST" && !f.TakesPairs():
		example := syntax.String(x.Args[0]) + "." + bag.schema.Label(0)
		if _, isStar := x.Args[0].(*syntax.Star); isStar {
			example = x.Name + "(" + bag.schema.Label(0) + ")"
		}
		s.fail(x.Args[0], "%s needs a bag of one field, and this has %d: pick one, as in %s", x.Name, len(bag.schema), example)
	}
	return bag, inner.expr(inner.value(&syntax.Star{}), x.Pos)
}

// withNulls returns c with the marked rows null.
func withNulls(ctx *column.Context, kind schema.Kind, c *column.Column, nulls []bool) *column.Column {
	if nulls == nil {
		return c
	}
	rows := column.RowsWhere(ctx, nulls, false)
	return column.Scatter(ctx, kind, c.N, column.Part{Rows: rows, Column: c.Gather(ctx, rows)})
}
