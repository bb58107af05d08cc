//go:build !linux

package stream

import (
	"io"
	"os"
)

// GrowPipe does nothing: only Linux lets a pipe grow.
func GrowPipe(*os.File) {}

func pipeReader(f *os.File) io.Reader { return watchPipe(f, f) }

// postOffer makes none: only Linux has locks on pipes.
func postOffer(*os.File, *offer) (renew func()) { return nil }

// LendTo returns plain: only Linux lets a pipe borrow pages.
func LendTo(_ *os.File, plain io.Writer, _ *Encoder) io.Writer { return plain }
