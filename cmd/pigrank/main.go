// Command pigrank is described by pigrank --help.
package main

import (
	"os"

	"pigpipe/pigsort"
)

func main() { os.Exit(pigsort.Rank.Main()) }
