package pigsort

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pigpipe/test/model"
)

func TestRanksWithinKeysMatchModel(t *testing.T) {
	type entry struct {
		team  string
		score int
	}
	model.Check(t, func(t *model.Trial) {
		var entries []entry
		var lines, want []string
		teams := model.OneOf(t, "teams", 1, 4, 200)
		for range model.OneOf(t, "rows", 1, 40, 20000) {
			// One team's name may be the start of another's.
			e := entry{strings.Repeat("t", 1+t.Random.IntN(teams)), t.Random.IntN(30)}
			entries, lines = append(entries, e), append(lines, fmt.Sprint(e.team, "\t", e.score))
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.team, b.team), b.score-a.score) })
		dense, above := model.OneOf(t, "dense", false, true), map[string][]int{}
		for _, e := range entries {
			scores := append(above[e.team], e.score)
			if dense {
				scores = slices.Compact(scores)
			}
			above[e.team] = scores
			want = append(want, fmt.Sprint(slices.Index(scores, e.score)+1, "\t", e.team, "\t", e.score))
		}
		memory := model.OneOf(t, "memory", "1G", "1M")
		t.Expect(t.Run("pigrank", "--within", "$0", "$1 DESC", fmt.Sprint("--dense=", dense), "--memory", memory, t.Write("in", lines)), want)
	})
}
