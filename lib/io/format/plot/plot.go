// Package plot writes rows as a line chart, in text or as SVG.
//
// The first field is x: a time, a number or a label. Every other field of numbers is a line. If x is followed by one field of text
// and one of numbers, in either order, there is a line for each text. A field on its own is drawn row by row.
package plot

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
)

// Register fills the parts of the table of formats.
func Register() {
	format.TextPlot.Register(func(r *store.Request) *store.Writer { return writer(r, false) })
	format.SVGPlot.Register(func(r *store.Request) *store.Writer { return writer(r, true) })
}

const (
	mostLines  = 12
	mostLabels = 100_000
	redrawTime = 500 * time.Millisecond
)

// sort is what a cell holds.
type sort byte

const (
	empty sort = iota
	aNumber
	aTime
	aText
)

type cell struct {
	sort sort
	// number is a time's milliseconds.
	number float64
	zone   datetime.Zone
	text   string
}

// appendCell passes a cell from a worker to the sink: its sort, and then its number and zone, or its text.
func appendCell(ctx *column.Context, dst []byte, v value.Value, times *column.TimeReader, row int) []byte {
	appendNumber := func(s sort, f float64, zone datetime.Zone) []byte {
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return append(dst, byte(empty))
		}
		const largest = 1e300 // so that a range is a number too
		dst = binary.LittleEndian.AppendUint64(append(dst, byte(s)), math.Float64bits(max(-largest, min(f, largest))))
		return binary.LittleEndian.AppendUint32(dst, uint32(zone))
	}
	switch {
	case v.IsNull():
		return append(dst, byte(empty))
	case v.Kind == schema.DateTime:
		return appendNumber(aTime, float64(v.Int64()), v.Time().Zone)
	case v.Kind == schema.Int || v.Kind == schema.Long:
		return appendNumber(aNumber, float64(v.Int64()), 0)
	case v.Kind.IsFraction():
		return appendNumber(aNumber, v.Float64(), 0)
	}
	text := v.Text(&ctx.Arena)
	if _, f, class := number.ParseAuto(text); class != number.None {
		return appendNumber(aNumber, f, 0)
	}
	if times != nil {
		if t, isTime := times.Read(row, text); isTime {
			return appendNumber(aTime, float64(t.Millis), t.Zone)
		}
	}
	if number.IsPlaceholder(text) {
		return append(dst, byte(empty))
	}
	return append(binary.AppendUvarint(append(dst, byte(aText)), uint64(len(text))), text...)
}

func cutCell(data []byte) (cell, []byte) {
	switch c := (cell{sort: sort(data[0])}); c.sort {
	case empty:
		return c, data[1:]
	case aText:
		size, rest := number.CutUvarint(value.View(data[1:]))
		c.text = rest[:size]
		return c, data[len(data)-len(rest)+int(size):]
	default:
		c.number, c.zone = math.Float64frombits(binary.LittleEndian.Uint64(data[1:])), datetime.Zone(binary.LittleEndian.Uint32(data[9:]))
		return c, data[13:]
	}
}

func writer(r *store.Request, isSVG bool) *store.Writer {
	const mostFields = 1000
	encode := func(ctx *column.Context, dst []byte, b *column.Batch) []byte {
		width := len(r.Schema)
		if width == 0 {
			width = int(slices.Max(b.Widths(ctx)))
		}
		columns := make([]*column.Column, max(min(width, mostFields), 1))
		for i := range columns {
			columns[i] = b.Column(ctx, i)
		}
		times := column.NewTimeReader(ctx, columns[0])
		for row := range b.N {
			dst = appendCell(ctx, binary.LittleEndian.AppendUint16(dst, uint16(len(columns))), columns[0].Value(row), &times, row)
			for _, c := range columns[1:] {
				dst = appendCell(ctx, dst, c.Value(row), nil, row)
			}
		}
		return dst
	}
	return &store.Writer{Encode: encode, Wrap: func(out io.Writer) store.Sink {
		return &sink{out: out, fields: r.Schema, isSVG: isSVG, isLive: r.Live, byName: map[string]*line{}, places: map[string]int{}}
	}}
}

// sink gathers the lines, and draws them at the end. On a terminal it also draws them as live input comes.
type sink struct {
	out           io.Writer
	fields        schema.Schema
	isSVG, isLive bool
	isTerminal    bool

	mu    sync.Mutex
	chart chart
	rows  int
	// nameAt is the field that names each row's line, and yAt that of its numbers. Both are 0 if each field is a line.
	nameAt, yAt int
	byField     []*line
	byName      map[string]*line
	places      map[string]int // of the labels
	cells       []cell
	timer       *time.Timer
	drawn       int // how many lines of text the last drawing took
}

// UseTerminal allows colours, and drawing anew in place.
func (s *sink) UseTerminal() { s.isTerminal = true }

