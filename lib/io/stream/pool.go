// Package stream moves rows in and out of a command: files and pipes are cut into blocks,
// workers split and process the blocks side by side, and their output is written in block order.
package stream

import (
	"errors"
	"io"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"pigpipe/lib/engine/column"
)

// ErrEnough ends a run early without failing it. The task that returns it is the last to be written.
var ErrEnough = errors.New("no more input is needed")

// Worker is one of a pool's threads.
type Worker struct {
	*column.Context
	ID int
	// Out is the output of the task at hand. Append whole rows to it.
	Out []byte
	// KeepTurn makes InOrder hold its turn until the task ends, so that a task may call it again.
	KeepTurn bool
	// HasMoreBatches does likewise, for a reader that gives the task another batch after this one.
	HasMoreBatches bool

	run          *run
	task         int64
	counted      uint64
	block        []byte
	largestBlock int
	// wasOrdered says that the task has done something that must wait for earlier ones.
	wasOrdered bool
}

// Pool runs numbered tasks on its workers, and writes what they put out in task order.
type Pool struct {
	Workers []*Worker
	Sink    io.Writer
	// WorkingBytes is the memory that the workers may use together for the blocks that they read.
	// Output that waits for its turn may take nearly as much again.
	WorkingBytes int
	// AfterTask, if set, is called by each worker when it has done a task.
	AfterTask func(*Worker)

	tasks int64 // in earlier runs
	spare [][]byte
}

// Swapper is a sink that may keep the buffer that it is given, and return another.
type Swapper interface {
	Swap(full []byte) (empty []byte, err error)
}

// NewPool returns a pool of the given size that writes to sink.
func NewPool(threads int, strict bool, sink io.Writer) *Pool {
	p := &Pool{Sink: sink, WorkingBytes: UsualWorkingBytes}
	for id := range threads {
		w := &Worker{Context: &column.Context{Strict: strict}, ID: id}
		w.TakeTurn = w.takeTurn
		p.Workers = append(p.Workers, w)
	}
	return p
}

// Each runs tasks 0 to n-1.
func (p *Pool) Each(n int, task func(w *Worker, i int) error) error {
	next := 0
	return p.Run(func(w *Worker) (func() error, error) {
		i := next
		next++
		if i >= n {
			return nil, nil
		}
		return func() error { return task(w, i) }, nil
	})
}

// Run calls claim for one task after another, until it gives none. Calls to claim do not overlap, and may block.
// Of several errors, the earliest task's is returned, after the output of all tasks before it has been written.
func (p *Pool) Run(claim func(w *Worker) (task func() error, err error)) error {
	return p.run(len(p.Workers), claim)
}

// run is Run on so many workers, until the tasks say that more are affordable.
func (p *Pool) run(workers int, claim func(w *Worker) (task func() error, err error)) error {
	r := &run{pool: p, claim: claim, end: math.MaxInt64, queued: map[int64][]byte{}, lanes: map[any]*turn{}}
	r.changed.L = &r.mu
	r.affordable.Store(int64(workers))
	r.start(0)
	r.mu.Lock()
	defer r.mu.Unlock()
	// A worker that still waits for input which nobody needs is left behind.
	for r.written < r.end || r.busy > 0 {
		r.changed.Wait()
	}
	p.tasks += r.claimed
	if errors.Is(r.err, ErrEnough) {
		return nil
	}
	return r.err
}

type run struct {
	pool     *Pool
	claiming sync.Mutex
	claim    func(w *Worker) (func() error, error)
	// affordable is how many workers may have started.
	affordable atomic.Int64

	mu      sync.Mutex
	changed sync.Cond
	claimed int64
	end     int64 // tasks from this one on do not exist, or their output is dropped
	err     error
	busy    int

	written     int64 // the task whose output comes next
	writing     bool
	queued      map[int64][]byte
	queuedBytes int

	// turn is that of InOrder. ended is passed only by the end of a task, so a new lane starts from it.
	turn, ended turn
	lanes       map[any]*turn
}

func (r *run) start(id int) {
	w := r.pool.Workers[id]
	w.run = r
	go func() {
		// Each worker starts the next once it has work itself, so a small input wakes few threads.
		for started := id+1 == len(r.pool.Workers); ; {
			task := r.next(w)
			if task == nil {
				return
			}
			if !started && int64(id+1) < r.affordable.Load() {
				started = true
				r.start(id + 1)
			}
			err := task()
			failure := w.Err()
			if failure != nil {
				err = failure
			}
			if r.pool.AfterTask != nil {
				r.pool.AfterTask(w)
			}
			r.finish(w, err)
			runtime.Gosched() // with every core busy, a collection would wait for its worker, and slow all others meanwhile
		}
	}()
}

func (r *run) next(w *Worker) func() error {
	r.claiming.Lock()
	defer r.claiming.Unlock()
	r.mu.Lock()
	over := r.claimed >= r.end
	r.mu.Unlock()
	if over {
		return nil
	}
	task, err := r.claim(w)
	r.mu.Lock()
	defer r.mu.Unlock()
	if task == nil || err != nil || r.claimed >= r.end {
		r.stopAt(r.claimed, err)
		return nil
	}
	w.Release(column.Mark{})
	w.task, w.counted, w.wasOrdered = r.claimed, 0, false
	w.Position = uint64(r.pool.tasks+w.task) << rowBits
	r.claimed++
	r.busy++
	return task
}

