package expr

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

func (c *checker) arithmetic(x syntax.Expr, op syntax.Op, a, b *term) *term {
	kind, ok := c.arithmeticKind(op, a, b)
	if !ok {
		return c.fail(x, "%s cannot be applied to %s and %s%s", op, describe(a.Type), describe(b.Type), arithmeticHint(op, a, b))
	}
	if !c.rules.JavaNumbers && kind == schema.Double && isBareLiteral(a) && isBareLiteral(b) {
		// 1 - 0.07 is to be 0.93 when it meets an auto value, so it is computed as one.
		exact := c.arithmetic(x, op, c.cast(a, schema.Of(schema.Auto)), b)
		return c.cast(exact, schema.Of(kind))
	}
	declared, derived := isDeclaredWhole(a) || isDeclaredWhole(b), anyWrittenType(a, b)
	mayBeTime := (op == syntax.Add || op == syntax.Subtract) && a.Kind == schema.Auto && b.Kind == schema.Auto && !a.numeric
	a, b = c.cast(a, schema.Of(kind)), c.cast(b, schema.Of(kind))
	o := &operation{op: op, kind: kind, source: x, wrap: c.wrap, java: c.rules.JavaNumbers}
	result := computed(schema.Of(kind), func(ctx *column.Context, f *frame) *column.Column {
		if mayBeTime {
			return o.applyToTimes(ctx, a.eval(ctx, f), b.eval(ctx, f))
		}
		return o.apply(ctx, a.eval(ctx, f), b.eval(ctx, f))
	})
	result.declared, result.derived, result.numeric = declared, derived, true
	return c.fold(result, a, b)
}

// isBareLiteral reports whether t is a constant whose type nobody wrote. Zeros are left to doubles, which keep their sign.
func isBareLiteral(t *term) bool {
	return t.constant != nil && !t.declared && t.Kind != schema.Float && floatOf(*t.constant) != 0
}

func arithmeticHint(op syntax.Op, a, b *term) string {
	switch {
	case a.Kind != schema.Chararray && b.Kind != schema.Chararray:
		return ""
	case op == syntax.Add:
		return ": join text with CONCAT, or cast it to a number"
	}
	return ": cast the text to a number"
}

func isWhole(k schema.Kind) bool { return k == schema.Int || k == schema.Long }

func isDeclaredWhole(t *term) bool { return t.declared && isWhole(t.Kind) }

// arithmeticKind returns the kind that both operands are cast to, which is also the result's.
func (c *checker) arithmeticKind(op syntax.Op, a, b *term) (schema.Kind, bool) {
	if !a.Kind.IsNumber() && !a.Kind.IsUntyped() || !b.Kind.IsNumber() && !b.Kind.IsUntyped() {
		return schema.Null, false
	}
	kind := max(a.Kind, b.Kind)
	other := min(a.Kind, b.Kind)
	switch {
	case kind == schema.Auto && (other == schema.BigInteger || other == schema.BigDecimal):
		kind = schema.BigDecimal
	case kind == schema.Bytearray && other == schema.Bytearray:
		kind = schema.Double
	case kind == schema.Bytearray:
		kind = other
	}
	if c.rules.IntegerDivision {
		return kind, op != syntax.Modulo || isWhole(kind) || kind == schema.BigInteger
	}
	switch {
	case op == syntax.Divide && isWhole(kind) && !isDeclaredWhole(a) && !isDeclaredWhole(b):
		return schema.Auto, true
	case (op == syntax.Divide || op == syntax.Modulo) && a.Kind == schema.Int && !b.declared && fitsInt(b):
		// A literal is 64 bits wide, but dividing by one makes nothing larger.
		return schema.Int, true
	}
	return kind, op != syntax.Modulo || kind != schema.BigDecimal
}

func fitsInt(t *term) bool {
	return t.constant != nil && t.Kind == schema.Long && t.constant.Int64() == int64(int32(t.constant.Int64()))
}

// negate multiplies by -1, which keeps the sign of a zero and the scale of a bigdecimal right.
func (s *scope) negate(x *syntax.Negate) *term {
	t := s.value(x.X)
	if t.Kind == schema.Bytearray {
		t = s.cast(t, schema.Of(schema.Double))
	}
	if !t.Kind.IsNumber() && t.Kind != schema.Auto {
		return s.fail(x, "only a number can be negated, not %s", describe(t.Type))
	}
	return s.arithmetic(x, syntax.Multiply, t, constant(schema.Of(schema.Int), value.Int(-1)))
}
