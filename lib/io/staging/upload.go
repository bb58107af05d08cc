package staging

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"syscall"

	"pigpipe/lib/io/files"
)

// An object store can't rename. A file for one is an upload, which no one sees until it is committed.

// upload is the state of a File in an object store.
type upload struct {
	files.Upload
	// isKnown says that exists has been looked up.
	isKnown, exists bool
	// mustBeNew makes the commit fail if the object exists by then.
	mustBeNew   bool
	isCommitted bool
}

// uploadWriter is a File's writer. Closing it commits nothing.
type uploadWriter struct{ files.Upload }

func (w uploadWriter) Close() error { return w.Pause() }

func (s *Set) addUpload(store files.ObjectStore, path string) (*File, error) {
	f := &File{path: path, target: path, current: path}
	started, err := store.NewUpload(path)
	if err != nil {
		return nil, f.failure(err)
	}
	f.upload = &upload{Upload: started}
	s.mu.Lock()
	s.uploads = append(s.uploads, f)
	isFirst := len(s.uploads) == 1
	s.mu.Unlock()
	if isFirst { // a wrong bucket or endpoint shows before the work is done
		err = f.lookUp()
	}
	return f, err
}

// lookUp finds out whether an upload would replace an object. Keys that may only write are not told, so then it may.
func (f *File) lookUp() error {
	if f.upload.isKnown {
		return nil
	}
	info, err := files.Stat(f.path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("cannot write %s: %w", f.path, syscall.EISDIR)
	case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
		return f.failure(err)
	}
	f.upload.isKnown, f.upload.exists = true, !errors.Is(err, fs.ErrNotExist)
	return nil
}

// replacingUploads returns those that would or might replace an object.
func (s *Set) replacingUploads() []*File {
	_ = files.SideBySide(s.uploads, (*File).lookUp) // the commit reports it
	return slices.DeleteFunc(slices.Clone(s.uploads), func(f *File) bool { return f.upload.isKnown && !f.upload.exists })
}

// finishUploads sends all that can be sent with nothing showing yet. It holds no lock, so that a signal can cut it short.
func (s *Set) finishUploads(check func(*File) error) error {
	s.mu.Lock()
	uploads := s.uploads
	s.mu.Unlock()
	return files.SideBySide(uploads, func(f *File) error {
		if err := check(f); err != nil {
			return err
		}
		return f.failure(f.upload.Finish())
	})
}

// commitUploads commits those that replace an object, or the others.
func (s *Set) commitUploads(replacing bool) error {
	return files.SideBySide(s.uploads, func(f *File) error {
		if f.upload.exists != replacing {
			return nil
		}
		if !replacing && !s.mustFinish && s.isEnding.Load() {
			return errEnding
		}
		err := f.upload.Commit(!f.upload.mustBeNew)
		f.upload.isCommitted = err == nil
		return f.failure(err)
	})
}

var errEnding = errors.New("a signal has stopped the uploads")

// abortUploads answers a signal, ahead of the set's owner, which may be waiting for a server.
func (s *Set) abortUploads() {
	s.isEnding.Store(true)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discardUploads()
}

// discardUploads leaves no open upload, and no object that was not there before. It reports whether it could.
func (s *Set) discardUploads() bool {
	var failed atomic.Bool
	_ = files.SideBySide(s.uploads, func(f *File) error {
		err := f.upload.Abort()
		if f.upload.isCommitted && !f.upload.exists {
			err = files.Store(f.path).Remove(f.path)
		}
		if err != nil { // no one else may live to say so
			failed.Store(true)
			_, _ = fmt.Fprintf(os.Stderr, "warning: an unfinished output is left on the server: %v\n", err)
		}
		return nil
	})
	s.uploads = nil
	return !failed.Load()
}

// uploadTree adds an upload for a file, or for each one below a folder.
func (s *Set) uploadTree(from, to string) error {
	if files.IsFolder(from) {
		return eachChild(from, to, s.uploadTree)
	}
	file, err := s.Add(to)
	if err != nil {
		return err
	}
	return file.Append(func(w io.Writer) error {
		return files.CopyTo(w, from)
	})
}

// Publish uploads the finished local file or folder of a STORE to an object store. A folder gets _SUCCESS last.
// Without replace, it fails with fs.ErrExist if the path exists. With it, the old objects go only after the new ones have come.
func Publish(finished, path string, replace bool) error {
	s := NewSet()
	defer s.Close()
	if err := s.uploadTree(finished, path); err != nil {
		return err
	}
	if err := s.finishUploads(func(*File) error { return nil }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.Signalled(); err != nil {
		return err
	}
	if !files.IsFolder(finished) {
		s.uploads[0].upload.exists, s.uploads[0].upload.mustBeNew = replace, !replace
		return s.commitSingle()
	}
	old, err := existingObjects(path)
	switch {
	case err != nil:
		return err
	case old != nil && !replace:
		return &fs.PathError{Op: "write", Path: path, Err: fs.ErrExist}
	}
	for _, f := range s.uploads {
		f.upload.exists, f.upload.mustBeNew = old[f.path], !old[f.path]
		delete(old, f.path)
	}
	return s.commitFolder(old, files.Join(path, files.SuccessName))
}

func (s *Set) commitSingle() error {
	if err := s.commitUploads(s.uploads[0].upload.exists); err != nil {
		return err
	}
	s.uploads = nil
	return nil
}

// existingObjects returns the set of those at or below a path. It is nil if there is not even an empty folder.
func existingObjects(path string) (map[string]bool, error) {
	files.Forget()
	info, err := files.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return map[string]bool{path: true}, nil
	}
	paths, err := files.Store(path).ListTree(path, func(string) bool { return false })
	existing := map[string]bool{}
	for _, path := range paths {
		existing[path] = true
	}
	return existing, err
}

// commitFolder commits the uploads, removes the stale objects, and writes the mark of success.
func (s *Set) commitFolder(stale map[string]bool, success string) error {
	store, wasWhole := files.Store(success), stale[success]
	s.mustFinish = len(stale) > 0 || slices.ContainsFunc(s.uploads, func(f *File) bool { return f.upload.exists })
	if wasWhole { // while old and new objects are mixed, the folder must not look whole
		if err := store.Remove(success); err != nil {
			return err
		}
		delete(stale, success)
	}
	err := s.commitUploads(false)
	if err == nil {
		err = s.commitUploads(true)
	}
	if err != nil {
		isMixed := slices.ContainsFunc(s.uploads, func(f *File) bool { return f.upload.isCommitted && f.upload.exists })
		if s.discardUploads() && wasWhole && !isMixed {
			_ = writeEmpty(success) // the old output is as it was, and the first failure is the one to report
		}
		return err
	}
	if s.mustFinish {
		s.uploads = nil // they stay, since they may be the only copy
	}
	if err := files.SideBySide(slices.Collect(maps.Keys(stale)), store.Remove); err != nil {
		return err
	}
	if err := writeEmpty(success); err != nil {
		return err
	}
	s.uploads = nil
	return nil
}

func writeEmpty(path string) error {
	empty, err := files.Store(path).NewUpload(path)
	if err == nil {
		err = empty.Commit(true)
	}
	return (&File{path: path, current: path}).failure(err)
}
