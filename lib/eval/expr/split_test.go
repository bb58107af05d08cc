package expr

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

const hits = "user:chararray, page:chararray, sec:int, status:int"

func groupedSchema(in schema.Schema) schema.Schema {
	return schema.Schema{{Name: "group", Type: schema.Of(schema.Chararray)}, {Name: "hits", Type: schema.BagOf(in)}}
}

func splitGroup(t tester, env *Env, in schema.Schema, steps string) *Split {
	t.Helper()
	keys, _ := env.Keys([]syntax.Expr{&syntax.Index{}}, in)
	split, err := env.SplitGroup(parseSteps(t, env, steps), groupedSchema(in), keys)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return split
}

// gather is the plainest way to compute a BagUse for one group.
func gather(ctx *column.Context, env *Env, use *BagUse, rows *column.Batch) *column.Column {
	var tuples []value.Value
	_ = use.Rows(ctx, rows, func(b *column.Batch, _ []int32) error {
		for _, tuple := range b.Tuples(ctx, use.Schema) {
			tuples = append(tuples, tuple.Clone(new(value.Arena)))
		}
		return nil
	})
	batch := func(tuples ...value.Value) *column.Batch {
		return column.FromTuples(tuples, use.Schema, env.Untyped())
	}
	if use.Distinct {
		slices.SortFunc(tuples, value.Compare)
		tuples = slices.CompactFunc(tuples, value.Equal)
	}
	slices.SortStableFunc(tuples, func(a, b value.Value) int {
		for _, by := range use.Order {
			keys := by.Key.Eval(ctx, batch(a, b))
			if order := value.Compare(keys.Value(0), keys.Value(1)); order != 0 {
				return order * (1 - 2*number.Bit(by.Desc))
			}
		}
		return 0
	})
	if use.Limit >= 0 {
		tuples = prefix(tuples, int(use.Limit))
	}
	if use.Aggregate == nil {
		return column.Repeat(ctx, schema.Bag, value.Bag(tuples), 1)
	}
	var arg *column.Column
	if use.Arg != nil {
		arg = use.Arg.Eval(ctx, batch(tuples...))
	}
	return use.Aggregate.OverBags(ctx, make([]uint32, len(tuples)), 1, arg)
}

// runSplit treats all the rows as the group "g".
func runSplit(t tester, env *Env, split *Split, rows *column.Batch) string {
	t.Helper()
	ctx := new(column.Context)
	columns := []*column.Column{column.Repeat(ctx, schema.Chararray, value.Chararray("g"), 1)}
	for _, use := range split.BagUses {
		columns = append(columns, gather(ctx, env, use, rows))
	}
	got, err := results(ctx, split.Rest, column.FromColumns(1, columns...))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return got
}

func TestBagUsesGiveWhatBagsGive(t *testing.T) {
	operators := []string{
		"FILTER %s BY sec > 1", "FILTER %s BY page == group OR status == 0", "DISTINCT %s", "ORDER %s BY sec DESC, page", "ORDER %s BY status",
		"LIMIT %s 2", "LIMIT %s 3", "FOREACH %s GENERATE status, page, sec / 2 AS sec", "%s.(page, sec, status)",
		"FOREACH %s GENERATE page, status, FLATTEN({(1),(2)}) AS sec", "TOP(3, 2, %s)", "TOP(2, 0, %s)",
	}
	uses := []string{
		"COUNT(%s)", "COUNT_STAR(%s)", "SUM(%s.sec)", "LAST(%s.page)", "COUNT_DISTINCT(%s.status)", "%s", "%s.page", "FLATTEN(%s.sec)",
		"TOP(2, 1, %s)", "FLATTEN(TOP(2, 0, %s.sec))", "TOP(0, 0, %s)", "Distinct(%s.page)", "SIZE(%s)",
	}
	rapid.Check(t, func(t *rapid.T) {
		env, bags, text := script(), []string{"hits"}, "FILTER COUNT_STAR(hits) > 1; { "
		for i := range rapid.IntRange(1, 4).Draw(t, "statements") {
			operator := fmt.Sprintf(rapid.SampledFrom(operators).Draw(t, "operator"), rapid.SampledFrom(bags).Draw(t, "input"))
			bags = append(bags, fmt.Sprint("b", i))
			text += bags[i+1] + " = " + operator + "; "
		}
		text += "GENERATE group"
		for i := range rapid.IntRange(1, 3).Draw(t, "items") {
			text += ", " + fmt.Sprintf(rapid.SampledFrom(uses).Draw(t, "use"), rapid.SampledFrom(bags).Draw(t, "bag")) + fmt.Sprint(" AS x", i)
		}
		text += "; }"
		rows := rapid.SliceOfN(rapid.StringMatching(`u?\|[ag]?\|[0-3]?\|[01]`), 1, 8).Draw(t, "rows")
		in := parseSchema(t, env, hits)
		ctx, batch := new(column.Context), load(env, in, strings.Join(rows, ";"))
		group := value.Tuple([]value.Value{value.Chararray("g"), value.Bag(batch.Tuples(ctx, in))})
		steps, err := env.Steps(parseSteps(t, env, text), groupedSchema(in))
		if err != nil {
			t.Fatal(err)
		}
		want, err := results(ctx, steps, column.FromTuples([]value.Value{group}, groupedSchema(in), schema.Bytearray))
		if got := runSplit(t, env, splitGroup(t, env, in, text), batch); err != nil || got != want {
			t.Fatalf("%s\n got %s\nwant %s, %v", text, got, want, err)
		}
	})
}

