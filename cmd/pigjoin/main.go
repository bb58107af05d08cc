// Command pigjoin is described by pigjoin --help.
package main

import (
	"os"

	"pigpipe/pigjoin"
)

func main() { os.Exit(pigjoin.Join.Main()) }
