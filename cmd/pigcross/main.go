// Command pigcross is described by pigcross --help.
package main

import (
	"os"

	"pigpipe/pigjoin"
)

func main() { os.Exit(pigjoin.Cross.Main()) }
