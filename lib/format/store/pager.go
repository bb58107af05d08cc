package store

import (
	"bufio"
	"io"
	"sync"
	"time"
)

const (
	pageBytes = 6 << 20
	// patience is how long a row from a pipe waits for others to line up with.
	patience = 60 * time.Millisecond
)

// pager gathers rows into pages, so that lining them up takes bounded memory and time.
type pager struct {
	paint painter
	live  bool

	mu           sync.Mutex
	out          *bufio.Writer
	header, page grid
	timer        *time.Timer
	err          error
}

func newPager(out io.Writer, paint painter, live bool) *pager {
	return &pager{paint: paint, live: live, out: bufio.NewWriterSize(out, 64<<10)}
}

func (p *pager) add(rows *grid) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.page.addRows(rows)
	switch {
	case p.page.bytes() >= pageBytes:
		p.turnPage()
	case p.live && p.timer == nil:
		p.timer = time.AfterFunc(patience, func() { _ = p.flush() }) // the error stays for the next call
	}
	return p.err
}

// flush writes the rows that are waiting.
func (p *pager) flush() error {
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
	if p.err == nil {
		p.err = p.paint(p.out, &p.header, &p.page)
	}
	if p.err == nil {
		p.err = p.out.Flush()
	}
	p.header.reset()
	p.page.reset()
}
