// Command pigspark runs Spark jobs for pig.
package main

import (
	"os"

	"pigpipe/lib/cluster/spark"
	"pigpipe/lib/command"
	_ "pigpipe/lib/full/parts" // registers them
)

func main() { os.Exit(spark.Program.Main(os.Args[1:], command.Stdio())) }
