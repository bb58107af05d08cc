// Command pigdistinct is Pig Latin's DISTINCT as a filter.
package main

import (
	"os"

	"pigpipe/piggroup"
)

func main() { os.Exit(piggroup.Distinct.Main()) }
