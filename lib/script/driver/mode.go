package driver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pigpipe/lib/base/process"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/script/shell"
)

// chooseMode reads -x. On a cluster, paths are taken against the user's folder there.
func (j *job) chooseMode() error {
	name := "local"
	given := j.options.execTypes
	if len(given) > 0 {
		name = given[len(given)-1]
	}
	mode, found := shell.FindMode(name)
	if !found {
		return command.Usagef("the execution mode %s is not supported; use -x %s", name, strings.Join(shell.ModeNames(), " or -x "))
	}
	if mode.Engine == nil {
		return nil
	}
	if j.options.profile {
		return command.Usagef("--profile is for -x local; on a cluster, see the job's counters")
	}
	// A script that is only printed or checked needs no settings. Where it is run, its hdfs: paths do.
	ask := process.Sibling(mode.Command, "home", fmt.Sprint("--assume-hdfs=", !j.runs))
	var complaint strings.Builder
	ask.Stderr = &complaint
	home, err := ask.Output()
	if err != nil {
		return fmt.Errorf("-x %s: %s", name, cmp.Or(strings.TrimSpace(strings.TrimPrefix(complaint.String(), "pig: ")), err.Error()))
	}
	j.home = strings.TrimSuffix(string(home), "\n")
	j.dir = j.home
	if mode.Command == shell.SparkCommand {
		if err := j.useSpark(); err != nil {
			return err
		}
	}
	temp := location.Resolve(j.home, cmp.Or(j.properties["pig.temp.dir"], "/tmp"))
	j.settings.Cluster = &shell.Cluster{Engine: mode.Engine, Temp: temp, Properties: j.properties}
	for _, key := range slices.Sorted(maps.Keys(j.properties)) {
		if err := j.checkProperty(key, j.properties[key]); err != nil {
			return command.Usagef("%w", err)
		}
	}
	return nil
}

// checkProperty refuses a property that would give a cluster's paths another file system than the one they are taken against.
func (j *job) checkProperty(key, setting string) error {
	name := strings.TrimPrefix(key, "spark.hadoop.")
	namesSystem := name == files.DefaultSystemProperty || name == files.OldDefaultSystemProperty
	if j.settings.Cluster == nil || !namesSystem || files.SameSystem(setting, files.URL(j.home)) {
		return nil
	}
	return fmt.Errorf("%s is %s, but Hadoop's settings lead to %s: set HADOOP_CONF_DIR to that cluster's, or write its URL in each path", key, setting, files.URL(j.home))
}
