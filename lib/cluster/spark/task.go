package spark

import (
	"archive/tar"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"pigpipe/lib/cluster/job"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
)

// failureFile, in a task's working folder, takes the message that the executor fails the attempt with.
const failureFile = "failure"

func runTask(c job.Call) error {
	go endWithExecutor(os.Getppid())
	task, err := newTask(c)
	if err != nil {
		return errors.Join(err, os.WriteFile(failureFile, []byte(err.Error()), 0o666))
	}
	if err := task.Run(); err != nil {
		return errors.Join(err, os.WriteFile(failureFile, []byte(task.Explain(err)), 0o666))
	}
	return nil
}

func newTask(c job.Call) (*job.Task, error) {
	kind, attempt, packed := c.Operands[0], c.Operands[2], c.Operands[3]
	number, badNumber := strconv.Atoi(c.Operands[1])
	megabytes, badMegabytes := strconv.Atoi(c.Operands[4])
	threads, badThreads := strconv.Atoi(c.Operands[5])
	if err := cmp.Or(badNumber, badMegabytes, badThreads); err != nil {
		return nil, command.Usagef("%w", err)
	}
	archive, err := unpackOnce(packed)
	if err != nil {
		return nil, err
	}
	task, err := job.NewTask(c.Streams, job.Attempt{
		Kind: kind, Reducer: number, Archive: archive, Bin: filepath.Dir(packed), Megabytes: megabytes, Threads: threads,
	})
	if err != nil {
		return nil, err
	}
	shared, err := reachPlaces(archive) // with the job's settings for HDFS, which NewTask has put in place
	task.SetOutput(files.Join(shared.Attempts, attempt))
	return task, err
}

// endWithExecutor stops a task whose executor has been killed, so that it writes nothing after its job has ended.
func endWithExecutor(executor int) {
	for os.Getppid() == executor {
		time.Sleep(5 * pollInterval)
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGTERM) // a process may always signal itself
}

// unpackOnce returns the folder of a job's archive, which the tasks of an executor share.
// Spark's own unpacking of archives would lose the modes.
func unpackOnce(packed string) (string, error) {
	folder := packed + ".unpacked"
	if exists(folder) {
		return folder, nil
	}
	draft, err := os.MkdirTemp(filepath.Dir(packed), "unpacking-")
	if err != nil {
		return "", err
	}
	err = unpack(packed, draft)
	if err == nil {
		err = os.Rename(draft, folder)
	}
	if exists(folder) {
		err = nil // another task may have been first
	}
	return folder, cmp.Or(err, os.RemoveAll(draft))
}

func unpack(packed, folder string) error {
	file, err := os.Open(packed)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // we write nothing through it
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // each file has been closed by then
	for archive := tar.NewReader(file); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(root, header, archive)
		}
		if err != nil {
			return err
		}
	}
}

func unpackEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeDir {
		return root.Mkdir(header.Name, 0o755)
	}
	file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE, header.FileInfo().Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}
