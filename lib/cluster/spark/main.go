// Package spark is pigspark: it runs the jobs of pig -x spark in a Spark application, and their tasks on the executors.
// What all engines share is in lib/cluster/job.
//
// The application's driver is the Java program in java/. It starts with the first job, and takes each job from a local
// folder. Spark schedules the tasks, carries the shuffle's blocks, retries, and says which attempts it has kept.
package spark

import (
	"errors"
	"os"

	"pigpipe/lib/cluster/job"
	"pigpipe/lib/io/hdfs"
)

// Program is pigspark.
var Program = &job.Program{
	Name:        "pigspark",
	Summary:     "run Spark jobs for pig",
	Description: "pig calls it under -x spark. It calls the spark-submit under SPARK_HOME or on the PATH, with that Spark's settings.",
	Mode:        "spark",
	NewEngine:   newEngine,
	Stop:        stopScript,
	Actions: []job.Action{
		{
			Name: "task", Operands: "KIND NUMBER ATTEMPT ARCHIVE MEGABYTES THREADS", Summary: "run one mapper or reducer, on an executor",
			Run: runTask, NoSettings: true,
		},
		{
			Name: "supervise", Operands: "FOLDER OWNER COMMAND...", Summary: "run spark-submit for as long as its application is wanted",
			Run: supervise, NoSettings: true,
		},
		{Name: "stop", Summary: "end the application of " + applicationVariable, Run: stopShared, NoSettings: true},
		job.HomeAction(home),
	},
}

// home is the working folder unless Hadoop's settings say otherwise, as in Spark itself.
func home(c job.Call) (string, error) {
	folder, err := c.System.Home()
	if errors.Is(err, hdfs.ErrNoSettings) {
		return os.Getwd()
	}
	return folder, err
}
