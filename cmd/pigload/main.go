// Command pigload turns files and logs into a typed stream.
package main

import (
	"os"

	"pigpipe/lib/format/load"
)

func main() { os.Exit(load.Command.Main()) }
