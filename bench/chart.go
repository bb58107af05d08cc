package main

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	chartWidth  = 760
	labelWidth  = 140
	chartTop    = 56
	rowHeight   = 20
	perDoubling = 100.0
	leastRatio  = 0.5
)

// chart draws each workload's wall-time ratios as dots on a logarithmic scale, from the worst down to the best.
func chart(results []result) string {
	worst := func(r result) float64 {
		if all := ratios([]result{r}); len(all) > 0 {
			return all[0].wall
		}
		return math.Inf(1)
	}
	results = slices.SortedFunc(slices.Values(results), func(a, b result) int { return cmp.Compare(worst(a), worst(b)) })
	x := func(ratio float64) float64 {
		return min(labelWidth+perDoubling*math.Log2(max(ratio/leastRatio, 1)), chartWidth-10)
	}
	colours := map[string]string{oneLiner: "#0072b2", script: "#d55e00"}
	bottom := chartTop + rowHeight*len(results)

	var svg strings.Builder
	put(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", chartWidth, bottom+10)
	put(&svg, `<rect width="100%%" height="100%%" fill="white"/>`+"\n")
	put(&svg, `<text x="%d" y="20">The fastest peer's wall time over ours: <tspan fill="%s">● one-liner</tspan> <tspan fill="%s">● script</tspan></text>`+"\n",
		labelWidth, colours[oneLiner], colours[script])
	for _, tick := range []float64{leastRatio, 1, 1.5, 2, 3, 5, 10, 20} {
		stroke := "#ddd"
		if tick == 1 {
			stroke = "black"
		}
		put(&svg, `<path d="M%.0f %dV%d" stroke="%s"/><text x="%.0f" y="%d" text-anchor="middle">%gx</text>`+"\n",
			x(tick), chartTop-4, bottom, stroke, x(tick), chartTop-10, tick)
	}
	for i, r := range results {
		y := chartTop + rowHeight*i + rowHeight/2
		put(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-10, y+4, r.Name)
		for _, q := range ratios([]result{r}) {
			put(&svg, `<path d="M%.0f %dH%.0f" stroke="#bbb"/>`, x(1), y, x(q.wall))
		}
		for _, q := range ratios([]result{r}) {
			put(&svg, `<circle cx="%.0f" cy="%d" r="5" fill="%s" fill-opacity="0.85"/>`, x(q.wall), y, colours[q.form])
		}
		put(&svg, "\n")
	}
	return svg.String() + "</svg>\n"
}
