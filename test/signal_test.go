package test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// TestSignalLeavesNothing signals pig alone, while a STORE is under way.
func TestSignalLeavesNothing(t *testing.T) {
	for name, test := range map[string]struct {
		signal  syscall.Signal
		command string
	}{
		"INT":          {syscall.SIGINT, "echo begun >&2; sleep 600"},
		"TERM":         {syscall.SIGTERM, "echo begun >&2; sleep 600"},
		"TERM ignored": {syscall.SIGTERM, `trap '' TERM; echo begun >&2; sleep 600`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := birdFolder(t)
			cmd := exec.Command("pig", "-e", "a = LOAD 'birds.tsv'; b = STREAM a THROUGH `sh -c \""+test.command+"\"`;"+
				"c = ORDER b BY $0; STORE c INTO 'out';")
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir)
			pipe, err := cmd.StderrPipe()
			if err != nil {
				t.Fatal(err)
			}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			stderr := bufio.NewReader(pipe)
			if line, err := stderr.ReadString('\n'); line != "begun\n" {
				t.Fatalf("got %q, %v", line, err)
			}
			if err := cmd.Process.Signal(test.signal); err != nil {
				t.Fatal(err)
			}

			// Every process holds the pipe, so it ends only when they all have.
			message, err := io.ReadAll(stderr)
			if err != nil || strings.Count(string(message), "\n") != 1 {
				t.Errorf("want one message, got %q, %v", message, err)
			}
			if err := cmd.Wait(); cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != test.signal {
				t.Errorf("pig ended with %v", err)
			}
			if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
				t.Errorf("the folder holds %v, %v", left, err)
			}
		})
	}
}
