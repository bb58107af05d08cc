package driver

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/files"
	"pigpipe/lib/location"
	"pigpipe/lib/shell"
)

// chooseMode reads -x. On a cluster, paths are taken against the user's folder there.
func (j *job) chooseMode() error {
	mode := "local"
	if given := j.options.execTypes; len(given) > 0 {
		mode = given[len(given)-1]
	}
	switch strings.ToLower(mode) {
	case "local", "tez_local", "spark_local":
		return nil
	case "tez":
		fmt.Fprintln(os.Stderr, "pig: -x tez runs as -x mapreduce does, through Hadoop Streaming")
	case "mapreduce", "mapred":
	default:
		return command.Usagef("the execution mode %s is not supported; use -x local or -x mapreduce", mode)
	}
	if j.options.profile {
		return command.Usagef("--profile is for -x local; on a cluster, see the job's counters")
	}
	ask := files.HelperCommand("home")
	var complaint strings.Builder
	ask.Stderr = &complaint
	home, err := ask.Output()
	if err != nil {
		return fmt.Errorf("-x %s: %s", mode, cmp.Or(strings.TrimSpace(strings.TrimPrefix(complaint.String(), "pig: ")), err.Error()))
	}
	j.home = strings.TrimSuffix(string(home), "\n")
	j.dir = j.home
	temp := location.Resolve(j.home, cmp.Or(j.properties["pig.temp.dir"], "/tmp"))
	j.settings.Cluster = &shell.Cluster{Temp: temp, Properties: j.properties}
	return nil
}
