// Package expr checks the types of Pig Latin's expressions and row steps, and evaluates them
// a column at a time. Scripts get Pig's rules; commands get those of the type auto as well.
//
// Checking turns syntax into terms, which hold a type and a closure that computes a column.
// What is compiled never changes, so all workers share it.
package expr

import (
	"fmt"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Env is what an expression can refer to besides its row. Its methods' errors are *syntax.Error.
type Env struct {
	Settings builtin.Settings
	// Params are the values of a command's $NAME.
	Params map[string]string
	// Period is $PERIOD, or null if the command has no periods.
	Period value.Value
	// Scalars finds a relation that is used as a scalar. Its row is a tuple, or null if it has none.
	Scalars func(name string) (schema.Schema, value.Value, bool)
	Defines map[string]syntax.FuncSpec
	// UserFunctions may be nil if there are none.
	UserFunctions UserFunctions
	// AllowsLookAhead lets Steps pass NEXT, for a caller that leaves running them to pigforeach or pigfilter.
	AllowsLookAhead bool
	// JoinKeys makes the bare name of a join's key unambiguous. It maps that name, in lower case,
	// to the qualified fields of which the first that is not null gives the value.
	JoinKeys map[string][]string
	// OnResolve is called for each name or position that means a field of the input row.
	OnResolve func(ref syntax.Expr, field int)
	// OnDesugar is called for each function call of a script that is rewritten into Pig's own syntax.
	OnDesugar func(written, meant *syntax.Call)
	// OnOwnCast is called for each expression that is cast, and whose type has a Caster. UntypedCaster is that of
	// the fields of a row that has no schema.
	OnOwnCast     func(x syntax.Expr, caster string, to schema.Type)
	UntypedCaster string
	// AnySequential says that some expression that was compiled carries state from row to row.
	AnySequential bool

	nestedKeys []*nestedKey
	// usesRowNumbers says that some expression has $NR, which counts the rows that a filter drops too.
	usesRowNumbers bool
}

// UserFunctions finds the functions that users have written, in any language.
type UserFunctions interface {
	// Resolve returns what a class means: a DEFINE that Lookup takes if a jar has it, and else spec.
	Resolve(spec syntax.FuncSpec) syntax.FuncSpec
	// Lookup returns the function that a DEFINE means, or nil if it is not a user's. Messages give it the name calledAs.
	Lookup(calledAs string, spec syntax.FuncSpec) (*builtin.Func, error)
}

// Untyped returns the type of a field that no schema gives one.
func (e *Env) Untyped() schema.Kind { return e.Settings.Rules.Untyped() }

// Expr is a checked expression.
type Expr struct {
	// Field is the name and type of the result.
	Field schema.Field

	term  *term
	scope *scope
	pos   syntax.Pos
	text  string // of a key that may be repeated
}

func (s *scope) expr(t *term, pos syntax.Pos) *Expr {
	return &Expr{Field: t.Field, term: t, scope: s, pos: pos}
}

// Compile checks an expression over rows of the given schema.
func (e *Env) Compile(x syntax.Expr, in schema.Schema) (*Expr, error) {
	s := e.newChecker().inputScope(in)
	compiled := s.expr(s.value(x), x.Position())
	return compiled, s.err
}

// Condition checks an expression that must be true, false or null.
func (e *Env) Condition(x syntax.Expr, in schema.Schema) (*Expr, error) {
	s := e.newChecker().inputScope(in)
	compiled := s.expr(s.condition(x), x.Position())
	return compiled, s.err
}

// Key checks one expression by which rows are told apart.
func (e *Env) Key(x syntax.Expr, in schema.Schema) (*Expr, error) {
	s := e.newChecker().inputScope(in)
	s.refuseQuotedName(x)
	compiled := s.expr(s.value(x), x.Position())
	return compiled, s.err
}

// Keys checks a list of expressions, in which * and ranges stand for their fields.
// Where the schema does not say how many those are, they make one key, a tuple.
func (e *Env) Keys(xs []syntax.Expr, in schema.Schema) ([]*Expr, error) {
	c := e.newChecker()
	var keys []*Expr
	for _, x := range xs {
		keys = append(keys, c.inputScope(in).keys(x)...)
	}
	return keys, c.err
}

// NamedKeys is Keys for a grouping, whose later steps may use a key by the name after its AS, or by repeating it.
func (e *Env) NamedKeys(items []*syntax.Item, in schema.Schema) (keys []*Expr, err error) {
	for _, item := range items {
		found, err := e.Keys([]syntax.Expr{item.X}, in)
		switch {
		case err != nil:
			return nil, err
		case item.As != nil && len(found) != 1:
			return nil, syntax.Errorf(item.Pos, "AS names one key, and this is %d", len(found))
		case item.As != nil:
			found[0].Field.Name = item.As[0].Name
		}
		if len(found) == 1 && isRepeatable(item.X) {
			found[0].text = syntax.String(item.X)
		}
		keys = append(keys, found...)
	}
	return keys, nil
}

// isRepeatable reports whether x could mean nothing else after a grouping, where $0 is the key and $1 the bag.
func isRepeatable(x syntax.Expr) bool {
	names, positions := false, false
	syntax.Walk(x, func(part syntax.Expr) bool {
		switch part.(type) {
		case *syntax.Name:
			names = true
		case *syntax.Index:
			positions = true
		}
		return true
	})
	return names && !positions && !isName(x)
}

// Constant computes an expression that needs no row, as a value of type t.
func (e *Env) Constant(x syntax.Expr, t schema.Type) (value.Value, error) {
	s := e.newChecker().inputScope(nil)
	result := s.value(x)
	if len(s.uses.fields) > 0 || s.uses.all {
		s.fail(x, "this must be a constant or a scalar, and cannot use a field")
	}
	result = s.checkedCast(x, result, t)
	if s.err != nil {
		return value.Value{}, s.err
	}
	ctx := new(column.Context)
	v := s.expr(result, x.Position()).Eval(ctx, column.FromColumns(1)).Value(0)
	if err := ctx.Err(); err != nil {
		return value.Value{}, syntax.Errorf(x.Position(), "%v", err)
	}
	return v, nil
}

// Eval computes x for each row.
func (x *Expr) Eval(ctx *column.Context, b *column.Batch) *column.Column {
	return x.term.eval(ctx, x.scope.frame(ctx, b, nil, nil))
}

// Fields returns the name and type of each expression.
func Fields(xs []*Expr) schema.Schema {
	fields := make(schema.Schema, len(xs))
	for i, x := range xs {
		fields[i] = x.Field
	}
	return fields
}

// EvalAll computes several expressions for each row.
func EvalAll(ctx *column.Context, xs []*Expr, b *column.Batch) []*column.Column {
	columns := make([]*column.Column, len(xs))
	for i, x := range xs {
		columns[i] = x.Eval(ctx, b)
	}
	return columns
}

// Select returns, in ascending order, the rows for which a condition is true.
func (x *Expr) Select(ctx *column.Context, b *column.Batch) []int32 {
	return x.term.decide(ctx, x.scope.frame(ctx, b, nil, nil)).yes
}

// CastTo returns x converted to type t.
func (x *Expr) CastTo(t schema.Type) *Expr { return x.scope.expr(x.scope.cast(x.term, t), x.pos) }

// Column returns the position of the input field that x is, if it is nothing more.
func (x *Expr) Column() (int, bool) { return x.term.position, x.term.plain }

// Volatile reports whether x may give another value when it is computed again.
func (x *Expr) Volatile() bool { return x.scope.volatiles > 0 }

// Sequential reports whether x carries state from row to row.
func (x *Expr) Sequential() bool { return x.scope.sequential }

// Unify converts the keys of a JOIN's or a COGROUP's inputs, in place, so that each has one type in all of them.
func Unify(keys ...[]*Expr) error {
	for _, list := range keys[1:] {
		if len(list) != len(keys[0]) {
			message := fmt.Sprintf("each input of a JOIN or COGROUP needs the same number of keys, but one has %d and another %d", len(keys[0]), len(list))
			if len(list) == 0 {
				return syntax.Errorf(keys[0][0].pos, "%s", message)
			}
			return syntax.Errorf(list[0].pos, "%s", message)
		}
	}
	for i, first := range keys[0] {
		common := first.Field.Type
		for _, list := range keys[1:] {
			merged, ok := keyType(common, list[i].Field.Type)
			if !ok {
				return syntax.Errorf(list[i].pos, "the keys of a JOIN or COGROUP cannot be %s and %s: cast one of them", describe(common), describe(list[i].Field.Type))
			}
			common = merged
		}
		for _, list := range keys {
			list[i] = list[i].CastTo(common)
		}
	}
	return nil
}

func keyType(a, b schema.Type) (schema.Type, bool) {
	switch {
	case a.Kind.IsNumber() && b.Kind.IsNumber():
		return schema.Of(max(a.Kind, b.Kind)), true
	case a.Kind == schema.Auto && b.Kind.IsNumber(), a.Kind.IsNumber() && b.Kind == schema.Auto:
		// As a key an auto is its exact text. Casting it would let 1.5 match 1.
		return schema.Of(schema.Auto), true
	case a.Kind.IsUntyped():
		return b, true
	}
	return a, b.Kind.IsUntyped() || a.Kind == b.Kind
}
