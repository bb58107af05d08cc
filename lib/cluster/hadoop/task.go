package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"pigpipe/lib/base/process"
	"pigpipe/lib/cluster/job"
	"pigpipe/lib/io/files"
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
	go reportActivity(c.Stderr, attempt.Bin)
	err = task.Run()
	if err == nil && os.Getenv(attemptsVariable) != "" {
		err = commitAttempt(attempt.Output, task.Part())
	}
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
		Output:    location.Local(os.Getenv("mapreduce_task_output_dir")),
		Megabytes: cmp.Or(max(megabytes, 0), defaultContainerMB) / containerShares,
		Threads:   max(cores, 1),
	}
	if attempts := os.Getenv(attemptsVariable); attempts != "" {
		attempt.Output = files.Join(attempts, files.HiddenName())
	} else if attempt.Output == "" {
		return attempt, errors.New("the task has not been given a folder for its output")
	}
	if kind == "reduce" {
		attempt.Reducer, err = strconv.Atoi(os.Getenv("mapreduce_task_partition"))
		if err != nil {
			return attempt, fmt.Errorf("the reducer has not been given its number: %w", err)
		}
	}
	return attempt, nil
}
