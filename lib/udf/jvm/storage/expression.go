package storage

import (
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// opTypes has the names of Pig's Expression.OpType.
var opTypes = map[syntax.Op]string{
	syntax.And: "OP_AND", syntax.Or: "OP_OR", syntax.Matches: "OP_MATCH", syntax.Equal: "OP_EQ", syntax.NotEqual: "OP_NE",
	syntax.Less: "OP_LT", syntax.LessEqual: "OP_LE", syntax.Greater: "OP_GT", syntax.GreaterEqual: "OP_GE",
}

// widening has the numbers in the order in which Pig casts one to another.
var widening = []schema.Kind{schema.Int, schema.Long, schema.Float, schema.Double}

func node(opType string, operands ...value.Value) value.Value {
	return value.Tuple(append([]value.Value{value.Chararray(opType)}, operands...))
}

// expression returns a condition as LoadFilters.java takes it. A part that does not compare a field with a constant is null.
func expression(x syntax.Expr, fields schema.Schema) value.Value {
	switch x := x.(type) {
	case *syntax.Logical:
		return chain(x.Op, x.Terms, func(term syntax.Expr) value.Value { return expression(term, fields) })
	case *syntax.In:
		return chain(syntax.Or, x.List, func(item syntax.Expr) value.Value { return comparison(syntax.Equal, x.X, item, fields) })
	case *syntax.Binary:
		return comparison(x.Op, x.X, x.Y, fields)
	case *syntax.Not:
		return node("OP_NOT", expression(x.X, fields))
	case *syntax.IsNull:
		if field := position(x.X, fields); field >= 0 {
			return node("OP_NULL", node("TERM_COL", value.Int(int32(field))))
		}
	}
	return value.Value{}
}

// chain joins terms from the left. A very long list is not offered, since its depth would overflow a loader's stack.
func chain(op syntax.Op, terms []syntax.Expr, convert func(syntax.Expr) value.Value) value.Value {
	const mostTerms = 500
	if len(terms) > mostTerms {
		return value.Value{}
	}
	all := convert(terms[0])
	for _, term := range terms[1:] {
		all = node(opTypes[op], all, convert(term))
	}
	return all
}

func comparison(op syntax.Op, left, right syntax.Expr, fields schema.Schema) value.Value {
	field, other := position(left, fields), right
	isSwapped := field < 0
	if isSwapped {
		field, other = position(right, fields), left
	}
	literal, isLiteral := other.(*syntax.Literal)
	if field < 0 || !isLiteral || opTypes[op] == "" {
		return value.Value{}
	}
	constant, fits := constantOf(literal, fields[field].Kind)
	if !fits {
		return value.Value{}
	}
	operands := []value.Value{node("TERM_COL", value.Int(int32(field))), node("TERM_CONST", constant)}
	if isSwapped {
		slices.Reverse(operands)
	}
	return node(opTypes[op], operands...)
}

// constantOf returns a literal as a value of the field's kind, unless Pig would cast the field to compare them.
func constantOf(literal *syntax.Literal, kind schema.Kind) (value.Value, bool) {
	rank := slices.Index(widening, literal.Kind)
	if literal.Kind != kind && (rank < 0 || rank > slices.Index(widening, kind)) {
		return value.Value{}, false
	}
	arena := new(value.Arena)
	written, isRead := value.Cast(arena, value.Chararray(literal.Text), schema.Of(literal.Kind))
	constant, isCast := value.Cast(arena, written, schema.Of(kind))
	return constant, isRead && isCast && !constant.IsNull()
}

// position returns the field that x is, or -1.
func position(x syntax.Expr, fields schema.Schema) int {
	switch x := x.(type) {
	case *syntax.Index:
		if x.Index < len(fields) {
			return x.Index
		}
	case *syntax.Name:
		if field, err := fields.Find(x.Name, false); err == nil {
			return field
		}
	}
	return -1
}
