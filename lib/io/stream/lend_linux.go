package stream

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A write to a pipe copies its bytes to fresh pages, which costs more than most operators. vmsplice lends the pipe our own
// pages, but they must then stay as they are until they have been read. That time is known only if the reader copies what
// it takes, and does not splice it onwards. So a reader of ours holds a lock on the pipe, and pages are lent only to it.

// copyingReaderByte is the byte of a pipe that such a reader locks. Each byte after it stands for a field that is declined.
// The locks end with the reader's process.
const copyingReaderByte, firstFieldByte = 1, 2

// leastLoan is the least output that is worth lending.
const leastLoan = 32 << 10

// promise is a reader's lock. It says that the process holds at most relayBytes of the pipe that it has not yet copied.
type promise struct {
	pipe     *os.File
	declined *[]int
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
		for _, field := range *p.declined {
			p.lock(unix.F_RDLCK, firstFieldByte+field, 1)
		}
		p.lock(unix.F_RDLCK, copyingReaderByte, 1)
		p.expiry = time.AfterFunc(promiseLasts, func() { p.lock(unix.F_UNLCK, copyingReaderByte, 0) })
	}
}

// lock takes a length of 0 for all the bytes from start on.
func (p *promise) lock(kind int16, start, length int) {
	_ = unix.FcntlFlock(p.pipe.Fd(), unix.F_SETLK, &unix.Flock_t{Type: kind, Start: int64(start), Len: int64(length)}) // with no lock the writer copies all
}

// lockHolder returns the other process that has locked a byte, or 0.
func lockHolder(pipe *os.File, at int) int32 {
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: int64(at), Len: 1}
	// A lock that starts at the first byte is another program's, on the whole pipe.
	if unix.FcntlFlock(pipe.Fd(), unix.F_GETLK, &lock) != nil || lock.Type != unix.F_RDLCK || lock.Start < copyingReaderByte {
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
	// declined is set once the reader is known, for so many fields.
	declined atomic.Pointer[[]bool]
	fields   int
}

type loan struct {
	buffer []byte
	end    int64 // in the bytes written
}

// lenders keeps from the collector the loans that have not come back, since the pipe may hold them until after we have gone.
var lenders sync.Map

// LendTo returns a sink that passes a pool's output to a pipe without copying, where it can. plain writes to the same pipe.
// If the output is a typed stream, its encoder learns which fields are declined.
func LendTo(pipe *os.File, plain io.Writer, encoder *Encoder) io.Writer {
	l := &lender{plain: plain, pipe: pipe}
	if encoder != nil && encoder.Form == Typed {
		l.fields, encoder.Declined = len(encoder.Schema), &Declined{fields: &l.declined}
	}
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
	for len(rest) > 0 && (err == nil || errors.Is(err, unix.EINTR)) {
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
	reader := lockHolder(l.pipe, copyingReaderByte)
	if l.reader == 0 && reader > 0 {
		l.reader = reader
		declined := make([]bool, l.fields)
		for field := range declined {
			declined[field] = lockHolder(l.pipe, firstFieldByte+field) == reader
		}
		l.declined.Store(&declined)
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
