package shell

// hadoop runs jobs through Hadoop Streaming, by calls of pighadoop.
type hadoop struct{}

func (hadoop) jobKind() string            { return "Hadoop Streaming job" }
func (hadoop) print(folder string) string { return `pighadoop print "` + folder + `"` }
func (hadoop) cleanUp() string            { return "pighadoop clean " + runningJobFile }

func (hadoop) submit(s submission) (command string, args []string) {
	return "pighadoop", submitArguments(s, "mapreduce.", "mapred.", "yarn.", "dfs.")
}
