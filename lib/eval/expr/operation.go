package expr

import (
	"fmt"
	"math"
	"math/bits"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// operation is one arithmetic operator on columns of one kind.
type operation struct {
	op     syntax.Op
	kind   schema.Kind
	source syntax.Expr
	wrap   bool
	java   bool // the rule JavaNumbers
}

func (o *operation) apply(ctx *column.Context, a, b *column.Column) *column.Column {
	switch o.kind {
	case schema.Int, schema.Long:
		return o.wholes(ctx, a, b)
	case schema.Float, schema.Double:
		return o.fractions(ctx, a, b)
	case schema.Auto:
		if exact := o.decimals(ctx, a, b); exact != nil {
			return exact
		}
		return o.autos(ctx, column.Numbers(ctx, a), column.Numbers(ctx, b))
	}
	out := ctx.New(o.kind, a.N)
	for i := range out.Vals {
		out.Vals[i] = value.Value{}
		x, y := a.Vals[i], b.Vals[i]
		if !x.IsNull() && !y.IsNull() {
			out.Vals[i] = o.big(ctx, x, y)
		}
	}
	return out
}

func (o *operation) big(ctx *column.Context, x, y value.Value) value.Value {
	z, err := value.BigArithmetic(o.op[0], x, y)
	if err != nil {
		ctx.Fail(fmt.Errorf("%s: %w", syntax.String(o.source), err))
	}
	return z
}

func (o *operation) divides() bool { return o.op == syntax.Divide || o.op == syntax.Modulo }

// result returns a column for the results, null where an operand is.
func (o *operation) result(ctx *column.Context, a, b *column.Column) *column.Column {
	out := ctx.New(a.Kind, a.N)
	out.MadeFrom(a)
	out.Nulls = eitherNull(ctx, a.Nulls, b.Nulls)
	if out.Nulls != nil && o.divides() {
		// A zero divisor adds a null, and the operands' marks must not change.
		out.Nulls = append(ctx.Bools(a.N)[:0], out.Nulls...)
	}
	return out
}

// wholes computes ints or longs. The loops for + - and * only note that some row may have
// overflowed, and leave it to the careful loop to find out.
func (o *operation) wholes(ctx *column.Context, a, b *column.Column) *column.Column {
	out := o.result(ctx, a, b)
	xs := a.Ints
	ys, zs := b.Ints[:len(xs)], out.Ints[:len(xs)]
	var signs, wide int64
	switch o.op {
	case syntax.Add:
		for i, x := range xs {
			z := x + ys[i]
			zs[i], signs = z, signs|(x^z)&(ys[i]^z)
		}
	case syntax.Subtract:
		for i, x := range xs {
			z := x - ys[i]
			zs[i], signs = z, signs|(x^ys[i])&(x^z)
		}
	case syntax.Multiply:
		for i, x := range xs {
			zs[i], wide = x*ys[i], wide|(x-math.MinInt32)|(ys[i]-math.MinInt32)
		}
	}
	if a.Kind == schema.Int {
		for _, z := range zs {
			wide |= z - math.MinInt32
		}
	}
	if signs < 0 || wide>>32 != 0 || o.divides() {
		o.checkedWholes(ctx, a, b, out)
	}
	return out
}

func (o *operation) checkedWholes(ctx *column.Context, a, b, out *column.Column) {
	sign, divides := o.op[0], o.divides()
	for i, x := range a.Ints {
		y := b.Ints[i]
		if out.Nulls != nil && out.Nulls[i] {
			continue
		}
		if y == 0 && divides {
			if o.java && sign == '%' {
				ctx.Fail(fmt.Errorf("%s divides by zero%s", syntax.String(o.source), b.Where(i)))
			}
			out.SetNull(ctx, i)
			continue
		}
		z, ok := wholeResult(sign, x, y)
		if out.Kind == schema.Int {
			z, ok = int64(int32(z)), z == int64(int32(z))
		}
		out.Ints[i] = z
		if !ok {
			o.overflow(ctx, a, b, i)
		}
	}
}

// wholeResult returns x op y, wrapped to 64 bits, and whether that is the true result. y is not a zero divisor.
func wholeResult(op byte, x, y int64) (int64, bool) {
	switch op {
	case '+':
		z := x + y
		return z, (x^z)&(y^z) >= 0
	case '-':
		z := x - y
		return z, (x^y)&(x^z) >= 0
	case '*':
		high, low := bits.Mul64(uint64(x), uint64(y))
		return int64(low), int64(high)-(x>>63&y)-(y>>63&x) == int64(low)>>63
	case '/':
		return x / y, x != math.MinInt64 || y != -1
	}
	return x % y, true
}

func (o *operation) overflow(ctx *column.Context, a, b *column.Column, i int) {
	if o.wrap || ctx.Err() != nil {
		return
	}
	where := a.Where(i)
	if where == "" {
		where = b.Where(i)
	}
	kind, advice := schema.Long, "cast an operand to double or biginteger"
	if o.kind == schema.Int {
		kind, advice = schema.Int, "cast an operand to long"
	}
	if o.java {
		advice += ", or SET pig.overflow wrap"
	}
	ctx.Fail(fmt.Errorf("integer overflow in %s%s: %d %s %d does not fit in %s; %s",
		syntax.String(o.source), where, a.Value(i).Int64(), o.op, b.Value(i).Int64(), column.Article(kind), advice))
}

func (o *operation) fractions(ctx *column.Context, a, b *column.Column) *column.Column {
	out := o.result(ctx, a, b)
	xs := a.Floats
	ys, zs := b.Floats[:len(xs)], out.Floats[:len(xs)]
	switch o.op {
	case syntax.Add:
		for i, x := range xs {
			zs[i] = x + ys[i]
		}
	case syntax.Subtract:
		for i, x := range xs {
			zs[i] = x - ys[i]
		}
	case syntax.Multiply:
		for i, x := range xs {
			zs[i] = x * ys[i]
		}
	default:
		for i, x := range xs {
			zs[i] = fractionResult(o.op[0], x, ys[i])
		}
	}
	if o.divides() {
		for i, y := range ys {
			if y == 0 {
				out.SetNull(ctx, i)
			}
		}
	}
	// A double has enough digits that rounding its result again gives the float's.
	if o.kind == schema.Float {
		for i, z := range zs {
			zs[i] = float64(float32(z))
		}
	}
	return out
}

func fractionResult(op byte, x, y float64) float64 {
	switch op {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	case '/':
		return x / y
	}
	return math.Mod(x, y)
}

// autos computes on the results of column.Numbers. Whole numbers and decimals stay exact unless they are divided unevenly.
func (o *operation) autos(ctx *column.Context, a, b *column.Column) *column.Column {
	if a.Kind == schema.Long && b.Kind == schema.Long && o.op != syntax.Divide {
		return o.wholes(ctx, a, b)
	}
	out := ctx.New(schema.Any, a.N)
	out.MadeFrom(a)
	sign, divides := o.op[0], o.divides()
	xs, ys := a.Boxed(ctx), b.Boxed(ctx)
	for i, x := range xs {
		y := ys[i]
		switch {
		case x.IsNull() || y.IsNull() || divides && floatOf(y) == 0:
			out.Vals[i] = value.Value{}
		case x.Kind == schema.Long && y.Kind == schema.Long && (sign != '/' || x.Int64()%y.Int64() == 0):
			z, ok := wholeResult(sign, x.Int64(), y.Int64())
			out.Vals[i] = value.Long(z)
			if !ok {
				o.overflow(ctx, a, b, i)
			}
		default:
			out.Vals[i] = realResult(sign, x, y)
		}
	}
	return out
}

// decimals is autos for columns with fractions, straight from their digits. It returns nil unless no row can overflow.
func (o *operation) decimals(ctx *column.Context, a, b *column.Column) *column.Column {
	if o.divides() || !a.MayHaveFractions() && !b.MayHaveFractions() {
		return nil
	}
	xs, ok := column.ExactNumbers(ctx, a)
	if !ok {
		return nil
	}
	ys, ok := column.ExactNumbers(ctx, b)
	zs := ctx.NewDecimals(a.N)
	if !ok || !zs.SetSmall(o.op[0], xs, ys) {
		return nil
	}
	out := column.FromDecimals(ctx, zs)
	out.MadeFrom(a)
	return out
}

// realResult returns x op y for two auto numbers: exactly if the operands and the result fit decimals, and else as doubles give it.
func realResult(op byte, x, y value.Value) value.Value {
	d, isDecimal := x.AsDecimal()
	e, isDecimalToo := y.AsDecimal()
	if isDecimal && isDecimalToo {
		var z number.Decimal
		var fits bool
		switch op {
		case '+':
			z, fits = d.Plus(e)
		case '-':
			z, fits = d.Minus(e)
		case '*':
			z, fits = d.Times(e)
		case '%':
			z, fits = d.Modulo(e)
		default:
			return value.Fraction(schema.Real, d.Over(e)+0)
		}
		if fits {
			return value.Exact(z)
		}
	}
	// Adding zero turns -0 into 0.
	return value.Fraction(schema.Real, fractionResult(op, floatOf(x), floatOf(y))+0)
}

func floatOf(number value.Value) float64 {
	if isWhole(number.Kind) {
		return float64(number.Int64())
	}
	return number.Float64()
}
