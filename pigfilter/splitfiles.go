package pigfilter

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"pigpipe/lib/base/process"
	"pigpipe/lib/command"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/staging"
)

const (
	// gatheredBytes is how much is gathered before it is written, since files are opened for each write.
	gatheredBytes = 8 << 20
	// liveDelay is how long a row from a pipe may wait to be seen in its file.
	liveDelay = 50 * time.Millisecond
)

// splitFiles are the outputs of pigsplit, of which there may be more than there are file descriptors.
type splitFiles struct {
	call   *command.Call
	live   bool
	staged *staging.Set

	mu       sync.Mutex
	byPath   map[string]*splitFile
	waiting  []*splitFile
	gathered int
	due      *time.Timer
	packer   codec.Packer
	flowing  bool // rows have come from a pipe
	closed   bool
	err      error
}

type splitFile struct {
	*staging.File
	codec *codec.Codec
	// sink finishes the encoded rows, and writes them to rows, where they wait.
	sink    store.Sink
	rows    bytes.Buffer
	waiting bool
	held    io.Closer // keeps a pipe open between writes
	// drain is set while the sink is closed, which is when a typed format writes all its rows.
	drain func() error
}

func (f *splitFile) Write(p []byte) (int, error) {
	f.rows.Write(p)
	if f.drain != nil && f.rows.Len() > gatheredBytes {
		return len(p), f.drain()
	}
	return len(p), nil
}

func newSplitFiles(call *command.Call, live bool) *splitFiles {
	s := &splitFiles{call: call, live: live, byPath: map[string]*splitFile{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.staged = staging.NewSetWithSignalHandler(s.stop)
	return s
}

func (s *splitFiles) add(path string, writer *store.Writer, rows []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, exists := s.byPath[path]
	if !exists {
		var err error
		f, err = s.create(path, writer)
		if err != nil {
			return err
		}
	}
	if !f.waiting && (!exists || len(rows) > 0) {
		s.waiting, f.waiting = append(s.waiting, f), true
	}
	if _, err := f.sink.Write(rows); err != nil {
		return err
	}
	s.gathered += len(rows)
	if s.gathered > gatheredBytes {
		s.write()
	}
	if s.live && s.due == nil && len(rows) > 0 {
		s.due, s.flowing = time.AfterFunc(liveDelay, s.show), true
	}
	return s.err
}

func (s *splitFiles) create(path string, writer *store.Writer) (f *splitFile, err error) {
	f = &splitFile{codec: codec.Named(path)}
	f.sink, err = writer.Open(f)
	if err != nil {
		return nil, err
	}
	if err := s.staged.MakeFolder(files.Dir(path)); err != nil {
		return nil, err
	}
	f.File, err = s.staged.Add(path)
	if err == nil && f.IsSpecial() {
		f.held, err = f.Open()
	}
	s.byPath[path] = f
	return f, err
}

func (s *splitFiles) write() {
	for _, f := range s.waiting {
		if s.err == nil {
			s.err = f.sink.Flush()
		}
		if s.err == nil {
			s.err = s.appendRows(f)
		}
		f.rows, f.waiting = bytes.Buffer{}, false
	}
	s.waiting, s.gathered = s.waiting[:0], 0
}

func (s *splitFiles) appendRows(f *splitFile) error {
	defer f.rows.Reset()
	return f.Append(func(w io.Writer) error { return s.packer.Write(w, f.codec, f.rows.Bytes()) })
}

// endFiles adds what a format has after its last row.
func (s *splitFiles) endFiles() {
	for _, f := range s.byPath {
		s.err = cmp.Or(s.err, f.sink.Flush())
		f.drain = func() error { return s.appendRows(f) }
		s.err = cmp.Or(s.err, f.sink.Close())
		if !f.waiting && f.rows.Len() > 0 {
			s.waiting, f.waiting = append(s.waiting, f), true
		}
		s.gathered += f.rows.Len()
		if s.err == nil && s.gathered > gatheredBytes {
			s.write()
		}
	}
}

// show writes what has been gathered, and lets the files be seen. An error sticks.
func (s *splitFiles) show() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.due = nil
	if !s.closed {
		s.writeAnd(s.staged.Expose)
	}
}

func (s *splitFiles) publish() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endFiles()
	s.writeAnd(func() error { return s.call.Commit(s.staged) })
	return s.err
}

// stop answers a signal. That is how live input ends, so the rows so far are kept. They replace no file, though.
func (s *splitFiles) stop() {
	if !s.live {
		return
	}
	s.mu.Lock() // for good, so that no file ends in half a row
	if !s.flowing {
		return
	}
	if _, interrupted := errors.AsType[*process.Interrupted](s.err); interrupted {
		s.err = nil
	}
	s.endFiles()
	s.writeAnd(s.staged.Expose)
	if s.err != nil {
		return
	}
	if partial := s.staged.Interrupt(); len(partial) > 0 {
		s.call.Report("pigsplit: the input had not ended, so no file is replaced; the rows so far are in " + staging.Summary(partial))
	}
}

func (s *splitFiles) writeAnd(rename func() error) {
	s.write()
	if s.err == nil {
		s.err = rename()
	}
}

// close takes back what is not published, and adds to the run's error where the rows that were shown have gone.
func (s *splitFiles) close(err error) error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	partial := s.staged.Close()
	if len(partial) == 0 {
		return err
	}
	// The cause is not wrapped, because an earlier command's failure would then be passed over in silence.
	return fmt.Errorf("%s; the rows so far are in %s", err.Error(), staging.Summary(partial))
}
