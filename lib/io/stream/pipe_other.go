//go:build !linux

package stream

import (
	"io"
	"os"
)

// GrowPipe does nothing: only Linux lets a pipe grow.
func GrowPipe(*os.File) {}

func pipeReader(f *os.File) io.Reader { return watchPipe(f, f) }

// LendTo returns plain: only Linux lets a pipe borrow pages.
func LendTo(_ *os.File, plain io.Writer) io.Writer { return plain }
