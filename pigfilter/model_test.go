package pigfilter

import (
	"fmt"
	"math"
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

	"pigpipe/lib/command"
	"pigpipe/lib/stream"
)

func TestMain(m *testing.M) {
	commands := map[string]func(){}
	for _, d := range []*command.Definition{&Filter, &Foreach, &Limit, &Sample, &Union, &Split, &Stream} {
		commands[d.Name] = func() { os.Exit(d.Main()) }
	}
	testscript.Main(m, commands)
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

// trial is a random input, of which a random --where lets rows through.
type trial struct {
	*rapid.T
	dir, text, where string
	rows             []row
}

func check(t *testing.T, property func(trial)) {
	rapid.Check(t, func(drawn *rapid.T) {
		c := trial{T: drawn, dir: t.TempDir()}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(drawn, "seed"), 0))
		where := conditions[random.IntN(2)*random.IntN(len(conditions))]
		var text strings.Builder
		for id := range rapid.SampledFrom([]int{40, 400, 3000, 1, 0}).Draw(drawn, "rows") {
			r := row{id: id, n: random.IntN(15) - 5, null: random.IntN(9) == 0}
			for range random.IntN(5) {
				r.words = append(r.words, "w"+strconv.Itoa(random.IntN(4)))
			}
			if text.WriteString(r.line() + "\n"); where.holds(r) {
				c.rows = append(c.rows, r)
			}
		}
		c.text, c.where = text.String(), where.text
		if err := os.WriteFile(filepath.Join(c.dir, "in"), []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		property(c)
	})
}

// run gives a command the input as a file or a pipe, at a random block size and thread count.
func (c trial) run(name string, args ...string) []string {
	cmd := exec.Command(name, append(args, "-s", rowSchema, "--where", c.where, rapid.SampledFrom([]string{"in", "-"}).Draw(c.T, "input"))...)
	cmd.Dir, cmd.Stdin = c.dir, strings.NewReader(c.text)
	cmd.Env = append(os.Environ(),
		fmt.Sprint("PIG_THREADS=", rapid.IntRange(1, 16).Draw(c.T, "threads")),
		fmt.Sprint(stream.BlockBytesVariable, "=", rapid.IntRange(1, 1<<16).Draw(c.T, "block")))
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("%q: %v\n%.2000s", cmd.Args, err, out)
	}
	return splitLines(string(out))
}

func splitLines(text string) []string {
	lines := strings.Split(text, "\n")
	return lines[:len(lines)-1]
}

func (c trial) lines(keep func(row) bool) (lines []string) {
	for _, r := range c.rows {
		if keep(r) {
			lines = append(lines, r.line())
		}
	}
	return lines
}

func (c trial) all() []string { return c.lines(func(row) bool { return true }) }

func (c trial) expect(got, want []string) {
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			c.Fatalf("%d lines, want %d; line %d is %q, want %q", len(got), len(want), i+1, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
}

func (c trial) expectFile(name string, want []string) {
	text, err := os.ReadFile(filepath.Join(c.dir, name))
	if err != nil && len(want) > 0 {
		c.Fatal(err)
	}
	c.expect(splitLines(string(text)), want)
}

func TestFilterAgainstModel(t *testing.T) {
	check(t, func(c trial) {
		cond := conditions[rapid.IntRange(0, len(conditions)-1).Draw(c.T, "condition")]
		c.expect(c.run("pigfilter", cond.text), c.lines(cond.holds))
	})
}

func TestForeachAgainstModel(t *testing.T) {
	check(t, func(c trial) {
		var computed, flattened []string
		sum := 0
		for _, r := range c.rows {
			sum += r.id
			computed = append(computed, fmt.Sprintf("%s\t%d\t%d", r.number(func(n int) int { return max(n*r.id, 0) }), r.id+1, sum))
			for _, word := range slices.Compact(slices.Sorted(slices.Values(r.words))) {
				flattened = append(flattened, fmt.Sprintf("%d\t%s\t%d", r.id, word, len(r.words)))
			}
		}
		c.expect(c.run("pigforeach", "(n < 0 ? 0 : n * id), $NR, RUNNING_SUM(id)"), computed)
		c.expect(c.run("pigforeach", "id, TOKENIZE(words) AS b", "--having", "word IS NOT NULL", "-g",
			"{ d = DISTINCT b; o = ORDER d BY $0; GENERATE id, FLATTEN(o) AS word, COUNT(b); }"), flattened)
	})
}

func TestLimitAgainstModel(t *testing.T) {
	check(t, func(c trial) {
		n := rapid.IntRange(0, len(c.rows)+1).Draw(c.T, "limit")
		c.expect(c.run("piglimit", strconv.Itoa(n)), c.all()[:min(n, len(c.rows))])
	})
}

func TestSampleAgainstModel(t *testing.T) {
	check(t, func(c trial) {
		fraction := rapid.SampledFrom([]float64{0.5, 0.1, 0, 1}).Draw(c.T, "fraction")
		args := []string{fmt.Sprint(fraction), "--seed", fmt.Sprint(rapid.IntRange(0, 999).Draw(c.T, "sample seed"))}
		got, kept := c.run("pigsample", args...), map[string]bool{}
		for _, line := range got {
			kept[line] = true
		}
		c.expect(got, c.lines(func(r row) bool { return kept[r.line()] }))
		c.expect(c.run("pigsample", args...), got)
		if mean := fraction * float64(len(c.rows)); math.Abs(float64(len(got))-mean) > 8*math.Sqrt(mean*(1-fraction)) {
			c.Fatalf("%d of %d rows are kept", len(got), len(c.rows))
		}
	})
}

func TestUnionAgainstModel(t *testing.T) {
	check(t, func(c trial) {
		c.expect(c.run("pigunion", "in", "in"), slices.Repeat(c.all(), 3))
		var byName []string
		for _, format := range []string{"%[1]d\t%[2]s\t", "%[1]d\t\t%[2]s"} {
			for _, r := range c.rows {
				byName = append(byName, fmt.Sprintf(format, r.id, strings.Join(r.words, " ")))
			}
		}
		c.expect(c.run("pigunion", "--onschema", "--map", "id, words AS a", "--map", "words AS b, id", "in"), byName)
	})
}

func TestSplitAgainstModel(t *testing.T) {
	check(t, func(c trial) {
		a, b := conditions[1], conditions[rapid.IntRange(0, len(conditions)-1).Draw(c.T, "condition")]
		c.expect(c.run("pigsplit", "a", a.text, "b", b.text, "--otherwise", "rest"), nil)
		c.expectFile("a", c.lines(a.holds))
		c.expectFile("b", c.lines(b.holds))
		c.expectFile("rest", c.lines(func(r row) bool { return !a.holds(r) && !b.holds(r) }))
		c.expect(c.run("pigsplit", "--by", "id % 3", "{}"), nil)
		for key := range 3 {
			c.expectFile(strconv.Itoa(key), c.lines(func(r row) bool { return r.id%3 == key }))
		}
	})
}

func TestStreamAgainstModel(t *testing.T) {
	check(t, func(c trial) {
		n := rapid.IntRange(1, len(c.rows)+1).Draw(c.T, "lines read")
		c.expect(c.run("pigstream", fmt.Sprintf("head -n %d", n)), c.all()[:min(n, len(c.rows))])
	})
}
