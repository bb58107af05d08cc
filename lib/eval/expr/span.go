package expr

import (
	"fmt"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"slices"
)

// span is the fields that * or a range stands for.
type span struct {
	first, last int
	// ragged says that it ends where each row does, so that last means nothing.
	ragged bool
}

// maxSpan keeps a range such as $0 .. $999999999 from filling memory.
const maxSpan = 1 << 20

// span returns the fields of x, if it is * or a range.
func (s *scope) span(x syntax.Expr) (span, bool) {
	fields := span{last: len(s.schema) - 1, ragged: !s.schema.Known()}
	switch x := x.(type) {
	case *syntax.Star:
	case *syntax.Range:
		if x.From != nil {
			fields.first = s.position(x.From)
		}
		if x.To != nil {
			fields.last, fields.ragged = s.position(x.To), false
		}
		if !fields.ragged && (fields.first > fields.last || fields.last-fields.first >= maxSpan) {
			s.fail(x, "a range cannot run from $%d to $%d", fields.first, fields.last)
			return span{}, true
		}
	default:
		return span{}, false
	}
	s.uses.all = s.uses.all || fields.ragged
	return fields, true
}

// fields returns a term for each field of a span that is not ragged.
func (s *scope) fields(fields span) []*term {
	var terms []*term
	for i := fields.first; i <= fields.last; i++ {
		terms = append(terms, built(s.field(i)))
	}
	return terms
}

// keys checks one key of GROUP, JOIN or ORDER, which may stand for several.
func (s *scope) keys(x syntax.Expr) []*Expr {
	s.refuseQuotedName(x)
	fields, ok := s.span(x)
	if !ok || fields.ragged {
		return []*Expr{s.expr(s.asField(s.value(x)), x.Position())}
	}
	var keys []*Expr
	for _, t := range s.fields(fields) {
		keys = append(keys, s.expr(t, x.Position()))
	}
	return keys
}

// tupleOfFields gives * or a range as one value.
func (s *scope) tupleOfFields(x syntax.Expr) *term {
	fields, _ := s.span(x)
	if !fields.ragged {
		return tupleOf(s.fields(fields))
	}
	return computed(schema.Of(schema.Tuple), func(ctx *column.Context, f *frame) *column.Column {
		tails := ctx.Values(f.N)
		for i, row := range f.Tuples(ctx, nil) {
			items := row.Items()
			tails[i] = value.Tuple(items[min(fields.first, len(items)):])
		}
		return column.FromValues(ctx, schema.Tuple, tails)
	})
}

func tupleOf(terms []*term) *term {
	fields := fieldsOf(terms)
	return computed(schema.TupleOf(fields), func(ctx *column.Context, f *frame) *column.Column {
		return column.FromValues(ctx, schema.Tuple, batchOf(terms, f).Tuples(ctx, fields))
	})
}

func fieldsOf(terms []*term) schema.Schema {
	fields := make(schema.Schema, len(terms))
	for i, t := range terms {
		fields[i] = t.Field
	}
	return fields
}

// batchOf returns a batch with a column for each term, computed only if and where it is read.
func batchOf(terms []*term, f *frame) *column.Batch {
	return column.Computed(f.N, len(terms), func(ctx *column.Context, i int, rows []int32) *column.Column {
		return terms[i].eval(ctx, f.pick(ctx, rows))
	})
}

// soleField is the argument of a window function that is given * or an open range in rows of no schema. That must be one field.
func (s *scope) soleField(call *syntax.Call, field int) *term {
	t := s.field(field)
	return computed(t.Type, func(ctx *column.Context, f *frame) *column.Column {
		c := t.eval(ctx, f)
		if row := slices.IndexFunc(f.Widths(ctx), func(width int32) bool { return int(width) > field+1 }); row >= 0 {
			ctx.Fail(fmt.Errorf("%s takes one field, but the row%s has more: name the field", syntax.String(call), c.Where(row)))
		}
		return c
	})
}
