// Package staging writes files under hidden names, and gives them their real names only when they are whole.
package staging

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"pigpipe/lib/base/process"
	"pigpipe/lib/io/files"
)

// handlerTimeout is how long a set's owner has to finish after a signal. It may be stuck on a pipe that nobody reads.
const handlerTimeout = 5 * time.Second

// Set is some files that appear together. If a signal ends the process first, their temporary files are removed.
type Set struct {
	mu      sync.Mutex
	pending []*File
	exposed int      // how many of them Expose has seen
	folders []string // made for the files, parents first
	uploads []*File  // the files in object stores, which are not among the pending
	// isEnding says that a signal has come. It stops the uploads' commits, unless they mustFinish.
	isEnding   atomic.Bool
	mustFinish bool

	signals process.Signals
	// unread gets the same signals, for Signalled to look at.
	unread process.Signals
	// noSignal is closed once it is certain that no signal has come.
	noSignal chan struct{}
}

// NewSet returns an empty set, which must be closed.
func NewSet() *Set { return NewSetWithSignalHandler(func() {}) }

// NewSetWithSignalHandler is NewSet for an owner that is called on a signal, and may still call Interrupt then.
func NewSetWithSignalHandler(onSignal func()) *Set {
	s := &Set{signals: process.Catch(), unread: process.Catch(), noSignal: make(chan struct{})}
	go func() {
		ending, came := <-s.signals
		if !came {
			close(s.noSignal)
			return
		}
		s.abortUploads()
		handled := make(chan struct{})
		go func() {
			onSignal()
			close(handled)
		}()
		select {
		case <-handled:
		case <-time.After(handlerTimeout):
		}
		s.mu.Lock() // never unlocked, so that nothing is added during the exit
		s.discard()
		process.EndBy(ending.(syscall.Signal))
	}()
	return s
}

// MakeFolder makes a folder and its parents. Those that are new go away again unless the set is committed.
func (s *Set) MakeFolder(path string) error {
	if files.SchemeOf(path).IsObjectStore {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	known := len(s.folders)
	for at := path; at != files.Dir(at); at = files.Dir(at) {
		if _, err := files.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.folders = slices.Insert(s.folders, known, at)
	}
	return files.MkdirAll(path, 0o777)
}

// reserve gives a temporary file its hidden name.
func (s *Set) reserve(path, target string) *File {
	f := &File{path: path, target: target, current: hiddenBeside(target)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, f)
	return f
}

func hiddenBeside(path string) string { return files.Join(files.Dir(path), files.HiddenName()) }

// creating runs create under the lock, so that nothing is created after the clean-up that follows a signal.
func (s *Set) creating(create func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return create()
}

// Expose moves each temporary file to its final name if nothing has that name, while it is still being appended to.
// The others stay hidden, since what they replace may yet be read as input. From now on, all but uploads are kept after a failure.
func (s *Set) Expose() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.exposed < len(s.pending); s.exposed++ {
		f := s.pending[s.exposed]
		if files.IsFolder(f.target) {
			return fmt.Errorf("cannot write %s: %w", f.path, syscall.EISDIR)
		}
		if !f.replaces() {
			if err := f.rename(); err != nil {
				return err
			}
		}
		f.kept = true
	}
	return nil
}

// Replaces returns the path of a file that Commit would replace, or "" if there is none.
func (s *Set) Replaces() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.pending, (*File).replaces)
	if i >= 0 {
		return s.pending[i].path
	}
	replacing := s.replacingUploads()
	if len(replacing) > 0 {
		return replacing[0].path
	}
	return ""
}

// KeepOld keeps each file that Commit would replace as .NAME.old, and returns those names.
func (s *Set) KeepOld() (kept []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range slices.Concat(s.pending, s.replacingUploads()) {
		if f.upload == nil && !f.replaces() {
			continue
		}
		name, err := f.keepOld()
		if err != nil {
			return nil, err
		}
		if name != "" {
			kept = append(kept, name)
		}
	}
	return kept, nil
}

// Signalled returns process.Interrupted, once, if a signal has come. Ctrl-C also ends the program that feeds us,
// which looks like the end of the input, or like a failure.
func (s *Set) Signalled() error { return s.unread.Pending() }

// Commit gives the temporary files their real names, replacing what was there.
func (s *Set) Commit() error {
	if err := s.finishUploads((*File).lookUp); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.pending {
		if f.current == f.target {
			continue
		}
		if err := prepareToReplace(f.current, f.target); err != nil {
			return f.failure(err)
		}
	}
	if err := s.Signalled(); err != nil {
		return err
	}
	if err := s.commitUploads(false); err != nil {
		return err
	}
	// Rename to unused names first: those renames are the ones that may fail, and they can be undone.
	for _, f := range s.pending {
		if f.replaces() {
			continue
		}
		if err := f.rename(); err != nil {
			return err
		}
	}
	if err := s.commitUploads(true); err != nil {
		return err
	}
	s.uploads = nil
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		if err := s.pending[0].rename(); err != nil {
			return err
		}
	}
	s.exposed, s.folders = 0, nil
	return nil
}

// Interrupt ends a set after Expose, when a signal has stopped its input. The files that could be exposed keep their names.
// It returns the hidden names that the others now have.
func (s *Set) Interrupt() (partial []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = slices.DeleteFunc(s.pending, func(f *File) bool { return f.current == f.target })
	return s.discard()
}

// Close undoes what has not been committed. It removes the temporary files, but those that have been through Expose
// may be the only copy of a live stream: it returns the hidden names that they now have.
func (s *Set) Close() (partial []string) {
	s.signals.Release()
	close(s.signals)
	<-s.noSignal
	s.unread.Release()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.discard()
}

func (s *Set) discard() (partial []string) {
	s.discardUploads()
	for _, f := range s.pending {
		if f.kept {
			partial = append(partial, f.setAside())
		} else {
			_ = files.RemoveAll(f.current) // the first failure is the one to report
		}
	}
	for _, folder := range slices.Backward(s.folders) {
		_ = files.Rmdir(folder) // one that is not empty stays
	}
	s.pending, s.exposed, s.folders = nil, 0, nil
	return partial
}

// Summary names the first of some paths for a message, and counts the rest.
func Summary(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s and %d more such", paths[0], len(paths)-1)
}
