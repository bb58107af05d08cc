// Package process runs a command so that a signal to this process reaches every process the command started.
//
// The command stays in our process group. In a group of its own it could not read the terminal, and would
// escape both Ctrl-Z and a supervisor that kills the group. So its descendants are found and signalled one by one.
package process

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// Grace is how long a process has to end after a signal, before it is killed.
const Grace = 2 * time.Second

// headStart is how long bash has to act on a signal while its stages are held.
const headStart = 50 * time.Millisecond

// Interrupted is the error of a command that was stopped because this process got a signal.
type Interrupted struct{ Signal syscall.Signal }

func (i *Interrupted) Error() string { return "stopped by signal: " + i.Signal.String() }

// Run runs cmd to its end, or until SIGINT, SIGTERM or SIGHUP arrives.
// It closes our copies of the given files once cmd has its own.
func Run(cmd *exec.Cmd, handedOver ...*os.File) error {
	signals := Catch()
	return signals.ReleaseAfter(signals.Run(cmd, time.Time{}, handedOver...))
}

// Signals holds a signal for the next of several commands, so that one that arrives between two is not lost.
type Signals chan os.Signal

// Catch keeps SIGINT, SIGTERM and SIGHUP from ending this process, until Release.
func Catch() Signals {
	signals := notify()
	catchers.Store(signals, true)
	return signals
}

func notify() Signals {
	signals := make(Signals, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	return signals
}

// Release ends Catch.
func (signals Signals) Release() {
	signal.Stop(signals)
	catchers.Delete(signals)
}

// ReleaseAfter ends Catch after some work, and returns the work's error, or else a signal that would be lost.
func (signals Signals) ReleaseAfter(err error) error {
	signals.Release()
	return cmp.Or(err, signals.Pending())
}

// Pending returns Interrupted if a signal has come that no command has taken.
func (signals Signals) Pending() error {
	signal.Stop(notify()) // waits for a signal that is on its way: Ctrl-C reaches a command and us at once
	if len(signals) == 0 {
		return nil
	}
	return &Interrupted{(<-signals).(syscall.Signal)}
}

// RunScript is Run for bash with a script that cleans up on exit. It is killed if that outlasts patience.
func (signals Signals) RunScript(cmd *exec.Cmd, patience time.Duration) error {
	return signals.run(cmd, time.Time{}, nil, func(root int, s syscall.Signal, done <-chan struct{}) {
		// Bash may have the signal already, and a second one just as its EXIT trap begins would end it on the spot.
		held := freeze(root)[1:]
		send([]int{root}, syscall.SIGCONT)
		time.Sleep(headStart)
		held = append(held, freeze(root)[1:]...)
		// It gets SIGTERM, since it forgets a SIGINT if the command that it waits for goes on to succeed.
		send([]int{root}, syscall.SIGTERM)
		send(held, s)
		awaitEnd(root, held, patience, done)
	})
}

// Run is the package's Run, but also stops cmd at a deadline that is not zero, and then returns os.ErrDeadlineExceeded.
func (signals Signals) Run(cmd *exec.Cmd, deadline time.Time, handedOver ...*os.File) error {
	return signals.run(cmd, deadline, handedOver, stop)
}

// stopper signals root and its descendants, and returns when they have all gone. Done is closed when root has.
type stopper func(root int, s syscall.Signal, done <-chan struct{})

func (signals Signals) run(cmd *exec.Cmd, deadline time.Time, handedOver []*os.File, stop stopper) error {
	var late <-chan time.Time
	if !deadline.IsZero() {
		late = time.After(time.Until(deadline))
	}
	endWithUs(cmd)
	err := cmd.Start()
	for _, file := range handedOver {
		_ = file.Close() // we wrote nothing to it
	}
	if err != nil {
		return err
	}
	var result error
	done := make(chan struct{})
	go func() {
		result = cmd.Wait()
		close(done)
	}()

	select {
	case <-done:
		return cmp.Or(signals.Pending(), result)
	case <-late:
		stop(cmd.Process.Pid, syscall.SIGTERM, done)
		return os.ErrDeadlineExceeded
	case received := <-signals:
		stop(cmd.Process.Pid, received.(syscall.Signal), done)
		return &Interrupted{received.(syscall.Signal)}
	}
}

func stop(root int, s syscall.Signal, done <-chan struct{}) {
	tree := freeze(root)
	send(tree, s)
	awaitEnd(root, tree[1:], 5*Grace, done)
}

// awaitEnd resumes processes that have been signalled, and kills those that stay.
// Root is not killed at first, so that it can clean up after the others have ended.
func awaitEnd(root int, others []int, patience time.Duration, done <-chan struct{}) {
	// With a head start, bash is on its way out before its stages end, and does not report them as "Terminated".
	send([]int{root}, syscall.SIGCONT)
	time.Sleep(headStart)
	send(others, syscall.SIGCONT)

	for deadline := time.Now().Add(Grace); len(others) > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
		living := parents()
		others = slices.DeleteFunc(others, func(pid int) bool { _, alive := living[pid]; return !alive })
	}
	for _, pid := range others {
		send(freeze(pid), syscall.SIGKILL)
	}
	select {
	case <-done:
	case <-time.After(patience):
		send(freeze(root), syscall.SIGKILL)
		<-done
	}
}

// Descendants returns the living processes that come from root.
func Descendants(root int) []int {
	all, tree := parents(), []int{root}
	for i := 0; i < len(tree); i++ {
		for pid, parent := range all {
			if parent == tree[i] && !slices.Contains(tree, pid) {
				tree = append(tree, pid)
			}
		}
	}
	return tree[1:]
}

// freeze suspends root and its descendants, so that none can start another unseen, and returns them, root first.
func freeze(root int) []int {
	var tree []int
	for generation := []int{root}; len(generation) > 0; {
		send(generation, syscall.SIGSTOP)
		tree, generation = append(tree, generation...), nil
		for pid, parent := range parents() {
			if slices.Contains(tree, parent) && !slices.Contains(tree, pid) {
				generation = append(generation, pid)
			}
		}
	}
	return tree
}

func send(pids []int, s syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, s) // it may have ended meanwhile
	}
}

// EndBy ends this process by the signal that it was sent, which tells a calling shell to stop its loop too.
// If the process lives on, it returns the exit status that stands for the signal.
func EndBy(s syscall.Signal) int {
	reportBeforeEnd()
	signal.Reset(s)
	send([]int{os.Getpid()}, s)
	time.Sleep(time.Second) // another thread may be the one that takes it
	return 128 + int(s)
}

// EndQuietlyOnFaultSignals makes a SIGSEGV or the like that another process sends end this one with the
// status that stands for it, and not with a dump of its stacks. A fault of its own still gives that.
func EndQuietlyOnFaultSignals() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE)
	go func() { os.Exit(128 + int((<-signals).(syscall.Signal))) }()
}
