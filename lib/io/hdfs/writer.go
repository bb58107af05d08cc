package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"pigpipe/lib/io/files"
)

// writer outlasts a failover. The client can't repeat a call that failed between two blocks, so the writer
// has the name node close the file, and appends what is missing from a local copy of the last block.
type writer struct {
	system *System
	client *hdfs.Client
	path   string
	name   string // in its HDFS

	replication, blockSize int64
	mode                   fs.FileMode

	// file is nil after a failure.
	file *hdfs.FileWriter
	// copy holds the file's bytes from start to end. Those before are safe on the data nodes.
	copy       *os.File
	start, end int64
	err        error
}

// Append implements files.System.
func (s *System) Append(url string, _ fs.FileMode) (io.WriteCloser, error) {
	w := &writer{system: s, path: url}
	var existing fs.FileInfo
	striped := false
	err := s.change("open", url, func(c *hdfs.Client, name string) error {
		w.client, w.name = c, name
		info, err := c.Stat(name)
		if err == nil {
			existing = info
		} else if errors.Is(err, fs.ErrNotExist) {
			info, err = c.Stat(path.Dir(name))
		}
		if err != nil {
			return err
		}
		striped = isErasureCoded(info)
		return w.chooseLayout()
	})
	switch {
	case err != nil:
		return nil, err
	case striped && existing != nil:
		return nil, failure("open", url, errors.New("HDFS can't append to an erasure-coded file"))
	case striped:
		file, err := createStriped(s.Target(url), s.newFileSettings())
		return file, failure("open", url, err)
	}
	return w, failure("open", url, w.open(existing))
}

// chooseLayout takes the name node's defaults for what the settings leave open.
func (w *writer) chooseLayout() error {
	defaults, err := w.client.ServerDefaults()
	if err != nil {
		return err
	}
	var errs [3]error
	w.replication, errs[0] = w.system.size(replicationProperty, int64(defaults.Replication))
	w.blockSize, errs[1] = w.system.size(blockSizeProperty, defaults.BlockSize)
	w.mode, errs[2] = w.system.masked(0o666)
	return cmp.Or(errs[:]...)
}

func (w *writer) open(existing fs.FileInfo) (err error) {
	w.copy, err = os.CreateTemp(files.TempDir(), "pig-block")
	if err != nil {
		return err
	}
	_ = os.Remove(w.copy.Name()) // the descriptor keeps it
	if existing == nil {
		err = w.create()
	} else {
		w.start, w.end, w.blockSize = existing.Size(), existing.Size(), existing.(*hdfs.FileInfo).BlockSize()
		w.file, err = w.client.Append(w.name)
	}
	if mayPass(err) {
		err = w.system.retry(w.resume)
	}
	if err != nil {
		_ = w.copy.Close() // it is empty
	}
	return err
}

func (w *writer) create() (err error) {
	w.file, err = w.client.CreateFile(w.name, int(w.replication), w.blockSize, w.mode)
	return err
}

func (w *writer) Write(p []byte) (written int, _ error) {
	// The client is never given an empty slice: it would start a block, and one that stays empty is never complete.
	for written < len(p) && w.err == nil {
		n := int(min(int64(len(p)-written), w.blockSize-w.end%w.blockSize))
		w.err = w.writeInBlock(p[written : written+n])
		if w.err == nil {
			written += n
		}
	}
	return written, failure("write", w.path, w.err)
}

func (w *writer) writeInBlock(p []byte) error {
	offset := w.end
	if _, err := w.copy.WriteAt(p, offset-w.start); err != nil {
		return err
	}
	w.end += int64(len(p))
	_, err := w.file.Write(p)
	if mayPass(err) {
		err = w.system.retry(w.resume)
	}
	if err == nil && offset%w.blockSize == 0 && offset > w.start {
		// The client starts a block only when the data nodes have acknowledged the one before.
		w.start = offset
		_, err = w.copy.WriteAt(p, 0)
	}
	return err
}

// resume opens the file again after a failure, and writes what it lacks.
func (w *writer) resume() error {
	w.file = nil
	size, err := w.recoverSize()
	switch {
	case errors.Is(err, fs.ErrNotExist) && w.end == 0:
		return w.create()
	case err != nil:
		return err
	case size < w.start || size > w.end:
		return fmt.Errorf("after a failure the file has %d bytes, but %d were written", size, w.end)
	}
	w.file, err = w.client.Append(w.name)
	if err == nil {
		_, err = io.Copy(w.file, io.NewSectionReader(w.copy, size-w.start, w.end-size))
	}
	return err
}

// recoverSize has the name node close the file. Asking again too soon would start its work anew.
func (w *writer) recoverSize() (int64, error) {
	closed, err := w.client.RecoverLease(w.name)
	for pause := 4 * time.Second; err == nil && !closed && pause < time.Minute; pause *= 2 {
		time.Sleep(pause)
		closed, err = w.client.RecoverLease(w.name)
	}
	if err != nil || !closed {
		return 0, cmp.Or(err, errors.New("the name node could not recover the file after a failure"))
	}
	info, err := w.client.Stat(w.name)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (w *writer) Close() error {
	defer func() { _ = w.copy.Close() }() // it has no name
	if w.err != nil {
		return failure("close", w.path, w.err)
	}
	w.err = fs.ErrClosed
	return failure("close", w.path, w.system.retry(func() error {
		if w.file == nil {
			if err := w.resume(); err != nil {
				w.file = nil
				return err
			}
		}
		return w.complete()
	}))
}

// complete waits until the data nodes have reported the last block, as Hadoop's own client does.
func (w *writer) complete() error {
	err := w.file.Close()
	for pause := 5 * time.Millisecond; hdfs.IsErrReplicating(err) && pause < time.Minute; pause *= 2 {
		time.Sleep(pause)
		err = w.file.Close()
	}
	w.file = nil
	return err
}
