package stream

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// MarksPipes says that a command can tell whether the writer of its pipe has succeeded.
const MarksPipes = true

// markBits says which bits of a pipe's mode hold the failure mark. Both ends see the mode, and it adds no byte to the stream.
type markBits struct {
	running     uint32 // a counter of the writers that have started and not ended, which wraps round
	last        uint32 // the latest writer has not succeeded
	failed      uint32 // some writer has failed, and said why
	blank       uint32 // and no marking writer has written, so any bytes are another program's
	confirmed   uint32 // some writer has succeeded
	unconfirmed uint32 // some writer passes on Unconfirmed
}

var (
	pipeBits = markBits{running: 0o017, unconfirmed: 0o020, blank: 0o040, last: 0o100, failed: 0o1000, confirmed: 0o4000}
	// A named pipe's permissions matter, and outlast the run. It gets only bits that grant nothing, and that success clears.
	fifoBits = markBits{running: 0o2000, last: 0o4000}
)

// addRunning adds n to the counter in mode.
func (b markBits) addRunning(mode uint32, n int) uint32 {
	one := b.running & -b.running
	return mode&^b.running | (mode+uint32(n)*one)&b.running
}

func (b markBits) started(mode uint32) uint32 { return b.addRunning(mode, 1) | b.last }

func (b markBits) ended(mode uint32, outcome Outcome, wrote bool) uint32 {
	if outcome == Killed || outcome >= Recovered && b.failed == 0 {
		return mode
	}
	mode = b.addRunning(mode, -1)
	switch outcome {
	case Failed:
		othersWrote := mode&b.confirmed != 0 || mode&(b.failed|b.blank) == b.failed
		if wrote || othersWrote {
			return mode&^b.blank | b.failed | b.last
		}
		return mode | b.blank | b.failed | b.last
	case Recovered:
		mode |= b.failed
	case Unconfirmed:
		mode |= b.unconfirmed
	}
	return mode&^b.last | b.confirmed
}

func (b markBits) outcome(mode uint32, gotBytes bool) Outcome {
	failed, last := mode&b.failed != 0, mode&b.last != 0
	replaced := mode&b.blank != 0 && gotBytes
	switch {
	case failed && last && !replaced:
		return Failed
	case mode&b.running != 0 || last && !failed:
		return Killed
	case failed:
		return Recovered
	case mode&b.unconfirmed != 0 || mode&b.confirmed == 0 && !gotBytes:
		return Unconfirmed
	}
	return Succeeded
}

// MarkRunning marks f, if it is a pipe, as cut short until markEnded is called. So a kill or a crash leaves the mark.
func MarkRunning(f *os.File) (markEnded func(outcome Outcome, wrote bool)) {
	fd := int(f.Fd())
	bits, _, isPipe := markOf(fd)
	// If the pipe is another user's, it can't be marked, and the reader takes us for any other program.
	if !isPipe || changeMode(fd, bits.started) != nil {
		return func(Outcome, bool) {}
	}
	return func(outcome Outcome, wrote bool) {
		_ = changeMode(fd, func(mode uint32) uint32 { return bits.ended(mode, outcome, wrote) }) // the mark then stays, which is safe
	}
}

// changeMode holds a lock meanwhile, since several processes may write one pipe.
func changeMode(fd int, change func(uint32) uint32) error {
	lock := func(kind int16) {
		for errors.Is(unix.FcntlFlock(uintptr(fd), unix.F_SETLKW, &unix.Flock_t{Type: kind, Len: copyingReaderByte}), unix.EINTR) {
			continue // any other failure leaves us without the lock, which a lone writer does not need
		}
	}
	lock(unix.F_WRLCK)
	defer lock(unix.F_UNLCK)
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return err
	}
	return unix.Fchmod(fd, change(info.Mode&^unix.S_IFMT))
}

// ReadMark adds to Upstream the outcome of a pipe whose writers have gone, though it has not been read to its end here.
func ReadMark(f *os.File) {
	if bits, mode, isPipe := markOf(int(f.Fd())); isPipe && hasNoWriter(f) {
		noteOutcome(bits.outcome(mode, true))
	}
}

// takeMark adds to Upstream the outcome of a pipe that has been read to its end.
func takeMark(f *os.File, gotBytes bool) {
	fd := int(f.Fd())
	bits, mode, isPipe := markOf(fd)
	if !isPipe {
		return
	}
	outcome := bits.outcome(mode, gotBytes)
	noteOutcome(outcome)
	if bits == fifoBits && outcome == Killed {
		_ = unix.Fchmod(fd, mode&^(bits.running|bits.last)) // if it stays, the next run is refused too
	}
}

// AwaitWriter gives a command that writes to the pipe a moment to end, unless more of its output is there to read.
func AwaitWriter(f *os.File) {
	const patience = 500 // milliseconds
	bits, mode, isPipe := markOf(int(f.Fd()))
	if isPipe && mode&bits.running != 0 {
		hangsUp(f, unix.POLLIN, patience)
	}
}

func hasNoWriter(pipe *os.File) bool { return hangsUp(pipe, 0, 0) }

// hangsUp waits for the wanted events or the last writer's end, and reports whether that has come.
func hangsUp(pipe *os.File, wanted int16, milliseconds int) bool {
	events := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: wanted}}
	for {
		if _, err := unix.Poll(events, milliseconds); !errors.Is(err, unix.EINTR) {
			return events[0].Revents&unix.POLLHUP != 0
		}
	}
}

func markOf(fd int) (bits markBits, mode uint32, isPipe bool) {
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFIFO {
		return bits, 0, false
	}
	bits = fifoBits
	var system unix.Statfs_t
	if unix.Fstatfs(fd, &system) == nil && system.Type == unix.PIPEFS_MAGIC {
		bits = pipeBits
	}
	return bits, info.Mode &^ unix.S_IFMT, true
}
