// Command piggroup is Pig Latin's GROUP as a filter.
package main

import (
	"os"

	"pigpipe/piggroup"
)

func main() { os.Exit(piggroup.Group.Main()) }
