//go:build !linux

package stream

import "os"

// GrowPipe does nothing: only Linux lets a pipe grow.
func GrowPipe(*os.File) {}
