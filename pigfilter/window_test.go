package pigfilter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/test/model"
)

// event is a row of the fields k, cents, time and tag. Each may be null, which is an empty text.
type event struct {
	line, time            int
	key, cents, when, tag string
}

func events(t *model.Trial) (rows []event, lines []string) {
	n, keys := model.OneOf(t, "rows", 0, 1, 30, 600, 9000), model.OneOf(t, "keys", 1, 5, 300, 6000)
	orNull := func(text string) string {
		if t.Random.IntN(6) == 0 {
			return ""
		}
		return text
	}
	hasHotKey, now := rapid.Bool().Draw(t.T, "hot key"), 1_700_000_000
	for i := range n {
		now += t.Random.IntN(40)
		key := t.Random.IntN(keys)
		if hasHotKey && t.Random.IntN(2) == 0 {
			key = 0
		}
		row := event{
			line: i + 1, time: now, key: orNull(fmt.Sprint("k", key)), when: orNull(strconv.Itoa(now)),
			cents: orNull(strconv.Itoa(t.Random.IntN(2000) - 500)), tag: orNull(strings.Repeat(`w\`, 1+t.Random.IntN(20))),
		}
		rows, lines = append(rows, row), append(lines, strings.Join([]string{row.key, row.cents, row.when, row.tag}, "\t"))
	}
	return rows, lines
}

func amounts(rows []event) (list []int) {
	for _, row := range rows {
		if n, err := strconv.Atoi(row.cents); err == nil {
			list = append(list, n)
		}
	}
	return list
}

// sumOver prints the sum of a list over a divisor, or null for an empty list.
func sumOver(list []int, divisor int) string {
	if len(list) == 0 {
		return ""
	}
	sum := 0
	for _, n := range list {
		sum += n
	}
	return strconv.FormatFloat(float64(sum)/float64(divisor), 'f', -1, 64)
}

// ofEachRow makes a model of what gives one row's result.
func ofEachRow(result func(rows []event, i int) string) func([]event) []string {
	return func(rows []event) (results []string) {
		for i := range rows {
			results = append(results, result(rows, i))
		}
		return results
	}
}

func ofAllRows(result func(rows []event) string) func([]event) []string {
	return func(rows []event) []string { return slices.Repeat([]string{result(rows)}, len(rows)) }
}

func runningSums(divisor int) func([]event) []string {
	return func(rows []event) (results []string) {
		var sum []int
		for i := range rows {
			for _, n := range amounts(rows[i : i+1]) {
				sum = append(sum, 0)[:1]
				sum[0] += n
			}
			results = append(results, sumOver(sum, divisor))
		}
		return results
	}
}

func movingMeans(n, divisor int) func([]event) []string {
	return ofEachRow(func(rows []event, i int) string {
		list := amounts(rows[max(i+1-n, 0) : i+1])
		return sumOver(list, divisor*len(list))
	})
}

func runningExtremes(pick func([]int) int, divisor int) func([]event) []string {
	return func(rows []event) (results []string) {
		var best []int
		for i := range rows {
			best = append(best, amounts(rows[i:i+1])...)
			if len(best) > 0 {
				best = []int{pick(best)}
			}
			results = append(results, sumOver(best, divisor))
		}
		return results
	}
}

func tagAt(offset int) func([]event) []string {
	return ofEachRow(func(rows []event, i int) string {
		if i+offset < 0 || i+offset >= len(rows) {
			return ""
		}
		return rows[i+offset].tag
	})
}

func filledTag(rows []event, i int) string {
	for i > 0 && rows[i].tag == "" {
		i--
	}
	return rows[i].tag
}

func sessionNumbers(rows []event) []string {
	results, session, last := make([]string, len(rows)), 0, 0
	for i, row := range rows {
		if row.when == "" {
			continue
		}
		if row.time-last > 60 {
			session++
		}
		results[i], last = strconv.Itoa(session), row.time
	}
	return results
}

func median(rows []event) string {
	list := slices.Sorted(slices.Values(amounts(rows)))
	if len(list) == 0 {
		return ""
	}
	return sumOver([]int{list[(len(list)-1)/2], list[len(list)/2]}, 2)
}

// windowModels has, for an expression, its results for the rows of one key.
var windowModels = []struct {
	expression string
	results    func([]event) []string
}{
	{"ROW_NUMBER()", ofEachRow(func(_ []event, i int) string { return strconv.Itoa(i + 1) })},
	{"$NR", ofEachRow(func(rows []event, i int) string { return strconv.Itoa(rows[i].line) })},
	{"PREV(tag)", tagAt(-1)},
	{"NEXT(tag)", tagAt(1)},
	{"PREV(tag, 2)", tagAt(-2)},
	{"PREV(tag, 13)", tagAt(-13)},
	{"NEXT(tag, 3)", tagAt(3)},
	{"PREV(PREV(tag))", tagAt(-2)},
	{"NEXT(NEXT(PREV(tag)))", ofEachRow(func(rows []event, i int) string {
		if i+2 >= len(rows) {
			return ""
		}
		return rows[i+1].tag
	})},
	{"FILL(tag)", ofEachRow(filledTag)},
	{"RUNNING_SUM(cents)", runningSums(1)},
	{"RUNNING_SUM(cents * 0.01)", runningSums(100)},
	{"(long)RUNNING_SUM((double)cents)", runningSums(1)},
	{"(long)RUNNING_SUM((biginteger)cents)", runningSums(1)},
	{"RUNNING_SUM(1 == 1)", ofEachRow(func(_ []event, i int) string { return strconv.Itoa(i + 1) })},
	{"MOVING_AVG(cents, 1)", movingMeans(1, 1)},
	{"MOVING_AVG(cents, 3)", movingMeans(3, 1)},
	{"MOVING_AVG(cents * 0.25, 20)", movingMeans(20, 4)},
	{"MOVING_SUM(cents * 0.01, 5)", ofEachRow(func(rows []event, i int) string { return sumOver(amounts(rows[max(i-4, 0):i+1]), 100) })},
	{"RUNNING_MAX(cents * 0.01)", runningExtremes(slices.Max, 100)},
	{"RUNNING_MIN((long)cents)", runningExtremes(slices.Min, 1)},
	{"(long)RUNNING_MAX((double)cents)", runningExtremes(slices.Max, 1)},
	{`SESSION(time, "1m")`, sessionNumbers},
	{"COUNT(*)", ofAllRows(func(rows []event) string { return strconv.Itoa(len(rows)) })},
	{"MAX(ROW_NUMBER())", ofAllRows(func(rows []event) string { return strconv.Itoa(len(rows)) })},
	{"COUNT(cents)", ofAllRows(func(rows []event) string { return strconv.Itoa(len(amounts(rows))) })},
	{"SUM(cents)", ofAllRows(func(rows []event) string { return sumOver(amounts(rows), 1) })},
	{"LAST(tag)", ofAllRows(func(rows []event) string { return filledTag(rows, len(rows)-1) })},
	{"MEDIAN(cents)", ofAllRows(median)},
	{"COUNT_DISTINCT(cents)", ofAllRows(func(rows []event) string {
		return strconv.Itoa(len(slices.Compact(slices.Sorted(slices.Values(amounts(rows))))))
	})},
}

// eventOptions returns the options with which a command reads the lines, from a file or a pipe.
func eventOptions(t *model.Trial, lines []string) []string {
	args := []string{"-s", "k, cents, time, tag", "--memory", model.OneOf(t, "memory", "1M", "1G")}
	if rapid.Bool().Draw(t.T, "pipe") {
		t.Stdin = lines
		return args
	}
	return append(args, t.Write("in", lines))
}

func TestWindowsMatchAModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		rows, lines := events(t)
		hasKey := rapid.IntRange(0, 4).Draw(t.T, "keyed") > 0
		groups := map[string][]event{}
		for _, row := range rows {
			if !hasKey {
				row.key = ""
			}
			groups[row.key] = append(groups[row.key], row)
		}
		items, want := "*, ROW_NUMBER()", slices.Clone(lines)
		if rapid.Bool().Draw(t.T, "few fields") {
			items = "tag, ROW_NUMBER()"
			for i, row := range rows {
				want[i] = row.tag
			}
		}
		for i, chosen := range append([]int{0}, t.Random.Perm(len(windowModels))[:4]...) {
			if i > 0 {
				items += ", " + windowModels[chosen].expression
			}
			for _, group := range groups {
				for at, result := range windowModels[chosen].results(group) {
					want[group[at].line-1] += "\t" + result
				}
			}
		}
		args := append([]string{items}, eventOptions(t, lines)...)
		if hasKey {
			args = append(args, "--by", "k")
		}
		t.Expect(t.Run("pigforeach", args...), want)
	})
}

func TestLimitByKeyMatchesAModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		rows, lines := events(t)
		limit, counts := rapid.IntRange(0, 3).Draw(t.T, "limit"), map[string]int{}
		var want []string
		for i, row := range rows {
			if row.tag == "" {
				continue
			}
			counts[row.key]++
			if counts[row.key] <= limit {
				want = append(want, lines[i])
			}
		}
		args := []string{strconv.Itoa(limit), "--by", "k", "--where", "tag IS NOT NULL"}
		t.Expect(t.Run("piglimit", append(args, eventOptions(t, lines)...)...), want)
	})
}
