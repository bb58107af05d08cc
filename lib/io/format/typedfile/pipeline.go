package typedfile

import (
	"cmp"
	"sync/atomic"

	"pigpipe/lib/engine/column"
)

// A task works beside others. Its commit runs alone, in the order in which the tasks were started.
type task func(ctx *column.Context) (commit func() error, err error)

// pipeline runs tasks as they come. The command's own pool can't, since it is the caller.
type pipeline struct {
	// idle has a context for each thread that has no task.
	idle chan *column.Context
	// last is closed when the latest task has ended.
	last    chan struct{}
	failure atomic.Pointer[error]
}

func newContexts(threads int) chan *column.Context {
	idle := make(chan *column.Context, threads)
	for range threads {
		idle <- new(column.Context)
	}
	return idle
}

// start waits for a thread, and not for the task. It returns the error of an earlier task.
func (p *pipeline) start(t task) error {
	if err := p.err(); err != nil {
		return err
	}
	ctx, previous, done := <-p.idle, p.last, make(chan struct{})
	p.last = done
	go func() {
		defer close(done)
		commit, err := t(ctx)
		err = cmp.Or(ctx.Err(), err)
		if previous != nil {
			<-previous
		}
		if err == nil && p.err() == nil {
			err = commit()
		}
		if err != nil {
			p.failure.CompareAndSwap(nil, &err)
		}
		ctx.Release(column.Mark{})
		p.idle <- ctx
	}()
	return nil
}

// wait returns the first error when all tasks have ended.
func (p *pipeline) wait() error {
	if p.last != nil {
		<-p.last
	}
	return p.err()
}

func (p *pipeline) err() error {
	failure := p.failure.Load()
	if failure == nil {
		return nil
	}
	return *failure
}
