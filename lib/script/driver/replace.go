package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/staging"
	"pigpipe/lib/io/stream"
)

// replaceOutput is pig --replace PATH FOLDER, which ends a STORE with -overwrite.
func replaceOutput(stdin *os.File, place, path string, operands []string) error {
	if len(operands) != 1 {
		return command.Usagef("--replace PATH takes one folder")
	}
	// The script's standard input is ours too.
	stream.ReadMark(stdin)
	if stream.Upstream() >= stream.Recovered {
		return fmt.Errorf("%s%w", prefix(place), command.NotReplaced(path))
	}
	if files.SchemeOf(path).IsObjectStore {
		return outputError(place, path, staging.Publish(operands[0], path, true))
	}
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	if err := staging.Overwrite(operands[0], path); err != nil {
		return fmt.Errorf("%s%w", prefix(place), err)
	}
	return nil
}

// uploadOutput is pig --upload PATH [FOLDER], which ends a STORE to an object store. With no folder, it only checks that PATH is free.
func uploadOutput(place, path string, operands []string) error {
	if len(operands) > 1 || !files.SchemeOf(path).IsObjectStore {
		return command.Usagef("--upload takes a path in a bucket, and at most one file or folder")
	}
	if len(operands) == 1 {
		return outputError(place, path, staging.Publish(operands[0], path, false))
	}
	_, err := files.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return outputError(place, path, cmp.Or(err, fs.ErrExist))
}

func outputError(place, path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrExist):
		err = fmt.Errorf("output %s already exists", path)
	}
	return fmt.Errorf("%s%w", prefix(place), err)
}
