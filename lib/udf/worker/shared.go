package worker

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os/exec"
	"sync"
	"time"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
)

// frameHeader is the size of what precedes a shared worker's message: its length, and the number of its channel.
const frameHeader = 8

// Shared is one worker that serves many threads, for a language whose processes are dear. Each thread talks on a
// channel of its own. Values have the codes of exact.go, and an empty message closes a channel.
type Shared struct {
	process *process
	writing sync.Mutex

	mu       sync.Mutex
	channels map[uint32]*Channel
	opened   uint32
}

// StartShared starts a worker.
func StartShared(cmd *exec.Cmd) (*Shared, error) {
	w, err := startProcess(func() (*exec.Cmd, error) { return cmd, nil })
	if err != nil {
		return nil, err
	}
	stream.GrowPipe(w.requests)
	stream.GrowPipe(w.replies)
	s := &Shared{process: w, channels: map[uint32]*Channel{}}
	go s.deliver()
	return s, nil
}

// deliver passes each reply to its channel, until the worker ends.
func (s *Shared) deliver() {
	defer s.Kill()
	replies := bufio.NewReader(s.process.replies)
	var header [frameHeader]byte
	for {
		if _, err := io.ReadFull(replies, header[:]); err != nil {
			s.process.stop()
			return
		}
		s.mu.Lock()
		c := s.channels[binary.LittleEndian.Uint32(header[4:])]
		s.mu.Unlock()
		if c == nil {
			return
		}
		size := int(binary.LittleEndian.Uint32(header[:]))
		if cap(c.reply) < size {
			c.reply = make([]byte, size, size+size/4)
		}
		if _, err := io.ReadFull(replies, c.reply[:size]); err != nil {
			s.process.stop()
			return
		}
		c.arrived <- size
	}
}

// Kill ends the worker at once, and fails the requests in progress.
func (s *Shared) Kill() { s.process.kill() }

// sharedGrace is how long a shared worker has to run its exit handlers, which may flush what all its threads wrote.
const sharedGrace = 10 * time.Second

// Stop lets the worker run its exit handlers. It reports whether they hung, so that the worker had to be killed.
func (s *Shared) Stop() (hung bool) {
	closeAll(s.process.requests)
	timer := time.AfterFunc(sharedGrace, s.Kill)
	// A JVM's exit waits 300 ms for a thread that is blocked in a read, so the one that watches the lifeline is woken.
	wake := time.NewTicker(2 * time.Millisecond)
	defer wake.Stop()
	for {
		select {
		case <-s.process.ended:
			return !timer.Stop()
		case <-wake.C:
			_, _ = s.process.lifeline.Write([]byte{0}) // it fails only once the worker has gone
		}
	}
}

// HasEnded reports whether the worker is gone.
func (s *Shared) HasEnded() bool {
	select {
	case <-s.process.ended:
		return true
	default:
		return false
	}
}

// Channel carries one request at a time.
type Channel struct {
	worker  *Shared
	number  uint32
	reply   []byte
	arrived chan int // the size of the reply
}

// Open returns a new channel.
func (s *Shared) Open() *Channel {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opened++
	c := &Channel{worker: s, number: s.opened, arrived: make(chan int, 1)}
	s.channels[c.number] = c
	return c
}

// Close lets the worker forget the channel. No request may be in progress.
func (c *Channel) Close() {
	_ = c.write(make([]byte, frameHeader)) // a worker that has ended has forgotten it
	c.worker.mu.Lock()
	defer c.worker.mu.Unlock()
	delete(c.worker.channels, c.number)
}

func (c *Channel) write(frame []byte) error {
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-frameHeader))
	binary.LittleEndian.PutUint32(frame[4:], c.number)
	c.worker.writing.Lock()
	defer c.worker.writing.Unlock()
	_, err := c.worker.process.requests.Write(frame)
	return err
}

// Request is an action and its arguments. It can be used again after Start.
type Request struct {
	encoder encoder
	count   int
}

// Start empties the request, and names its action.
func (r *Request) Start(action string) {
	r.encoder = encoder{bytes: append(r.encoder.bytes[:0], make([]byte, frameHeader)...), exact: true}
	r.encoder.header(codeTuple, 0)
	r.count = 0
	r.Add(value.Chararray(action))
}

// Add appends an argument.
func (r *Request) Add(v value.Value) {
	r.encoder.value(v)
	r.count++
}

// Size returns the number of bytes so far.
func (r *Request) Size() int { return len(r.encoder.bytes) }

// Exception is what a worker says of a request that failed, such as the traceback of a user's code. The worker lives on.
type Exception string

func (e Exception) Error() string { return string(e) }

// EndedError is the error for a worker that ended before it replied.
type EndedError struct {
	// State is how it ended, such as "signal: killed". Status is its exit status, or -1.
	State  string
	Status int
}

func (e *EndedError) Error() string {
	return fmt.Sprintf("the worker ended without an answer (%s)", e.State)
}

// Exchange sends a request, and returns the results in the arena. With an Exception it returns those before it.
func (c *Channel) Exchange(arena *value.Arena, r *Request) ([]value.Value, error) {
	reply, err := c.ExchangeEncoded(r)
	if err != nil {
		return nil, err
	}
	return DecodeReply(arena, arena.Clone(value.View(reply)))
}

// ExchangeEncoded is Exchange for a reply that is decoded later. Its bytes last until the next request.
func (c *Channel) ExchangeEncoded(r *Request) ([]byte, error) {
	if r.Size() > math.MaxInt32-frameHeader {
		return nil, Exception("the arguments take more than 2 GB")
	}
	binary.LittleEndian.PutUint32(r.encoder.bytes[frameHeader+1:], uint32(r.count))
	w := c.worker.process
	if c.write(r.encoder.bytes) == nil {
		select {
		case size := <-c.arrived:
			return c.reply[:size], nil
		case <-w.ended:
		}
	}
	return nil, &EndedError{State: w.stop(), Status: w.cmd.ProcessState.ExitCode()}
}
