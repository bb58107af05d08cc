// Command pigsample is described by pigsample --help.
package main

import (
	"os"

	"pigpipe/pigfilter"
)

func main() { os.Exit(pigfilter.Sample.Main()) }
