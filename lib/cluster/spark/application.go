package spark

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pigpipe/lib/base/process"
	"pigpipe/lib/cluster/job"
)

// applicationVariable names a local folder, and all jobs that are given the same one share an application. That ends with the
// process of ownerVariable, or at pigspark stop. pig sets both, since a script may take several runs of bash.
const (
	applicationVariable = "PIG_SPARK_APPLICATION"
	ownerVariable       = "PIG_SPARK_OWNER"
)

// These are the files of an application's folder, besides those of its jobs.
const (
	// lockFile is locked for as long as the application runs.
	lockFile     = "lock"
	settingsFile = "settings"
	logFile      = "log"
	// aboutFile is written by the driver once Spark has accepted the application.
	aboutFile = "about"
	stopFile  = "stop"
)

const (
	pollInterval = 20 * time.Millisecond
	// stopTimeout is how long Spark has to end a job or an application.
	stopTimeout = 30 * time.Second
)

// application is a Spark application, which may not have started yet.
type application struct {
	folder string
	// owner is the id of the process that it must not outlive, or 0.
	owner int
	// isShared says that it may serve more than the script that has called us.
	isShared bool
}

func findApplication(c job.Call) (*application, error) {
	a := &application{folder: os.Getenv(applicationVariable), isShared: true}
	a.owner, _ = strconv.Atoi(os.Getenv(ownerVariable)) // unset means none
	if a.folder == "" && c.Running != "" {
		a = &application{folder: filepath.Dir(c.Running), owner: os.Getppid()}
	}
	if a.folder == "" {
		return nil, errors.New(applicationVariable + " is not set")
	}
	var err error
	a.folder, err = filepath.Abs(filepath.Join(a.folder, ".spark-application"))
	return a, err
}

func (a *application) file(name string) string { return filepath.Join(a.folder, name) }

func (a *application) isRunning() bool {
	lock, err := os.Open(a.file(lockFile))
	if err != nil {
		return false
	}
	defer func() { _ = lock.Close() }() // we write nothing through it
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

// start starts the application unless it is running, and does not wait for it.
func (a *application) start(messages io.Writer, submit, name string) (started bool, err error) {
	if err := os.MkdirAll(a.folder, 0o700); err != nil {
		return false, err
	}
	lock, err := os.OpenFile(a.file(lockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return false, err
	}
	defer func() { _ = lock.Close() }() // we write nothing through it
	settings := scriptSettings()
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		if first, err := os.ReadFile(a.file(settingsFile)); err == nil && !bytes.Equal(first, fields(settings...)) {
			_, _ = fmt.Fprintln(messages, "pig: warning: the Spark application is running, and keeps the spark.* properties of its first job")
		}
		return false, nil
	}
	if err != nil {
		return false, err
	}
	_ = os.Remove(a.file(aboutFile)) // only an earlier application that has died leaves one
	if err := os.WriteFile(a.file(settingsFile), fields(settings...), 0o600); err != nil {
		return false, err
	}
	jar, err := driverJar(submit)
	if err != nil {
		return false, err
	}
	return true, a.detach(lock, append([]string{submit}, submitArguments(settings, name, jar, a.folder)...))
}

// detach starts the supervisor, and hands it the lock. It is no descendant of ours and has no terminal, so Ctrl-C
// does not cut Spark's shutdown short, and at the prompt it ends only the job.
func (a *application) detach(lock *os.File, submit []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.Create(a.file(logFile))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // we write nothing through it
	cmd := exec.Command("bash", append([]string{"-c", `"$0" "$@" &`, self, "supervise", "--", a.folder, strconv.Itoa(a.owner)}, submit...)...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{lock}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Run()
}

// supervise runs spark-submit until it is told to stop or the owner has gone. The driver ends when its input does.
func supervise(c job.Call) error {
	closeInherited()
	a := &application{folder: c.Operands[0]}
	a.owner, _ = strconv.Atoi(c.Operands[1]) // detach wrote it
	input, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd := exec.Command(c.Operands[2], c.Operands[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, os.Stdout, os.Stderr
	signals := process.Catch()
	go func() {
		for a.isWanted() {
			time.Sleep(5 * pollInterval)
		}
		_ = lifeline.Close() // we wrote nothing to it
		if exists(a.file(aboutFile)) {
			time.Sleep(stopTimeout)
		}
		signals <- syscall.SIGTERM // a driver that is still starting does not read its input
	}()
	err = signals.Run(cmd, time.Time{}, input)
	if !a.isWanted() {
		return a.remove()
	}
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil // the log ends with Spark's own words
	}
	return err
}

// closeInherited lets go of the script's descriptors, whose readers would wait for us, and keeps the lock to this process.
func closeInherited() {
	const lock, most = 3, 1024
	syscall.CloseOnExec(lock)
	for descriptor := lock + 1; descriptor < most; descriptor++ {
		flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
		if err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = syscall.Close(descriptor) // we wrote nothing to it
		}
	}
}

func (a *application) isWanted() bool {
	hasOwner := a.owner == 0 || syscall.Kill(a.owner, 0) == nil
	return hasOwner && exists(a.file(lockFile)) && !exists(a.file(stopFile))
}

// stop ends the application, and waits for that.
func (a *application) stop() error {
	if a.isRunning() {
		lock, err := os.Open(a.file(lockFile))
		if err != nil {
			return err
		}
		defer func() { _ = lock.Close() }() // we write nothing through it
		if err := cmp.Or(os.WriteFile(a.file(stopFile), nil, 0o600), syscall.Flock(int(lock.Fd()), syscall.LOCK_SH)); err != nil {
			return fmt.Errorf("can't stop the Spark application: %w", err)
		}
	}
	return a.remove()
}

func (a *application) remove() error {
	err := os.RemoveAll(a.folder)
	if a.owner != 0 {
		_ = os.Remove(filepath.Dir(a.folder)) // unless the owner has other files there
	}
	return err
}

func stopShared(c job.Call) error {
	a, err := findApplication(c)
	if err != nil {
		return err
	}
	return a.stop()
}

// endOfLog returns the last lines of what Spark has printed, but for stack frames.
func (a *application) endOfLog() string {
	const keptLines = 12
	text, _ := os.ReadFile(a.file(logFile)) // the failure is reported either way
	var last []string
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "\t") && strings.TrimSpace(line) != "" {
			last = append(last[max(len(last)-keptLines+1, 0):], "  "+line)
		}
	}
	return strings.TrimRight(strings.Join(last, ""), "\n")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
