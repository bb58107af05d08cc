package describe

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pigpipe/test/model"
)

func TestMain(m *testing.M) { model.Main(m, Command) }

// describeTexts is the model, for a field of whole numbers or of words.
func describeTexts(name string, texts []string) string {
	known := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
	counts, commonest, sum, kind, mean := map[string]int{}, "", 0, "long", ""
	for _, text := range known {
		counts[text]++
		n, err := strconv.Atoi(text)
		if err != nil {
			kind = "chararray"
		}
		sum += n
	}
	for _, text := range known {
		if counts[text] > counts[commonest] {
			commonest = text
		}
	}
	slices.Sort(known)
	if kind == "long" {
		slices.SortStableFunc(known, func(a, b string) int { return len(a) - len(b) })
		mean = strconv.FormatFloat(float64(sum)/float64(len(known)), 'f', -1, 64)
	}
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%s\t%s\t%s\t%s", name, kind, len(texts)-len(known), len(counts), known[0], known[len(known)-1], mean, commonest)
}

func TestDescribeMatchesModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		lines, columns := []string{"a\tb"}, make([][]string, 2)
		values := model.OneOf(t, "values", 3, 200, 100_000)
		for row := range model.OneOf(t, "rows", 1, 50, 5000) {
			for i := range columns {
				text := fmt.Sprint(t.Random.IntN(values))
				if i == 1 && t.Random.IntN(40) == 0 {
					text = "w" + text
				} else if row > 0 && i == 0 && t.Random.IntN(9) == 0 {
					text = ""
				}
				columns[i] = append(columns[i], text)
			}
			lines = append(lines, columns[0][row]+"\t"+columns[1][row])
		}
		args := []string{"--from", "tsv", "-H", "--to", "tsv", "--memory", model.OneOf(t, "memory", "1G", "1M")}
		if model.OneOf(t, "piped", false, true) {
			t.Stdin = lines
		} else {
			args = append(args, t.Write("in", lines))
		}
		t.Expect(t.Run("pigdescribe", args...)[1:], []string{describeTexts("a", columns[0]), describeTexts("b", columns[1])})
	})
}

func TestEstimatesAreCloseAndAlwaysTheSame(t *testing.T) {
	const rows, distinct = 200_000, 180_001
	text := []byte("id\n")
	for row := range rows {
		text = fmt.Appendf(text, "%d\n", row*min(row%10, 1))
	}
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, text, 0o666); err != nil {
		t.Fatal(err)
	}
	var results []string
	for _, options := range [][]string{{"--threads", "1"}, {"--threads", "5"}, {"--threads", "2", "--memory", "1M"}} {
		out, err := exec.Command("pigdescribe", append(options, path, "-g", "`distinct`, commonest, max, mean", "--to", "csv")...).CombinedOutput()
		if err != nil {
			t.Fatal(err, string(out))
		}
		results = append(results, string(out))
	}
	lines := strings.Split(results[0], "\n")
	estimate, others, _ := strings.Cut(lines[1], ",")
	n, _ := strconv.ParseFloat(estimate, 64)
	if len(slices.Compact(results)) != 1 || math.Abs(n/distinct-1) > 0.02 || others != "0,199999,90000" || !strings.Contains(lines[2], "estimates for id") {
		t.Errorf("%q", results)
	}
}
