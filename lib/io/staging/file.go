package staging

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/io/files"
)

// File is one file of a set. It holds no descriptor, so a set may have any number.
type File struct {
	path    string
	target  string // path, with its links followed
	current string // where the bytes go now
	// kept says that the file outlasts a failure, as its rows may be the only copy of a live stream.
	kept bool
	// upload is set in an object store, where there is no temporary file.
	upload *upload
}

// Add creates an empty temporary file for path. A device, a pipe or a descriptor cannot be replaced, and is written as it is.
func (s *Set) Add(path string) (*File, error) {
	store := files.Store(path)
	if store != nil {
		return s.addUpload(store, path)
	}
	if files.SchemeOf(path).IsWeb {
		return nil, fmt.Errorf("cannot write %s: %w", path, files.ErrReadOnly)
	}
	if !files.SchemeOf(path).HasDescriptors {
		return s.reserve(path, path), nil // the first Open makes it
	}
	old, err := os.Stat(path)
	if err == nil && (!old.Mode().IsRegular() || namesDescriptor(path)) {
		return &File{path: path, target: path, current: path}, nil
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		// The temporary file is private until it inherits the old file's access. A file that its owner may not write stays protected.
		mode = 0o400 | old.Mode().Perm()&0o200
	}
	f := s.reserve(path, followLinks(path))
	return f, f.failure(s.creating(func() error {
		file, err := os.OpenFile(f.current, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		return file.Close()
	}))
}

// namesDescriptor reports whether path is a link to a file that is open already, as after >>log.
func namesDescriptor(path string) bool {
	path = filepath.Clean(path)
	return slices.Contains([]string{"/dev/stdout", "/dev/stderr"}, path) ||
		slices.Contains([]string{"/dev/fd", "/proc/self/fd"}, filepath.Dir(path))
}

// IsSpecial reports whether the file is a device or a pipe, whose reader would take a Close for the end.
func (f *File) IsSpecial() bool {
	info, err := os.Stat(f.current)
	return err == nil && !info.Mode().IsRegular()
}

// Open opens the file for appending.
func (f *File) Open() (file io.WriteCloser, err error) {
	switch {
	case f.upload != nil:
		file = uploadWriter{f.upload}
	case !files.SchemeOf(f.current).HasDescriptors:
		file, err = files.Append(f.current, 0o666)
	default:
		file, err = os.OpenFile(f.current, os.O_WRONLY|os.O_APPEND, 0)
	}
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
	file io.WriteCloser
}

func (w writer) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	return n, w.failure(err)
}

func (w writer) Close() error { return w.failure(w.file.Close()) }

// failure puts the real path in place of the hidden one, in an error that is about the temporary file.
func (f *File) failure(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(cause.Path, f.current) {
		return fmt.Errorf("cannot write %s%s: %w", f.path, cause.Path[len(f.current):], cause.Err)
	}
	return err
}

func (f *File) rename() error {
	if f.current == f.target {
		return nil
	}
	if err := files.Rename(f.current, f.target); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, errors.Unwrap(err))
	}
	f.current = f.target
	return nil
}

// replaces reports whether another file has the temporary file's name.
func (f *File) replaces() bool {
	if f.current == f.target {
		return false
	}
	_, err := files.Lstat(f.target)
	return err == nil
}

// hiddenSibling returns .NAME.SUFFIX beside the target, which globs and LOAD pass over.
func (f *File) hiddenSibling(suffix string) string {
	return files.Join(files.Dir(f.target), "."+filepath.Base(f.target)+suffix)
}

// setAside moves the partial output to a name that no earlier failure has used, and returns it.
func (f *File) setAside() string {
	name := f.hiddenSibling(".partial")
	for n := 2; ; n++ {
		if _, err := files.Stat(name); err != nil {
			break
		}
		name = f.hiddenSibling(fmt.Sprint(".partial.", n))
	}
	// The first name may be too long.
	for _, name := range []string{name, hiddenBeside(f.target)} {
		if files.Rename(f.current, name) == nil {
			return name
		}
	}
	return f.current
}

// keepOld gives the file that is to be replaced a second name, and returns it, or "" if there is nothing to lose.
func (f *File) keepOld() (string, error) {
	if info, err := files.Stat(f.target); err != nil || info.Size() == 0 {
		return "", nil
	}
	name := f.hiddenSibling(".old")
	if !files.SchemeOf(name).HasLinks {
		return name, files.Rename(f.target, name)
	}
	_ = os.Remove(name) // if it stays, the link fails
	if os.Link(f.target, name) == nil {
		return name, nil
	}
	return name, os.Rename(f.target, name)
}
