//go:build !linux

package stream

import (
	"io"
	"os"
)

// GrowPipe does nothing: only Linux lets a pipe grow.
func GrowPipe(*os.File) {}

func pipeReader(f *os.File, _ *[]int) io.Reader { return watchPipe(f, f) }

// LendTo returns plain: only Linux lets a pipe borrow pages.
func LendTo(_ *os.File, plain io.Writer, _ *Encoder) io.Writer { return plain }
