// Package state tests that a function with state sees every row once and in order, wherever it stands.
package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pigpipe/lib/eval/window"
	"pigpipe/pigfilter"
	"pigpipe/piggroup"
	"pigpipe/pigjoin"
	"pigpipe/pigsort"
	"pigpipe/test/model"
)

func TestMain(m *testing.M) {
	window.Register()
	model.Main(m, &pigfilter.Filter, &pigfilter.Foreach, &pigfilter.Limit, &pigfilter.Split,
		piggroup.Group, piggroup.Distinct, &pigjoin.Join, &pigsort.Sort, &pigsort.Rank)
}

// row is an input row, with what PREV and RUNNING_SUM give for it.
type row struct{ n, previous, sum int }

// function is an expression with state over a whole number, $0, and its model. It gives 0 to 4 and never null.
type function struct {
	text  string
	value func(row) int
}

var functions = []function{
	{"COALESCE(PREV($0), 0) % 5", func(r row) int { return r.previous % 5 }},
	{"RUNNING_SUM($0) % 5", func(r row) int { return r.sum % 5 }},
	{"RUNNING_SUM(*) % 5", func(r row) int { return r.sum % 5 }},
	{"COALESCE(PREV(RUNNING_SUM($0..)), 0) % 5", func(r row) int { return (r.sum - r.n) % 5 }},
}

// branches compute %s only for a multiple of 3, and else give 0.
var branches = []string{
	"($0 %% 3 == 0 ? %s : 0)",
	"($0 %% 3 != 0 ? 0 : %s)",
	"CASE WHEN $0 %% 3 == 1 THEN 0 WHEN $0 %% 3 == 0 THEN %s ELSE 0 END",
	"COALESCE(($0 %% 3 == 0 ? null : 0), %s)",
	"($0 %% 3 == 0 AND %[1]s > 0 ? %[1]s : 0)",
	"($0 %% 3 != 0 OR %[1]s IN (0, 9) ? 0 : %[1]s)",
}

func drawFunction(t *model.Trial) function {
	f := model.OneOf(t, "function", functions...)
	branch := model.OneOf(t, "branch", append([]string{""}, branches...)...)
	if branch == "" {
		return f
	}
	return function{fmt.Sprintf(branch, f.text), func(r row) int {
		if r.n%3 != 0 {
			return 0
		}
		return f.value(r)
	}}
}

// pair is a number and the function's value in its row.
type pair struct{ n, value int }

func (f function) over(numbers []int) (pairs []pair) {
	var r row
	for _, n := range numbers {
		r = row{n: n, previous: r.n, sum: r.sum + n}
		pairs = append(pairs, pair{n, f.value(r)})
	}
	return pairs
}

// lines formats each pair, and leaves out those for which format gives "".
func lines(pairs []pair, format func(pair) string) (out []string) {
	for _, p := range pairs {
		if line := format(p); line != "" {
			out = append(out, line)
		}
	}
	return out
}

func number(p pair) string { return strconv.Itoa(p.n) }
func both(p pair) string   { return fmt.Sprintf("%d\t%d", p.n, p.value) }

func ifOdd(p pair) string {
	if p.value%2 == 0 {
		return ""
	}
	return number(p)
}

func byValue(pairs []pair) []pair {
	return slices.SortedStableFunc(slices.Values(pairs), func(a, b pair) int { return cmp.Compare(a.value, b.value) })
}

func sum(pairs []pair) (total int) {
	for _, p := range pairs {
		total += p.value
	}
	return total
}

