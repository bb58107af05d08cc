package jvm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
)

// SideFile is a file that a function expects under a name in its working folder.
type SideFile struct {
	Name, Path string
	// IsLocal says that the path is on this machine, also where the script runs on a cluster.
	IsLocal bool
}

// sideFiles reads what getShipFiles and getCacheFiles give. Shipped jars are left out, as the class path has them.
func sideFiles(shipped, cached []string) (all []SideFile) {
	shipped = slices.DeleteFunc(shipped, func(path string) bool { return filepath.Ext(path) == ".jar" })
	for i, entry := range slices.Concat(shipped, cached) {
		path, name, _ := strings.Cut(entry, "#")
		all = append(all, SideFile{cmp.Or(name, filepath.Base(path)), path, i < len(shipped)})
	}
	return all
}

func (fs *functions) noteFiles(spec syntax.FuncSpec, wanted []SideFile) {
	if fs.files == nil {
		fs.files = map[string][]SideFile{}
	}
	fs.files[syntax.String(spec)] = wanted
}

// SideFiles returns the files of a function that has been checked.
func (g *Guest) SideFiles(spec syntax.FuncSpec) []SideFile {
	g.functions.mu.Lock()
	defer g.functions.mu.Unlock()
	return g.functions.files[syntax.String(spec)]
}

// NoteFiles keeps what a loader or storer has said that it ships and caches, for SideFiles.
func (g *Guest) NoteFiles(spec syntax.FuncSpec, shipped, cached []string) {
	g.functions.mu.Lock()
	defer g.functions.mu.Unlock()
	g.functions.noteFiles(spec, sideFiles(shipped, cached))
}

// LinkFiles puts those files in the working folder, until the JVM is stopped.
func (g *Guest) LinkFiles(spec syntax.FuncSpec) error {
	return g.functions.links.make(g.SideFiles(spec))
}

// ownLink is in the target of each link that we make, so that no link of the user's is ever removed.
const ownLink = "/././"

// links are symbolic links to side files in the working folder, as Pig's local mode makes them. Several stages may
// need the same link. Each holds a shared lock on the folder, and the last to end removes the links.
type links struct {
	mu     sync.Mutex
	folder *os.File
}

func (l *links) make(wanted []SideFile) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, file := range wanted {
		if err := l.link(file); err != nil {
			return fmt.Errorf("cannot link %s as %s: %w", file.Path, file.Name, err)
		}
	}
	return nil
}

func (l *links) link(file SideFile) (err error) {
	if l.folder == nil {
		l.folder, err = os.Open(".")
		if err != nil {
			return err
		}
		_ = syscall.Flock(int(l.folder.Fd()), syscall.LOCK_SH) // without locks, the first to end removes the links
	}
	if os.Getenv(taskVariable) != "" && exists(file.Name) {
		return nil // the cluster has brought it
	}
	if !files.SchemeOf(file.Path).ShellAccess {
		return errors.New("only a cluster's tasks get files from there")
	}
	path, err := filepath.Abs(location.Local(file.Path))
	if err != nil {
		return err
	}
	wanted, err := os.Stat(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	err = os.Symlink(filepath.Dir(path)+ownLink+filepath.Base(path), file.Name)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if present, err := os.Stat(file.Name); err != nil || !os.SameFile(present, wanted) {
		return errors.New("another file has that name")
	}
	return nil
}

// taskVariable is set in a cluster's tasks.
const taskVariable = "PIG_TASK"

func (l *links) remove() {
	l.mu.Lock()
	defer l.mu.Unlock()
	folder := l.folder
	if folder == nil {
		return
	}
	l.folder = nil
	defer func() { _ = folder.Close() }()                // it is only read
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_UN) // it is held, or there are no locks
	if errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return
	}
	names, _ := folder.Readdirnames(0) // a link that stays does no harm
	for _, name := range names {
		if target, _ := os.Readlink(name); strings.Contains(target, ownLink) {
			_ = os.Remove(name)
		}
	}
}
