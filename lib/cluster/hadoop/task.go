package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"pigpipe/lib/base/process"
	"pigpipe/lib/cluster/job"
	"pigpipe/lib/io/location"
)

func runTask(c job.Call) error {
	attempt, err := readAttempt(c.Operands[0])
	if err != nil {
		return err
	}
	attempt.Count = func(kind string, cases int64) {
		_, _ = fmt.Fprintf(c.Stderr, "reporter:counter:pigpipe,%s,%d\n", strings.ReplaceAll(kind, ",", ""), cases)
	}
	task, err := job.NewTask(c.Streams, attempt)
	if err != nil {
		return err
	}
	go keepAlive(c.Stderr)
	err = task.Run()
	if _, interrupted := errors.AsType[*process.Interrupted](err); interrupted {
		return err
	}
	return task.LeaveOutcome(os.Getenv("mapreduce_task_id"), err)
}

// readAttempt reads the job's properties, which Hadoop Streaming puts into the environment.
func readAttempt(kind string) (job.Attempt, error) {
	self, err := os.Executable()
	if err != nil {
		return job.Attempt{}, err
	}
	megabytes, _ := strconv.Atoi(os.Getenv("mapreduce_" + kind + "_memory_mb")) // unset or -1 means 1024
	cores, _ := strconv.Atoi(os.Getenv("mapreduce_" + kind + "_cpu_vcores"))    // unset means 1
	attempt := job.Attempt{
		Kind: kind, Archive: filepath.Dir(filepath.Dir(self)), Bin: filepath.Dir(self),
		Output: location.Local(os.Getenv("mapreduce_task_output_dir")),
		// The container holds Hadoop's own process too, so the commands get a quarter of it, as they would of a machine.
		Megabytes: cmp.Or(max(megabytes, 0), 1024) / 4,
		Threads:   max(cores, 1),
	}
	if kind == "reduce" {
		attempt.Reducer, err = strconv.Atoi(os.Getenv("mapreduce_task_partition"))
		if err != nil {
			return attempt, fmt.Errorf("the reducer has not been given its number: %w", err)
		}
	}
	return attempt, nil
}

// keepAlive tells Hadoop that a task which writes no record for long is still at work.
func keepAlive(log io.Writer) {
	for range time.Tick(30 * time.Second) {
		_, _ = fmt.Fprintln(log, "reporter:status:running")
	}
}
