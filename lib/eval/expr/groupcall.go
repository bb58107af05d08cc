package expr

import (
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// groupCall checks a call of a user's function on a group's bag, which it may not need whole.
// It returns nil for any other call.
func (s *scope) groupCall(x *syntax.Call, f *builtin.Func) *term {
	if s.group == nil || slices.ContainsFunc(x.Args, standsForFields) || !slices.ContainsFunc(x.Args, s.isUnbuilt) {
		return nil
	}
	var args []*term
	var bags []int
	for i, arg := range x.Args {
		t := s.check(arg)
		if t.bag == nil || !s.isUnbuilt(arg) {
			t = built(t)
		} else {
			bags = append(bags, i)
		}
		args = append(args, t)
	}
	call := s.callOn(args)
	call.GroupBags = bags
	bound, err := f.Bind(call)
	if err != nil {
		return s.fail(x, "%v", err)
	}
	var bag *relation
	if len(bags) == 1 {
		bag = args[bags[0]].bag
	}
	if bag != nil && bound.Combine != nil && bag.bagPlan.takesSteps() {
		tuples := computed(bound.Combine.Param, func(ctx *column.Context, items *frame) *column.Column {
			return column.FromValues(ctx, schema.Tuple, items.Tuples(ctx, bag.schema))
		})
		return bag.bagPlan.aggregate(bag, bound.Combine, s.itemScope(bag).expr(tuples, x.Pos), everyField()).named(bound.Result.Name)
	}
	for i := range args {
		args[i] = built(args[i])
	}
	whole := s.called(bound, args, f)
	if bag == nil || bag.large == nil || !bound.Streams() {
		return whole
	}
	return s.streamed(whole, bound, args, bags[0], bag)
}

// streamed returns a call that is whole, but which reads the bag of a large group a batch at a time.
func (s *scope) streamed(whole *term, bound *builtin.Bound, args []*term, position int, bag *relation) *term {
	bag.large.willBeRead()
	cast := make([]*term, len(args))
	for i, arg := range args {
		cast[i] = s.cast(arg, bound.Params[i])
	}
	result := *whole
	result.eval = func(ctx *column.Context, f *frame) *column.Column {
		if f.N == 0 || !bag.inLargeGroup(ctx) {
			return whole.eval(ctx, f)
		}
		group := f.keep(ctx, ctx.AllRows(1))
		values := ctx.Values(len(args))
		for i, arg := range cast {
			if i != position {
				values[i] = arg.eval(ctx, group).Value(0)
			}
		}
		pieces := mapped(bag.large.read(ctx, group), func(b *column.Batch) value.Value { return value.Bag(b.Tuples(ctx, bag.schema)) })
		return column.Repeat(ctx, whole.Kind, bound.Stream(ctx, values, pieces).Value(0), f.N)
	}
	return s.oncePerLargeGroup(&result)
}
