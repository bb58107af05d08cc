package pigfilter

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pigpipe/test/model"
)

// runOn runs pigforeach on lines, from a file or from a pipe.
func runOn(t *model.Trial, lines []string, args ...string) []string {
	if model.OneOf(t, "piped", false, true) {
		t.Stdin = lines
		return t.Run("pigforeach", args...)
	}
	return t.Run("pigforeach", append(args, t.Write("in", lines))...)
}

func TestColumnEditsMatchModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		table := [][]string{{"id", "tmp_a", "b", "tmp_c", "d", "e"}}
		for range model.OneOf(t, "rows", 1, 40, 2000) {
			row := make([]string, 6)
			for i := range row {
				row[i] = strings.TrimSuffix(fmt.Sprint(t.Random.IntN(40)), "7")
			}
			table = append(table, row)
		}
		join := func(rows [][]string) (lines []string) {
			for _, row := range rows {
				lines = append(lines, strings.Join(row, "\t"))
			}
			return lines
		}
		drop := model.OneOf(t, "drop", "tmp_*", "tmp_a, $3", "`tmp_a`, tmp_?")
		want := [][]string{{"e", "key", "name", "n"}}
		for _, row := range table[1:] {
			want = append(want, []string{row[5], row[0], "b", row[2]}, []string{row[5], row[0], "d", row[4]})
		}
		t.Expect(runOn(t, join(table), "-H", "--drop", drop, "--rename", "id AS key", "--first", "e", "--unpivot", "b..", "--into", "name, n"), join(want))

		want = nil
		for _, row := range table {
			want = append(want, []string{row[5], row[1], row[3]})
		}
		t.Expect(runOn(t, join(table), "-H", "--keep", model.OneOf(t, "keep", "e, tmp_*", "$5.., tmp_a, $3")), join(want))
	})
}

func randomObject(t *model.Trial, depth int) map[string]any {
	object := map[string]any{"n": float64(t.Random.IntN(9))}
	for range t.Random.IntN(4) {
		key := string(rune('a' + t.Random.IntN(4)))
		object[key] = []any{"7", "x\t\"", 1.5, true, []any{"y", 2.0}, map[string]any{}}[t.Random.IntN(6)]
		if depth > 0 && t.Random.IntN(2) == 0 {
			object[key] = randomObject(t, depth-1)
		}
	}
	return object
}

func flattened(prefix string, object map[string]any) map[string]any {
	flat := map[string]any{}
	for key, v := range object {
		if inner, ok := v.(map[string]any); ok && len(inner) > 0 {
			maps.Copy(flat, flattened(prefix+key+".", inner))
		} else {
			flat[prefix+key] = v
		}
	}
	return flat
}

func TestJSONEditsMatchModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		var lines []string
		var want []map[string]any
		flattens := model.OneOf(t, "flatten", true, false)
		for range model.OneOf(t, "rows", 1, 30, 1500) {
			row, user, tags := randomObject(t, 2), randomObject(t, 1), []any{"x", "y", "z"}[t.Random.IntN(3):]
			row["user"], row["tags"] = user, tags
			line, _ := json.Marshal(row)
			lines = append(lines, string(line))
			user["to"] = map[string]any{"last": tags[len(tags)-1], "has": slices.Contains(tags, "y")}
			row["count"] = row["n"]
			delete(user, "n")
			delete(row, "n")
			if flattens {
				row = flattened("", row)
			}
			want = append(want, row)
		}
		got := runOn(t, lines, "--from", "jsonl", "--to", "jsonl", "--set", `user.to.last = tags[-1], user.to.has = "y" IN tags`,
			"--drop", "user.n", "--rename", "n AS count", fmt.Sprint("--flatten=", flattens))
		if len(got) != len(want) {
			t.Fatalf("%d rows, want %d", len(got), len(want))
		}
		for i, line := range got {
			var row map[string]any
			if err := json.Unmarshal([]byte(line), &row); err != nil || !reflect.DeepEqual(row, want[i]) {
				t.Fatalf("%s became %s (%v), want %v", lines[i], line, err, want[i])
			}
		}
	})
}

func TestTimeArithmeticAndRoundingMatchModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		t.Env = []string{"TZ=UTC"}
		plain := func(n *big.Rat, places int) string {
			text := strings.TrimSuffix(strings.TrimRight(n.FloatString(places), "0"), ".")
			if text == "-0" {
				return "0"
			}
			return text
		}
		var lines, want []string
		for range model.OneOf(t, "rows", 1, 50, 2000) {
			start := time.UnixMilli(1.7e12 + t.Random.Int64N(1e11)).UTC()
			span := time.Duration(t.Random.Int64N(2e7)-1e7) * time.Millisecond
			amount := big.NewRat(t.Random.Int64N(20_000)-10_000, 1000)
			const iso = "2006-01-02T15:04:05.000Z"
			lines = append(lines, strings.Join([]string{start.Format(iso), start.Add(span).Format(iso), span.String(), amount.FloatString(3)}, "\t"))
			seconds, sign := plain(big.NewRat(span.Milliseconds(), 1000), 3), "down"
			if span > 0 {
				sign = "up"
			}
			want = append(want, strings.Join([]string{
				seconds, seconds, start.Add(90 * time.Minute).Format(iso), start.Add(span).Format(iso), plain(amount, 2), sign,
				base64.StdEncoding.EncodeToString([]byte(span.String())),
			}, "\t"))
		}
		t.Expect(runOn(t, lines, `$1 - $0, SECONDS($2), $0 + "90m", $0 + $2, ROUND($3, 2), IF($1 - $0 > 0, "up", "down"), BASE64($2)`), want)
	})
}

// randomCell returns text of up to so many characters, which may look like a number, and may be empty.
func randomCell(t *model.Trial, longest int) string {
	alphabet := []rune([]string{"0123.e", "ab\"é猫-"}[t.Random.IntN(2)])
	cell := make([]rune, t.Random.IntN(longest+1))
	for i := range cell {
		cell[i] = alphabet[t.Random.IntN(len(alphabet))]
	}
	return string(cell)
}

func TestHashesMatchModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		var lines, want []string
		longest := model.OneOf(t, "longest", 3, 200)
		for range model.OneOf(t, "rows", 1, 50, 2000) {
			cell, results := randomCell(t, longest), "\t\t\t"
			if cell != "" {
				raw := []byte(cell)
				results = fmt.Sprintf("%x\t%x\t%x\t%s", md5.Sum(raw), sha1.Sum(raw), sha256.Sum256(raw), cell)
			}
			lines, want = append(lines, "x\t"+cell), append(want, results)
		}
		t.Expect(runOn(t, lines, "MD5($1), SHA1($1), SHA256($1), FROM_BASE64(BASE64($1))"), want)
	})
}

func TestVerticalMatchesModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		names := []string{"id", "a", "long_name", "città"}[:model.OneOf(t, "fields", 2, 3, 4)]
		width := len(slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) }))
		var lines, want []string
		for row := range model.OneOf(t, "rows", 0, 1, 50, 4000) {
			if row > 0 {
				want = append(want, "")
			}
			cells := make([]string, len(names))
			for i, name := range names {
				cells[i] = randomCell(t, 6)
				want = append(want, strings.TrimSpace(fmt.Sprintf("%-*s %s", width, name, cells[i])))
			}
			lines = append(lines, strings.Join(cells, "\t"))
		}
		t.Expect(runOn(t, lines, "-s", strings.Join(names, ", "), "*", "--to", "vertical"), want)
	})
}
