package files

import (
	"errors"
	"io"
	"io/fs"
)

// ErrReadOnly is the error for a change to a web URL.
var ErrReadOnly = errors.New("a web URL can only be read")

// Refusing is a System whose every operation fails with Err. One that can do only some of them embeds it.
type Refusing struct{ Err error }

func (r Refusing) refuse(op, path string) error { return &fs.PathError{Op: op, Path: path, Err: r.Err} }

// Stat implements System.
func (r Refusing) Stat(path string) (fs.FileInfo, error) { return nil, r.refuse("stat", path) }

// List implements System.
func (r Refusing) List(path string) ([]fs.DirEntry, error) { return nil, r.refuse("list", path) }

// Open implements System.
func (r Refusing) Open(path string, _ int64) (io.ReadCloser, error) {
	return nil, r.refuse("open", path)
}

// Append implements System.
func (r Refusing) Append(path string, _ fs.FileMode) (io.WriteCloser, error) {
	return nil, r.refuse("open", path)
}

// MkdirAll implements System.
func (r Refusing) MkdirAll(path string, _ fs.FileMode) error { return r.refuse("mkdir", path) }

// Rename implements System.
func (r Refusing) Rename(from, _ string) error { return r.refuse("rename", from) }

// RemoveAll implements System.
func (r Refusing) RemoveAll(path string) error { return r.refuse("remove", path) }
