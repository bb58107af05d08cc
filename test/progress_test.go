package test

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"pigpipe/test/built"
)

func TestProgressShowsOnATerminalAndGivesWayToRows(t *testing.T) {
	built.Use(t)
	t.Parallel()
	// The input stays open until a line is typed.
	cmd := exec.Command("bash", "-c", `(seq 100000; read -r) | TERM=xterm piggroup --all -g 'COUNT(*)'`)
	tty, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	defer func() { _, _ = tty.Close(), cmd.Wait() }()
	screen := bufio.NewReader(tty)
	if shown, _ := screen.ReadString(','); !strings.HasSuffix(shown, " MB read,") {
		t.Fatalf("the terminal shows %q", shown)
	}
	if _, err := tty.WriteString("\n"); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(screen) // a terminal ends with an error
	if !strings.HasSuffix(string(rest), "\r\x1b[K100000\r\n") {
		t.Errorf("the row does not replace the progress line: %q", rest)
	}
}
