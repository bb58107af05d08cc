package fsshell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

func makeFolders(c *Command) error {
	mkdir := os.MkdirAll
	if c.hadoop() && !c.has("-p") {
		mkdir = os.Mkdir
	}
	for _, path := range c.paths {
		if err := mkdir(path, 0o777); err != nil {
			return err
		}
	}
	return nil
}

func touch(c *Command) error {
	for _, path := range c.paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			err = os.WriteFile(path, nil, 0o666)
		case c.name == "-touchz" && info.Size() > 0:
			err = fmt.Errorf("%s is not an empty file", path)
		default:
			err = os.Chtimes(path, time.Now(), time.Now())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changeAccess leaves modes and owners to the system's commands, whose spelling Hadoop shares.
func changeAccess(c *Command) error {
	paths, err := c.match(c.paths[1:])
	if err != nil {
		return err
	}
	args := slices.Concat(c.given, []string{"--", c.paths[0]}, paths)
	if out, err := exec.Command(c.name[1:], args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}

// transfer returns a command that copies or moves its sources to its last path, or into it if that is a folder.
// Grunt's commands replace files and make missing parents. Hadoop's do neither, but replace under -f.
func transfer(carry func(from, to string) error) func(*Command) error {
	return func(c *Command) error {
		sources, err := c.match(c.sources())
		if err != nil {
			return err
		}
		into := isFolder(c.destination())
		if len(sources) > 1 && !into {
			return fmt.Errorf("%s is not a folder", c.destination())
		}
		return visitPaths(sources, func(from string, _ fs.FileInfo) error {
			to := filepath.Clean(c.destination())
			if into {
				to = filepath.Join(to, filepath.Base(from))
			}
			if err := c.prepareTarget(from, to); err != nil {
				return err
			}
			return carry(from, to)
		})
	}
}

func (c *Command) prepareTarget(from, to string) error {
	if holds(from, to) {
		return fmt.Errorf("%s is %s or lies inside it", to, from)
	}
	if !c.hadoop() {
		return os.MkdirAll(filepath.Dir(to), 0o777)
	}
	if _, err := os.Lstat(to); err == nil && !c.has("-f") {
		return fmt.Errorf("%s: %w", to, fs.ErrExist)
	}
	_, err := os.Stat(filepath.Dir(to))
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// holds reports whether inner is outer, or is or would be somewhere below it.
func holds(outer, inner string) bool {
	outerInfo, err := os.Stat(outer)
	if err != nil {
		return false
	}
	for path, _ := filepath.Abs(inner); path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(outerInfo, info) {
			return true
		}
	}
	return false
}

func moveTree(from, to string) error {
	err := os.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := copyTree(from, to); err != nil {
		return err
	}
	return os.RemoveAll(from)
}

func copyTree(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return replaceFile(to, info.Mode().Perm(), func(w io.Writer) error { return copyFile(w, from) })
	}
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	return visitChildren(from, func(path string, _ fs.FileInfo) error {
		return copyTree(path, filepath.Join(to, filepath.Base(path)))
	})
}

// replaceFile gives a file its name only once it is whole.
func replaceFile(path string, mode fs.FileMode, write func(io.Writer) error) error {
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".copying-%d", os.Getpid()))
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}

func merge(c *Command) error {
	var files []string
	err := c.each(c.sources(), filesOf(func(path string, info fs.FileInfo) error {
		if info.Size() > 0 || !c.has("-skip-empty-file") {
			files = append(files, path)
		}
		return nil
	}))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.destination()), 0o777); err != nil {
		return err
	}
	return replaceFile(c.destination(), 0o666, func(w io.Writer) error {
		return visitPaths(files, func(path string, _ fs.FileInfo) error {
			err := copyFile(w, path)
			if err == nil && c.has("-nl") {
				_, err = io.WriteString(w, "\n")
			}
			return err
		})
	})
}

func appendFiles(c *Command) error {
	file, err := os.OpenFile(c.destination(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	err = c.each(c.sources(), func(path string, _ fs.FileInfo) error {
		if holds(path, c.destination()) {
			return fmt.Errorf("%s can't be appended to itself", path)
		}
		return copyFile(file, path)
	})
	return errors.Join(err, file.Close())
}
