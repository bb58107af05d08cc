package job

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/staging"
)

// An output's hidden folder holds what the job wrote and, during the commit, what that replaces.
const newRows, oldRows = "rows", "old"

var errReaderGone = errors.New("the reader closed the pipe")

func joinFiles(w io.Writer, where string) error {
	parts, err := location.Files(where)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = files.CopyTo(w, parts[i])
	}
	return err
}

func printParts(c Call) error {
	err := joinFiles(c.Stdout, location.Literal(c.Operands[0]))
	if errors.Is(err, syscall.EPIPE) {
		return errReaderGone
	}
	return err
}

func refuseExisting(c Call) error {
	path := c.Operands[len(c.Operands)-1]
	_, err := files.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil:
		err = fmt.Errorf("output %s already exists", path)
	}
	if place := c.line; place != "" {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}

// printDraft names a folder in the nearest one above the output that exists, from where one rename will move it.
func printDraft(c Call) error {
	near, err := files.Abs(c.Operands[0])
	for missing := err == nil; missing && near != files.Dir(near); {
		near = files.Dir(near)
		_, err = files.Stat(near)
		missing = errors.Is(err, fs.ErrNotExist)
	}
	if err == nil {
		_, err = fmt.Fprintln(c.Stdout, files.Join(near, files.HiddenName()))
	}
	return err
}

// commit never replaces the output of a concurrent job, since a rename onto a folder that is not empty fails.
func commit(c Call) error {
	hidden, path := c.Operands[0], c.Operands[1]
	rows, old := files.Join(hidden, newRows), files.Join(hidden, oldRows)
	if err := cmp.Or(staging.WriteFile(files.Join(rows, "_SUCCESS"), nil), files.MkdirAll(files.Dir(path), 0o777)); err != nil {
		return err
	}
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	if _, err := files.Lstat(path); err == nil && c.replace {
		if err := files.Rename(path, old); err != nil {
			return err
		}
		if err := files.Rename(rows, path); err != nil {
			return errors.Join(err, files.Rename(old, path))
		}
		return nil
	}
	if err := refuseExisting(c); err != nil {
		return err
	}
	if err := files.Rename(rows, path); err != nil {
		return cmp.Or(refuseExisting(c), err)
	}
	return nil
}

// clean stops the job first, because running tasks would create their folders again.
func clean(c Call) error {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	unstopped := c.program.Stop(c)
	var unremoved error
	for _, folder := range c.Operands {
		unremoved = errors.Join(unremoved, removeDraft(folder))
	}
	return errors.Join(unstopped, unremoved)
}

// removeDraft keeps a folder whose commit has stopped between its two renames, since the only copy of the old output is in it.
func removeDraft(hidden string) error {
	if !strings.HasPrefix(filepath.Base(hidden), ".") {
		return files.RemoveAll(hidden) // the script's temporary folder, whose entries are named for aliases
	}
	for _, name := range []string{oldRows, newRows} {
		_, err := files.Lstat(files.Join(hidden, name))
		if errors.Is(err, fs.ErrNotExist) {
			return files.RemoveAll(hidden)
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("an output was not replaced: its old files are in %s, and its new ones in %s", files.Join(hidden, oldRows), files.Join(hidden, newRows))
}
