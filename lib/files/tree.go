package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
)

// HiddenName returns a new name that LOAD passes over.
func HiddenName() string { return ".pig-" + strconv.FormatUint(rand.Uint64(), 36) }

// Replace gives a file its name only once it is whole.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	return ReplaceThrough(Join(Dir(path), HiddenName()), path, mode, write)
}

// ReplaceThrough is Replace with a given name for the unfinished file.
func ReplaceThrough(draft, path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := Append(draft, mode)
	if err == nil {
		err = cmp.Or(write(file), file.Close())
	}
	if err == nil {
		err = Rename(draft, path)
	}
	if err == nil {
		return nil
	}
	_ = RemoveAll(draft) // it may never have been made
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == draft {
		return fmt.Errorf("%s: %w", path, cause.Err)
	}
	return err
}

// WriteFile is Replace for bytes at hand.
func WriteFile(path string, data []byte) error {
	return Replace(path, 0o666, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Children returns the paths of a folder's entries in name order, less the checksum files that Hadoop hides.
func Children(folder string) (paths []string, err error) {
	entries, err := ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") || !strings.HasSuffix(name, ".crc") {
			paths = append(paths, Join(folder, name))
		}
	}
	return paths, err
}

// CopyTree copies a file, or a folder with all below it, also from one file system to another.
func CopyTree(from, to string) error {
	info, err := Stat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return Replace(to, info.Mode().Perm(), func(w io.Writer) error { return CopyTo(w, from) })
	}
	children, err := Children(from)
	if err == nil {
		err = MkdirAll(to, 0o777)
	}
	for i := 0; i < len(children) && err == nil; i++ {
		err = CopyTree(children[i], Join(to, filepath.Base(children[i])))
	}
	return err
}
