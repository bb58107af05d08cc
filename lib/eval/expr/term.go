package expr

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/dialect"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// checker is the state of one compilation.
type checker struct {
	env     *Env
	rules   dialect.Rules
	untyped schema.Kind
	// wrap lets whole numbers overflow as Java's do.
	wrap bool
	// err is the first fault. Checking goes on after it, with null in place of what was wrong.
	err error
	// constants is the memory of the values computed while checking. It is never released.
	constants *column.Context
	// volatiles counts the volatile things met so far, so a change in it marks what holds one.
	volatiles  int
	sequential bool
	// lookBacks counts the calls of PREV and its like.
	lookBacks int
	// windowing is nil unless the operator computes the windows.
	windowing *windowing
}

func (e *Env) newChecker() *checker {
	return &checker{
		env:     e,
		rules:   e.Settings.Rules,
		untyped: e.Untyped(),
		wrap:    e.Settings.Properties["pig.overflow"] == "wrap",
	}
}

func (c *checker) fail(at syntax.Node, format string, args ...any) *term {
	if c.err == nil {
		c.err = syntax.Errorf(at.Position(), format, args...)
	}
	return c.null()
}

func (c *checker) memory() *column.Context {
	if c.constants == nil {
		c.constants = &column.Context{Strict: true}
	}
	return c.constants
}

type evaluator = func(ctx *column.Context, f *frame) *column.Column

// term is a checked expression: its name, its type and how to compute it.
type term struct {
	schema.Field
	eval evaluator
	// test, if set, is the quicker way to learn where a condition holds.
	test func(ctx *column.Context, f *frame) verdict
	// constant is the value, if that is the same in every row.
	constant *value.Value
	// bag, if set, gives the items of a bag without building it. Until its fields have been demanded, eval is not usable.
	bag *relation
	// items, if set, is the quicker way to the items of a bag that a function makes.
	items func(ctx *column.Context, f *frame) items
	// peek, if set, is eval for a path into a field, without counting its faults.
	peek evaluator
	// plain says that the term is the field at position of its frame, and ofOneField that it is a pure function of that.
	plain, ofOneField bool
	position          int
	// declared marks a type that the user gave, by schema or cast. Only then does / truncate in a command.
	declared bool
	// derived marks what is computed from a term of such a type, and so keeps its own type as a field.
	derived bool
	// source is the expression of a term whose type has a Caster.
	source syntax.Expr
	// numeric marks an auto that is the result of arithmetic, and so compares as a number.
	numeric bool
}

func computed(t schema.Type, eval evaluator) *term {
	return &term{Field: schema.Field{Type: t}, eval: eval}
}

func (t *term) named(name string) *term {
	renamed := *t
	renamed.Name = name
	return &renamed
}

func (t *term) isNull() bool { return t.constant != nil && t.constant.IsNull() }

func (c *checker) null() *term { return constant(schema.Of(c.untyped), value.Value{}) }

// constant returns the term that is always v. Each worker fills one column with it, and hands out slices of that.
func constant(t schema.Type, v value.Value) *term {
	result := &term{Field: schema.Field{Type: t}, constant: &v}
	result.eval = func(ctx *column.Context, f *frame) *column.Column {
		if f.N <= 1 {
			return column.Repeat(ctx, t.Kind, v, f.N)
		}
		full := column.Local(ctx, &v, func() *column.Column { return new(column.Column) })
		if full.N < f.N {
			lasting := column.Local(ctx, constantMemory, func() *column.Context { return new(column.Context) })
			*full = *column.Repeat(lasting, t.Kind, v, f.N+f.N/2+1)
		}
		return ctx.Header(column.Column{
			Kind: full.Kind, N: f.N, Nulls: prefix(full.Nulls, f.N), Ints: prefix(full.Ints, f.N),
			Floats: prefix(full.Floats, f.N), Strs: prefix(full.Strs, f.N), Vals: prefix(full.Vals, f.N),
		})
	}
	return result
}

// constantMemory is the key of the context in which a worker keeps the columns of all constants. It is never released.
var constantMemory = new(byte)

func prefix[T any](s []T, n int) []T { return s[:min(n, len(s))] }

// fold takes a pure function of its operands, and computes it now if they are all constants. What fails is left for the rows that reach it.
func (c *checker) fold(t *term, operands ...*term) *term {
	for _, operand := range operands {
		if operand.constant == nil {
			if position := soleFieldOf(operands...); position >= 0 && !t.plain {
				t.ofOneField, t.position = true, position
			}
			return t
		}
	}
	if c.err != nil {
		return t
	}
	ctx := c.memory()
	v := t.eval(ctx, &frame{Batch: column.FromColumns(1)}).Value(0)
	if ctx.Err() != nil {
		c.constants = nil
		return t
	}
	folded := constant(t.Type, v)
	folded.Name, folded.declared, folded.derived, folded.numeric = t.Name, t.declared, t.derived, t.numeric
	return folded
}

// describe names a type for a message.
func describe(t schema.Type) string {
	if t.Kind.IsNested() && (t.Fields.Known() || t.Elem != nil) && t.Kind != schema.Map {
		return t.Kind.String() + " " + t.String()
	}
	return t.Kind.String()
}

// mapValues applies f to the boxed values of one term.
func mapValues(from *term, to schema.Type, f func(ctx *column.Context, v value.Value) value.Value) *term {
	return computed(to, func(ctx *column.Context, rows *frame) *column.Column {
		in := from.eval(ctx, rows)
		vals := ctx.Values(in.N)
		for i := range vals {
			vals[i] = f(ctx, in.Value(i))
		}
		out := column.FromValues(ctx, to.Kind, vals)
		out.MadeFrom(in)
		return out
	})
}
