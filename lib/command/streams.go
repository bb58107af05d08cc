package command

import (
	"fmt"
	"os"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/base/secret"
)

// Streams are a command's standard input, output and error. They are files, since much depends on whether
// one is a pipe or a terminal.
type Streams struct {
	Stdin, Stdout, Stderr *os.File
}

// Stdio returns the streams of the process.
func Stdio() Streams { return Streams{os.Stdin, os.Stdout, os.Stderr} }

// Report writes a message to standard error, with no credentials, and with any control characters made harmless.
func (s Streams) Report(message string) {
	_, _ = fmt.Fprintln(s.Stderr, ascii.Printable(secret.Redact(message)))
}
