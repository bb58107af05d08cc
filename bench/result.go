package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A result holds the timings of one workload.
type result struct {
	workload
	timings []timing
}

// A ratio is the best peer's time over ours, so that more is better. The best peer by CPU time may be another one than by wall time.
type ratio struct {
	workload, form string
	wall, cpu      float64
}

func (r result) timing(tool string) (timing, bool) {
	if i := slices.IndexFunc(r.timings, func(t timing) bool { return t.Tool == tool }); i >= 0 {
		return r.timings[i], true
	}
	return timing{}, false
}

// peers are in order of wall time.
func (r result) peers() []timing {
	peers := slices.DeleteFunc(slices.Clone(r.timings), func(t timing) bool { return !isPeer(t.Tool) })
	slices.SortFunc(peers, func(a, b timing) int { return int(a.Wall - b.Wall) })
	return peers
}

func (r result) ratio(form string) (ratio, bool) {
	ours, found := r.timing(form)
	peers := r.peers()
	if !found || len(peers) == 0 {
		return ratio{}, false
	}
	thriftiest := slices.MinFunc(peers, func(a, b timing) int { return int(a.CPU - b.CPU) })
	return ratio{r.Name, form, peers[0].Wall.Seconds() / ours.Wall.Seconds(), thriftiest.CPU.Seconds() / ours.CPU.Seconds()}, true
}

func (r result) String() string {
	var line strings.Builder
	put(&line, "%-18s", r.Name)
	for _, form := range []string{oneLiner, script} {
		if q, found := r.ratio(form); found {
			put(&line, " %s %.2fx (CPU %.2fx)", form, q.wall, q.cpu)
		}
	}
	put(&line, "\n   ")
	for _, t := range r.timings {
		put(&line, " %s %s (%s)", t.Tool, milliseconds(t.Wall), milliseconds(t.CPU))
	}
	return line.String()
}

// ratios lists those of the large workloads, from the worst to the best.
func ratios(results []result) []ratio {
	var all []ratio
	for _, r := range results {
		for _, form := range []string{oneLiner, script} {
			if q, found := r.ratio(form); found && !r.Small {
				all = append(all, q)
			}
		}
	}
	slices.SortFunc(all, func(a, b ratio) int { return cmp.Compare(a.wall, b.wall) })
	return all
}

// summary gives the geometric means and the extremes.
func summary(results []result) string {
	all := ratios(results)
	if len(all) == 0 {
		return "No large workload was timed beside a peer."
	}
	var wall, cpu float64
	for _, q := range all {
		wall += math.Log(q.wall) / float64(len(all))
		cpu += math.Log(q.cpu) / float64(len(all))
	}
	worst, best := all[0], all[len(all)-1]
	return fmt.Sprintf("The geometric mean of %d ratios is %.2fx in wall time and %.2fx in CPU time. The worst is %.2fx (%s, %s), and the best is %.2fx (%s, %s).",
		len(all), math.Exp(wall), math.Exp(cpu), worst.wall, worst.workload, worst.form, best.wall, best.workload, best.form)
}

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f", d.Seconds()*1000)
}
