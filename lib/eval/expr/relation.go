package expr

import (
	"iter"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// relation is a bag in each row, seen as one batch of all their items. Nested operators, aggregates and
// FLATTEN work on that batch with the kernels that work on rows, and bags are built only where one is the result.
type relation struct {
	schema schema.Schema
	// open allows positions past the schema, as in scope.
	open  bool
	items func(ctx *column.Context, f *frame) items
	// demand must be called, during type checking, with the fields that each reader of the items uses.
	demand func(fields fieldSet)

	// pieces is set if there may be too many items to hold, as after a nested CROSS.
	pieces piecesFunc
	// large is set if the items come from a group's bag, which may be too large to hold.
	large *largeBag
	// bagPlan is set if the items can be gathered while the rows are being grouped.
	bagPlan *bagPlan
	// source is set if each item comes from one of source's, regardless of the others.
	source *relation
	// ceiling is set if some field of the row, which costs nothing to read again, is a bag of at least as many items.
	ceiling *relation
	// only is set if each item is that one expression over an item of source.
	only *Expr
}

// piecesFunc yields a relation's items some at a time, with their owners. Each batch is freed before the next.
type piecesFunc = func(ctx *column.Context, f *frame) iter.Seq2[*column.Batch, []int32]

// items are the tuples of the bags in a frame's rows.
type items struct {
	*column.Batch
	// owners says which row each item belongs to. It ascends.
	owners []int32
	// nulls marks the rows whose bag is null.
	nulls []bool
	// boxed says that the batch was made from tuples, so that bags can hold those again.
	boxed bool
}

// pick returns the given items, whose owners must still ascend.
func (in items) pick(ctx *column.Context, rows []int32) items {
	in.Batch, in.owners = in.Select(ctx, rows), column.Compose(ctx, in.owners, rows)
	return in
}

// explode lines up the items of bags.
func explode(ctx *column.Context, bags *column.Column, fields schema.Schema, untyped schema.Kind) items {
	total := 0
	for row := range bags.Vals {
		total += len(tuplesOf(bags, row))
	}
	tuples, owners, at := ctx.Values(total), ctx.Rows(total), 0
	for row := range bags.Vals {
		for _, tuple := range tuplesOf(bags, row) {
			tuples[at], owners[at] = tuple, int32(row)
			at++
		}
	}
	return items{column.FromTuples(tuples, fields, untyped), owners, nullsOf(ctx, bags), true}
}

// tuplesOf returns the items of a row's bag. A Java function that declares a bag may give a tuple, which Pig flattens as such.
func tuplesOf(bags *column.Column, row int) []value.Value {
	if bags.Vals[row].Kind == schema.Tuple {
		return bags.Vals[row : row+1]
	}
	return bags.Vals[row].Items()
}

// bags puts the items of n rows back together.
func (in items) bags(ctx *column.Context, fields schema.Schema, n int) *column.Column {
	if in.boxed {
		fields = nil
	}
	tuples := in.Tuples(ctx, fields)
	out, start := ctx.New(schema.Bag, n), 0
	for row := range out.Vals {
		end := start
		for end < len(in.owners) && int(in.owners[end]) == row {
			end++
		}
		out.Vals[row], start = value.Bag(tuples[start:end]), end
		if in.nulls != nil && in.nulls[row] {
			out.Vals[row] = value.Value{}
		}
	}
	return out
}

// relationOf returns the items of a term, which must be a bag.
func (c *checker) relationOf(at syntax.Node, t *term) *relation {
	if t.bag != nil {
		return t.bag
	}
	if t.Kind != schema.Bag && !t.Kind.IsUntyped() {
		t = c.fail(at, "a bag is needed here, and this is %s", describe(t.Type))
	}
	if t.items != nil {
		return &relation{schema: t.Fields, demand: func(fieldSet) {}, items: t.items}
	}
	isField := t.plain && t.Kind == schema.Bag
	t = c.as(t, schema.Bag)
	untyped := c.untyped
	r := &relation{
		schema: t.Fields,
		demand: func(fieldSet) {},
		items: func(ctx *column.Context, f *frame) items {
			return explode(ctx, t.eval(ctx, f), t.Fields, untyped)
		},
	}
	if isField {
		r.ceiling = r
	}
	return r
}

// term returns the relation as a bag that is built only if something needs its value.
func (r *relation) term(tupleName string) *term {
	t := computed(schema.Type{Kind: schema.Bag, Fields: r.schema, TupleName: tupleName},
		func(ctx *column.Context, f *frame) *column.Column { return r.items(ctx, f).bags(ctx, r.schema, f.N) })
	t.bag = r
	return t
}

// shareBag returns a nested alias's bag. If it has several readers it is built, once, and they take it apart again.
func (s *scope) shareBag(t *term, volatile bool) *term {
	r := t.bag
	if r.bagPlan != nil {
		return t
	}
	whole := *t
	whole.bag = nil
	large := r.large // each reader makes the batches again
	if volatile && large != nil {
		var save func(*column.Context, *frame)
		large, save = s.spooled(r)
		whole.eval = func(ctx *column.Context, f *frame) *column.Column {
			if !r.inLargeGroup(ctx) {
				return t.eval(ctx, f)
			}
			save(ctx, f)
			return column.Repeat(ctx, schema.Bag, value.Bag(nil), f.N)
		}
	}
	kept := s.relationOf(nil, s.share(&whole, volatile))
	readers := number.Bit(volatile)
	if volatile {
		r.demand(everyField())
	}
	shared := &relation{
		schema:  r.schema,
		source:  r,
		ceiling: r.ceiling,
		demand: func(fields fieldSet) {
			readers++
			r.demand(fields)
		},
		items: func(ctx *column.Context, f *frame) items {
			if readers > 1 {
				return kept.items(ctx, f)
			}
			return r.items(ctx, f)
		},
	}
	if !volatile {
		shared.pieces = r.pieces // each reader makes them again
	}
	return s.withLarge(shared, large).term(t.TupleName).named(t.Name)
}
