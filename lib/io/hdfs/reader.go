package hdfs

import (
	"errors"
	"io"
	"sync"

	"github.com/colinmarc/hdfs/v2"
)

// Open implements files.System.
func (s *System) Open(url string, offset int64) (opened io.ReadCloser, err error) {
	err = s.with("open", url, func(c *hdfs.Client, name string) error {
		file, err := c.Open(name)
		if err != nil {
			return err
		}
		info := file.Stat()
		if isErasureCoded(info) && !info.IsDir() {
			opened, err = openStriped(s.Target(url), offset, info.Size())
			return err
		}
		opened = &reader{system: s, path: url, file: file, left: info.Size() - offset}
		_, err = file.Seek(offset, io.SeekStart)
		return err
	})
	return opened, err
}

type reader struct {
	system *System
	path   string
	file   *hdfs.FileReader
	left   int64
	mu     sync.Mutex // of ReadAt
}

func (r *reader) Read(p []byte) (n int, _ error) {
	ended := false
	err := r.system.retry(func() (err error) {
		n, err = r.file.Read(p)
		r.left -= int64(n)
		ended = r.left <= 0 && errors.Is(err, io.EOF)
		if ended || n > 0 && mayPass(err) {
			return nil
		}
		return err
	})
	if ended {
		return n, io.EOF
	}
	return n, failure("read", r.path, err)
}

// ReadAt implements files.Random. The client's own moves the file's offset.
func (r *reader) ReadAt(p []byte, offset int64) (n int, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset >= r.Size() {
		return 0, io.EOF
	}
	err := r.system.retry(func() (err error) {
		n, err = r.file.ReadAt(p[:min(int64(len(p)), r.Size()-offset)], offset)
		return err
	})
	if err == nil && n < len(p) {
		return n, io.EOF
	}
	return n, failure("read", r.path, err)
}

// Size implements files.Random.
func (r *reader) Size() int64 { return r.file.Stat().Size() }

func (r *reader) Close() error { return failure("close", r.path, r.file.Close()) }
