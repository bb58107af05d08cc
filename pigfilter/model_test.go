package pigfilter

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/base/digest/algorithms"
	"pigpipe/lib/eval/window"
	"pigpipe/test/model"
)

func TestMain(m *testing.M) {
	algorithms.Register()
	window.Register()
	model.Main(m, &Filter, &Foreach, &Limit, &Sample, &Union, &Split, &Stream)
}

// row is a line of the input. Its number may be null, and its words none.
type row struct {
	id, n int
	null  bool
	words []string
}

const rowSchema = "id, n, words"

func (r row) number(f func(int) int) string {
	if r.null {
		return ""
	}
	return strconv.Itoa(f(r.n))
}

func (r row) line() string {
	return fmt.Sprintf("%d\t%s\t%s", r.id, r.number(func(n int) int { return n }), strings.Join(r.words, " "))
}

// conditions hold where the model says true. Where they are null, it says false.
var conditions = []struct {
	text  string
	holds func(row) bool
}{
	{"true", func(row) bool { return true }},
	{"n > 3", func(r row) bool { return !r.null && r.n > 3 }},
	{"NOT (n > 3)", func(r row) bool { return !r.null && r.n <= 3 }},
	{"n IS NULL OR id % 50 == 0", func(r row) bool { return r.null || r.id%50 == 0 }},
	{`words ~ "w1" AND n IN (-2, 0, 7)`, func(r row) bool {
		return slices.Contains(r.words, "w1") && !r.null && slices.Contains([]int{-2, 0, 7}, r.n)
	}},
	{"id < 0", func(row) bool { return false }},
}

// input is random rows, of which a random --where lets some through.
type input struct {
	*model.Trial
	where string
	rows  []row
}

func check(t *testing.T, property func(input)) {
	model.Check(t, func(t *model.Trial) {
		where := conditions[t.Random.IntN(2)*t.Random.IntN(len(conditions))]
		c := input{Trial: t, where: where.text}
		for id := range model.OneOf(t, "rows", 40, 400, 3000, 1, 0) {
			r := row{id: id, n: t.Random.IntN(15) - 5, null: t.Random.IntN(9) == 0}
			for range t.Random.IntN(5) {
				r.words = append(r.words, "w"+strconv.Itoa(t.Random.IntN(4)))
			}
			t.Stdin = append(t.Stdin, r.line())
			if where.holds(r) {
				c.rows = append(c.rows, r)
			}
		}
		t.TinyBlocks = true
		t.Write("in", t.Stdin)
		property(c)
	})
}

// run gives a command the input as a file or a pipe.
func (c input) run(name string, args ...string) []string {
	return c.Run(name, append(args, "-s", rowSchema, "--where", c.where, model.OneOf(c.Trial, "input", "in", "-"))...)
}

func (c input) lines(keep func(row) bool) (lines []string) {
	for _, r := range c.rows {
		if keep(r) {
			lines = append(lines, r.line())
		}
	}
	return lines
}

func (c input) all() []string { return c.lines(func(row) bool { return true }) }

func TestFilterAgainstModel(t *testing.T) {
	check(t, func(c input) {
		cond := model.OneOf(c.Trial, "condition", conditions...)
		c.Expect(c.run("pigfilter", cond.text), c.lines(cond.holds))
	})
}

func TestForeachAgainstModel(t *testing.T) {
	check(t, func(c input) {
		var computed, flattened []string
		sum := 0
		for _, r := range c.rows {
			sum += r.id
			computed = append(computed, fmt.Sprintf("%s\t%d\t%d", r.number(func(n int) int { return max(n*r.id, 0) }), r.id+1, sum))
			for _, word := range slices.Compact(slices.Sorted(slices.Values(r.words))) {
				flattened = append(flattened, fmt.Sprintf("%d\t%s\t%d", r.id, word, len(r.words)))
			}
		}
		c.Expect(c.run("pigforeach", "(n < 0 ? 0 : n * id), $NR, RUNNING_SUM(id)"), computed)
		c.Expect(c.run("pigforeach", "id, TOKENIZE(words) AS b", "--having", "word IS NOT NULL", "-g",
			"{ d = DISTINCT b; o = ORDER d BY $0; GENERATE id, FLATTEN(o) AS word, COUNT(b); }"), flattened)
	})
}

func TestLimitAgainstModel(t *testing.T) {
	check(t, func(c input) {
		n := rapid.IntRange(0, len(c.rows)+1).Draw(c.T, "limit")
		c.Expect(c.run("piglimit", strconv.Itoa(n)), c.all()[:min(n, len(c.rows))])
	})
}

func TestSampleAgainstModel(t *testing.T) {
	check(t, func(c input) {
		fraction := model.OneOf(c.Trial, "fraction", 0.5, 0.1, 0, 1)
		args := []string{fmt.Sprint(fraction), "--seed", fmt.Sprint(rapid.IntRange(0, 999).Draw(c.T, "sample seed"))}
		got, kept := c.run("pigsample", args...), map[string]bool{}
		for _, line := range got {
			kept[line] = true
		}
		c.Expect(got, c.lines(func(r row) bool { return kept[r.line()] }))
		c.Expect(c.run("pigsample", args...), got)
		if mean := fraction * float64(len(c.rows)); math.Abs(float64(len(got))-mean) > 8*math.Sqrt(mean*(1-fraction)) {
			c.Fatalf("%d of %d rows are kept", len(got), len(c.rows))
		}
	})
}

func TestUnionAgainstModel(t *testing.T) {
	check(t, func(c input) {
		c.Expect(c.run("pigunion", "in", "in"), slices.Repeat(c.all(), 3))
		var byName []string
		for _, format := range []string{"%[1]d\t%[2]s\t", "%[1]d\t\t%[2]s"} {
			for _, r := range c.rows {
				byName = append(byName, fmt.Sprintf(format, r.id, strings.Join(r.words, " ")))
			}
		}
		c.Expect(c.run("pigunion", "--onschema", "--map", "id, words AS a", "--map", "words AS b, id", "in"), byName)
	})
}

func TestSplitAgainstModel(t *testing.T) {
	check(t, func(c input) {
		a, b := conditions[1], model.OneOf(c.Trial, "condition", conditions...)
		c.Expect(c.run("pigsplit", "a", a.text, "b", b.text, "--otherwise", "rest"), nil)
		c.Expect(c.Read("a"), c.lines(a.holds))
		c.Expect(c.Read("b"), c.lines(b.holds))
		c.Expect(c.Read("rest"), c.lines(func(r row) bool { return !a.holds(r) && !b.holds(r) }))
		c.Expect(c.run("pigsplit", "--by", "id % 3", "{}"), nil)
		for key := range 3 {
			c.Expect(c.Read(strconv.Itoa(key)), c.lines(func(r row) bool { return r.id%3 == key }))
		}
	})
}

func TestStreamAgainstModel(t *testing.T) {
	check(t, func(c input) {
		n := rapid.IntRange(1, len(c.rows)+1).Draw(c.T, "lines read")
		c.Expect(c.run("pigstream", fmt.Sprintf("head -n %d", n)), c.all()[:min(n, len(c.rows))])
	})
}
