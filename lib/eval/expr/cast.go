package expr

import (
	"fmt"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// checkedCast is a cast that the user asked for.
func (c *checker) checkedCast(at syntax.Node, t *term, to schema.Type) *term {
	if !t.isNull() && (!value.CanCast(t.Type, to) || c.rules.StrictTypes && to.Kind == schema.Bytearray && t.Kind != to.Kind) {
		return c.fail(at, "%s cannot be cast to %s", describe(t.Type), describe(to))
	}
	if to.Kind == schema.Int && (t.Kind == schema.Long || t.numeric && t.Kind == schema.Auto) && !c.wrap {
		t = c.withinInt(at, t)
	}
	cast := c.castBy(t, to, convert)
	cast.declared = true
	return cast
}

// withinInt is t, but fails on a long that a cast to int would wrap.
func (c *checker) withinInt(at syntax.Node, t *term) *term {
	return c.fold(&term{Field: t.Field, eval: func(ctx *column.Context, f *frame) *column.Column {
		longs := t.eval(ctx, f)
		for i := range longs.N {
			v := longs.Value(i)
			if v.Kind == schema.Long && v.Int64() != int64(int32(v.Int64())) {
				ctx.Fail(fmt.Errorf("integer overflow in %s%s: %d does not fit in an int", syntax.String(at), longs.Where(i), v.Int64()))
				break
			}
		}
		return longs
	}}, t)
}

// cast returns a new term for t as the given type, under the same name. It is for casts that the user did not write.
func (c *checker) cast(t *term, to schema.Type) *term {
	if t.Kind == schema.Bytearray && isWhole(to.Kind) {
		return c.castBy(t, to, column.CastCountingFractions)
	}
	return c.castBy(t, to, convert)
}

func (c *checker) castBy(t *term, to schema.Type, convert func(*column.Context, *column.Column, schema.Type) *column.Column) *term {
	field := schema.Field{Name: t.Name, Type: to}
	switch {
	case t.Kind != schema.Bytearray || t.source == nil:
	case to.Kind == schema.Bytearray:
		field.Caster = t.Caster
	default:
		c.env.OnOwnCast(t.source, t.Caster, to)
	}
	switch {
	case t.isNull():
		return constant(to, value.Value{}).named(t.Name)
	case holds(to, t.Type) && (t.Kind == to.Kind || to.Kind == schema.Bytearray && t.Kind != schema.Auto):
		same := *t
		same.Field = field
		return &same
	}
	return c.fold(&term{Field: field, declared: t.declared, derived: t.derived, eval: func(ctx *column.Context, f *frame) *column.Column {
		return convert(ctx, t.eval(ctx, f), to)
	}}, t)
}

// withSource lets a later cast of a term tell the planner which expression a loader's own caster must read.
func (s *scope) withSource(x syntax.Expr, t *term) *term {
	caster := t.Caster
	if _, isPosition := x.(*syntax.Index); isPosition && s.outer == nil && !s.schema.Known() {
		caster = s.env.UntypedCaster
	}
	if caster == "" || s.env.OnOwnCast == nil || t.Kind != schema.Bytearray {
		return t
	}
	marked := *t
	marked.Caster, marked.source = caster, x
	return &marked
}

// holds reports whether every value of type from is, as it stands, a value of type to.
func holds(to, from schema.Type) bool {
	switch {
	case to.Kind.IsUntyped():
		return true
	case to.Kind != from.Kind:
		return false
	case to.Elem != nil:
		return from.Elem != nil && holds(*to.Elem, *from.Elem)
	case !to.Fields.Known():
		return true
	case len(to.Fields) != len(from.Fields):
		return false
	}
	for i, f := range to.Fields {
		if !holds(f.Type, from.Fields[i].Type) {
			return false
		}
	}
	return true
}

func convert(ctx *column.Context, c *column.Column, to schema.Type) *column.Column {
	if to.Kind == schema.Auto && (c.Kind == schema.Int || c.Kind == schema.Long) {
		return c.As(ctx, schema.Long)
	}
	if to.Kind == schema.Bag || to.Kind == schema.Map {
		c = withNestedJSON(ctx, c, to.Kind)
	}
	return column.Cast(ctx, c, to)
}

// asUntyped returns a column of any type in a form that an untyped field may have. The values stay as they are.
func asUntyped(ctx *column.Context, c *column.Column, untyped schema.Kind) *column.Column {
	switch {
	case untyped == schema.Bytearray || c.Kind == schema.Auto || c.Kind == schema.Long || c.Kind == schema.Any:
		return c
	case c.Kind.IsText():
		return c.As(ctx, untyped)
	}
	return column.FromValues(ctx, untyped, c.Boxed(ctx))
}

// coerce is the cast that a comparison applies to its operand. As text, an empty auto is the empty string and not null.
func (c *checker) coerce(t *term, to schema.Type) *term {
	if t.Kind != schema.Auto || to.Kind != schema.Chararray || t.isNull() {
		return c.cast(t, to)
	}
	return c.fold(computed(to, func(ctx *column.Context, f *frame) *column.Column {
		text := column.Cast(ctx, t.eval(ctx, f), to).As(ctx, to.Kind)
		text.Nulls = nil
		return text
	}), t)
}

// as returns an untyped term read as the given kind. Other terms are left as they are.
func (c *checker) as(t *term, kind schema.Kind) *term {
	if t.Kind.IsUntyped() {
		return c.cast(t, schema.Of(kind))
	}
	return t
}

// declaredType returns the type that AS gives to a value of type actual. What AS leaves out stays as it was.
func (c *checker) declaredType(at syntax.Node, declared, actual schema.Type) schema.Type {
	switch {
	case declared.Kind == schema.Null || declared.Kind == schema.Bytearray && c.rules.WeakAsClause:
		return actual
	case declared.Kind != actual.Kind || !declared.Kind.IsNested():
		return c.filled(declared)
	}
	merged := actual
	if declared.Elem != nil {
		elem := c.declaredType(at, *declared.Elem, c.elemOf(actual))
		merged.Elem = &elem
	}
	if declared.Fields.Known() {
		merged.Fields, merged.Bare = c.declaredFields(at, declared.Fields, actual.Fields), false
	}
	if declared.TupleName != "" || !merged.Equal(actual) {
		merged.TupleName = declared.TupleName
	}
	return merged
}

// declaredFields is declaredType for a list of fields.
func (c *checker) declaredFields(at syntax.Node, declared, actual schema.Schema) schema.Schema {
	if actual.Known() && len(declared) != len(actual) {
		c.fail(at, "AS names %d fields, but there are %d: %s", len(declared), len(actual), actual)
		return actual
	}
	merged := make(schema.Schema, len(declared))
	for i, f := range declared {
		merged[i] = fieldAt(actual, i, c.untyped)
		merged[i].Type = c.declaredType(at, f.Type, merged[i].Type)
		if f.Name != "" {
			merged[i].Name = f.Name
		}
	}
	return merged
}

// filled gives the default type to the fields that a declaration left without one.
func (c *checker) filled(t schema.Type) schema.Type {
	return syntax.Untyped(schema.Schema{{Type: t}}, c.untyped)[0].Type
}

func (c *checker) elemOf(m schema.Type) schema.Type {
	if m.Elem == nil {
		return schema.Type{Kind: c.untyped, Caster: m.Caster}
	}
	return *m.Elem
}
