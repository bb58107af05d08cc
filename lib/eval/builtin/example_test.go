package builtin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/dialect"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// outcome is what an expression makes of some rows.
type outcome struct {
	kind     schema.Kind
	rows     string // joined by |, with ∅ for null
	warnings string
	err      error
}

// runRows evaluates an expression over rows of untyped, tab-separated fields.
func runRows(grammar syntax.Dialect, text string, lines ...string) outcome {
	var env expr.Env
	if grammar == syntax.Script {
		env.Settings.Rules = dialect.Pig
	}
	tree, err := syntax.ParseExpr(text, grammar)
	if err != nil {
		return outcome{err: err}
	}
	x, err := env.Compile(tree, nil)
	if err != nil {
		return outcome{err: err}
	}
	var tuples []value.Value
	for _, line := range lines {
		var fields []value.Value
		for field := range strings.SplitSeq(line, "\t") {
			if fields = append(fields, value.Value{}); field != "" {
				fields[len(fields)-1] = value.Text(env.Untyped(), field)
			}
		}
		tuples = append(tuples, value.Tuple(fields))
	}
	var ctx column.Context
	var rows []string
	for _, v := range x.Eval(&ctx, column.FromTuples(tuples, nil, env.Untyped())).Boxed(&ctx) {
		if rows = append(rows, "∅"); !v.IsNull() {
			rows[len(rows)-1] = string(value.AppendPlain(nil, v))
		}
	}
	return outcome{x.Field.Kind, strings.Join(rows, "|"), strings.Trim(fmt.Sprint(column.Warnings(&ctx)), "[]"), ctx.Err()}
}

func checkExample(t *testing.T, name, help, example, want string) {
	t.Helper()
	if help == "" || !strings.Contains(example, name+"(") {
		t.Errorf("%s lacks its help or its example", name)
	}
	got := runRows(syntax.Command, example, "")
	if got.err != nil && strings.Contains(got.err.Error(), "looks ahead") {
		return // it needs an operator, and pigfilter's tests have it
	}
	if got.err != nil || got.warnings != "" || want != "" && got.rows != want {
		t.Errorf("%s gives %+v, want %s", example, got, want)
	}
}

func TestEveryExampleGivesItsResult(t *testing.T) {
	for _, name := range builtin.Names() {
		f, _ := builtin.Lookup(name)
		checkExample(t, name, f.Help, f.Example, f.Result)
	}
	for _, name := range aggregate.Names() {
		f, _ := aggregate.Lookup(name)
		checkExample(t, name, f.Help, f.Example, f.Output)
	}
}

func TestNoNameIsTakenTwice(t *testing.T) {
	all := aggregate.Names()
	for _, name := range builtin.Names() {
		f, _ := builtin.Lookup(name)
		for _, name := range append([]string{name}, f.Aliases...) {
			if slices.Contains(all, name) {
				t.Errorf("two functions are named %s", name)
			}
			all = append(all, name)
		}
	}
}

func TestAFunctionMayBeDefinedAtRunTime(t *testing.T) {
	long := schema.Of(schema.Long)
	last := builtin.Func{Name: "last", Forms: []builtin.Form{{
		Params: []schema.Type{long, long}, Result: schema.Field{Type: long},
		Kernel: func(a *builtin.Args) *column.Column { return a.Column(1) },
	}}}
	seven := value.Int(7)
	bound, err := last.Bind(builtin.Call{Args: schema.Schema{{Type: long}, {Type: schema.Of(schema.Int)}}, Consts: []*value.Value{nil, &seven}})
	if err != nil {
		t.Fatal(err)
	}
	var ctx column.Context
	if got := bound.Eval(&ctx, []*column.Column{ctx.New(schema.Long, 2), nil}, 2); got.Kind != schema.Long || !slices.Equal(got.Ints, []int64{7, 7}) {
		t.Errorf("got %+v", got)
	}
}

// Every function meets every mix of awkward fields and constants. It may refuse them, but must not crash.
func TestNoArgumentsCrashAFunction(t *testing.T) {
	lines := []string{"\t", "a\xff😀\t-1", "9999999999999999999\t%", "{(1),()}\t(", "[k#v]\t(a,2)", "2026-01-01\t1.5", "7\t2"}
	operands := []string{"$0", "$1", "null", "'x'", "-3"}
	calls := []string{""}
	for _, first := range operands {
		calls = append(calls, first)
		for _, second := range operands {
			calls = append(calls, first+", "+second, first+", "+second+", $1", first+", "+second+", null")
		}
	}
	for _, name := range builtin.Names() {
		t.Run(name, func(*testing.T) {
			for _, args := range calls {
				runRows(syntax.Command, name+"("+args+")", lines...)
				runRows(syntax.Script, name+"("+args+")", lines...)
			}
		})
	}
}
