// Command pigfilter is described by pigfilter --help.
package main

import (
	"os"

	"pigpipe/pigfilter"
)

func main() { os.Exit(pigfilter.Filter.Main()) }