func (r *run) stopAt(end int64, err error) {
	if end < r.end {
		r.end, r.err = end, err
	}
	r.changed.Broadcast()
}

// finish queues the task's output, so that the worker need not wait for earlier tasks, and writes what is due.
func (r *run) finish(w *Worker, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case errors.Is(err, ErrEnough) && w.task+1 == r.end:
		r.err = err // whatever kept the next task from starting no longer matters
	case errors.Is(err, ErrEnough):
		r.stopAt(w.task+1, err)
	case err != nil:
		r.stopAt(w.task, err)
	}
	r.passTurns(w.task)
	for w.task > r.written && w.task < r.end && r.queuedBytes+len(w.Out) > r.pool.backlog()*len(r.pool.Workers)/2 {
		r.changed.Wait()
	}
	r.queued[w.task] = nil
	if len(w.Out) > 0 {
		r.queued[w.task], w.Out = w.Out, nil
		r.queuedBytes += len(r.queued[w.task])
	}
	for out, due := r.queued[r.written]; due && !r.writing && r.written < r.end; out, due = r.queued[r.written] {
		delete(r.queued, r.written)
		if out != nil {
			empty := r.write(out)
			r.queuedBytes -= len(out)
			r.pool.spare = append(r.pool.spare, empty)
		}
		r.written++
		r.changed.Broadcast()
	}
	last := len(r.pool.spare) - 1
	if w.Out == nil && last >= 0 {
		w.Out, r.pool.spare = r.pool.spare[last], r.pool.spare[:last]
	}
	r.busy--
	r.changed.Broadcast()
}

// write returns a buffer for further output.
func (r *run) write(out []byte) (empty []byte) {
	r.writing = true
	r.mu.Unlock()
	var err error
	if sink, swaps := r.pool.Sink.(Swapper); swaps {
		empty, err = sink.Swap(out)
	} else {
		empty = out[:0]
		_, err = r.pool.Sink.Write(out)
	}
	r.mu.Lock()
	r.writing = false
	if err != nil {
		r.stopAt(r.written, err)
	}
	return empty
}

// FlushIfFull keeps a task with much output from holding all of it: past a limit, it waits for
// the earlier tasks and writes. It returns an error if the run has ended meanwhile.
func (w *Worker) FlushIfFull() error {
	if len(w.Out) < w.run.pool.backlog() {
		return w.Err()
	}
	return w.Flush()
}

// Flush waits for the earlier tasks, and writes the task's output so far.
func (w *Worker) Flush() error {
	r := w.run
	if err := w.Err(); err != nil || len(w.Out) == 0 {
		return err
	}
	w.AwaitEarlierTasks()
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.task < r.end {
		w.Out = r.write(w.Out)
	}
	w.Out = w.Out[:0]
	if w.task >= r.end {
		return errAbandoned
	}
	return nil
}

// AwaitEarlierTasks waits until they have ended and been written. It reports false if the run has ended before this task.
func (w *Worker) AwaitEarlierTasks() bool {
	w.wasOrdered = true
	r := w.run
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.written < w.task && w.task < r.end {
		r.changed.Wait()
	}
	return w.task < r.end
}

// errAbandoned unwinds a task whose output is no longer wanted. An earlier task holds the real cause.
var errAbandoned = errors.New("the run has ended")

// rowBits is the part of a position that counts rows within a task.
const rowBits = 32

// Positions returns the position of the first of the task's next n rows. Positions rise in input order.
func (w *Worker) Positions(n int) uint64 {
	w.counted += uint64(n)
	return w.Position + w.counted - uint64(n)
}

// InOrder runs step after every earlier task has run its own or ended, and before any later one.
func (w *Worker) InOrder(step func() error) error { return w.inTurn(&w.run.turn, step) }

func (w *Worker) inTurn(t *turn, step func() error) error {
	r := w.run
	w.await(t)
	r.mu.Lock()
	abandoned := w.task >= r.end
	r.mu.Unlock()
	if abandoned {
		return errAbandoned
	}
	err := step()
	if err == nil && !w.KeepTurn && !w.HasMoreBatches {
		r.mu.Lock()
		defer r.mu.Unlock()
		t.pass(w.task)
		r.changed.Broadcast()
	}
	return err
}

// RowCounter numbers the rows that a pool's tasks meet, from 0, in input order.
type RowCounter struct{ next int64 }

// Take returns the number of the first of the task's next n rows. It takes the task's turn, as InOrder does.
func (c *RowCounter) Take(w *Worker, n int) (first int64, err error) {
	err = w.InOrder(func() error {
		first, c.next = c.next, c.next+int64(n)
		return nil
	})
	return first, err
}

func (w *Worker) takeTurn() { w.await(&w.run.turn) }

func (w *Worker) await(t *turn) {
	w.wasOrdered = true
	r := w.run
	r.mu.Lock()
	defer r.mu.Unlock()
	for t.next < w.task {
		r.changed.Wait()
	}
}

func (r *run) passTurns(task int64) {
	r.turn.pass(task)
	r.ended.pass(task)
	for _, lane := range r.lanes {
		lane.pass(task)
	}
	r.changed.Broadcast()
}
