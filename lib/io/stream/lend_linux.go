package stream

import (
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A write to a pipe copies its bytes to fresh pages, which costs more than most operators. vmsplice lends the pipe our own
// pages, but they must then stay as they are until they have been read. That time is known only if the reader copies what
// it takes, and does not splice it onwards. So a reader of ours holds a lock on the pipe, and pages are lent only to it.
// The lock says that the process holds at most relayBytes of the pipe that it has not yet copied.

// leastLoan is the least output that is worth lending.
const leastLoan = 32 << 10

// lender is a Swapper that lends its buffers to a pipe.
type lender struct {
	plain io.Writer
	pipe  *os.File
	// reader is the only process that is lent to.
	reader  int32
	written int64
	loans   []loan
	offer   *offerWatcher
}

type loan struct {
	buffer []byte
	end    int64 // in the bytes written
}

// lenders keeps from the collector the loans that have not come back, since the pipe may hold them until after we have gone.
var lenders sync.Map

// LendTo returns a sink that passes a pool's output to a pipe without copying, where it can. plain writes to the same pipe.
// If the output is a typed stream, its encoder learns of the reader's offer.
func LendTo(pipe *os.File, plain io.Writer, encoder *Encoder) io.Writer {
	l := &lender{plain: plain, pipe: pipe, offer: watchOffer(pipe, encoder)}
	lenders.Store(l, nil)
	return l
}

func (l *lender) Write(p []byte) (int, error) {
	n, err := l.plain.Write(p)
	l.written += int64(n)
	return n, err
}

func (l *lender) Swap(full []byte) (empty []byte, err error) {
	defer l.offer.look()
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
	reader := readerLock(l.pipe, copyingReaderByte).Pid
	if l.reader == 0 && reader > 0 {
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
