package pigsort

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"pgregory.net/rapid"

	"pigpipe/lib/stream"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"pigsort": func() { os.Exit(Sort.Main()) },
		"pigrank": func() { os.Exit(Rank.Main()) },
	})
}

// cell is a field's text and, for the model, its place in the order.
type cell struct {
	text   string
	class  int // null, number or text
	number float64
}

func (a cell) compare(b cell) int {
	return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
}

func whole(n int) cell { return cell{strconv.Itoa(n), 1, float64(n)} }

func word(r *rand.Rand) cell { return cell{fmt.Sprintf("/some/shared/path/%x", r.IntN(3000)), 2, 0} }

// fields are the columns of the generated input, with the keys that sort by each.
var fields = []struct {
	keys []string
	make func(r *rand.Rand, row int) cell
}{
	{[]string{"$0", "(long)$0", "$0 + 0"}, func(_ *rand.Rand, row int) cell { return whole(row / 7) }},
	{[]string{"$1", "(int)$1", "(double)$1", "$1 / 2"}, func(r *rand.Rand, _ int) cell { return whole(r.IntN(2000) - 1000) }},
	{[]string{"$2", "(bytearray)$2"}, func(r *rand.Rand, _ int) cell { return word(r) }},
	{[]string{"$3"}, func(r *rand.Rand, _ int) cell { return whole(r.IntN(100) / 99) }},
	{[]string{"$4"}, func(r *rand.Rand, _ int) cell {
		n := r.IntN(400) - 200
		return []cell{whole(n), {fmt.Sprintf("%.2f", float64(n)/4), 1, float64(n) / 4}, word(r)}[r.IntN(3)]
	}},
}

type job struct {
	args    []string // the keys, options and input
	sorted  [][]cell
	compare func(a, b []cell) int
}

func line(row []cell) string {
	var text strings.Builder
	for _, c := range row {
		text.WriteString(c.text + "\t")
	}
	return text.String() + "end\n"
}

func drawJob(t *rapid.T, dir string) job {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	nullOneIn := rapid.SampledFrom([]int{1 << 30, 500, 3}).Draw(t, "null one in")
	rows := make([][]cell, rapid.SampledFrom([]int{200, 12000, 3, 0}).Draw(t, "rows"))
	var input bytes.Buffer
	for i := range rows {
		rows[i] = make([]cell, len(fields))
		for f, field := range fields {
			if r.IntN(nullOneIn) > 0 {
				rows[i][f] = field.make(r, i)
			}
		}
		input.WriteString(line(rows[i]))
	}
	path := filepath.Join(dir, "input.tsv")
	if err := os.WriteFile(path, input.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	var keys []string
	compare := func(_, _ []cell) int { return 0 }
	for range rapid.IntRange(1, 3).Draw(t, "keys") {
		f, sign, earlier := r.IntN(len(fields)), 1-2*r.IntN(2), compare
		keys = append(keys, rapid.SampledFrom(fields[f].keys).Draw(t, "key")+map[int]string{-1: " DESC"}[sign])
		compare = func(a, b []cell) int { return cmp.Or(earlier(a, b), sign*a[f].compare(b[f])) }
	}
	slices.SortStableFunc(rows, compare)
	return job{[]string{
		strings.Join(keys, ", "), path, "--tmpdir", dir,
		"--memory", rapid.SampledFrom([]string{"1M", "2M", "1G"}).Draw(t, "memory"),
		"--threads", strconv.Itoa(rapid.IntRange(1, 5).Draw(t, "threads")),
	}, rows, compare}
}

func expect(t *rapid.T, want []string, name string, args ...string) {
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), fmt.Sprint(stream.BlockBytesVariable, "=", 1<<18>>rapid.IntRange(0, 12).Draw(t, "block shrinkage")))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	got := slices.Collect(strings.Lines(string(output)))
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s %q: line %d is %q, want %q", name, args, i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s %q: %d lines, want %d", name, args, len(got), len(want))
	}
}

func TestCommandsAgreeWithStableSort(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		job, dense := drawJob(t, dir), rapid.Bool().Draw(t, "dense")
		var lines, ranked []string
		rank := 0
		for i, row := range job.sorted {
			if i == 0 || job.compare(job.sorted[i-1], row) != 0 {
				if rank++; !dense {
					rank = i + 1
				}
			}
			lines = append(lines, line(row))
			ranked = append(ranked, strconv.Itoa(rank)+"\t"+lines[i])
		}
		args := job.args
		if rapid.Bool().Draw(t, "with a step after") {
			args = append(args, "--having", "true")
		}
		expect(t, lines, "pigsort", args...)
		limit := rapid.SampledFrom([]int{1, 10, 150, 5000, maxTopRows + 1, 0}).Draw(t, "limit")
		expect(t, lines[:min(limit, len(lines))], "pigsort", append(args, "--limit", strconv.Itoa(limit))...)
		expect(t, ranked, "pigrank", append(args, "--dense="+strconv.FormatBool(dense))...)
	})
}
