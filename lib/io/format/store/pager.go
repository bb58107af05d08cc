package store

import (
	"bufio"
	"cmp"
	"io"
	"sync"
	"time"

	"pigpipe/lib/engine/value"
)

const (
	pageBytes = 6 << 20
	// A row from a pipe waits this long for others to line up with.
	// A chart waits longer, since one that is cut in two has two scales.
	rowFlushDelay, chartFlushDelay = 60 * time.Millisecond, 500 * time.Millisecond
)

// pager gathers rows into pages, so that lining them up takes bounded memory and time.
type pager struct {
	newRenderer func() renderer
	names       []byte        // the header, encoded
	flushDelay  time.Duration // 0 waits for a full page

	mu           sync.Mutex
	out          io.Writer
	header, page grid
	render       renderer
	// title is to stand above the next rows, and hasWritten says that there are earlier ones.
	title      string
	hasWritten bool
	timer      *time.Timer
	err        error
}

// paged returns the writer of a format that lines its rows up. newRenderer is called for each file.
func (r *Request) paged(encode RowEncoder, names []value.Value, flushDelay time.Duration, newRenderer func() renderer) *Writer {
	if !r.Live {
		flushDelay = 0
	}
	w := r.batches(encode.append)
	w.Wrap = func(out io.Writer) Sink {
		p := &pager{newRenderer: newRenderer, render: newRenderer(), names: encode.header(names), flushDelay: flushDelay, out: out}
		p.header.addRows(p.names)
		return p
	}
	return w
}

func (p *pager) Write(frames []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.page.addRows(frames)
	switch {
	case p.page.bytes() >= pageBytes:
		p.turnPage()
	case p.flushDelay > 0 && p.timer == nil:
		p.timer = time.AfterFunc(p.flushDelay, func() { _ = p.Flush() }) // the error stays for the next call
	}
	return len(frames), p.err
}

// Sectioned is a sink that can set groups of rows apart.
type Sectioned interface {
	// BeginSection ends the rows so far. The next ones, if there are any, get the title and a header of their own.
	BeginSection(title string) error
}

func (p *pager) BeginSection(title string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.page.ends) > 0 {
		p.turnPage()
	}
	p.title, p.render = title, p.newRenderer()
	p.header.reset()
	p.header.addRows(p.names)
	return p.err
}

func (p *pager) Close() error { return p.Flush() }

// Flush writes the rows that are waiting.
func (p *pager) Flush() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turnPage()
	return p.err
}

func (p *pager) turnPage() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	if p.title != "" && len(p.page.ends) == 0 {
		return
	}
	if p.err == nil {
		buffered := bufio.NewWriterSize(p.out, 64<<10)
		if p.title != "" && p.hasWritten {
			writeLine(buffered, nil)
		}
		if p.title != "" {
			writeLine(buffered, []byte("── "+p.title+" ──"))
		}
		p.title, p.hasWritten = "", true
		p.err = cmp.Or(p.render(buffered, &p.header, &p.page), buffered.Flush())
	}
	p.header.reset()
	p.page.reset()
}
