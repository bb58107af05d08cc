package stream

import (
	"bytes"
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20
	// Small outputs and small writes are not worth a huge page.
	spliceAfter, leastSplice = 4 << 20, 16 << 10
)

// splicer hands a pipe the memory that holds the output, in place of having the kernel find a page
// for every 4 KiB and copy into it while the reader is locked out. That halves the cost of a pipe.
// A reader may pass those pages on, as pv does, so they are never written twice: each is dropped for a fresh one.
type splicer struct {
	file       *os.File
	written    int
	page, free []byte
	refused    bool
}

// PipeWriter returns a writer to f that is faster than f itself if that is a pipe. Writes must not overlap.
func PipeWriter(f *os.File) io.Writer { return &splicer{file: f} }

func (s *splicer) Write(data []byte) (int, error) {
	rest := data
	if s.written += len(data); s.written > spliceAfter && len(data) >= leastSplice {
		for len(rest) > 0 && !s.refused {
			rest = rest[s.splice(rest):]
		}
	}
	if len(rest) == 0 {
		return len(data), nil
	}
	n, err := s.file.Write(rest)
	return len(data) - len(rest) + n, err
}

// splice returns how much of data went into the pipe. Any failure leaves the rest, and the error, to plain writes.
func (s *splicer) splice(data []byte) (sent int) {
	if len(s.free) == 0 && !s.freshPage() {
		s.refused = true
		return 0
	}
	piece := s.free[:copy(s.free, data)]
	s.free = s.free[len(piece):]
	for sent < len(piece) && !s.refused {
		span := []unix.Iovec{{Base: &piece[sent]}}
		span[0].SetLen(len(piece) - sent)
		n, err := unix.Vmsplice(int(s.file.Fd()), span, 0)
		sent, s.refused = sent+max(n, 0), err != nil && err != unix.EINTR
	}
	return sent
}

func (s *splicer) freshPage() bool {
	if s.page != nil {
		s.free = s.page
		return unix.Madvise(s.page, unix.MADV_DONTNEED) == nil
	}
	// With small pages, fresh ones cost more than they save.
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	if err != nil || bytes.Contains(setting, []byte("[never]")) {
		return false
	}
	if info, err := s.file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return false
	}
	region, err := unix.Mmap(-1, 0, 2*hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return false
	}
	s.page = region[-uintptr(unsafe.Pointer(&region[0]))%hugePage:][:hugePage]
	s.free = s.page
	return unix.Madvise(s.page, unix.MADV_HUGEPAGE) == nil
}
