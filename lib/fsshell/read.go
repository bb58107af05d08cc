package fsshell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pigpipe/lib/stream"
)

// visitChildren visits a folder's entries in name order, less the checksum files that Hadoop hides.
func visitChildren(folder string, visit func(path string, info fs.FileInfo) error) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") || !strings.HasSuffix(name, ".crc") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return visitPaths(paths, visit)
}

// filesOf makes a visitor of files also take a folder, which stands for the files directly in it.
func filesOf(visit func(path string, info fs.FileInfo) error) func(string, fs.FileInfo) error {
	return func(path string, info fs.FileInfo) error {
		if !info.IsDir() {
			return visit(path, info)
		}
		return visitChildren(path, func(path string, info fs.FileInfo) error {
			if info.IsDir() {
				return nil
			}
			return visit(path, info)
		})
	}
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

func catFolders(c *Command) error {
	return c.each(c.paths, filesOf(func(path string, _ fs.FileInfo) error { return copyFile(c.out, path) }))
}

func catFiles(c *Command) error {
	return c.each(c.paths, func(path string, info fs.FileInfo) error {
		if info.IsDir() {
			return fmt.Errorf("%s is a folder", path)
		}
		return copyFile(c.out, path)
	})
}

func catDecompressed(c *Command) error {
	return c.each(c.paths, func(path string, _ fs.FileInfo) error {
		file, err := stream.Open(path, true)
		if err != nil {
			return err
		}
		defer file.Close()
		for more := true; more && err == nil; {
			if _, err := c.out.Write(file.Ahead()); err != nil {
				return err
			}
			file.Skip(len(file.Ahead()))
			more, err = file.More()
		}
		return err
	})
}

// catKilobyte is -head and -tail.
func catKilobyte(c *Command) error {
	const length = 1024
	return c.each(c.paths, func(path string, info fs.FileInfo) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		var start int64
		if c.name == "-tail" {
			start = max(0, info.Size()-length)
		}
		_, err = io.Copy(c.out, io.NewSectionReader(file, start, length))
		return errors.Join(err, file.Close())
	})
}

func requireFolder(c *Command) error {
	return c.each(c.paths, func(path string, info fs.FileInfo) error {
		if !info.IsDir() {
			return fmt.Errorf("%s is not a folder", path)
		}
		return nil
	})
}

func test(c *Command) error {
	return c.each(c.paths, func(path string, info fs.FileInfo) error {
		switch {
		case c.has("-d") && !info.IsDir():
			return fmt.Errorf("%s is not a folder", path)
		case c.has("-f") && info.IsDir():
			return fmt.Errorf("%s is not a file", path)
		case c.has("-s") && info.Size() == 0:
			return fmt.Errorf("%s is empty", path)
		case c.has("-z") && info.Size() > 0:
			return fmt.Errorf("%s is not empty", path)
		}
		return nil
	})
}
