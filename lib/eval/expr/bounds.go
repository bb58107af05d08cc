package expr

import (
	"math"
	"slices"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// This file decides from the bounds of a run of rows, such as a row group's statistics, that a filter passes none.
// It evaluates the filter's own comparisons on those bounds, so it needs no rules for types.

// FieldBounds returns what is known of a field.
type FieldBounds = func(field int) column.Bounds

// boundsTest reports whether a condition may have some truth value in any of the rows.
type boundsTest func(FieldBounds) bool

// mostBoundedItems is the length of the longest list after IN that is compared with bounds.
const mostBoundedItems = 1000

// MayMatch returns a test that is false only if no row within the bounds meets all the conditions.
// It is nil if each row must be seen, since something counts them or carries state.
func (e *Env) MayMatch(conditions []syntax.Expr, in schema.Schema) func(FieldBounds) bool {
	if len(conditions) == 0 || !in.Known() || e.AnySequential || e.usesRowNumbers {
		return nil
	}
	quiet := *e
	quiet.OnResolve, quiet.OnDesugar, quiet.nestedKeys = nil, nil, nil
	b := boundsCompiler{&quiet, in}
	return b.logical(conditions, true, true)
}

type boundsCompiler struct {
	env    *Env
	schema schema.Schema
}

func always(FieldBounds) bool { return true }

// mayBe returns the test of whether x may be want.
func (b boundsCompiler) mayBe(x syntax.Expr, want bool) boundsTest {
	switch x := x.(type) {
	case *syntax.Not:
		return b.mayBe(x.X, !want)
	case *syntax.Logical:
		return b.logical(x.Terms, want, (x.Op == syntax.And) == want)
	}
	exact, ranged := b.onConstants(x, want), b.onRange(x, want)
	return func(bounds FieldBounds) bool { return exact(bounds) && ranged(bounds) }
}

// logical needs all the terms to be able to be want, or else any.
func (b boundsCompiler) logical(terms []syntax.Expr, want, all bool) boundsTest {
	tests := make([]boundsTest, len(terms))
	for i, x := range terms {
		tests[i] = b.mayBe(x, want)
	}
	return func(bounds FieldBounds) bool {
		return all != slices.ContainsFunc(tests, func(test boundsTest) bool { return test(bounds) != all })
	}
}

// compile returns nil for what depends on more than the fields that it names.
func (b boundsCompiler) compile(x syntax.Expr) *Expr {
	usesPlace := false
	syntax.Walk(x, func(part syntax.Expr) bool {
		if v, ok := part.(*syntax.Variable); ok {
			_, isParam := b.env.Params[v.Name]
			usesPlace = usesPlace || !isParam
		}
		return true
	})
	compiled, err := b.env.Compile(x, b.schema)
	if err != nil || usesPlace || compiled.Volatile() || compiled.Sequential() || compiled.scope.uses.all {
		return nil
	}
	return compiled
}

// holds reports whether a condition is want in a row of the given values. A fault counts as true, and shows when the rows are read.
func (b boundsCompiler) holds(x *Expr, want bool, valueOf func(field int) value.Value) bool {
	ctx := &column.Context{Strict: true}
	row := column.Computed(1, len(b.schema), func(ctx *column.Context, i int, rows []int32) *column.Column {
		return column.Repeat(ctx, b.schema[i].Kind, valueOf(i), column.Count(rows, 1))
	})
	v := x.Eval(ctx, row).Value(0)
	return ctx.Err() != nil || !v.IsNull() && (v.Kind != schema.Boolean || (v.Int64() != 0) == want)
}

// onConstants evaluates x if each of its fields has one value, as the key of a folder has.
func (b boundsCompiler) onConstants(x syntax.Expr, want bool) boundsTest {
	compiled := b.compile(x)
	if compiled == nil {
		return always
	}
	return func(bounds FieldBounds) bool {
		for field := range compiled.scope.uses.fields {
			if field >= len(b.schema) || !bounds(field).IsConstant && !bounds(field).AllNull {
				return true
			}
		}
		return b.holds(compiled, want, func(field int) value.Value {
			if bounds(field).AllNull {
				return value.Value{}
			}
			return bounds(field).Min
		})
	}
}

// field returns the position of the field that x is, or -1.
func (b boundsCompiler) field(x syntax.Expr) int {
	compiled := b.compile(x)
	if compiled == nil || !compiled.term.plain || compiled.term.position >= len(b.schema) {
		return -1
	}
	return compiled.term.position
}

func (b boundsCompiler) onRange(x syntax.Expr, want bool) boundsTest {
	switch x := x.(type) {
	case *syntax.IsNull:
		field := b.field(x.X)
		if field >= 0 && want {
			return func(bounds FieldBounds) bool { return !bounds(field).NoNulls }
		}
	case *syntax.In:
		if len(x.List) > mostBoundedItems || !want {
			break
		}
		equals := make([]syntax.Expr, len(x.List))
		for i, item := range x.List {
			equals[i] = &syntax.Binary{Pos: x.Pos, Op: syntax.Equal, X: x.X, Y: item}
		}
		return b.logical(equals, true, false)
	case *syntax.Binary:
		if b.field(x.X) < 0 {
			x = &syntax.Binary{Pos: x.Pos, Op: mirrored(x.Op), X: x.Y, Y: x.X}
		}
		return b.comparison(x, want)
	}
	return always
}

var opposites = map[syntax.Op]syntax.Op{
	syntax.Equal: syntax.NotEqual, syntax.NotEqual: syntax.Equal,
	syntax.Less: syntax.GreaterEqual, syntax.GreaterEqual: syntax.Less,
	syntax.Greater: syntax.LessEqual, syntax.LessEqual: syntax.Greater,
}

// comparison is for a field and a constant that are compared in the field's own order.
func (b boundsCompiler) comparison(x *syntax.Binary, want bool) boundsTest {
	field, limit, op := b.field(x.X), b.compile(x.Y), x.Op
	if opposites[op] == "" || field < 0 || limit == nil || limit.term.constant == nil {
		return always
	}
	kind := b.schema[field].Kind
	if !kind.IsNumber() && kind != schema.DateTime && !b.keepsTextOrder(kind, limit.term) {
		return always
	}
	if !want {
		op = opposites[op]
	}
	with := func(op syntax.Op) *Expr { return b.compile(&syntax.Binary{Pos: x.Pos, Op: op, X: x.X, Y: x.Y}) }
	whole, onMin, onMax := with(x.Op), with(op), with(op)
	if op == syntax.Equal {
		onMin, onMax = with(syntax.LessEqual), with(syntax.GreaterEqual)
	}
	if whole == nil || onMin == nil || onMax == nil {
		return always
	}
	at := func(x *Expr, want bool, v value.Value) bool {
		return b.holds(x, want, func(int) value.Value { return v })
	}
	if kind.IsFraction() && at(whole, want, value.Fraction(kind, math.NaN())) {
		return always
	}
	return func(bounds FieldBounds) bool {
		known := bounds(field)
		if known.Min.IsNull() || known.Max.IsNull() || known.IsConstant {
			return true
		}
		if kind == schema.Auto && !datetime.IsISODate(known.Min.Str()) && datetime.DefaultZone() != datetime.UTC {
			return true // a change of the clocks may put later text at an earlier time
		}
		if op == syntax.Equal {
			return at(onMin, true, known.Min) && at(onMax, true, known.Max)
		}
		if op == syntax.NotEqual && kind.IsFraction() {
			return true // the two zeros are equal as bounds, and need not be as values
		}
		return at(onMin, true, known.Min) || at(onMax, true, known.Max)
	}
}

// keepsTextOrder knows that an auto field has bounds only if it holds ISO dates.
func (b boundsCompiler) keepsTextOrder(kind schema.Kind, limit *term) bool {
	if kind == schema.Auto {
		return limit.Kind == schema.DateTime || b.env.newChecker().isTimeLiteral(limit)
	}
	return kind == schema.Chararray && limit.Kind.IsText()
}
