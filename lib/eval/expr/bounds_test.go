package expr_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/dialect"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

var boundedFields = []struct {
	schema.Field
	// values ascend, but for a NaN.
	values   []value.Value
	literals []string
}{
	{
		schema.Field{Name: "n", Type: schema.Of(schema.Long)},
		[]value.Value{value.Long(-1), value.Long(0), value.Long(2), value.Long(10)},
		[]string{"-1", "1", "2", "2.5", "10", "null"},
	},
	{
		schema.Field{Name: "f", Type: schema.Of(schema.Double)},
		[]value.Value{value.Double(-1), value.Double(math.Copysign(0, -1)), value.Double(0), value.Double(2.5), value.Double(math.NaN())},
		[]string{"-1", "0.0", "-0.0", "2.5", "3"},
	},
	{
		schema.Field{Name: "t", Type: schema.Of(schema.Chararray)},
		[]value.Value{value.Chararray(""), value.Chararray("10"), value.Chararray("9"), value.Chararray("é")},
		[]string{"''", "'10'", "'5'", "'é'", "'z'"},
	},
}

func randomCondition(r *rand.Rand, depth int) string {
	f := boundedFields[r.IntN(len(boundedFields))]
	literal := func() string { return f.literals[r.IntN(len(f.literals))] }
	op := []string{"==", "!=", "<", "<=", ">", ">="}[r.IntN(6)]
	switch r.IntN(5 + 3*min(depth, 1)) {
	case 0:
		return f.Name + " IS NULL"
	case 1:
		return fmt.Sprintf("%s IN (%s, %s)", f.Name, literal(), literal())
	case 2:
		return literal() + op + " " + f.Name
	case 3, 4:
		return f.Name + op + " " + literal()
	case 5:
		return "NOT (" + randomCondition(r, depth-1) + ")"
	}
	return fmt.Sprintf("(%s) %s (%s)", randomCondition(r, depth-1), []string{"AND", "OR"}[r.IntN(2)], randomCondition(r, depth-1))
}

// randomRows returns n rows of a field, and their bounds.
func randomRows(r *rand.Rand, values []value.Value, n int) (rows []value.Value, b column.Bounds) {
	places := r.Perm(len(values) + 1)[:n]
	slices.Sort(places)
	b.NoNulls, b.AllNull = true, true
	for _, at := range places {
		var v value.Value
		if at < len(values) {
			v = values[at]
		}
		rows, b.NoNulls, b.AllNull = append(rows, v), b.NoNulls && !v.IsNull(), b.AllNull && v.IsNull()
		if v.IsNull() || v.Kind == schema.Double && math.IsNaN(v.Float64()) {
			continue
		}
		b.Max = v
		if b.Min.IsNull() {
			b.Min = v
		}
	}
	return rows, b
}

func TestBoundsSkipNoRowThatPasses(t *testing.T) {
	r, skipped := rand.New(rand.NewPCG(7, 8)), 0
	for round := range 3000 {
		env := &expr.Env{Settings: builtin.Settings{Rules: []dialect.Rules{dialect.Command, dialect.Pig}[round%2]}}
		ctx, n, text := new(column.Context), 1+r.IntN(2), randomCondition(r, 2)
		var fields schema.Schema
		var columns []*column.Column
		var bounds []column.Bounds
		for _, f := range boundedFields {
			rows, b := randomRows(r, f.values, n)
			fields, columns, bounds = append(fields, f.Field), append(columns, column.FromValues(ctx, f.Kind, rows)), append(bounds, b)
		}
		parsed, err := syntax.ParseExpr(text, syntax.Script)
		if err != nil {
			t.Fatal(text, err)
		}
		cond, err := env.Condition(parsed, fields)
		if err != nil {
			continue
		}
		if env.MayMatch([]syntax.Expr{parsed}, fields)(func(i int) column.Bounds { return bounds[i] }) {
			continue
		}
		skipped++
		if len(cond.Select(ctx, column.FromColumns(n, columns...))) > 0 {
			t.Fatalf("%s passes a row within %v", text, bounds)
		}
	}
	if skipped < 600 {
		t.Errorf("only %d runs of rows were skipped", skipped)
	}
}
