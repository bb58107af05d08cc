package stream

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// GrowPipe asks for a pipe of 1 MiB, which halves the cost of a pipeline against the usual 64 KiB.
func GrowPipe(f *os.File) {
	// The error is ignored: the file may not be a pipe, and a pipe works at any size.
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETPIPE_SZ, 1<<20)
}

// A second pipe is worth making only after relayAfter bytes.
const relayAfter, relayBytes = 4 << 20, 512 << 10

// relay reads a busy pipe by moving its pages to a second one and copying them out of that.
// The kernel locks a pipe while it copies, so a plain read would keep the writer waiting all that time.
type relay struct {
	file    *os.File
	read    int
	ends    [2]int
	held    int // in the second pipe
	started bool
	refused bool
	promise promise
}

func pipeReader(f *os.File) io.Reader {
	return watchPipe(f, &relay{file: f, promise: promise{pipe: f, locks: []unix.Flock_t{{Start: copyingReaderByte, Len: 1}}}})
}

func (r *relay) Read(p []byte) (int, error) {
	if !r.started && r.read > relayAfter {
		r.started, r.refused = true, unix.Pipe2(r.ends[:], unix.O_CLOEXEC) != nil
		if !r.refused {
			_, err := unix.FcntlInt(uintptr(r.ends[0]), unix.F_SETPIPE_SZ, relayBytes)
			r.refused = err != nil
		}
	}
	if r.started && !r.refused && r.held == 0 {
		r.promise.renew()
		// Taking more than is asked for now wakes the writer seldom.
		n, err := unix.Splice(int(r.file.Fd()), nil, r.ends[1], nil, relayBytes, 0)
		r.held = max(int(n), 0)
		// The end, and any error, are left to a plain read.
		r.refused = n <= 0 && err != unix.EINTR
		if r.refused {
			_, _ = unix.Close(r.ends[0]), unix.Close(r.ends[1]) // closing a pipe cannot fail
		}
	}
	if r.held > 0 {
		n, err := unix.Read(r.ends[0], p[:min(len(p), r.held)])
		r.held -= max(n, 0)
		return max(n, 0), err
	}
	n, err := r.file.Read(p)
	r.read += n
	return n, err
}
