// Command pighadoop runs Hadoop jobs and commits remote outputs for pig.
package main

import (
	"os"

	"pigpipe/lib/cluster/hadoop"
	"pigpipe/lib/command"
	_ "pigpipe/lib/full/parts" // registers them
)

func main() { os.Exit(hadoop.Program.Main(os.Args[1:], command.Stdio())) }
