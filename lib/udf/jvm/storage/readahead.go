package storage

import (
	"cmp"
	"sync"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/udf/jvm"
	"pigpipe/lib/udf/worker"
)

const (
	splitService = "pigpipe.SplitReader"
	// batchBytes is where SplitReader.java ends a batch.
	batchBytes = 256 << 10
	// A split that waits for its turn may hold between so many batches.
	fewestAhead, mostAhead = 4, 1024
)

// readAhead has the JVM read several splits at once, and hands out their replies in order. So rows come as from
// one reader, and a split that is ahead waits only once its queue is full.
type readAhead struct {
	*reader
	// running has the splits that have been started and not used up, and started counts those so far.
	running []*split
	started int
	stopped chan struct{}
	buffers sync.Pool
}

type split struct {
	replies chan []byte
	// err is set before replies is closed.
	err error
}

func (r *reader) readAhead() *readAhead { return &readAhead{reader: r, stopped: make(chan struct{})} }

// next returns the next reply, or nil after the last or an error. Calls must not overlap.
func (a *readAhead) next() ([]byte, error) {
	for {
		for len(a.running) < a.options.Threads && a.started < a.splits {
			a.start()
		}
		if len(a.running) == 0 {
			return nil, nil
		}
		first := a.running[0]
		if reply, more := <-first.replies; more {
			return reply, nil
		}
		if first.err != nil {
			return nil, first.err
		}
		a.running = a.running[1:]
		stream.BytesRead.Add(max(a.size, 0) / int64(a.splits))
	}
}

func (a *readAhead) start() {
	room := fewestAhead
	if a.options.Threads > 1 {
		room = max(room, min(a.options.AheadBytes/a.options.Threads/batchBytes, mostAhead))
	}
	s, number := &split{replies: make(chan []byte, room)}, a.started
	a.running, a.started = append(a.running, s), a.started+1
	// Opening it here, and not in the goroutine, keeps a JVM from starting after the command has stopped the last.
	channel, err := a.guest.Open(splitService)
	go func() {
		defer close(s.replies)
		if err == nil {
			err = a.read(channel, number, s.replies)
		}
		s.err = err
	}()
}

func (a *readAhead) read(channel *jvm.Channel, number int, replies chan<- []byte) error {
	defer channel.Close()
	var request worker.Request
	request.Start("open")
	request.Add(value.Chararray(a.signature))
	request.Add(value.Long(int64(number)))
	for ; ; request.Start("next") {
		reply, err := channel.ExchangeEncoded(&request)
		if err != nil {
			return err
		}
		if !worker.HasResults(reply) {
			_, err := worker.DecodeReply(new(value.Arena), value.View(reply))
			return err
		}
		buffer, _ := a.buffers.Get().(*[]byte)
		select {
		case replies <- append(*cmp.Or(buffer, new([]byte)), reply...):
		case <-a.stopped:
			return nil
		}
	}
}

func (a *readAhead) recycle(reply []byte) { a.buffers.Put(new(reply[:0])) }

// stop makes the splits that are still being read end after their next batch.
func (a *readAhead) stop() { close(a.stopped) }
