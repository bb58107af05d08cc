package pigfilter

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"pigpipe/lib/draft"
	"pigpipe/lib/stream"
)

const (
	// gatheredBytes is how much is gathered before it is written, since files are opened for each write.
	gatheredBytes = 8 << 20
	// liveDelay is how long a row from a pipe may wait to be seen in its file.
	liveDelay = 50 * time.Millisecond
)

// splitFiles are the outputs of pigsplit, of which there may be more than there are file descriptors.
type splitFiles struct {
	header string
	live   bool
	drafts *draft.Set

	mu       sync.Mutex
	byPath   map[string]*splitFile
	waiting  []*splitFile
	gathered int
	due      *time.Timer
	zipper   *gzip.Writer
	err      error
}

type splitFile struct {
	*draft.File
	zipped  bool
	waiting bool
	rows    []byte
	held    io.Closer // keeps a pipe open between writes
}

func newSplitFiles(header string, live bool) *splitFiles {
	return &splitFiles{header: header, live: live, drafts: draft.NewSet(), byPath: map[string]*splitFile{}}
}

func (s *splitFiles) add(path string, rows []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, exists := s.byPath[path]
	if !exists {
		var err error
		if f, err = s.create(path); err != nil {
			return err
		}
	}
	if !f.waiting && (!exists || len(rows) > 0) {
		s.waiting, f.waiting = append(s.waiting, f), true
	}
	f.rows = append(f.rows, rows...)
	if s.gathered += len(rows); s.gathered > gatheredBytes {
		s.write()
	}
	if s.live && s.due == nil && len(rows) > 0 {
		s.due = time.AfterFunc(liveDelay, func() { _ = s.publish() }) // the error sticks
	}
	return s.err
}

func (s *splitFiles) create(path string) (f *splitFile, err error) {
	f = &splitFile{zipped: filepath.Ext(path) == ".gz", rows: []byte(s.header)}
	if !f.zipped && stream.WithoutCompression(path) != path {
		return nil, fmt.Errorf("cannot write %s: pigsplit compresses only to .gz", path)
	}
	if err := s.drafts.MakeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if f.File, err = s.drafts.Add(path); err == nil && f.IsSpecial() {
		f.held, err = f.Open()
	}
	s.byPath[path] = f
	return f, err
}

func (s *splitFiles) write() {
	for _, f := range s.waiting {
		if s.err == nil {
			s.err = f.Append(func(w io.Writer) error { return s.writeRows(w, f) })
		}
		f.rows, f.waiting = nil, false
	}
	s.waiting, s.gathered = s.waiting[:0], 0
}

func (s *splitFiles) writeRows(w io.Writer, f *splitFile) error {
	if !f.zipped {
		_, err := w.Write(f.rows)
		return err
	}
	// Each write is a whole gzip stream, and a file may hold several.
	if s.zipper == nil {
		s.zipper = gzip.NewWriter(nil)
	}
	s.zipper.Reset(w)
	_, err := s.zipper.Write(f.rows)
	return cmp.Or(err, s.zipper.Close())
}

// publish writes what has been gathered, and lets the files be seen.
func (s *splitFiles) publish() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.due = nil
	if s.write(); s.err == nil {
		s.err = s.drafts.Publish()
	}
	return s.err
}

func (s *splitFiles) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = os.ErrClosed
	s.drafts.Close()
}
