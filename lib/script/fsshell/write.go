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
	"strconv"
	"strings"
	"syscall"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/staging"
)

func makeFolders(c *Command) error {
	mkdir := files.MkdirAll
	if c.hadoop() && !c.has("-p") {
		mkdir = files.Mkdir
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
		info, err := files.Stat(path)
		switch {
		case err != nil:
			err = staging.WriteFile(path, nil)
		case c.name == "-touchz" && info.Size() > 0:
			err = fmt.Errorf("%s is not an empty file", path)
		default:
			err = files.Touch(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changeAccess leaves modes and owners to the system's commands, whose syntax Hadoop shares.
func changeAccess(c *Command) error {
	paths, err := c.match(c.paths[1:])
	if err != nil {
		return err
	}
	if slices.ContainsFunc(paths, lacksShellAccess) {
		return visitPaths(paths, c.changeTreeAccess)
	}
	args := slices.Concat(c.given, []string{"--", c.paths[0]}, paths)
	if out, err := exec.Command(c.name[1:], args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}

func lacksShellAccess(path string) bool { return !files.SchemeOf(path).ShellAccess }

// changeTreeAccess is changeAccess where the system's commands can't reach.
func (c *Command) changeTreeAccess(path string, info fs.FileInfo) error {
	if err := c.changeFileAccess(path); err != nil || !info.IsDir() || !c.has("-R") {
		return err
	}
	return visitChildren(path, c.changeTreeAccess)
}

func (c *Command) changeFileAccess(path string) error {
	switch c.name {
	case "-chown":
		return files.Chown(path, c.paths[0])
	case "-chgrp":
		return files.Chown(path, ":"+c.paths[0])
	}
	mode, err := strconv.ParseUint(c.paths[0], 8, 9)
	if err != nil {
		return fmt.Errorf("in %s:// a mode is three octal digits, not %s", files.SchemeOf(path).Name, c.paths[0])
	}
	return files.Chmod(path, fs.FileMode(mode))
}

// localOnly is for the commands that mean nothing to local files.
func localOnly(c *Command) error {
	if slices.ContainsFunc(c.paths, files.HasScheme) {
		return fmt.Errorf("supported only on local files; write sh hadoop %s", c)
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
		into := files.IsFolder(c.destination())
		if len(sources) > 1 && !into {
			return fmt.Errorf("%s is not a folder", c.destination())
		}
		return visitPaths(sources, func(from string, _ fs.FileInfo) error {
			to := files.Clean(c.destination())
			if into {
				to = files.Join(to, filepath.Base(files.WithoutQuery(from)))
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
		return makeParents(to)
	}
	if _, err := files.Lstat(to); err == nil && !c.has("-f") {
		return fmt.Errorf("%s: %w", to, fs.ErrExist)
	}
	if files.SchemeOf(to).IsObjectStore {
		return nil
	}
	_, err := files.Stat(files.Dir(to))
	return err
}

func makeParents(path string) error {
	if files.SchemeOf(path).IsObjectStore {
		return nil // an object needs none
	}
	return files.MkdirAll(files.Dir(path), 0o777)
}

// holds reports whether inner is outer, or is or would be somewhere below it.
func holds(outer, inner string) bool {
	if !files.SchemeOf(outer).HasLinks || !files.SchemeOf(inner).HasLinks {
		_, above := files.Split(files.Clean(outer))
		_, below := files.Split(files.Clean(inner))
		return files.MayShareSystem(outer, inner) && strings.HasPrefix(below+"/", strings.TrimSuffix(above, "/")+"/")
	}
	outerInfo, err := files.Stat(outer)
	if err != nil {
		return false
	}
	for path, _ := files.Abs(inner); path != files.Dir(path); path = files.Dir(path) {
		if info, err := files.Stat(path); err == nil && os.SameFile(outerInfo, info) {
			return true
		}
	}
	return false
}

func moveTree(from, to string) error {
	if files.SchemeOf(from).IsWeb {
		return fmt.Errorf("%s: %w", from, files.ErrReadOnly)
	}
	err := files.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := staging.CopyTree(from, to); err != nil {
		return err
	}
	return files.RemoveAll(from)
}

func merge(c *Command) error {
	var parts []string
	err := c.each(c.sources(), filesOf(func(path string, info fs.FileInfo) error {
		if info.Size() > 0 || !c.has("-skip-empty-file") {
			parts = append(parts, path)
		}
		return nil
	}))
	if err != nil {
		return err
	}
	if err := makeParents(c.destination()); err != nil {
		return err
	}
	return staging.Replace(c.destination(), func(w io.Writer) error {
		return visitPaths(parts, func(path string, _ fs.FileInfo) error {
			err := files.CopyTo(w, path)
			if err == nil && c.has("-nl") {
				_, err = io.WriteString(w, "\n")
			}
			return err
		})
	})
}

func appendFiles(c *Command) error {
	file, err := files.Append(c.destination(), 0o666)
	if err != nil {
		return err
	}
	err = c.each(c.sources(), func(path string, _ fs.FileInfo) error {
		if holds(path, c.destination()) {
			return fmt.Errorf("%s can't be appended to itself", path)
		}
		return files.CopyTo(file, path)
	})
	return errors.Join(err, file.Close())
}
