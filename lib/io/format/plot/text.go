package plot

import (
	"fmt"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"
)

// A Braille character is a grid of dots, two across and four down. dots has the bit of each.
const braille = 0x2800

var dots = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// terminalColours are among the 256 that show on both dark and light screens.
var terminalColours = [mostLines]int{33, 208, 34, 196, 135, 37, 205, 142, 130, 244, 69, 107}

// canvas is a grid of Braille characters, each in the colour of the last line to cross it.
type canvas struct {
	width, height int
	dots          []rune
	colours       []int
}

func (c *canvas) drawLine(points []point, x, y axis, colour int) {
	place := func(p point) (col, row float64) {
		// The ends of the y axis lie in the middle of their rows, beside their labels.
		return x.fraction(p.x) * float64(2*c.width-1), 2 + (1-y.fraction(p.y))*float64(4*c.height-4)
	}
	col, row := place(points[0])
	for _, p := range points {
		toCol, toRow := place(p)
		steps := math.Ceil(max(math.Abs(toCol-col), math.Abs(toRow-row), 1))
		for i := 0.0; i <= steps; i++ {
			dx, dy := int(math.Round(col+(toCol-col)*i/steps)), int(math.Round(row+(toRow-row)*i/steps))
			at := dy/4*c.width + dx/2
			c.dots[at], c.colours[at] = c.dots[at]|dots[dy%4][dx%2], colour
		}
		col, row = toCol, toRow
	}
}

func paint(text string, colour int, hasColours bool) string {
	if !hasColours {
		return text
	}
	return fmt.Sprintf("\x1b[38;5;%dm%s\x1b[0m", terminalColours[colour], text)
}

// text draws the chart in about so many columns and rows. Without colours, each line has a panel of its own.
func (c *chart) text(width, height int, hasColours bool) string {
	if len(c.lines) == 0 {
		return ""
	}
	panels := c.panels(hasColours)
	rows := max(min((height-3)/len(panels)-1, 17), 4)
	axes, margin := make([]axis, len(panels)), 0
	for i, lines := range panels {
		axes[i] = yAxis(lines, max(rows/3, 1))
		for _, t := range axes[i].ticks {
			margin = max(margin, len(t.label)+1)
		}
	}
	width = max(min(width, 240)-margin-2, 10)
	x, caption := c.xAxis(width / 11)
	var out strings.Builder
	colour := 0
	for i, lines := range panels {
		// Each step of the axis takes a whole number of rows.
		steps := max(len(axes[i].ticks)-1, 1)
		area := &canvas{width: width, height: max((rows-1)/steps, 1)*steps + 1}
		area.dots, area.colours = make([]rune, width*area.height), make([]int, width*area.height)
		out.WriteString(strings.Repeat(" ", margin) + c.legend(lines, colour, width, margin, hasColours) + "\n")
		for _, l := range lines {
			area.drawLine(l.points(), x, axes[i], colour)
			colour++
		}
		area.write(&out, axes[i], margin, hasColours)
	}
	writeXAxis(&out, x, width, margin)
	caption = runewidth.Truncate(caption, width, "…")
	out.WriteString(strings.Repeat(" ", margin+1+(width-runewidth.StringWidth(caption))/2) + caption + "\n")
	return out.String()
}

func (c *chart) legend(lines []*line, firstColour, width, margin int, hasColours bool) string {
	var legend strings.Builder
	used := 0
	if c.yName != "" {
		title := runewidth.Truncate(c.yName, width/2, "…") + ": "
		legend.WriteString(title)
		used = runewidth.StringWidth(title)
	}
	for i, l := range lines {
		name := runewidth.Truncate(l.name, min(width/2, 40), "…")
		size := runewidth.StringWidth(name) + 5
		switch {
		case i > 0 && used+size > width:
			legend.WriteString("\n" + strings.Repeat(" ", margin))
			used = 0
		case i > 0:
			legend.WriteString("  ")
		}
		if hasColours {
			name = paint("━━", firstColour+i, true) + " " + name
		}
		legend.WriteString(name)
		used += size
	}
	return legend.String()
}

func (c *canvas) write(out *strings.Builder, y axis, margin int, hasColours bool) {
	labels := make([]string, c.height)
	for _, t := range y.ticks {
		labels[int(math.Round((1-y.fraction(t.at))*float64(c.height-1)))] = t.label
	}
	for row, label := range labels {
		edge := "┤"
		if label == "" {
			edge = "│"
		}
		text := fmt.Appendf(nil, "%*s %s", margin-1, label, edge)
		for at := row * c.width; at < (row+1)*c.width; at++ {
			if c.dots[at] == 0 {
				text = append(text, ' ')
			} else {
				text = append(text, paint(string(braille+c.dots[at]), c.colours[at], hasColours)...)
			}
		}
		out.WriteString(strings.TrimRight(string(text), " ") + "\n")
	}
}

// writeXAxis leaves out the labels that would touch the one before.
func writeXAxis(out *strings.Builder, x axis, width, margin int) {
	rule, end := []rune(strings.Repeat("─", width)), 0
	var labels strings.Builder
	for _, t := range x.ticks {
		col, label := int(math.Round(x.fraction(t.at)*float64(2*width-1)))/2, runewidth.Truncate(t.label, 16, "…")
		size := runewidth.StringWidth(label)
		start := max(min(margin+1+col-size/2, margin+1+width-size), 0)
		if start > end || end == 0 {
			labels.WriteString(strings.Repeat(" ", start-end) + label)
			rule[col], end = '┬', start+size
		}
	}
	out.WriteString(strings.Repeat(" ", margin) + "└" + string(rule) + "\n" + labels.String() + "\n")
}
