// Command piglimit is described by piglimit --help.
package main

import (
	"os"

	"pigpipe/pigfilter"
)

func main() { os.Exit(pigfilter.Limit.Main()) }
