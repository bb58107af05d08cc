//go:build !linux

package stream

import "os"

// MarksPipes says that a command can tell whether the writer of its pipe has succeeded.
const MarksPipes = false

// MarkRunning does nothing: only on Linux does a pipe have a mode to mark.
func MarkRunning(*os.File) (markEnded func(outcome Outcome, wrote bool)) {
	return func(Outcome, bool) {}
}

// ReadMark does nothing, as no pipe is marked.
func ReadMark(*os.File) {}

// AwaitWriter does nothing, as no pipe is marked.
func AwaitWriter(*os.File) {}

func takeMark(*os.File, bool) {}
