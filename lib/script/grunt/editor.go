package grunt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
	"golang.org/x/sys/unix"

	"pigpipe/lib/base/secret"
	"pigpipe/lib/io/staging"
)

// editor reads lines from the terminal. Between two lines the terminal is as it was found, for the jobs that run then.
type editor struct {
	state         *liner.State
	usual, typing liner.ModeApplier
	historyPath   string
}

func openEditor(complete liner.WordCompleter) (_ *editor, err error) {
	e := new(editor)
	e.usual, err = liner.TerminalMode()
	if err != nil {
		return nil, err
	}
	err = onStandardError(func() (err error) {
		assumeSize()
		e.state = liner.NewLiner()
		e.typing, err = liner.TerminalMode()
		return errors.Join(err, e.usual.ApplyMode())
	})
	if err != nil {
		return nil, err
	}
	e.state.SetCtrlCAborts(true)
	e.state.SetMultiLineMode(true)
	e.state.SetTabCompletionStyle(liner.TabPrints)
	e.state.SetWordCompleter(complete)
	e.loadHistory()
	return e, nil
}

func (e *editor) close() error { return e.state.Close() }

func (e *editor) readLine(prompt string) (line string, err error) {
	err = onStandardError(func() error {
		if err := e.typing.ApplyMode(); err != nil {
			return err
		}
		line, err = e.state.Prompt(prompt)
		if errors.Is(err, io.EOF) {
			fmt.Println("quit")
		}
		return errors.Join(err, e.usual.ApplyMode())
	})
	return line, err
}

// onStandardError runs edit with descriptor 1 leading to standard error, so that `pig > rows` holds only rows.
// liner knows no other descriptor.
func onStandardError(edit func() error) error {
	stdout, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return err
	}
	err = unix.Dup2(unix.Stderr, unix.Stdout)
	if err == nil {
		err = edit()
	}
	return errors.Join(err, unix.Dup2(stdout, unix.Stdout), unix.Close(stdout))
}

// assumeSize gives a size to a terminal that has none, on which liner would neither edit nor complete.
func assumeSize() {
	size, err := unix.IoctlGetWinsize(unix.Stdout, unix.TIOCGWINSZ)
	if err == nil && size.Col == 0 {
		_ = unix.IoctlSetWinsize(unix.Stdout, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}) // whole lines can still be typed
	}
}

// loadHistory ignores errors, as addHistory does: a history that can't be kept is no reason to stop work.
func (e *editor) loadHistory() {
	home, err := os.UserHomeDir()
	if err != nil {
		return
	}
	e.historyPath = filepath.Join(home, ".pig_history")
	text, _ := os.ReadFile(e.historyPath)
	for line := range strings.Lines(string(text)) {
		e.state.AppendHistory(strings.TrimSpace(line))
	}
	if bytes.Count(text, []byte{'\n'}) > 2*liner.HistoryLimit {
		var latest bytes.Buffer
		_, _ = e.state.WriteHistory(&latest)
		_ = staging.WriteFile(e.historyPath, latest.Bytes())
	}
}

// addHistory appends to the file at once, so that shells which run side by side, or are killed, lose nothing.
func (e *editor) addHistory(line string) {
	if line == "" {
		return
	}
	e.state.AppendHistory(line)
	file, err := os.OpenFile(e.historyPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, _ = file.WriteString(secret.Redact(line) + "\n")
		_ = file.Close()
	}
}
