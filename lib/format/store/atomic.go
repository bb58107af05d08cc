package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// replaceFile gives write a hidden file that takes the place of path only if all goes well.
// A device or a pipe can't be replaced, and is written as it is.
func replaceFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists, target := err == nil, path
	if exists && !old.Mode().IsRegular() {
		return writeFile(path, os.O_TRUNC, write)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	hidden := filepath.Join(filepath.Dir(target), ".pigstore-"+rand.Text())
	defer removeOnSignal(hidden)()
	err = writeFile(hidden, os.O_EXCL, func(w io.Writer) error {
		if exists {
			if err := os.Chmod(hidden, old.Mode().Perm()); err != nil {
				return err
			}
		}
		return write(w)
	})
	if err == nil {
		err = os.Rename(hidden, target)
	}
	if err != nil {
		_ = os.Remove(hidden) // it may never have been made
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == hidden {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}

func writeFile(path string, mode int, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}

// removeOnSignal removes path if a signal comes before stop is called, and then lets the signal take its course.
func removeOnSignal(path string) (stop func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		if s, came := <-signals; came {
			_ = os.Remove(path) // the process is ending either way
			signal.Reset(s)
			_ = syscall.Kill(os.Getpid(), s.(syscall.Signal))
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
