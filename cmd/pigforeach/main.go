// Command pigforeach is described by pigforeach --help.
package main

import (
	"os"

	"pigpipe/pigfilter"
)

func main() { os.Exit(pigfilter.Foreach.Main()) }
