package plot

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Sizes, in pixels.
const (
	svgWidth     = 900.0
	rightMargin  = 36.0
	letterWidth  = 7.4
	legendHeight = 22.0
	// mostDots is how many points a line may have for each to be marked.
	mostDots = 40
)

var svgColours = [mostLines]string{
	"#2a6fbb", "#e8801a", "#2e9b4e", "#d1383d", "#8a5fc7", "#17a2b0", "#d668ac", "#a3a020", "#8c5a44", "#707780", "#7fb0e6", "#8ccf7e",
}

// drawing is SVG as it is written.
type drawing struct{ strings.Builder }

func (d *drawing) add(format string, args ...any) { _, _ = fmt.Fprintf(d, format+"\n", args...) }

// text is the one way in which data enters the drawing. Control characters and broken UTF-8 have been escaped already.
func (d *drawing) text(x, y float64, attributes, text string) {
	escapes := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\ufffe", `\ufffe`, "\uffff", `\uffff`)
	d.add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, escapes.Replace(text))
}

func textWidth(text string) float64 { return float64(runewidth.StringWidth(text)) * letterWidth }

func (c *chart) svg() string {
	var body drawing
	height := 60.0
	if len(c.lines) == 0 {
		body.text(svgWidth/2, 35, `text-anchor="middle"`, "no rows")
	} else {
		height = c.drawPanels(&body)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0f %.0f" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#444">`+"\n"+
		`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n", svgWidth, height, svgWidth, height, body.String())
}

// drawPanels returns the height that it has used.
func (c *chart) drawPanels(d *drawing) float64 {
	panels := c.panels(true)
	height := max(360/float64(len(panels)), 130)
	axes, left := make([]axis, len(panels)), 48.0
	for i, lines := range panels {
		axes[i] = yAxis(lines, int(height/50)+1)
		for _, t := range axes[i].ticks {
			left = max(left, textWidth(t.label)+24)
		}
	}
	x, caption := c.xAxis(10)
	across := func(v float64) float64 { return left + x.fraction(v)*(svgWidth-left-rightMargin) }
	bottom, colour := 0.0, 0
	for i, lines := range panels {
		bottom = c.drawLegend(d, lines, colour, left, bottom+30) + 16 + height
		down := func(v float64) float64 { return bottom - axes[i].fraction(v)*height }
		for _, t := range axes[i].ticks {
			d.add(`<path d="M%.1f %.1fH%.1f" stroke="#e4e6ea"/>`, left, down(t.at), svgWidth-rightMargin)
			d.text(left-8, down(t.at)+4.5, `text-anchor="end"`, t.label)
		}
		d.add(`<path d="M%.1f %.1fH%.1f" stroke="#888"/>`, left, bottom, svgWidth-rightMargin)
		for _, l := range lines {
			points := l.points()
			for j, p := range points {
				points[j] = point{across(p.x), down(p.y)}
			}
			d.line(points, svgColours[colour])
			colour++
		}
	}
	end := 0.0
	for _, t := range x.ticks {
		label := runewidth.Truncate(t.label, 20, "…")
		half := textWidth(label) / 2
		middle := max(half, min(across(t.at), svgWidth-half))
		if middle-half >= end {
			d.add(`<path d="M%.1f %.1fv5" stroke="#888"/>`, across(t.at), bottom)
			d.text(middle, bottom+20, `text-anchor="middle"`, label)
			end = middle + half + letterWidth
		}
	}
	d.text((left+svgWidth-rightMargin)/2, bottom+44, `text-anchor="middle" fill="#777"`, runewidth.Truncate(caption, 100, "…"))
	return bottom + 60
}

// drawLegend returns the y of its last row.
func (c *chart) drawLegend(d *drawing, lines []*line, firstColour int, left, y float64) float64 {
	x := left
	if c.yName != "" {
		title := runewidth.Truncate(c.yName, 40, "…")
		d.text(x, y, `font-weight="bold"`, title)
		x += 1.1*textWidth(title) + 20
	}
	for i, l := range lines {
		name := runewidth.Truncate(l.name, 60, "…")
		if x > left && x+24+textWidth(name) > svgWidth {
			x, y = left, y+legendHeight
		}
		d.add(`<path d="M%.1f %.1fh18" stroke="%s" stroke-width="3"/>`, x, y-4.5, svgColours[firstColour+i])
		d.text(x+24, y, `fill="#222"`, name)
		x += textWidth(name) + 44
	}
	return y
}

func (d *drawing) line(points []point, colour string) {
	var list []byte
	for _, p := range points {
		list = fmt.Appendf(list, "%.1f,%.1f ", p.x, p.y)
	}
	thickness := 2.0
	if len(points) > 300 {
		thickness = 1.2
	}
	d.add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round"/>`, list[:len(list)-1], colour, thickness)
	if len(points) > mostDots {
		return
	}
	for _, p := range points {
		d.add(`<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>`, p.x, p.y, colour)
	}
}
