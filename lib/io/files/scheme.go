package files

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/base/secret"
)

// System is a file system. It is given whole paths, with their scheme, and its errors are *fs.PathError.
// A missing file is fs.ErrNotExist.
type System interface {
	Stat(path string) (fs.FileInfo, error)
	// List returns the entries of a folder in name order.
	List(path string) ([]fs.DirEntry, error)
	// Open reads a file from an offset on.
	Open(path string, offset int64) (io.ReadCloser, error)
	// Append writes at the end of a file, which it creates if it is missing.
	Append(path string, mode fs.FileMode) (io.WriteCloser, error)
	MkdirAll(path string, mode fs.FileMode) error
	// Rename commits a finished file or folder. It replaces a file, but never a folder that holds anything.
	Rename(from, to string) error
	RemoveAll(path string) error
}

// Scheme is a kind of path: its file system, and what callers may count on there.
type Scheme struct {
	// Name is what its paths have before the colon. It is empty for the local disk.
	Name string
	// Aliases are other names for the same files.
	Aliases []string
	// HasLinks says that a path may lead through symbolic links.
	HasLinks bool
	// HasDescriptors says that package os can open its files, to sync them, copy their access or hold them open.
	// A path may then also be a pipe or a device.
	HasDescriptors bool
	// ShellAccess says that bash and the system's commands can use its paths.
	ShellAccess bool
	// IsObjectStore says that the System is an ObjectStore: files are uploaded whole, and need no folders.
	IsObjectStore bool
	// IsWeb says that a path is the URL of one file that can only be read. It is no glob, and may have a query.
	IsWeb bool

	client *heavy.Part[func() (System, error)]
}

// schemes has the local disk first.
var schemes = []*Scheme{
	{HasLinks: true, HasDescriptors: true, ShellAccess: true, client: heavy.Builtin(func() (System, error) { return local{}, nil })},
	withHeavyClient(Scheme{Name: "hdfs"}),
	withHeavyClient(Scheme{Name: "viewfs"}),
	withHeavyClient(Scheme{Name: "s3", Aliases: []string{"s3a", "s3n"}, IsObjectStore: true}),
	withHeavyClient(Scheme{Name: "gs", IsObjectStore: true}),
	withHeavyClient(Scheme{Name: "http", IsWeb: true}),
	withHeavyClient(Scheme{Name: "https", IsWeb: true}),
}

// RemoteMark goes into the name of a local file that lists remote paths, so that a command that is given it has the clients.
const RemoteMark = ".remote-paths"

// withHeavyClient makes a row whose client only the full binary links.
func withHeavyClient(scheme Scheme) *Scheme {
	words := []string{scheme.Name + ":/", RemoteMark}
	for _, alias := range scheme.Aliases {
		words = append(words, alias+":/")
	}
	scheme.client = heavy.NewPart[func() (System, error)](scheme.Name+"://", words...)
	return &scheme
}

// Register gives a scheme its client, which is made at its first use. Call it only while packages are initialised.
func Register(name string, newClient func() (System, error)) {
	scheme := SchemeOf(name + ":/")
	if scheme.Name != name {
		panic("no scheme is named " + name)
	}
	scheme.client.Register(sync.OnceValues(newClient))
}

// SchemeOf returns the scheme that a path starts with, as in hdfs:/ or hdfs://, and else the local disk.
func SchemeOf(path string) *Scheme {
	name, _, found := strings.Cut(path, ":/")
	for _, scheme := range schemes[1:] {
		if found && (name == scheme.Name || slices.Contains(scheme.Aliases, name)) {
			return scheme
		}
	}
	return schemes[0]
}

// HasScheme reports whether a path starts with a scheme of the table, and so is absolute.
func HasScheme(path string) bool { return SchemeOf(path).Name != "" }

// CheckScheme refuses a URL whose scheme is neither in the table nor file, or that has keys in place of a bucket.
func CheckScheme(path string) error {
	name, _, isURL := strings.Cut(path, "://")
	if SchemeOf(path).IsObjectStore && secret.HasUser(path) {
		return fmt.Errorf("%s: %w", secret.MaskURL(path), ErrKeysInPath)
	}
	if !isURL || name == "file" || strings.Contains(name, "/") || HasScheme(path) {
		return nil
	}
	var known []string
	for _, scheme := range schemes[1:] {
		known = append(known, scheme.Name+"://")
	}
	return fmt.Errorf("%s: only local files and %s are supported, so copy the files here first", path, strings.Join(known, ", "))
}

func systemOf(path string) System {
	newClient, err := SchemeOf(path).client.Get()
	if err != nil {
		return Refusing{err}
	}
	client, err := newClient()
	if err != nil {
		return Refusing{err}
	}
	return client
}
