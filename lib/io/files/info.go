package files

import (
	"io/fs"
	"time"
)

// Info is the fs.FileInfo of a file that is not local. What a System does not know stays zero.
type Info struct {
	Base         string
	Bytes        int64
	Bits         fs.FileMode
	Modified     time.Time
	Owner, Group string
	Copies       int
	// Version tells these bytes from any others that the path has had, as an ETag does.
	Version string
	// InOrder says that to open it at an offset takes as long as to read that far.
	InOrder bool
}

// ReadsInOrder reports whether a file is better read whole than in ranges.
func ReadsInOrder(info fs.FileInfo) bool {
	own, ok := info.(*Info)
	return ok && own.InOrder
}

// Name returns the last part of the path.
func (i *Info) Name() string { return i.Base }

// Size returns the length in bytes.
func (i *Info) Size() int64 { return i.Bytes }

// Mode returns the type and permissions.
func (i *Info) Mode() fs.FileMode { return i.Bits }

// ModTime returns the time of the last change.
func (i *Info) ModTime() time.Time { return i.Modified }

// IsDir reports whether it is a folder.
func (i *Info) IsDir() bool { return i.Bits.IsDir() }

// Sys returns nil.
func (i *Info) Sys() any { return nil }
