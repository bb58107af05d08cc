package piggroup

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/eval/aggregate"
	"pigpipe/test/model"
)

// shareAfterVariable passes shareAfter to the commands, which are this binary again.
const shareAfterVariable = "PIG_TEST_SHARE_AFTER"

func TestMain(m *testing.M) {
	if groups, err := strconv.Atoi(os.Getenv(shareAfterVariable)); err == nil {
		shareAfter = groups
	}
	Register()
	aggregate.Register()
	model.Main(m, Group, Cogroup, Cube, Distinct)
}

// row is a line of the generated input. An empty key is null.
type row struct {
	key, word string
	n, id     int
}

const rowSchema = "key:chararray, word, n:int, id"

func (r row) String() string { return fmt.Sprintf("%s\t%s\t%d\t%d", r.key, r.word, r.n, r.id) }

// drawRows makes inputs from a few rows to several times the smallest budget, with few keys, many, or a hot one.
func drawRows(t *model.Trial) []row {
	keys, words := model.OneOf(t, "keys", 3, 200, 5000, 1<<30), model.OneOf(t, "words", 5, 20000)
	hot := rapid.Bool().Draw(t.T, "hot")
	runs := model.OneOf(t, "rows in a run", 1, 1, 3)
	rows := make([]row, model.OneOf(t, "rows", 0, 1, 7, 40, 300, 300, 2000, 20000))
	for i := range rows {
		key := t.Random.IntN(keys)
		if hot && t.Random.IntN(3) > 0 {
			key = 1
		}
		if runs > 1 && i < 9000 { // the first batches are clustered, and later the keys come back
			key = i / runs
		}
		rows[i] = row{word: fmt.Sprintf("word-of-some-length-%d", t.Random.IntN(words)), n: t.Random.IntN(50) - 10, id: i}
		if key%100 != 0 {
			rows[i].key = "k" + strconv.Itoa(key)
		}
	}
	return rows
}

func write(t *model.Trial, name string, rows []row) string {
	return t.Write(name, each(rows, row.String))
}

// run runs a command at a random budget.
func run(t *model.Trial, name string, args ...string) []string {
	t.Env = []string{fmt.Sprint(shareAfterVariable, "=", model.OneOf(t, "groups before sharing", 2, 100, 1<<14))}
	return t.Run(name, append(args, "--schema", rowSchema, "--memory", model.OneOf(t, "memory", "1M", "3M", "1G"))...)
}

func line(fields ...any) string {
	return strings.Join(each(fields, func(field any) string { return fmt.Sprint(field) }), "\t")
}

func each[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

func groupBy(rows []row, key func(row) string) (keys []string, groups map[string][]row) {
	groups = map[string][]row{}
	for _, r := range rows {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return slices.Sorted(maps.Keys(groups)), groups
}

func firsts(rows []row, key func(row) string) []row {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		defer func() { seen[key(r)] = true }()
		return seen[key(r)]
	})
}

func byKey(r row) string  { return r.key }
func byWord(r row) string { return r.word }
func idOf(r row) string   { return strconv.Itoa(r.id) }
func nOf(r row) int       { return r.n }

func bag(rows []row, field func(row) string) string {
	return "{" + strings.Join(each(rows, func(r row) string { return "(" + field(r) + ")" }), ",") + "}"
}

func highestFirst(rows []row) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return b.n - a.n })
}

func above30(rows []row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.n <= 30 })
}

func sum(rows []row) (total int) {
	for _, r := range rows {
		total += r.n
	}
	return total
}

func median(rows []row) string {
	sorted := slices.Sorted(slices.Values(each(rows, nOf)))
	return fmt.Sprintf("%.1f", float64(sorted[len(rows)/2]+sorted[(len(rows)-1)/2])/2)
}

// groupModels has, for each -g, the lines of one group.
var groupModels = map[string]func(key string, rows []row) []string{
	"group, COUNT(*), SUM(n), MIN(n), MAX(word), FIRST(id), LAST(word)": func(key string, rows []row) []string {
		return []string{line(key, len(rows), sum(rows), slices.Min(each(rows, nOf)), slices.Max(each(rows, byWord)), rows[0].id, rows[len(rows)-1].word)}
	},
	"group, COUNT_DISTINCT(word), MEDIAN(n)": func(key string, rows []row) []string {
		return []string{line(key, len(firsts(rows, byWord)), median(rows))}
	},
	"{ f = FILTER rows BY n > 30; d = DISTINCT f.n; GENERATE group, COUNT(d), COUNT_DISTINCT(id), SUM(n); }": func(key string, rows []row) []string {
		return []string{line(key, len(firsts(above30(rows), func(r row) string { return line(r.n) })), len(rows), sum(rows))}
	},
	"group, rows.id": func(key string, rows []row) []string { return []string{line(key, bag(rows, idOf))} },
	"{ f = FILTER rows BY n > 30; GENERATE group, f.id; }": func(key string, rows []row) []string {
		return []string{line(key, bag(above30(rows), idOf))}
	},
	"{ d = DISTINCT rows.word; GENERATE group, d, LAST(d); }": func(key string, rows []row) []string {
		words := firsts(rows, byWord)
		return []string{line(key, bag(words, byWord), words[len(words)-1].word)}
	},
	"{ o = ORDER rows BY n DESC; a = LIMIT o 9; b = LIMIT rows 2; GENERATE group, a.id, b.id; }": func(key string, rows []row) []string {
		return []string{line(key, bag(highestFirst(rows)[:min(len(rows), 9)], idOf), bag(rows[:min(len(rows), 2)], idOf))}
	},
	"{ d = DISTINCT rows.word; o = ORDER d BY word; l = LIMIT o 3; GENERATE group, FLATTEN(l); }": func(key string, rows []row) []string {
		words, _ := groupBy(rows, byWord)
		return each(words[:min(len(words), 3)], func(word string) string { return line(key, word) })
	},
	"{ o = ORDER rows BY n DESC; GENERATE FLATTEN(o), MEDIAN(n), COUNT(*); }": func(_ string, rows []row) []string {
		middle := median(rows)
		return each(highestFirst(rows), func(r row) string { return line(r, middle, len(rows)) })
	},
}

func TestGroupAgainstModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		rows := drawRows(t)
		generate := model.OneOf(t, "generate", slices.Sorted(maps.Keys(groupModels))...)
		by, key := "key", byKey
		if len(rows) > 0 && rapid.IntRange(0, 4).Draw(t.T, "all") == 2 {
			by, key = "--all", func(row) string { return "all" }
		}
		var want []string
		keys, groups := groupBy(rows, key)
		for _, key := range keys {
			want = append(want, groupModels[generate](key, groups[key])...)
		}
		t.Expect(run(t, "piggroup", by, "-g", generate, write(t, "in", rows)), want)
	})
}

func TestCountDistinctOfAHotKeyAfterClusteredOnes(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		rows, words := make([]row, model.OneOf(t, "rows", 9020, 9600, 9600, 30000)), model.OneOf(t, "words", 3, 30, 15000)
		for i := range rows {
			rows[i] = row{key: "k7", word: strconv.Itoa(t.Random.IntN(words))}
			if i < 9000 {
				rows[i].key = "k" + strconv.Itoa(i/4)
			}
		}
		keys, groups := groupBy(rows, byKey)
		want := each(keys, func(key string) string { return line(key, len(firsts(groups[key], byWord))) })
		t.Expect(run(t, "piggroup", "key", "-g", "group, COUNT_DISTINCT(word)", write(t, "in", rows)), want)
	})
}

func TestCogroupAgainstModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		left, right, inner := drawRows(t), drawRows(t), model.OneOf(t, "inner", "", "left", "right", "left right")
		args := []string{"--by", "key", "-g", "group, COUNT(left), right.id", write(t, "left", left), write(t, "right", right)}
		for _, alias := range strings.Fields(inner) {
			args = append(args, "--inner", alias)
		}
		var want []string
		add := func(key string, left, right []row) {
			lacksInner := len(left) == 0 && strings.Contains(inner, "left") || len(right) == 0 && strings.Contains(inner, "right")
			if len(left)+len(right) > 0 && !lacksInner {
				want = append(want, line(key, len(left), bag(right, idOf)))
			}
		}
		_, lefts := groupBy(left, byKey)
		_, rights := groupBy(right, byKey)
		add("", lefts[""], nil)
		add("", nil, rights[""])
		keys, _ := groupBy(slices.Concat(left, right), byKey)
		for _, key := range slices.DeleteFunc(keys, func(key string) bool { return key == "" }) {
			add(key, lefts[key], rights[key])
		}
		t.Expect(run(t, "pigcogroup", args...), want)
	})
}

func TestCubeAgainstModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		rows := drawRows(t)
		rows = rows[:min(len(rows), 5000)]
		var repeated []row
		for _, r := range rows {
			r.key = cmp.Or(r.key, "unknown")
			repeated = append(repeated, r, row{key: r.key, n: r.n}, row{word: r.word, n: r.n}, row{n: r.n})
		}
		keys, groups := groupBy(repeated, func(r row) string { return line(r.word, r.key) })
		want := each(keys, func(key string) string { return line(key, sum(groups[key])) })
		t.Expect(run(t, "pigcube", "CUBE(word, key)", "-g", "FLATTEN(group), SUM(n)", write(t, "in", rows)), want)
	})
}

func TestDistinctAgainstModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		rows := drawRows(t)
		path := write(t, "in", rows)
		pair := func(r row) string { return line(r.word, r.key) }
		switch model.OneOf(t, "mode", "by", "unordered", "rows", "pig") {
		case "by":
			t.Expect(run(t, "pigdistinct", "--by", "word, key", path), each(firsts(rows, pair), row.String))
		case "unordered":
			got, want := run(t, "pigdistinct", "--unordered", "--by", "word", path), each(firsts(rows, byWord), row.String)
			t.ExpectAnyOrder(got, want)
		case "rows":
			t.Expect(run(t, "pigdistinct", "--map", "word, key", path), each(firsts(rows, pair), pair))
		case "pig":
			nullLast := func(r row) string { return line(r.word, cmp.Or(r.key, "~")) }
			keys, groups := groupBy(rows, nullLast)
			want := each(keys, func(key string) string { return pair(groups[key][0]) })
			t.Expect(run(t, "pigdistinct", "--pig", "--load", "PigStorage()", "--store", "PigStorage()", "--map", "word, key", path), want)
		}
	})
}
