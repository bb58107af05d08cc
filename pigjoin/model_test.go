package pigjoin

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/test/model"
)

func TestMain(m *testing.M) {
	Register()
	model.Main(m, &Join, &Cross)
}

// relation returns rows of a key, which may be null, a number, and in ragged ones sometimes no third field.
func relation(r *rand.Rand, rows, keys int, ragged bool) [][]string {
	out := make([][]string, rows)
	for i := range out {
		out[i] = []string{fmt.Sprint("k", r.IntN(keys)), fmt.Sprint(i), strings.Repeat("x", 1+r.IntN(300))}
		if r.IntN(20) == 0 {
			out[i][0] = ""
		}
		if ragged && i+1 < rows && r.IntN(3) > 0 {
			out[i] = out[i][:2]
		}
	}
	return out
}

func text(rows [][]string) (lines []string) {
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "\t"))
	}
	return lines
}

func naiveJoin(kind string, left, right [][]string) (out [][]string) {
	padded := func(row []string) []string { return append(slices.Clone(row), "", "", "")[:3] }
	byKey, matched := map[string][]int{}, make([]bool, len(right))
	for i, row := range right {
		if row[0] != "" {
			byKey[row[0]] = append(byKey[row[0]], i)
		}
	}
	for _, row := range left {
		matches := byKey[row[0]]
		switch {
		case kind == "semi" || kind == "anti":
			if (kind == "semi") == (len(matches) > 0) {
				out = append(out, row)
			}
			continue
		case len(matches) == 0 && (kind == "left" || kind == "full"):
			out = append(out, slices.Concat(padded(row), padded(nil)))
		}
		for _, i := range matches {
			out, matched[i] = append(out, slices.Concat(padded(row), padded(right[i]))), true
		}
	}
	for i, row := range right {
		if !matched[i] && (kind == "right" || kind == "full") {
			out = append(out, slices.Concat(padded(nil), padded(row)))
		}
	}
	return out
}

// run gives the inputs as files, except that one of them may come on standard input.
func run(t *model.Trial, args []string, inputs ...[][]string) []string {
	piped := rapid.IntRange(-1, len(inputs)-1).Draw(t.T, "piped")
	for i, rows := range inputs {
		if i == piped {
			args, t.Stdin = append(args, "-"), text(rows)
		} else {
			args = append(args, t.Write(fmt.Sprint(i), text(rows)))
		}
	}
	return t.Run(args[0], args[1:]...)
}

func compare(t *model.Trial, got, want []string, ordered bool) {
	if ordered {
		t.Expect(got, want)
	} else {
		t.ExpectAnyOrder(got, want)
	}
}

func TestJoinAgreesWithANaiveModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		shape := rapid.SampledFrom([][3]int{{1, 1, 1}, {30, 20, 9}, {9000, 40, 60}, {6000, 9000, 7000}, {4, 9000, 1}}).Draw(t.T, "left, right, keys")
		ragged := rapid.Bool().Draw(t.T, "ragged")
		left, right := relation(t.Random, shape[0], shape[2], ragged), relation(t.Random, shape[1], shape[2], ragged)
		args, ordered := []string{"pigjoin", "--by", "$0"}, false
		kind := model.OneOf(t, "kind", "", "left", "right", "full", "semi", "anti")
		if kind != "" {
			args = append(args, "--"+kind)
		}
		switch way := model.OneOf(t, "way", "", "--memory=1M", "--sorted", "--unordered"); way {
		case "":
			ordered = true
		case "--sorted":
			byKey := func(a, b []string) int { return strings.Compare(a[0], b[0]) }
			slices.SortStableFunc(left, byKey)
			slices.SortStableFunc(right, byKey)
			args = append(args, way, "--memory=1M")
		default:
			args = append(args, way)
		}
		if rapid.Bool().Draw(t.T, "step after") {
			args = append(args, "--having", "true")
		}
		compare(t, run(t, args, left, right), text(naiveJoin(kind, left, right)), ordered)
	})
}

