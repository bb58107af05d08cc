package stream

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A write to a pipe copies its bytes to fresh pages, which costs more than most operators. vmsplice lends the pipe our own
// pages, but they must then stay as they are until they have been read. That time is known only if the reader copies what
// it takes, and does not splice it onwards. So a reader of ours holds a lock on the pipe, and pages are lent only to it.

// copyingReaderByte is the byte of a pipe that such a reader locks. The lock ends with its process.
const copyingReaderByte = 1

// leastLoan is the least output that is worth lending.
const leastLoan = 32 << 10

// promise is a reader's lock. It says that the process holds at most relayBytes of the pipe that it has not yet copied.
type promise struct {
	pipe *os.File
	// expiry ends it when the pipe is idle, since another program may be waiting to lock its whole output.
	expiry *time.Timer
}

const promiseLasts = time.Second

// renew makes the promise, or keeps it up, if one of our commands writes to the pipe.
func (p *promise) renew() {
	if p.expiry != nil && p.expiry.Stop() {
		p.expiry.Reset(promiseLasts)
		return
	}
	bits, mode, _ := markOf(int(p.pipe.Fd()))
	if mode&bits.running != 0 {
		p.lock(unix.F_RDLCK)
		p.expiry = time.AfterFunc(promiseLasts, func() { p.lock(unix.F_UNLCK) })
	}
}

func (p *promise) lock(kind int16) {
	_ = unix.FcntlFlock(p.pipe.Fd(), unix.F_SETLK, &unix.Flock_t{Type: kind, Start: copyingReaderByte, Len: 1}) // with no lock the writer copies
}

// copyingReader returns the process that has made the promise, or 0.
func copyingReader(pipe *os.File) int32 {
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: copyingReaderByte, Len: 1}
	if unix.FcntlFlock(pipe.Fd(), unix.F_GETLK, &lock) != nil || lock.Type == unix.F_UNLCK {
		return 0
	}
	return lock.Pid
}

// lender is a Swapper that lends its buffers to a pipe.
type lender struct {
	plain io.Writer
	pipe  *os.File
	// reader is the only process that is lent to.
	reader  int32
	written int64
	loans   []loan
}

type loan struct {
	buffer []byte
	end    int64 // in the bytes written
}

// lenders keeps from the collector the loans that have not come back, since the pipe may hold them until after we have gone.
var lenders sync.Map

// LendTo returns a sink that passes a pool's output to a pipe without copying, where it can. plain writes to the same pipe.
func LendTo(pipe *os.File, plain io.Writer) io.Writer {
	l := &lender{plain: plain, pipe: pipe}
	lenders.Store(l, nil)
	return l
}

func (l *lender) Write(p []byte) (int, error) {
	n, err := l.plain.Write(p)
	l.written += int64(n)
	return n, err
}

func (l *lender) Swap(full []byte) (empty []byte, err error) {
	if len(full) < max(leastLoan, cap(full)/4) || cap(full) > 4*relayBytes || !l.hasSameReader() {
		_, err = l.Write(full)
		return full[:0], err
	}
	rest := full
	for len(rest) > 0 && (err == nil || err == unix.EINTR) {
		pages := unix.Iovec{Base: &rest[0]}
		pages.SetLen(len(rest))
		var n int
		n, err = unix.Vmsplice(int(l.pipe.Fd()), []unix.Iovec{pages}, 0)
		rest, l.written = rest[max(n, 0):], l.written+int64(max(n, 0))
	}
	l.loans = append(l.loans, loan{full, l.written})
	if len(rest) > 0 { // a plain write succeeds, or says why not
		_, err = l.Write(rest)
	}
	return l.takeBack(cap(full)), err
}

func (l *lender) hasSameReader() bool {
	reader := copyingReader(l.pipe)
	if l.reader == 0 {
		l.reader = reader
	}
	return reader > 0 && reader == l.reader
}

// takeBack returns the oldest buffer if it has been read, and else a new one.
func (l *lender) takeBack(size int) []byte {
	unread, err := unix.IoctlGetInt(int(l.pipe.Fd()), unix.TIOCINQ)
	// The reader is checked after the count, so it was that reader which took the rest.
	if err != nil || l.loans[0].end > l.written-int64(unread)-relayBytes || !l.hasSameReader() {
		return make([]byte, 0, size)
	}
	oldest := l.loans[0].buffer
	l.loans = l.loans[1:]
	return oldest[:0]
}
