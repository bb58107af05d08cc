package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/colinmarc/hdfs/v2"
)

// The Go client would take the stripes of an erasure-coded file for its bytes, so Hadoop's own reads and writes those.

// isErasureCoded reports whether a file is, or the new files of a folder will be.
func isErasureCoded(info fs.FileInfo) bool {
	policy := info.Sys().(*hdfs.FileStatus).GetEcPolicy()
	const replicationPolicy = 0
	return policy != nil && policy.GetId() != replicationPolicy
}

// shell is a run of hadoop fs.
type shell struct {
	path string
	cmd  *exec.Cmd
	stop context.CancelFunc
	said strings.Builder
}

func newShell(path string, args ...string) (*shell, error) {
	ctx, stop := context.WithCancel(context.Background())
	cmd, err := hadoopCommand(ctx, append([]string{"org.apache.hadoop.fs.FsShell"}, args...)...)
	if err != nil {
		stop()
		return nil, fmt.Errorf("erasure coding needs Hadoop's own client, but %w", err)
	}
	s := &shell{path: path, cmd: cmd, stop: stop}
	cmd.Stderr = &s.said
	return s, nil
}

// wait may be called again.
func (s *shell) wait(op string) error {
	if s.cmd.ProcessState == nil {
		_ = s.cmd.Wait() // ProcessState has the outcome
		s.stop()
	}
	if s.cmd.ProcessState.Success() {
		return nil
	}
	return failure(op, s.path, commandFailure(errors.New(s.cmd.ProcessState.String()), s.said.String()))
}

// quoteGlob keeps hadoop fs from taking a name for a pattern.
var quoteGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace

type stripedReader struct {
	shell  *shell
	output io.ReadCloser
	left   int64
}

// openStriped has to read what comes before the offset too, as hadoop fs takes no range.
func openStriped(path string, offset, size int64) (io.ReadCloser, error) {
	shell, err := newShell(path, "-cat", quoteGlob(path))
	if err != nil {
		return nil, err
	}
	r := &stripedReader{shell: shell, left: size}
	r.output, err = shell.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.cmd.Start(); err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, r, offset); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *stripedReader) Read(p []byte) (int, error) {
	n, err := r.output.Read(p)
	r.left -= int64(n)
	if err == nil && r.left >= 0 {
		return n, nil
	}
	if r.left >= 0 {
		if err := r.shell.wait("read"); err != nil {
			return n, err
		}
	}
	if r.left != 0 {
		return 0, failure("read", r.shell.path, errors.New("the hadoop command gave another number of bytes than the file has"))
	}
	return n, io.EOF
}

func (r *stripedReader) Close() error {
	r.shell.stop()
	_ = r.output.Close()     // it was only read
	_ = r.shell.wait("read") // it may have just been killed
	return nil
}

type stripedWriter struct {
	shell *shell
	input io.WriteCloser
}

// createStriped takes the settings that apply to new files as KEY=VALUE.
func createStriped(path string, settings []string) (io.WriteCloser, error) {
	if quoteGlob(path) != path {
		return nil, errors.New(`hadoop fs, which writes erasure-coded files, takes no name with one of *?[]{}\`)
	}
	var args []string
	for _, setting := range settings {
		args = append(args, "-D", setting)
	}
	shell, err := newShell(path, append(args, "-put", "-d", "-", path)...)
	if err != nil {
		return nil, err
	}
	input, err := shell.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &stripedWriter{shell, input}, shell.cmd.Start()
}

func (w *stripedWriter) Write(p []byte) (int, error) {
	n, err := w.input.Write(p)
	if err != nil {
		// An EPIPE would pass for a reader that has had enough.
		return n, errors.Join(failure("write", w.shell.path, io.ErrShortWrite), w.Close())
	}
	return n, nil
}

func (w *stripedWriter) Close() error {
	_ = w.input.Close() // the command's status tells
	return w.shell.wait("write")
}
