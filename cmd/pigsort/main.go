// Command pigsort is described by pigsort --help.
package main

import (
	"os"

	"pigpipe/pigsort"
)

func main() { os.Exit(pigsort.Sort.Main()) }
