package job

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/staging"
)

// A task's log stays on its node, so what the user must see goes through files in the job's Messages folder.
// They are named for the task, so that a later attempt replaces them.
const (
	failurePrefix  = "failure-"
	warningsPrefix = "warnings-"
)

func readMessages(folder, prefix string) (messages [][]byte, err error) {
	entries, err := files.ReadDir(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		if name := entries[i].Name(); strings.HasPrefix(name, prefix) {
			var text []byte
			text, err = files.ReadFile(files.Join(folder, name))
			messages = append(messages, text)
		}
	}
	return messages, err
}

// TaskFailure returns the error message of a task whose last attempt failed, or nil if there is none.
func (j *Job) TaskFailure() error {
	messages, err := readMessages(j.Messages, failurePrefix)
	if err != nil || len(messages) == 0 {
		return nil
	}
	return errors.New(string(bytes.TrimSpace(messages[0])))
}

// LeaveOutcome keeps the result of Run for TaskFailure, under the engine's name for the task.
func (t *Task) LeaveOutcome(name string, err error) error {
	message := files.Join(t.Messages, failurePrefix+t.Part())
	if err == nil {
		return files.RemoveAll(message)
	}
	return errors.Join(err, staging.WriteFile(message, fmt.Appendf(nil, "task %s failed:\n%s", name, t.Explain(err))))
}

// printWarnings adds up the warnings of all tasks.
func printWarnings(streams command.Streams, folder string) error {
	messages, err := readMessages(folder, warningsPrefix)
	if err != nil {
		return err
	}
	warnings, err := command.ParseTaskWarnings(slices.Concat(messages...))
	var sums []command.TaskWarning
	for _, w := range warnings {
		if i := slices.IndexFunc(sums, func(sum command.TaskWarning) bool { return sum.Prefix == w.Prefix && sum.Fault == w.Fault }); i >= 0 {
			sums[i].Count += w.Count
		} else {
			sums = append(sums, w)
		}
	}
	for _, sum := range sums {
		streams.Report(fmt.Sprintf("%swarning: %s", sum.Prefix, sum.Warning))
	}
	return err
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keptBytes = 4 << 10
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-keptBytes, 0):]
	return len(p), nil
}
