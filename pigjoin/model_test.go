package pigjoin

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"pgregory.net/rapid"

	"pigpipe/lib/stream"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"pigjoin":  func() { os.Exit(Join.Main()) },
		"pigcross": func() { os.Exit(Cross.Main()) },
	})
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
		lines = append(lines, strings.Join(row, "\t")+"\n")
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

// run gives the inputs as files, except that the one numbered piped comes on standard input.
func run(t *rapid.T, dir string, args []string, piped int, inputs ...[][]string) []string {
	var stdin string
	for i, rows := range inputs {
		path, data := filepath.Join(dir, fmt.Sprint(i)), strings.Join(text(rows), "")
		if i == piped {
			path, stdin = "-", data
		} else if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
			t.Fatal(err)
		}
		args = append(args, path)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(args[0], append(args[1:], "--threads", fmt.Sprint(rapid.IntRange(1, 4).Draw(t, "threads")))...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	cmd.Env = append(os.Environ(), fmt.Sprint(stream.BlockBytesVariable, "=", 1<<18>>rapid.IntRange(0, 12).Draw(t, "block shrinkage")))
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v: %s", args, err, &stderr)
	}
	return slices.Collect(strings.Lines(string(out)))
}

func compare(t *rapid.T, got, want []string, ordered bool) {
	if !ordered {
		slices.Sort(got)
		slices.Sort(want)
	}
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%d rows, want %d; from row %d: %q, want %q", len(got), len(want), i, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
}

func TestJoinAgreesWithANaiveModel(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		shape := rapid.SampledFrom([][3]int{{1, 1, 1}, {30, 20, 9}, {9000, 40, 60}, {6000, 9000, 7000}, {4, 9000, 1}}).Draw(t, "left, right, keys")
		ragged := rapid.Bool().Draw(t, "ragged")
		left, right := relation(r, shape[0], shape[2], ragged), relation(r, shape[1], shape[2], ragged)
		args, ordered := []string{"pigjoin", "--by", "$0"}, false
		kind := rapid.SampledFrom([]string{"", "left", "right", "full", "semi", "anti"}).Draw(t, "kind")
		if kind != "" {
			args = append(args, "--"+kind)
		}
		switch way := rapid.SampledFrom([]string{"", "--memory=1M", "--sorted", "--unordered"}).Draw(t, "way"); way {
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
		if rapid.Bool().Draw(t, "step after") {
			args = append(args, "--having", "true")
		}
		compare(t, run(t, dir, args, rapid.IntRange(-1, 1).Draw(t, "piped"), left, right), text(naiveJoin(kind, left, right)), ordered)
	})
}

func TestSeveralInputsAgreeWithANaiveModel(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		sizes := rapid.SampledFrom([][3]int{{9, 8, 7}, {3, 4000, 1}, {2, 2, 4000}, {700, 3, 2}}).Draw(t, "sizes")
		a, b, c := relation(r, sizes[0], 2, false), relation(r, sizes[1], 2, false), relation(r, sizes[2], 2, false)
		cross, small := rapid.Bool().Draw(t, "cross"), rapid.Bool().Draw(t, "small budget")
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
		if rapid.Bool().Draw(t, "step after") {
			args = append(args, "-g", "*")
		}
		compare(t, run(t, dir, args, rapid.IntRange(-1, 2).Draw(t, "piped"), a, b, c), text(want), cross || !small)
	})
}
