// Command pigcube is Pig Latin's CUBE as a filter.
package main

import (
	"os"

	"pigpipe/piggroup"
)

func main() { os.Exit(piggroup.Cube.Main()) }
