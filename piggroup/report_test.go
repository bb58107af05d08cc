package piggroup

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"pigpipe/test/model"
)

// sale is a line of a report's input.
type sale struct{ shop, minute, kind, amount int }

func minuteText(minute int) string {
	return time.Unix(1_700_000_040+60*int64(minute), 0).UTC().Format("2006-01-02T15:04:05.000Z")
}

// reportOn draws some sales, and runs piggroup on them from a file or a pipe, with or without room in memory.
func reportOn(t *model.Trial, mostShops int, args ...string) (sales []sale, got []string) {
	lines := []string{"shop\ttime\tminute\tkind\tamount"}
	shops := model.OneOf(t, "shops", 1, 7, mostShops)
	for range model.OneOf(t, "rows", 1, 30, 6000) {
		s := sale{t.Random.IntN(shops), t.Random.IntN(40) * t.Random.IntN(2), 5 + t.Random.IntN(8), t.Random.IntN(50)}
		sales, lines = append(sales, s), append(lines, fmt.Sprintf("%d\t%s\t%d\t%d\t%d", s.shop, minuteText(s.minute), s.minute, s.kind, s.amount))
	}
	t.Env = []string{"TZ=UTC"}
	args = append(args, "-H", "--memory", model.OneOf(t, "memory", "1G", "1M"))
	if model.OneOf(t, "piped", false, true) {
		t.Stdin = lines
		return sales, t.Run("piggroup", args...)
	}
	return sales, t.Run("piggroup", append(args, t.Write("in", lines))...)
}

// countAndSum is what 'COUNT(*), SUM(amount)' gives.
type countAndSum struct{ count, sum int }

func (c countAndSum) String() string {
	if c.count == 0 {
		return "0\t"
	}
	return fmt.Sprint(c.count, "\t", c.sum)
}

func totalsBy(sales []sale, other func(sale) int) (totals map[[2]int]countAndSum, shops, others []int) {
	totals = map[[2]int]countAndSum{}
	for _, s := range sales {
		key := [2]int{s.shop, other(s)}
		totals[key] = countAndSum{totals[key].count + 1, totals[key].sum + s.amount}
	}
	for key := range maps.Keys(totals) {
		shops, others = append(shops, key[0]), append(others, key[1])
	}
	slices.Sort(shops)
	slices.Sort(others)
	return totals, slices.Compact(shops), slices.Compact(others)
}

func TestPivotMatchesModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		sales, got := reportOn(t, 3000, "shop", "--pivot", "kind", "-g", "COUNT(*) AS n, SUM(amount) AS s")
		totals, shops, kinds := totalsBy(sales, func(s sale) int { return s.kind })
		want := []string{"shop"}
		for _, kind := range kinds {
			want[0] += fmt.Sprintf("\t%d_n\t%[1]d_s", kind)
		}
		for _, shop := range shops {
			line := fmt.Sprint(shop)
			for _, kind := range kinds {
				line += "\t" + totals[[2]int{shop, kind}].String()
			}
			want = append(want, line)
		}
		t.Expect(got, want)
	})
}

func TestListedColumnsMatchModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		sales, got := reportOn(t, 3000, "shop", "--pivot", "kind", "--columns", "9, 99, 6")
		totals, shops, _ := totalsBy(sales, func(s sale) int { return s.kind })
		want := []string{"shop\t9\t99\t6"}
		for _, shop := range shops {
			want = append(want, fmt.Sprint(shop, "\t", totals[[2]int{shop, 9}].count, "\t0\t", totals[[2]int{shop, 6}].count))
		}
		t.Expect(got, want)
	})
}

func TestCorrelationMatchesModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		sales, got := reportOn(t, 3000, "shop", "-g", "shop, ROUND(CORR(minute, amount) * 1000000) AS r")
		sums := map[int]struct{ n, x, y, xx, yy, xy float64 }{}
		for _, s := range sales {
			m, x, y := sums[s.shop], float64(s.minute), float64(s.amount)
			m.n, m.x, m.y, m.xx, m.yy, m.xy = m.n+1, m.x+x, m.y+y, m.xx+x*x, m.yy+y*y, m.xy+x*y
			sums[s.shop] = m
		}
		want := []string{"shop\tr"}
		for _, shop := range slices.Sorted(maps.Keys(sums)) {
			m, line := sums[shop], fmt.Sprint(shop, "\t")
			if r := (m.n*m.xy - m.x*m.y) / math.Sqrt((m.n*m.xx-m.x*m.x)*(m.n*m.yy-m.y*m.y)); !math.IsNaN(r) {
				line += fmt.Sprint(int(math.Floor(r*1000000 + 0.5)))
			}
			want = append(want, line)
		}
		t.Expect(got, want)
	})
}

func TestFillMatchesModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		bucket, label := `BUCKET(time, "1m")`, minuteText
		if model.OneOf(t, "numbers", false, true) {
			bucket, label = "BUCKET(minute / 10, 0.1)", func(minute int) string { return fmt.Sprint(float64(minute) / 10) }
		}
		sales, got := reportOn(t, 200, "shop, "+bucket+" AS b", "--fill", "-g", "shop, b, COUNT(*) AS n, SUM(amount) AS s")
		totals, shops, minutes := totalsBy(sales, func(s sale) int { return s.minute })
		want := []string{"shop\tb\tn\ts"}
		for _, shop := range shops {
			for minute := minutes[0]; minute <= minutes[len(minutes)-1]; minute++ {
				want = append(want, fmt.Sprint(shop, "\t", label(minute), "\t", totals[[2]int{shop, minute}]))
			}
		}
		t.Expect(got, want)
	})
}

func TestOrderAndLimitMatchModel(t *testing.T) {
	model.Check(t, func(t *model.Trial) {
		limit := model.OneOf(t, "limit", 1, 0, 5, 700, 1_000_000)
		sales, got := reportOn(t, 3000, "shop", "-g", "shop, COUNT(*) AS n", "--order", "n DESC, SUM(amount)", "--limit", fmt.Sprint(limit))
		totals, shops, _ := totalsBy(sales, func(sale) int { return 0 })
		slices.SortStableFunc(shops, func(a, b int) int {
			x, y := totals[[2]int{a}], totals[[2]int{b}]
			return cmp.Or(y.count-x.count, x.sum-y.sum)
		})
		want := []string{"shop\tn"}
		for _, shop := range shops[:min(limit, len(shops))] {
			want = append(want, fmt.Sprint(shop, "\t", totals[[2]int{shop}].count))
		}
		t.Expect(got, want)
	})
}
