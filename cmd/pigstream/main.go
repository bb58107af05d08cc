// Command pigstream is described by pigstream --help.
package main

import (
	"os"

	"pigpipe/pigfilter"
)

func main() { os.Exit(pigfilter.Stream.Main()) }
