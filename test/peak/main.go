// Peak stands in for a command under the command's own name. It runs the real one from the folder $PEAK_BIN,
// and appends to the file $PEAK_LOG when that started and ended and the most memory that it held.
//
// A test cannot ask for this itself: the stages of a script are not its children, and on Linux a child's
// peak starts at that of its parent.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

func main() {
	status, err := run(filepath.Base(os.Args[0]))
	if err != nil {
		fmt.Fprintln(os.Stderr, "peak:", err)
		status = 125
	}
	os.Exit(status)
}

func run(name string) (status int, err error) {
	cmd := exec.Command(filepath.Join(os.Getenv("PEAK_BIN"), name), os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	log, err := os.OpenFile(os.Getenv("PEAK_LOG"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return 0, err
	}
	_, err = fmt.Fprintln(log, start.UnixNano(), time.Now().UnixNano(), peak)
	return cmd.ProcessState.ExitCode(), errors.Join(err, log.Close())
}