func (s *sink) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for rest := data; len(rest) > 0; s.rows++ {
		width := int(binary.LittleEndian.Uint16(rest))
		s.cells, rest = slices.Grow(s.cells[:0], width)[:width], rest[2:]
		for i := range s.cells {
			s.cells[i], rest = cutCell(rest)
		}
		if err := s.addRow(s.cells); err != nil {
			return 0, err
		}
	}
	if s.isLive && s.isTerminal && !s.isSVG && s.timer == nil {
		s.timer = time.AfterFunc(redrawTime, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.timer != nil && len(s.chart.lines) > 0 {
				_ = s.draw() // the last drawing reports a fault
			}
			s.timer = nil
		})
	}
	return len(data), nil
}

func (s *sink) addRow(cells []cell) error {
	c, first := &s.chart, 1
	x := cells[0]
	if len(cells) == 1 {
		x, first = cell{sort: aNumber, number: float64(s.rows + 1)}, 0
	}
	if x.sort == empty {
		return nil
	}
	if c.xSort == empty {
		c.xSort, c.zone, c.xName = x.sort, x.zone, s.fields.Label(0)
		switch {
		case len(cells) != 3:
		case cells[1].sort == aText:
			s.nameAt, s.yAt = 1, 2
		case cells[2].sort == aText:
			s.nameAt, s.yAt = 2, 1
		}
		if first == 0 {
			c.xName = "row"
		}
	}
	if err := s.place(&x); err != nil {
		return err
	}
	if s.nameAt != 0 && len(cells) == 3 {
		return s.addNamed(x.number, cells[s.nameAt], cells[s.yAt])
	}
	for i := first; i < len(cells); i++ {
		if cells[i].sort != aNumber {
			continue
		}
		s.byField = append(s.byField, make([]*line, max(i+1-len(s.byField), 0))...)
		if s.byField[i] == nil {
			if len(c.lines) == mostLines {
				return fmt.Errorf("a plot has room for %d lines, and there are more fields of numbers: pick some with -g", mostLines)
			}
			s.byField[i] = c.addLine(s.fields.Label(i), i)
		}
		s.byField[i].add(point{x.number, cells[i].number})
	}
	return nil
}

// place gives a label its number, in order of appearance.
func (s *sink) place(x *cell) error {
	c := &s.chart
	if c.xSort != aText && x.sort != c.xSort {
		return fmt.Errorf("the first field, %s, is the plot's x, and row %d has another sort of value there than the first: filter such rows out", c.xName, s.rows+1)
	}
	if c.xSort != aText {
		return nil
	}
	label := x.label()
	at, isKnown := s.places[label]
	if !isKnown && len(c.labels) == mostLabels {
		return fmt.Errorf("the first field, %s, is the plot's x, and has more than %d different texts: put a time or a number first", c.xName, mostLabels)
	}
	if !isKnown {
		label = strings.Clone(label)
		at, s.places[label], c.labels = len(c.labels), len(c.labels), append(c.labels, label)
	}
	x.number = float64(at)
	return nil
}

func (c cell) label() string {
	switch c.sort {
	case aNumber:
		return string(number.AppendPlain(nil, c.number))
	case aTime:
		return datetime.Time{Millis: int64(c.number), Zone: c.zone}.String()
	case empty:
		return "null"
	}
	return c.text
}

func (s *sink) addNamed(x float64, name, y cell) error {
	if y.sort != aNumber {
		return nil
	}
	l := s.byName[name.label()]
	if l == nil {
		if len(s.byName) == mostLines {
			return fmt.Errorf("a plot has room for %d lines, and %s has more values than that: filter the rows, or leave that field out", mostLines, s.fields.Label(s.nameAt))
		}
		label := strings.Clone(name.label())
		l = s.chart.addLine(label, len(s.byName))
		s.byName[label], s.chart.yName = l, store.Visible(s.fields.Label(s.yAt))
	}
	l.add(point{x, y.number})
	return nil
}

// Flush draws nothing, since a chart of the rows before a failure would pass for that of all.
func (s *sink) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = nil
	return nil
}

func (s *sink) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = nil
	if len(s.chart.lines) == 0 && s.rows > 0 {
		return errors.New(`a plot needs x and then a field of numbers, as from: piggroup 'BUCKET(time, "5m") AS t' -g 't, COUNT(*)'`)
	}
	return s.draw()
}

func (s *sink) draw() error {
	slices.SortFunc(s.chart.lines, func(a, b *line) int { return cmp.Compare(a.order, b.order) })
	if s.isSVG {
		_, err := io.WriteString(s.out, s.chart.svg())
		return err
	}
	height := 24
	if _, rows, err := term.GetSize(int(os.Stdout.Fd())); err == nil && s.isTerminal && rows > 0 {
		height = min(rows-2, 30)
	}
	text, back := s.chart.text(store.TerminalWidth(), height, s.isTerminal && os.Getenv("NO_COLOR") == ""), ""
	if s.drawn > 0 {
		back = fmt.Sprintf("\x1b[%dF\x1b[J", s.drawn) // up, and clear to the end
	}
	s.drawn = strings.Count(text, "\n")
	_, err := io.WriteString(s.out, back+text)
	return err
}
