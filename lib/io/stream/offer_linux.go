package stream

import (
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A reader tells the writer of its pipe things by read locks on bytes of it, which end with the reader's process.
const (
	// copyingReaderByte is locked by a reader that pages may be lent to.
	copyingReaderByte = 1
	// Each byte from firstFieldByte on stands for a field that is declined.
	firstFieldByte = 2
	// An offer's lock starts at firstOfferByte plus its terms, and has its mark for a length.
	firstOfferByte = 1 << 32
)

// promise is some of a reader's locks.
type promise struct {
	pipe  *os.File
	locks []unix.Flock_t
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
		p.set(unix.F_RDLCK)
		p.expiry = time.AfterFunc(promiseLasts, func() { p.set(unix.F_UNLCK) })
	}
}

func (p *promise) set(kind int16) {
	for _, lock := range p.locks {
		lock.Type = kind
		_ = unix.FcntlFlock(p.pipe.Fd(), unix.F_SETLK, &lock) // with no lock the writer copies all its text
	}
}

// readerLock returns another process's promise that covers a byte. Its Pid is 0 if there is none.
func readerLock(pipe *os.File, at int64) unix.Flock_t {
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: at, Len: 1}
	// A lock that starts at the first byte is another program's, on the whole pipe.
	if unix.FcntlFlock(pipe.Fd(), unix.F_GETLK, &lock) != nil || lock.Type != unix.F_RDLCK || lock.Start < copyingReaderByte {
		return unix.Flock_t{}
	}
	return lock
}

// postOffer returns the function that makes the offer, and that keeps it up.
func postOffer(pipe *os.File, o *offer) (renew func()) {
	p := &promise{pipe: pipe}
	for field, isDeclined := range o.declined {
		if isDeclined {
			p.locks = append(p.locks, unix.Flock_t{Start: int64(firstFieldByte + field), Len: 1})
		}
	}
	p.locks = append(p.locks, unix.Flock_t{Start: firstOfferByte + int64(o.terms), Len: int64(o.mark)})
	return p.renew
}

// offerWatcher keeps a writer's view of its reader's offer up to date.
type offerWatcher struct {
	pipe    *os.File
	terms   uint32
	fields  int
	current atomic.Pointer[offer]
}

func watchOffer(pipe *os.File, e *Encoder) *offerWatcher {
	if e == nil || e.Form != Typed {
		return nil
	}
	w := &offerWatcher{pipe: pipe, terms: termsOf(e.Schema, e.Untyped), fields: offeredFields(e.Schema)}
	e.Offer = &Offer{current: &w.current}
	return w
}

// look does nothing for a nil watcher.
func (w *offerWatcher) look() {
	if w == nil {
		return
	}
	start := firstOfferByte + int64(w.terms)
	lock := readerLock(w.pipe, start)
	if lock.Start != start || lock.Len <= 0 {
		w.current.Store(nil)
		return
	}
	if known := w.current.Load(); known != nil && known.mark == uint64(lock.Len) {
		return
	}
	found := &offer{terms: w.terms, mark: uint64(lock.Len), declined: make([]bool, w.fields)}
	for field := range found.declined {
		declining := readerLock(w.pipe, int64(firstFieldByte+field))
		found.declined[field] = declining.Start > 0 && declining.Pid == lock.Pid
	}
	w.current.Store(found)
}