// A long left side has its keys looked up by rank, and the right side's fields decoded once.
func TestLookingUpWholeNumbersAgreesWithANaiveModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		keys, isUnique := model.OneOf(t, "keys", 1, 40, 300), rapid.Bool().Draw(t.T, "unique")
		rowOf := func(key int) []string {
			row := []string{fmt.Sprint(5 * key), fmt.Sprint(t.Random.IntN(2)), fmt.Sprint("name", t.Random.IntN(7))}
			if t.Random.IntN(10) == 0 {
				row[t.Random.IntN(2)*2] = ""
			}
			return row
		}
		var left, right [][]string
		for range 20_000 {
			left = append(left, rowOf(t.Random.IntN(keys+9)))
		}
		for key := range keys {
			if right = append(right, rowOf(key)); !isUnique && key%9 == 0 {
				right = append(right, rowOf(key))
			}
		}
		kind, by := model.OneOf(t, "kind", "", "left", "full", "semi", "anti"), model.OneOf(t, "by", "k", "n, k")
		args := []string{"pigjoin", "-s", model.OneOf(t, "schema", "k, n, name", "k:long, n:int, name:chararray"), "--by", by, "--having", "true"}
		if kind != "" {
			args = append(args, "--"+kind)
		}
		// The model has one key, which for two is their join.
		withOneKey := func(rows [][]string) (keyed [][]string) {
			for _, row := range rows {
				if keyed = append(keyed, slices.Clone(row)); by != "k" && row[0] != "" {
					keyed[len(keyed)-1][0] += "/" + row[1]
				}
			}
			return keyed
		}
		want := text(naiveJoin(kind, withOneKey(left), withOneKey(right)))
		for i := range want {
			want[i] = secondKey.Replace(want[i])
		}
		t.Expect(t.Run(args[0], append(args[1:], t.Write("left", text(left)), t.Write("right", text(right)))...), want)
	})
}

var secondKey = strings.NewReplacer("/0", "", "/1", "")

// withKeyAt moves the first field of each row to the given position.
func withKeyAt(position int, rows [][]string) (moved [][]string) {
	for _, row := range rows {
		moved = append(moved, slices.Insert(slices.Clone(row[1:]), position, row[0]))
	}
	return moved
}

func TestOnAgreesWithANaiveModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		shape := model.OneOf(t, "left, right, keys", [3]int{1, 1, 1}, [3]int{30, 20, 40}, [3]int{6000, 9000, 7000}, [3]int{4, 9000, 1})
		left, right := relation(t.Random, shape[0], shape[2], false), relation(t.Random, shape[1], shape[2], false)
		kind := model.OneOf(t, "kind", "", "left", "right", "full")
		leftKey, rightKey := model.OneOf(t, "left key", 0, 1, 2), model.OneOf(t, "right key", 0, 1, 2)
		leftNames, rightNames := slices.Insert([]string{"a", "b"}, leftKey, "k"), slices.Insert([]string{"c", "d"}, rightKey, "k")
		args := []string{"pigjoin", "-H", "--on", "k", model.OneOf(t, "way", "--memory=1G", "--memory=1M", "--sorted", "--unordered")}
		if slices.Contains(args, "--sorted") {
			byKey := func(a, b []string) int { return strings.Compare(a[0], b[0]) }
			slices.SortStableFunc(left, byKey)
			slices.SortStableFunc(right, byKey)
		}
		if kind != "" {
			args = append(args, "--"+kind)
		}
		if rapid.Bool().Draw(t.T, "step after") {
			args = append(args, "--having", "true")
		}
		want := [][]string{append(slices.Clone(leftNames), "c", "d")}
		for _, row := range naiveJoin(kind, left, right) {
			want = append(want, slices.Insert([]string{row[1], row[2], row[4], row[5]}, leftKey, cmp.Or(row[0], row[3])))
		}
		left = slices.Insert(withKeyAt(leftKey, left), 0, leftNames)
		right = slices.Insert(withKeyAt(rightKey, right), 0, rightNames)
		t.ExpectAnyOrder(run(t, args, left, right), text(want))
	})
}

func TestSeveralInputsAgreeWithANaiveModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		sizes := rapid.SampledFrom([][3]int{{9, 8, 7}, {3, 4000, 1}, {2, 2, 4000}, {700, 3, 2}}).Draw(t.T, "sizes")
		a, b, c := relation(t.Random, sizes[0], 2, false), relation(t.Random, sizes[1], 2, false), relation(t.Random, sizes[2], 2, false)
		cross, small := rapid.Bool().Draw(t.T, "cross"), rapid.Bool().Draw(t.T, "small budget")
		var want [][]string
		for _, x := range a {
			for _, y := range b {
				for _, z := range c {
					if cross || x[0] != "" && x[0] == y[0] && x[0] == z[0] {
						want = append(want, slices.Concat(x, y, z))
					}
				}
			}
		}
		args := []string{"pigjoin", "--by", "$0"}
		if cross {
			args = []string{"pigcross"}
		}
		if small {
			args = append(args, "--memory=1M")
		}
		if rapid.Bool().Draw(t.T, "step after") {
			args = append(args, "-g", "*")
		}
		compare(t, run(t, args, a, b, c), text(want), cross || !small)
	})
}