func describeUse(use *BagUse) string {
	words := []string{"bag of " + strings.Join(use.Schema.Names(), ",")}
	if use.Aggregate != nil {
		words[0] = "aggregate"
	}
	for word, holds := range map[string]bool{"distinct": use.Distinct, "ordered": len(use.Order) > 0, "limited": use.Limit >= 0, "flattened": use.Flattened} {
		if holds {
			words = append(words, word)
		}
	}
	slices.Sort(words[1:])
	return strings.Join(words, " ")
}

func TestBagsAreBuiltOnlyWhereNeeded(t *testing.T) {
	for steps, want := range map[string]string{
		"FILTER SUM(hits.sec) > 1 AND NOT IsEmpty(hits); GENERATE group, SUM(hits.sec)": "aggregate; aggregate; uses [2]",
		"{ f = FILTER hits BY sec > 1; u = DISTINCT f.user; GENERATE COUNT(u); }":       "aggregate distinct; uses [0 2]",
		"{ o = ORDER hits BY sec; l = LIMIT o 3; GENERATE FLATTEN(l.page); }":           "bag of page,sec flattened limited ordered; uses [1 2]",
		"{ o = ORDER hits BY sec; GENERATE FLATTEN(o.page), o.status, COUNT(o); }":      "bag of page,sec,status ordered; aggregate; uses [0 1 2 3]",
		"GENERATE FLATTEN(hits.user), FLATTEN(hits.page)":                               "bag of user flattened; bag of page; uses [0 1]",
		"GENERATE FLATTEN(TOP(3, 1, hits.(page, sec)))":                                 "bag of page,sec flattened limited ordered; uses [1 2]",
		"GENERATE SIZE($1), IsEmpty($1.page), Distinct(hits.user)":                      "aggregate; aggregate; bag of user distinct; uses [0]",
		"GENERATE FLATTEN((IsEmpty(hits) ? {('none')} : hits.page))":                    "aggregate; bag of page flattened; uses [1]",
		"GENERATE FLATTEN((NOT IsEmpty(hits) ? hits : null))":                           "aggregate; bag of user,page,sec,status flattened; uses all",
		"GENERATE FLATTEN((IsEmpty(hits) ? hits.page : {('some')}))":                    "aggregate; bag of page; uses [1]",
		"{ l = LIMIT hits 9; GENERATE FLATTEN((IsEmpty(l) ? null : l)); }":              "bag of user,page,sec,status limited; uses all",
		"FILTER group == 'g'": "bag of user,page,sec,status; uses all",
	} {
		split := splitGroup(t, script(), parseSchema(t, script(), hits), steps)
		got := ""
		for _, use := range split.BagUses {
			got += describeUse(use) + "; "
		}
		if fields, all := split.Uses(0); all {
			got += "uses all"
		} else {
			got += fmt.Sprint("uses ", fields)
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", steps, got, want)
		}
	}
}

func TestCommandsAggregateRowExpressions(t *testing.T) {
	env := command()
	in := parseSchema(t, env, "shop, price, qty")
	split := splitGroup(t, env, in, "GENERATE shop, COUNT(*), COUNT(hits), SUM(price * qty), MAX($1), AVG(hits.qty), COUNT(qty) / COUNT(*)")
	if got, want := runSplit(t, env, split, load(env, in, "|1.5|2;g|10|")), "g|2|2|3|10|2|0.5"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := strings.Join(split.Rest.Schema.Names(), ","), "shop,count,count_2,sum,max_price,avg_qty,"; got != want {
		t.Errorf("got the names %s, want %s", got, want)
	}
}

func TestHavingMayUseTheGroups(t *testing.T) {
	env := command()
	in := parseSchema(t, env, "shop, price")
	for condition, want := range map[string]string{"n > 1": "g|2", "SUM(price) > 3 AND group == 'g'": "g|2", "COUNT(*) > 2": "", "SUM($1) == 4": "g|2"} {
		split := splitGroup(t, env, in, "GENERATE shop, COUNT(*) AS n; FILTER "+condition)
		if got := runSplit(t, env, split, load(env, in, "g|1;g|3")); got != want {
			t.Errorf("%s: got %q, want %q", condition, got, want)
		}
	}
}

func TestTopOfRowsWithNoSchema(t *testing.T) {
	env := command()
	split := splitGroup(t, env, nil, "GENERATE FLATTEN(TOP($least, 1, hits))")
	if got, want := describeUse(split.BagUses[len(split.BagUses)-1]), "bag of  flattened limited ordered"; got != want {
		t.Errorf("got a %s, want a %s", got, want)
	}
	if got, want := runSplit(t, env, split, load(env, nil, "a|9;b;c|10|x;d|9;e|9")), "c|10|x;a|9;d|9"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
