package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Random is a file that can be read at any offset, by several goroutines at once.
type Random interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Object is one version of a remote file. A read fails with ErrChanged once the server has another.
type Object interface {
	Random
	io.Reader
}

// ErrChanged is the error for a remote file that no longer has the version that was asked for.
var ErrChanged = errors.New("it changed on the server while it was in use")

// Versioned is a System whose Stat gives a file's Info.Version.
type Versioned interface {
	OpenVersion(path string, info *Info) (Object, error)
}

// VersionOf returns the Version of a file, or "" if it has none.
func VersionOf(info fs.FileInfo) string {
	if own, ok := info.(*Info); ok {
		return own.Version
	}
	return ""
}

// OpenVersion opens a file as an earlier Stat found it, perhaps in another process. It needs a Versioned System.
func OpenVersion(path string, info *Info) (Object, error) {
	if system, ok := systemOf(path).(Versioned); ok {
		return system.OpenVersion(path, info)
	}
	_, err := Stat(path) // which says so if the client is missing
	return nil, errors.Join(err, unsupported("open", path))
}

// AsRandom makes a Random of an open file that has not been read, and takes it over.
// One that can only be read in order is first copied to a temporary file.
func AsRandom(file io.ReadCloser) (Random, error) {
	if random, ok := file.(Random); ok {
		return random, nil
	}
	if handle, ok := file.(*os.File); ok {
		if info, err := handle.Stat(); err == nil && info.Mode().IsRegular() {
			return Section(handle, info.Size()), nil
		}
	}
	defer func() { _ = file.Close() }() // it was only read
	spool, err := os.CreateTemp(TempDir(), "pig-spool")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(spool.Name()) // the descriptor keeps it
	size, err := io.Copy(spool, file)
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return Section(spool, size), nil
}

// Section returns the first size bytes of a file, which it takes over.
func Section(file *os.File, size int64) Random {
	return struct {
		*io.SectionReader
		io.Closer
	}{io.NewSectionReader(file, 0, size), file}
}
