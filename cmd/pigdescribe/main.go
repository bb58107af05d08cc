// Command pigdescribe is described by pigdescribe --help.
package main

import (
	"context"
	"os"

	"pigpipe/lib/command"
	"pigpipe/piggroup/describe"
)

func main() { os.Exit(describe.Command.Main(context.Background(), os.Args[1:], command.Stdio())) }
