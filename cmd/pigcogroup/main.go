// Command pigcogroup is Pig Latin's COGROUP as a filter.
package main

import (
	"os"

	"pigpipe/piggroup"
)

func main() { os.Exit(piggroup.Cogroup.Main()) }
