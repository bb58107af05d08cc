package load

import (
	"bytes"
	"strings"
	"time"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/csv"
	"pigpipe/lib/io/stream"
)

const (
	// headLines and headBytes bound the sample that tells a file's format and dialect, whichever is reached first.
	headLines = 100
	headBytes = 32 << 10
	// fewestLines is the minimum number of lines in a sample, whatever their length.
	fewestLines = 4
	// patience is how long format detection waits for a silent pipe before it uses the sample so far.
	patience = time.Second
)

// input is a file whose start is being looked at. After a read error it seems to have ended, and err is set.
//
// Decisions see only the sample, which grows by whole lines as they ask for more. So they depend on the bytes,
// and not on how many of them a read has brought.
type input struct {
	*stream.File
	sampled int  // the length of the sample, at the start of Ahead
	ended   bool // Ahead holds all that is left of the file
	whole   bool // and so does the sample
	silent  bool // a wait has outlasted patience, and no other is made
	err     error
	skipped int // lines
	notices []notice
	// isDocument says that the lines are made from JSON of another layout, and mayWrapRows that this starts with an object.
	isDocument, mayWrapRows bool
	// isSheet says that they are CSV that is made from a workbook.
	isSheet bool
}

// notice is a fault of a whole file, and the column.Placer of where it shows.
type notice struct {
	fault *column.Fault
	at    column.Place
	text  string
	// line is set if the fault leaves a line out.
	line string
}

// leftOut is the column.LinePlacer of a notice that has a line.
type leftOut struct{ *notice }

func (l leftOut) LineAt(*column.Context, int) string { return l.line }

func (n *notice) Place(int) column.Place { return n.at }

func (n *notice) count(w *stream.Worker) {
	var placer column.Placer = n
	if n.line != "" {
		placer = leftOut{n}
	}
	w.Count(n.fault, placer, 0, func() string { return n.text })
}

func (in *input) notice(fault *column.Fault, offset int, text string) {
	in.notices = append(in.notices, notice{fault: fault, at: in.place(offset), text: text})
}

// leaveOut notes that the line at an offset gives no row.
func (in *input) leaveOut(fault *column.Fault, offset int) {
	line, _ := cutLine(in.text()[offset:])
	in.notices = append(in.notices, notice{fault, in.place(offset), column.Excerpt(line), strings.Clone(line)})
}

// place returns where an offset in text is.
func (in *input) place(offset int) column.Place {
	return column.Place{File: in.Name, Line: int64(in.skipped + 1 + strings.Count(in.text()[:offset], "\n"))}
}

// text returns the sample. Clone what must outlast the opening of the file.
func (in *input) text() string { return value.View(in.Ahead()[:in.sampled]) }

// consume drops the first n bytes of Ahead.
func (in *input) consume(n int) {
	in.skipped += bytes.Count(in.Ahead()[:n], []byte{'\n'})
	in.sampled = max(in.sampled-n, 0)
	in.Skip(n)
}

// more reads once more into Ahead, and reports whether there was more.
func (in *input) more() bool {
	if !in.ended {
		var more bool
		more, in.err = in.More()
		in.ended = !more
	}
	return !in.ended
}

// moreSoon is like more, but times out on a silent input.
func (in *input) moreSoon() bool {
	wait := patience
	if in.silent {
		wait = 0
	}
	if !in.Ready(wait) {
		in.silent = true
		return false
	}
	return in.more()
}

// addLine adds the next line to the sample, reading it with more if need be, and reports whether there was one.
func (in *input) addLine(more func() bool) bool {
	for searched := in.sampled; ; {
		end := bytes.IndexByte(in.Ahead()[searched:], '\n')
		if end >= 0 {
			in.sampled = searched + end + 1
			return true
		}
		searched = len(in.Ahead())
		if more() {
			continue
		}
		if !in.ended || in.whole || in.err != nil {
			return false
		}
		in.sampled, in.whole = searched, true // that the input ends here is news too
		return true
	}
}

// await grows the sample until enough is satisfied or the file ends, however long that takes.
// Use it for what is required, such as the first record.
func (in *input) await(enough func() bool) {
	for lines := 0; !enough() && in.addLine(in.more); lines++ {
		// A long sample doubles, so that enough is called only a few times.
		for size := 2 * in.sampled; lines >= headLines && in.sampled < size && in.addLine(in.moreSoon); {
		}
	}
}

// settle waits for a line that is not blank, and then grows the sample line by line until it settles a decision.
// It stops short at the sample's bounds, at the end of the file, and when a live input falls silent. It returns the sample.
func (in *input) settle(settled func(sample string) bool) string {
	in.await(func() bool { return strings.TrimSpace(in.text()) != "" })
	lines := strings.Count(in.text(), "\n")
	for lines < headLines && (in.sampled < headBytes || lines < fewestLines) && !settled(in.text()) && in.addLine(in.moreSoon) {
		lines++
	}
	return in.text()
}

// sample returns the longest sample, for a decision that no shorter one settles.
func (in *input) sample() string { return in.settle(func(string) bool { return false }) }

// firstLine returns the first line that is not blank, or "" if there is none.
func (in *input) firstLine() string {
	for line := range strings.Lines(in.settle(func(string) bool { return true })) {
		line, _ = cutLine(line)
		if !isBlank(line) {
			return line
		}
	}
	return ""
}

// acceptCarriageReturns lets lines end in a lone CR, as on the old Mac, if the start of the file has that and no newline.
func (in *input) acceptCarriageReturns() {
	const longestLine = 1 << 20
	for {
		head := in.Ahead()[:min(len(in.Ahead()), longestLine)]
		cr := bytes.IndexByte(head, '\r')
		if cr >= 0 {
			head = head[:min(len(head), cr+headBytes)]
		}
		switch {
		case bytes.IndexByte(head, '\n') >= 0:
			return
		case cr < 0 && (len(head) == longestLine || !in.more()):
			return
		case cr < 0, cr == len(in.Ahead())-1 && in.more(): // a newline may follow at once
		case len(head) == min(cr+headBytes, longestLine) || !in.moreSoon():
			in.EndLinesAtCarriageReturns()
			return
		}
	}
}

// skipHole moves past the NUL bytes that a log starts with if it was truncated under its writer, as logrotate's copytruncate does.
func (in *input) skipHole() {
	const shortest, longest, textShown = 16, 128 << 20, 16
	size := 0
	for {
		size = len(in.Ahead()) - len(bytes.TrimLeft(in.Ahead()[size:], "\x00"))
		if size < len(in.Ahead()) || size > longest || !in.more() {
			break
		}
	}
	if size < shortest || size > longest {
		return
	}
	line := in.lineFrom(size)
	if len(line) >= textShown && bytes.IndexByte(line, 0) < 0 {
		in.consume(size)
	}
}

func (in *input) skipLines(n int) {
	for ; n > 0; n-- {
		in.await(func() bool { return in.text() != "" })
		if in.text() == "" {
			return
		}
		_, rest := cutLine(in.text())
		in.consume(len(in.text()) - len(rest))
	}
}

// records returns the whole records of the sample.
func (in *input) records(dialect csv.Dialect) *csv.Records {
	text, records := in.text(), new(csv.Records)
	if !in.whole {
		text = text[:dialect.Cut(text)]
	}
	dialect.Split(records, new(value.Arena), text)
	return records
}