// places each run f somewhere on the numbers, which are in the file named in.
var places = map[string]func(t *model.Trial, f function, numbers []int){
	"item": func(t *model.Trial, f function, numbers []int) {
		t.Expect(t.Run("pigforeach", "$0, "+f.text, "in"), lines(f.over(numbers), both))
	},
	"condition": func(t *model.Trial, f function, numbers []int) {
		t.Expect(t.Run("pigfilter", f.text+" % 2 == 1"), lines(f.over(numbers), ifOdd))
	},
	"where, in a file that is read twice": func(t *model.Trial, f function, numbers []int) {
		got := t.Run("pigjoin", "--by", "1", "--where", f.text+" % 2 == 1", "--where", "true", "-g", "$0", "in", t.Write("one", []string{"x"}))
		t.Expect(got, lines(f.over(numbers), ifOdd))
	},
	"having, after a limit": func(t *model.Trial, f function, numbers []int) {
		n := len(numbers) / 2
		t.Expect(t.Run("piglimit", strconv.Itoa(n), "--having", f.text+" % 2 == 1", "in"), lines(f.over(numbers[:n]), ifOdd))
	},
	"after a sort": func(t *model.Trial, f function, numbers []int) {
		t.Expect(t.Run("pigsort", "$0", "-g", "$0, "+f.text, "in"), lines(f.over(slices.Sorted(slices.Values(numbers))), both))
	},
	"sort key": func(t *model.Trial, f function, numbers []int) {
		limit := model.OneOf(t, "limit", len(numbers), len(numbers)/2)
		t.Expect(t.Run("pigsort", f.text, "--limit", strconv.Itoa(limit), "in"), lines(byValue(f.over(numbers))[:limit], number))
	},
	"rank key": func(t *model.Trial, f function, numbers []int) {
		t.Expect(t.Run("pigrank", f.text, "-g", "$1", "in"), lines(byValue(f.over(numbers)), number))
	},
	"group key": func(t *model.Trial, f function, numbers []int) {
		t.Expect(t.Run("piggroup", f.text, "-g", "FLATTEN(rows), group", "in"), lines(byValue(f.over(numbers)), both))
	},
	"aggregate": func(t *model.Trial, f function, numbers []int) {
		groups := map[int][]pair{}
		for _, p := range f.over(numbers) {
			groups[p.n] = append(groups[p.n], p)
		}
		var want []string
		for _, n := range slices.Sorted(maps.Keys(groups)) {
			want = append(want, both(pair{n, sum(groups[n])}))
		}
		t.Expect(t.Run("piggroup", "$0", "-g", "group, SUM("+f.text+")", "in"), want)
	},
	"nested filter": func(t *model.Trial, f function, numbers []int) {
		got := t.Run("piggroup", "$0", "-g", "{ f = FILTER rows BY "+f.text+" % 2 == 1; GENERATE FLATTEN(f); }", "in")
		t.Expect(got, lines(f.over(slices.Sorted(slices.Values(numbers))), ifOdd))
	},
	"distinct key": func(t *model.Trial, f function, numbers []int) {
		seen := map[pair]bool{}
		t.Expect(t.Run("pigdistinct", "--by", "$0, "+f.text, "in"), lines(f.over(numbers), func(p pair) string {
			if seen[p] {
				return ""
			}
			seen[p] = true
			return number(p)
		}))
	},
	"join key": func(t *model.Trial, f function, numbers []int) {
		values := t.Write("values", []string{"0", "1", "2", "3", "4"})
		t.Expect(t.Run("pigjoin", "--by", f.text, "--by", "$0", "in", values), lines(f.over(numbers), both))
		t.ExpectAnyOrder(t.Run("pigjoin", "--by", "$0", "--by", f.text, "-g", "$1, $0", values, "in"), lines(f.over(numbers), both))
	},
	"after a join": func(t *model.Trial, f function, numbers []int) {
		t.Expect(t.Run("pigjoin", "--semi", "--by", "$0", "-g", "$0, "+f.text, "in", "in"), lines(f.over(numbers), both))
	},
	"split condition": func(t *model.Trial, f function, numbers []int) {
		t.Run("pigsplit", "small", "$0 < 50", "odd", f.text+" % 2 == 1", "in")
		t.Expect(t.Read("odd"), lines(f.over(numbers), ifOdd))
	},
	"after a split": func(t *model.Trial, f function, numbers []int) {
		t.Run("pigsplit", "small", "$0 < 50", "all", "true", "-g", "$0, "+f.text, "in")
		t.Expect(t.Read("all"), lines(f.over(numbers), both))
		t.Expect(t.Read("small"), lines(slices.DeleteFunc(f.over(numbers), func(p pair) bool { return p.n >= 50 }), both))
	},
}

func TestStateSeesEveryRowInOrder(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		numbers := make([]int, model.OneOf(t, "rows", 2, 40, 3000))
		for i := range numbers {
			numbers[i] = t.Random.IntN(1000)
			t.Stdin = append(t.Stdin, strconv.Itoa(numbers[i]))
		}
		t.Write("in", t.Stdin)
		t.TinyBlocks = len(numbers) < 100
		place := model.OneOf(t, "place", slices.Sorted(maps.Keys(places))...)
		places[place](t, drawFunction(t), numbers)
	})
}
