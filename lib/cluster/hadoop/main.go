// Package hadoop is pighadoop: it submits the jobs of pig -x mapreduce to Hadoop Streaming, and runs their tasks on the
// nodes. It also commits the outputs that a script stores in HDFS. What all engines share is in lib/cluster/job.
package hadoop

import (
	"errors"
	"os"

	"pigpipe/lib/cluster/job"
	"pigpipe/lib/io/hdfs"
)

// Name is the command's.
const Name = "pighadoop"

// Program is pighadoop.
var Program = &job.Program{
	Name:        Name,
	Summary:     "run Hadoop jobs and commit remote outputs for pig",
	Description: "pig calls it under -x mapreduce, and for a STORE to hdfs://. Its settings come from HADOOP_CONF_DIR.",
	Mode:        "mapreduce",
	NewEngine:   newStreaming,
	Stop:        stop,
	Actions: []job.Action{
		{Name: "task", Operands: "KIND", Summary: "run one mapper or reducer, on a node", Run: runTask, NoSettings: true},
		job.HomeAction(home),
	},
}

func home(c job.Call) (string, error) {
	folder, err := c.System.Home()
	if errors.Is(err, hdfs.ErrNoSettings) && c.AssumeHDFS {
		return c.System.UsualHome(), nil
	}
	return folder, err
}

func stop(c job.Call) error {
	if id, err := os.ReadFile(c.Running); err == nil {
		return killJob(c.Stderr, string(id))
	}
	return nil
}
