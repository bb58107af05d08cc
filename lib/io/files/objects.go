package files

import (
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
)

// ObjectStore is a System in which each request takes long, and a folder is only a prefix of names.
type ObjectStore interface {
	// ListPrefix is List for the entries whose names start with prefix.
	ListPrefix(folder, prefix string) ([]fs.DirEntry, error)
	// ListTree returns the paths of the files at any depth below a folder, in the order of a walk.
	// It passes over the files and folders whose names skip accepts.
	ListTree(folder string, skip func(name string) bool) ([]string, error)
	// NewUpload makes no request yet.
	NewUpload(path string) (Upload, error)
}

// Upload is a file on its way to an ObjectStore. No one sees it before Commit. Abort may be called at any time.
type Upload interface {
	io.Writer
	// Pause says that no more may come for a while, so that many uploads can be open in little memory.
	Pause() error
	// Finish sends all that can be sent before Commit. No Write may follow.
	Finish() error
	// Commit makes the file appear. Unless replace is set, it fails with fs.ErrExist if the server has one of that name.
	Commit(replace bool) error
	// Abort takes back what has been sent, unless it has been committed.
	Abort() error
}

// Store returns the ObjectStore that has a path, or nil.
func Store(path string) ObjectStore {
	store, _ := systemOf(path).(ObjectStore)
	return store
}

// ErrKeysInPath is the error for s3://KEY:SECRET@BUCKET.
var ErrKeysInPath = errors.New("a path may not hold keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")

// TransferBytes is how much memory the process may fill with reads ahead, and again with uploads. 0 stands for a default.
var TransferBytes atomic.Int64

// epoch counts the calls of Forget.
var epoch atomic.Int64

// Forget makes the clients ask their servers again. Until then they keep what they have learnt of each file, which saves
// requests, and lets a command see one version of it.
func Forget() { epoch.Add(1) }

// Epoch returns a number that changes at each Forget.
func Epoch() int64 { return epoch.Load() }
