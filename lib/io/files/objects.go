package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// ObjectStore is a System in which each request takes long, and a folder is only a prefix of names.
type ObjectStore interface {
	// ListPrefix is List for the entries whose names start with prefix.
	ListPrefix(folder, prefix string) ([]fs.DirEntry, error)
	// ListTree returns the paths of the files at any depth below a folder, in the order of a walk.
	// It passes over the files and folders whose names skip accepts.
	ListTree(folder string, skip func(name string) bool) ([]string, error)
	// Remove deletes one object, if it exists.
	Remove(path string) error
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
	if !SchemeOf(path).IsObjectStore {
		return nil
	}
	store, _ := systemOf(path).(ObjectStore)
	return store
}

// SuccessName is that of the empty file which says that a STORE's folder is whole.
const SuccessName = "_SUCCESS"

// Requests is how many small requests are worth making at once.
const Requests = 16

// SideBySide calls request for several items at once. After an error it starts no more, and returns that.
func SideBySide[T any](items []T, request func(T) error) error {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(Requests)
	for i := 0; i < len(items) && ctx.Err() == nil; i++ {
		group.Go(func() error { return request(items[i]) })
	}
	return group.Wait()
}

// ErrKeysInPath is the error for s3://KEY:SECRET@BUCKET.
var ErrKeysInPath = errors.New("a path may not hold keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")

var transferBudget atomic.Int64

// SetTransferBudget sets what TransferBudget returns.
func SetTransferBudget(bytes int64) { transferBudget.Store(bytes) }

// TransferBudget returns how much memory the process may fill with reads ahead, and again with uploads.
func TransferBudget() int64 { return cmp.Or(transferBudget.Load(), DefaultTransferBudget) }

// DefaultTransferBudget is enough for four large requests at once.
const DefaultTransferBudget = 32 << 20

// epoch counts the calls of Forget.
var epoch atomic.Int64

// Forget makes the clients ask their servers again. Until then they keep what they have learnt of each file, which saves
// requests, and lets a command see one version of it.
func Forget() { epoch.Add(1) }

// Epoch returns a number that changes at each Forget.
func Epoch() int64 { return epoch.Load() }
