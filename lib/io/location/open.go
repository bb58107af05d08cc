package location

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"pigpipe/lib/io/files"
)

// pinned has the *entry of each path that Files has taken from a snapshot.
var pinned sync.Map

// pin returns the paths under which Open gives the snapshot's bytes. They keep their names, for messages and -tagPath.
func (s *snapshot) pin() (paths []string) {
	for _, e := range s.entries {
		path := e.path
		for {
			other, _ := pinned.LoadOrStore(path, e)
			if *other.(*entry) == *e {
				break
			}
			// Another snapshot has this file, so this one needs a different path to it.
			folder, name := filepath.Split(path)
			path = folder + "./" + name
		}
		paths = append(paths, path)
	}
	return paths
}

// Stat is files.Stat for a path that Files gave.
func Stat(path string) (fs.FileInfo, error) {
	found, isPinned := pinned.Load(path)
	if !isPinned {
		return files.Stat(path)
	}
	e := found.(*entry)
	switch {
	case e.version != "":
		return e.info(), nil
	case e.isRemote():
		return files.Stat(path)
	}
	file, err := e.find()
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	return info, errors.Join(err, file.Close())
}

// Open is files.Open for a path that Files gave. A file that a snapshot has not copied comes as a *Prefix.
func Open(path string) (io.ReadCloser, error) {
	found, isPinned := pinned.Load(path)
	if !isPinned {
		return files.Open(path, 0)
	}
	e := found.(*entry)
	switch {
	case e.version != "":
		return files.OpenVersion(e.path, e.info())
	case e.isRemote():
		return e.openByPath()
	}
	file, err := e.find()
	if err != nil {
		return nil, err
	}
	if e.copied != "" {
		return file, nil
	}
	// Other commands may share the descriptor, and with it the offset.
	return &Prefix{File: file, Size: e.size, Closer: file, source: io.NewSectionReader(file, 0, e.size)}, nil
}

// OpenAt is Open for a reader that needs any offset. On S3 or the web, each ReadAt is a request.
func OpenAt(path string) (files.Random, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	if prefix, ok := file.(*Prefix); ok && prefix.File != nil {
		return files.Section(prefix.File, prefix.Size), nil
	}
	return files.AsRandom(file)
}

func (e *entry) isRemote() bool { return e.copied == "" && !files.SchemeOf(e.path).HasDescriptors }

func (e *entry) info() *files.Info {
	return &files.Info{Base: filepath.Base(e.path), Bytes: e.size, Modified: time.Unix(0, e.modified), Version: e.version}
}

// Prefix is as much of a file as it had when a snapshot was taken.
type Prefix struct {
	// File is nil on a file system that has no descriptors.
	File *os.File
	Size int64
	io.Closer

	source io.Reader
	offset int64
}

func (p *Prefix) Read(buffer []byte) (int, error) {
	n, err := p.source.Read(buffer)
	p.offset += int64(n)
	if errors.Is(err, io.EOF) && p.offset < p.Size {
		return n, errChanged
	}
	return n, err
}

var errChanged = errors.New("it was rewritten or removed between two uses of one LOAD; copy it first, and LOAD the copy")

func (e *entry) openByPath() (io.ReadCloser, error) {
	info, err := files.Stat(e.path)
	if err != nil {
		return nil, err
	}
	if !e.mayHaveGrownTo(info) {
		return nil, errChanged
	}
	file, err := files.Open(e.path, 0)
	if err != nil {
		return nil, err
	}
	return &Prefix{Size: e.size, Closer: file, source: io.LimitReader(file, e.size)}, nil
}

// mayHaveGrownTo reports whether a file's length and time are those of one that has at most been appended to.
func (e *entry) mayHaveGrownTo(info fs.FileInfo) bool {
	return info.Size() > e.size || info.Size() == e.size && (e.size == 0 || info.ModTime().UnixNano() == e.modified)
}

// find opens a file that starts with the entry's bytes.
func (e *entry) find() (*os.File, error) {
	if e.copied != "" {
		return os.Open(e.copied)
	}
	if e.size == 0 {
		return os.Open(os.DevNull)
	}
	for _, look := range []func() *os.File{e.atPath, e.atDescriptor, e.atRotatedPath} {
		file := look()
		if file != nil {
			return file, nil
		}
	}
	return nil, errChanged
}

func (e *entry) isIntact(info fs.FileInfo) bool { return idOf(info) == e.id && e.mayHaveGrownTo(info) }

func (e *entry) atPath() *os.File { return e.openIf(e.path, e.isIntact) }

// atDescriptor finds the file among those that the script holds open.
func (e *entry) atDescriptor() *os.File {
	for fd := FirstHeld; fd <= LastHeld; fd++ {
		var stat syscall.Stat_t
		if syscall.Fstat(fd, &stat) != nil || idOfStat(&stat) != e.id {
			continue
		}
		if own, err := syscall.Dup(fd); err == nil {
			return e.keepIf(os.NewFile(uintptr(own), e.path), e.isIntact)
		}
	}
	return nil
}

// atRotatedPath finds log as log.1 or the like: renamed, or copied before it was emptied.
func (e *entry) atRotatedPath() *os.File {
	folder, name := filepath.Split(resolveLinks(absolute(e.path)))
	own, err := os.Stat(e.path)
	emptied := err == nil && own.Size() != e.size
	siblings, _ := os.ReadDir(folder) // then it is not found
	for _, sibling := range siblings {
		mayBeCopy := emptied && sibling.Name() != name && strings.HasPrefix(sibling.Name(), strings.TrimSuffix(name, filepath.Ext(name)))
		file := e.openIf(folder+sibling.Name(), func(info fs.FileInfo) bool {
			return e.isIntact(info) || mayBeCopy && info.ModTime().UnixNano() >= e.modified
		})
		if file != nil {
			return file
		}
	}
	return nil
}

func (e *entry) openIf(path string, fits func(fs.FileInfo) bool) *os.File {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !fits(info) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	return e.keepIf(file, fits)
}

// keepIf returns the file if it fits and has the entry's checksum, and else closes it.
func (e *entry) keepIf(file *os.File, fits func(fs.FileInfo) bool) *os.File {
	info, statErr := file.Stat()
	checksum, err := checksumOfEnds(file, e.size)
	if statErr == nil && err == nil && fits(info) && checksum == e.checksum {
		return file
	}
	_ = file.Close() // it was only read
	return nil
}
