//go:build !linux

package stream

import (
	"io"
	"os"
)

// PipeWriter returns f: only Linux has a faster way into a pipe.
func PipeWriter(f *os.File) io.Writer { return f }
