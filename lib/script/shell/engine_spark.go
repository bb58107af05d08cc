package shell

// spark runs jobs in a Spark application, by calls of pigspark.
type spark struct{}

// SparkCommand runs Spark's jobs.
const SparkCommand = "pigspark"

func (spark) jobKind() string            { return "Spark job" }
func (spark) print(folder string) string { return SparkCommand + ` print "` + folder + `"` }
func (spark) cleanUp() string            { return SparkCommand + " clean " + runningJobFile }

// The spark.* properties may be secret, so they come through the environment.
func (spark) submit(s submission) (command string, args []string) {
	return SparkCommand, submitArguments(s, "mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size", "dfs.blocksize")
}
