package worker

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"pigpipe/lib/engine/value"
)

// grace is how long a worker has to run its exit handlers before it is killed.
const grace = 2 * time.Second

// process is one worker. It leads a process group, so that what its functions start can be ended with it.
type process struct {
	cmd               *exec.Cmd
	requests, replies *os.File
	// The worker ends when the lifeline closes, as it does however this process dies. Only Shared.Stop writes to it.
	lifeline *os.File
	// ended is closed once the process has ended.
	ended chan struct{}
}

func startProcess(command func() (*exec.Cmd, error)) (*process, error) {
	cmd, err := command()
	if err != nil {
		return nil, err
	}
	var reading, writing [3]*os.File
	for i := 0; i < len(reading) && err == nil; i++ {
		reading[i], writing[i], err = os.Pipe()
	}
	w := &process{cmd: cmd, requests: writing[0], replies: reading[1], lifeline: writing[2], ended: make(chan struct{})}
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	w.cmd.Stderr = os.Stderr
	if w.cmd.Stdout == nil {
		w.cmd.Stdout = os.Stderr
	}
	w.cmd.ExtraFiles = []*os.File{reading[0], writing[1], reading[2]}
	defer closeAll(w.cmd.ExtraFiles...)
	if err == nil {
		err = w.cmd.Start()
	}
	if err != nil {
		closeAll(w.requests, w.replies, w.lifeline)
		return nil, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
	}
	go w.watch()
	return w, nil
}

// watch waits for the process to end, and then ends its children and any exchange in progress.
// The pipes alone would not tell, since a child may hold them open.
func (w *process) watch() {
	_ = w.cmd.Wait()                                      // the state tells of any failure
	_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL) // the group is mostly empty
	closeAll(w.requests, w.replies, w.lifeline)
	close(w.ended)
}

func (w *process) kill() {
	_ = w.cmd.Process.Kill() // it may have ended meanwhile
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close() // a pipe holds back no data, and may be closed twice
	}
}

// exchange sends a request, and returns the reply in the arena.
func (w *process) exchange(arena *value.Arena, request []byte) ([]byte, error) {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(request)))
	for _, part := range [][]byte{length, request} {
		if _, err := w.requests.Write(part); err != nil {
			return nil, err
		}
	}
	if _, err := io.ReadFull(w.replies, length); err != nil {
		return nil, err
	}
	reply := arena.Buffer(int(binary.LittleEndian.Uint32(length)))
	_, err := io.ReadFull(w.replies, reply)
	return reply, err
}

// stop ends the process, and returns how it ended.
func (w *process) stop() string {
	closeAll(w.requests)
	defer time.AfterFunc(grace, w.kill).Stop()
	<-w.ended
	return w.cmd.ProcessState.String()
}
