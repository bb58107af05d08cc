package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pigpipe/lib/io/files"
)

const (
	// The first request is short, and no other is made until some of it has been read: many readers want only a header.
	smallChunk, largeChunk = 1 << 20, 8 << 20
	peekBytes              = 128 << 10
)

// chunkBytes returns the length of a request, so that at least four fit the budget.
func chunkBytes() int64 { return min(max(files.TransferBudget()/4, smallChunk), largeChunk) }

var (
	// fetching counts the bytes of all objects' chunks.
	fetching atomic.Int64
	// buffers has *[]byte of chunkBytes.
	buffers sync.Pool
	// kept has the content of small objects, by name.
	kept      Cache[[]byte]
	keptBytes atomic.Int64
)

// Getter requests some bytes of one version of an object. It retries the request, and the caller the body.
type Getter func(ctx context.Context, offset, length int64) (io.ReadCloser, error)

// Object is a files.Object that reads ahead, by several requests at once.
type Object struct {
	path string
	size int64
	// name is the path and the version.
	name string
	get  Getter

	ctx    context.Context
	cancel context.CancelFunc

	mu sync.Mutex
	// queue has the chunks from the reader's place up to requested.
	queue     []*chunk
	requested int64
	delivered int64
}

type chunk struct {
	buffer, unread []byte
	err            error
	done           chan struct{}
}

// NewObject makes no request yet. Read starts at offset.
func NewObject(path string, info *files.Info, offset int64, get Getter) *Object {
	o := &Object{path: path, size: info.Bytes, name: path + " " + info.Version, get: get, requested: offset}
	o.ctx, o.cancel = context.WithCancel(context.Background())
	return o
}

// Size implements files.Random.
func (o *Object) Size() int64 { return o.size }

func (o *Object) Read(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.readAhead()
	if len(o.queue) == 0 {
		return 0, io.EOF
	}
	c := o.queue[0]
	<-c.done
	if c.err != nil {
		return 0, c.err
	}
	n := copy(p, c.unread)
	c.unread, o.delivered = c.unread[n:], o.delivered+int64(n)
	if len(c.unread) == 0 {
		o.queue = o.queue[1:]
		c.release()
	}
	return n, nil
}

// readAhead always keeps one chunk on its way, and more while the budget lasts.
func (o *Object) readAhead() {
	for o.requested < o.size {
		length := min(chunkBytes(), o.size-o.requested)
		if o.delivered == 0 {
			length = min(length, smallChunk)
		}
		// The window grows with what has been read, so a reader that stops early has wasted little.
		isWanted := o.delivered >= peekBytes && int64(len(o.queue)) <= min(2+o.delivered/smallChunk, files.Requests)
		if len(o.queue) > 0 && (!isWanted || fetching.Load()+length > files.TransferBudget()) {
			return
		}
		c, offset := newChunk(length), o.requested
		o.queue, o.requested = append(o.queue, c), offset+length
		go func() {
			defer close(c.done)
			c.err = o.fillChunk(c.unread, offset)
		}()
	}
}

// fillChunk keeps the first small objects that are read, since a folder's headers are read before its rows.
func (o *Object) fillChunk(p []byte, offset int64) error {
	if int64(len(p)) != o.size || o.size > peekBytes {
		return o.fill(o.ctx, p, offset)
	}
	if content, found := kept.Get(o.name); found {
		copy(p, content)
		return nil
	}
	err := o.fill(o.ctx, p, 0)
	if err == nil && keptBytes.Add(o.size) <= files.TransferBudget()/2 {
		kept.Put(o.name, bytes.Clone(p))
	}
	return err
}

func newChunk(length int64) *chunk {
	c := &chunk{done: make(chan struct{})}
	if length == chunkBytes() {
		if used, ok := buffers.Get().(*[]byte); ok && int64(len(*used)) == length {
			c.buffer = *used
		}
	}
	if c.buffer == nil {
		c.buffer = make([]byte, length)
	}
	c.unread = c.buffer
	fetching.Add(length)
	return c
}

func (c *chunk) release() {
	fetching.Add(-int64(len(c.buffer)))
	if int64(len(c.buffer)) == chunkBytes() {
		buffers.Put(&c.buffer)
	}
}

// ReadAt fetches a long range in pieces, side by side.
func (o *Object) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: o.path, Err: fs.ErrInvalid}
	}
	n := int(max(min(int64(len(p)), o.size-offset), 0))
	group, ctx := errgroup.WithContext(o.ctx)
	group.SetLimit(files.Requests)
	for start := 0; start < n; start += largeChunk {
		group.Go(func() error { return o.fill(ctx, p[start:min(start+largeChunk, n)], offset+int64(start)) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// fill reads all of p. If a body breaks off, it asks for the rest.
func (o *Object) fill(ctx context.Context, p []byte, offset int64) error {
	for attempt := 1; ; attempt++ {
		body, err := o.get(ctx, offset, int64(len(p)))
		if err != nil {
			return &fs.PathError{Op: "read", Path: o.path, Err: err}
		}
		n, err := io.ReadFull(body, p)
		_ = body.Close() // it was only read
		if err == nil {
			return nil
		}
		if !AwaitRetry(ctx, attempt, err, nil) {
			return &fs.PathError{Op: "read", Path: o.path, Err: Cause(err)}
		}
		p, offset = p[n:], offset+int64(n)
	}
}

// Close stops the requests. A Read that is waiting fails.
func (o *Object) Close() error {
	o.cancel()
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range o.queue {
		<-c.done
		c.release()
	}
	o.queue = nil
	return nil
}

// Range returns the value of a Range header.
func Range(offset, length int64) string { return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1) }

// ParseRange returns where a Content-Range header says that a body starts, and the length of the whole object.
func ParseRange(contentRange string) (offset, size int64, ok bool) {
	var last int64
	_, err := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &offset, &last, &size)
	return offset, size, err == nil && offset <= last && last < size
}

// CheckRange refuses a body that does not start at offset in an object of the given size.
func CheckRange(contentRange string, contentLength, offset, size int64) error {
	start, whole, ok := ParseRange(contentRange)
	if contentRange == "" {
		start, whole, ok = 0, contentLength, contentLength >= 0
	}
	switch {
	case ok && whole != size:
		return files.ErrChanged
	case !ok || start != offset:
		return fmt.Errorf("the server did not send the bytes from %d on, which were asked for", offset)
	}
	return nil
}
