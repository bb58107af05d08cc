package shell

// hadoop runs jobs through Hadoop Streaming, by calls of pighadoop.
type hadoop struct {
	// framework, if set, runs the jobs in place of the one in Hadoop's settings.
	framework string
}

func (hadoop) jobKind() string            { return "Hadoop Streaming job" }
func (hadoop) print(folder string) string { return `pighadoop print "` + folder + `"` }
func (hadoop) cleanUp() string            { return "pighadoop clean " + runningJobFile }

func (h hadoop) submit(s submission) (command string, args []string) {
	args = submitArguments(s, "mapreduce.", "mapred.", "yarn.", "dfs.", "fs.permissions.", "tez.")
	if h.framework != "" {
		args = append(args, "--property mapreduce.framework.name="+h.framework)
	}
	return "pighadoop", args
}
