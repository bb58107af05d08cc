package test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pigpipe/test/built"
)

// sandbox is a folder in which bash lines run. Their temporary files go there too.
type sandbox struct {
	*testing.T
	dir string
	env []string
}

func newSandbox(t *testing.T) *sandbox {
	built.Use(t)
	dir := t.TempDir()
	return &sandbox{t, dir, []string{"TMPDIR=" + dir, "LC_ALL=C"}}
}

// command returns bash with the given line. If it hangs, it is killed with all that it started.
func (s *sandbox) command(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), 5*time.Minute)
	s.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", line)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = patience
	return cmd
}

// run returns the line's messages and status. Every process holds standard error, so one that is left shows.
func (s *sandbox) run(line string, stdout io.Writer) (messages string, status int) {
	s.Helper()
	var stderr strings.Builder
	cmd := s.command(line)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil {
		s.Fatal(err)
	}
	if s.outlived(cmd) || errors.Is(err, exec.ErrWaitDelay) {
		s.Errorf("%s: a process is left", line)
	}
	return stderr.String(), cmd.ProcessState.ExitCode()
}

// outlived reports whether the command's process group is still there long after its end, and ends it.
func (s *sandbox) outlived(cmd *exec.Cmd) bool {
	for range patience / (10 * time.Millisecond) {
		if syscall.Kill(-cmd.Process.Pid, 0) != nil {
			return false
		}
		time.Sleep(10 * time.Millisecond)
	}
	return cmd.Cancel() == nil
}

// output returns what a line prints, which must succeed without a message.
func (s *sandbox) output(line string) string {
	s.Helper()
	var stdout strings.Builder
	if messages, status := s.run(line, &stdout); status != 0 || messages != "" {
		s.Fatalf("%.300s: status %d\n%.1000s", line, status, messages)
	}
	return stdout.String()
}

func (s *sandbox) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
}

// files returns the size of each file, hidden ones included, and -1 for each folder.
func (s *sandbox) files() map[string]int64 {
	sizes := map[string]int64{}
	err := filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if name := strings.TrimPrefix(path, s.dir); entry.IsDir() {
			sizes[name] = -1
		} else if err == nil {
			sizes[name] = info.Size()
		}
		return err
	})
	if err != nil {
		s.Fatal(err)
	}
	return sizes
}

// expectFault runs a line that must fail with one message, which names the cause, and change no file.
func (s *sandbox) expectFault(line, cause string) {
	s.Helper()
	before := s.files()
	messages, status := s.run(line, io.Discard)
	// A message may go on in indented lines, such as the code and a caret.
	firstLines := slices.DeleteFunc(slices.Collect(strings.Lines(messages)), func(l string) bool { return l[0] == ' ' })
	if status != 1 && status != 2 || len(firstLines) != 1 || !strings.Contains(strings.ToLower(messages), strings.ToLower(cause)) || len(messages) > 1000 {
		s.Errorf("%.300s\ngave status %d and %.1000q, want one message with %q", line, status, messages, cause)
	}
	if after := s.files(); !maps.Equal(before, after) {
		s.Errorf("%.300s\nleft %v, want %v", line, after, before)
	}
}

// expect runs a line that must succeed and print want, blanks at either end aside.
func (s *sandbox) expect(line, want string) {
	s.Helper()
	if got := strings.TrimSpace(s.output(line)); got != want {
		s.Errorf("%.300s\n got %.300q\nwant %.300q", line, got, want)
	}
}

// wholeRowCommands each read the file that follows them, and write every one of its rows.
var wholeRowCommands = []string{
	"pigfilter true", "pigforeach '*'", "piglimit 100000000", "pigsample 1", "pigunion /dev/null", "pigstream cat",
	"pigsort '$0'", "pigdistinct", "piggroup '$0' -g 'FLATTEN(rows)'", "pigload --format tsv --no-header", "pigstore",
}
