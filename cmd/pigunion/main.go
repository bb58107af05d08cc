// Command pigunion is described by pigunion --help.
package main

import (
	"os"

	"pigpipe/pigfilter"
)

func main() { os.Exit(pigfilter.Union.Main()) }
