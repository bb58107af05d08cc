// Command pigsplit is described by pigsplit --help.
package main

import (
	"os"

	"pigpipe/pigfilter"
)

func main() { os.Exit(pigfilter.Split.Main()) }
