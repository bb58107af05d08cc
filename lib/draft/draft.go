// Package draft writes files under hidden names, and gives them their real names only when they are whole.
package draft

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"pigpipe/lib/files"
	"pigpipe/lib/process"
)

// Set is some files that appear together. If a signal ends the process first, their drafts are removed.
type Set struct {
	mu      sync.Mutex
	pending []*File
	folders []string // made for the pending files, parents first
	signals process.Signals
}

// File is one file of a set. It holds no descriptor, so a set may have any number.
type File struct {
	path   string
	target string // path, with its links followed
	at     string // where the bytes go now
}

// NewSet returns an empty set, which must be closed.
func NewSet() *Set {
	s := &Set{signals: process.Catch()}
	go func() {
		if ending, came := <-s.signals; came {
			s.mu.Lock() // for good: nothing may be added now
			s.removeDrafts()
			process.EndBy(ending.(syscall.Signal))
		}
	}()
	return s
}

// MakeFolder makes a folder and its parents. Those that are new go away again unless the set is published.
func (s *Set) MakeFolder(path string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := len(s.folders)
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.folders = slices.Insert(s.folders, known, at)
	}
	return os.MkdirAll(path, 0o777)
}

// Add starts an empty draft of path. A device, a pipe or a descriptor cannot be replaced, and is written as it is.
func (s *Set) Add(path string) (*File, error) {
	f := &File{path: path, target: path, at: path}
	old, err := os.Stat(path)
	if err == nil && (!old.Mode().IsRegular() || namesDescriptor(path)) {
		return f, nil
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		f.target = resolved
	}
	f.at = filepath.Join(filepath.Dir(f.target), files.HiddenName())
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := os.OpenFile(f.at, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, f.failure(err)
	}
	s.pending = append(s.pending, f)
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	return f, f.failure(cmp.Or(err, file.Close()))
}

// namesDescriptor reports whether path is a link to a file that is open already, as after >>log.
func namesDescriptor(path string) bool {
	path = filepath.Clean(path)
	return slices.Contains([]string{"/dev/stdout", "/dev/stderr"}, path) ||
		slices.Contains([]string{"/dev/fd", "/proc/self/fd"}, filepath.Dir(path))
}

// IsSpecial reports whether the file is a device or a pipe, whose reader would take a Close for the end.
func (f *File) IsSpecial() bool {
	info, err := os.Stat(f.at)
	return err == nil && !info.Mode().IsRegular()
}

// Open opens the file for appending.
func (f *File) Open() (io.WriteCloser, error) {
	file, err := os.OpenFile(f.at, os.O_WRONLY|os.O_APPEND, 0)
	return writer{f, file}, f.failure(err)
}

// Append opens the file, lets write add to it, and closes it.
func (f *File) Append(write func(io.Writer) error) error {
	w, err := f.Open()
	if err != nil {
		return err
	}
	return cmp.Or(write(w), w.Close())
}

// writer names the file's real path in its errors.
type writer struct {
	*File
	file *os.File
}

func (w writer) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	return n, w.failure(err)
}

func (w writer) Close() error { return w.failure(w.file.Close()) }

func (f *File) failure(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", f.path, cause.Err)
	}
	return err
}

// Publish gives the drafts their real names, replacing what was there. The files can still be appended to.
func (s *Set) Publish() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		f := s.pending[0]
		if err := os.Rename(f.at, f.target); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.path, errors.Unwrap(err))
		}
		f.at = f.target
	}
	s.folders = nil
	return nil
}

// Close removes the drafts that have not been published.
func (s *Set) Close() {
	s.signals.Release()
	close(s.signals)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removeDrafts()
}

func (s *Set) removeDrafts() {
	for _, f := range s.pending {
		_ = files.RemoveAll(f.at) // the run has failed already
	}
	for _, folder := range slices.Backward(s.folders) {
		_ = os.Remove(folder) // one that is not empty stays
	}
	s.pending, s.folders = nil, nil
}

func replaceRemote(path string, write func(io.Writer) error) error {
	set := NewSet()
	defer set.Close()
	hidden := files.Join(files.Dir(path), files.HiddenName())
	set.mu.Lock()
	set.pending = append(set.pending, &File{at: hidden})
	set.mu.Unlock()
	return files.ReplaceThrough(hidden, path, 0o666, write)
}

// Replace lets write make a file that takes the place of path only if all goes well.
func Replace(path string, write func(io.Writer) error) error {
	if files.IsRemote(path) {
		return replaceRemote(path, write)
	}
	set := NewSet()
	defer set.Close()
	file, err := set.Add(path)
	if err != nil {
		return err
	}
	if err := file.Append(write); err != nil {
		return err
	}
	return set.Publish()
}
