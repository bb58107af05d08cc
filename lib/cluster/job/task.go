package job

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"pigpipe/lib/base/process"
	"pigpipe/lib/cluster/shuffle"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/hdfs"
	"pigpipe/lib/io/staging"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/udf/loadstore"
)

// Attempt is what the engine tells a task.
type Attempt struct {
	// Kind is map or reduce. A mapper reads its split from standard input, and writes the shuffle's records to
	// standard output. A reducer reads its records, sorted by their keys.
	Kind string
	// Reducer is a reducer's number.
	Reducer int
	// Archive is the job's, unpacked, and Bin the folder of its binaries.
	Archive, Bin string
	// Output is a folder for this attempt alone. The engine moves its files to the job's output if it keeps the attempt.
	Output string
	// Megabytes and Threads are for the task's commands. pig --memory overrides the first.
	Megabytes, Threads int
	// Count, if set, is told of each kind of bad value.
	Count func(kind string, cases int64)
}

// Task is one attempt at a mapper or reducer.
type Task struct {
	Spec
	attempt Attempt
	streams command.Streams
	// scratch is the attempt's own folder, also where tasks share a working folder.
	scratch string
	number  int
	split   split
	said    tail
}

// NewTask reads the job, and gives this process the job's environment.
func NewTask(streams command.Streams, attempt Attempt) (*Task, error) {
	t := &Task{streams: streams, attempt: attempt, number: attempt.Reducer}
	return t, t.readJob()
}

// SetOutput gives the Attempt's Output, for an engine that learns it only once the job's environment is in place.
func (t *Task) SetOutput(folder string) { t.attempt.Output = folder }

// Run runs the task to its end.
func (t *Task) Run() error {
	err := t.run()
	if t.scratch != "" {
		_ = os.RemoveAll(t.scratch) // the result stands either way
	}
	return err
}

// Explain returns what to tell the user of an error of Run: the words of the stage that failed, if one did.
func (t *Task) Explain(err error) string {
	if _, stageFailed := errors.AsType[*exec.ExitError](err); stageFailed && len(t.said.text) > 0 {
		return t.inSplit(string(t.said.text))
	}
	return err.Error()
}

func (t *Task) readJob() error {
	spec, err := os.ReadFile(filepath.Join(t.attempt.Archive, archiveJob))
	if err != nil {
		return command.Usagef("a task runs only in a job that pig has submitted: %w", err)
	}
	if err := json.Unmarshal(spec, &t.Spec); err != nil {
		return err
	}
	t.Environment["HADOOP_CONF_DIR"] = filepath.Join(t.attempt.Archive, archiveConf)
	for name, setting := range t.Environment {
		err = cmp.Or(err, os.Setenv(name, setting))
	}
	_, unreadable := hdfs.Shared()
	return cmp.Or(err, unreadable)
}

// Part returns the name of the task's file. A mapper knows it once it has run.
func (t *Task) Part() string { return fmt.Sprintf("part-%.1s-%05d", t.attempt.Kind, t.number) }

func (t *Task) local(name string) string { return filepath.Join(t.scratch, name) }

// inSplit makes a message name the file that a mapper's standard input comes from.
func (t *Task) inSplit(message string) string {
	return strings.ReplaceAll(message, "standard input", t.split.name())
}

func (t *Task) run() (err error) {
	t.scratch, err = os.MkdirTemp("", "pig-task-")
	if err != nil {
		return err
	}
	t.scratch, err = filepath.Abs(t.scratch)
	if err != nil {
		return err
	}
	if err := t.makeFolders(); err != nil {
		return err
	}
	if t.attempt.Kind == "map" {
		err = t.runMap()
	} else {
		err = t.runReduce()
	}
	if err == nil && t.Ranks != "" && (t.attempt.Kind == "reduce" || t.Inputs == 0) {
		err = writeRankSpan(filepath.Join(t.local("out"), t.Part()), t.Ranks == "dense")
	}
	if err != nil {
		return err
	}
	if written, _ := os.ReadDir(t.local("out")); len(written) > 0 {
		if err := staging.CopyTree(t.local("out"), t.attempt.Output); err != nil {
			return err
		}
	}
	return t.reportWarnings()
}

func (t *Task) makeFolders() (err error) {
	for _, name := range []string{"out", "tmp", "work"} {
		err = cmp.Or(err, os.Mkdir(t.local(name), 0o777))
	}
	attached, _ := os.ReadDir(filepath.Join(t.attempt.Archive, archiveAttached)) // most jobs have none
	for _, entry := range attached {
		err = cmp.Or(err, os.Symlink(filepath.Join(t.attempt.Archive, archiveAttached, entry.Name()), filepath.Join(t.local("work"), entry.Name())))
	}
	return err
}

func (t *Task) runMap() error {
	line, err := io.ReadAll(t.streams.Stdin)
	err = cmp.Or(err, json.Unmarshal(line, &t.split))
	if err != nil {
		return fmt.Errorf("can't read the mapper's split: %w", err)
	}
	t.number = t.split.Number
	sending := shuffle.Task{Reducers: t.Reducers, Split: t.number, Leads: t.split.First, SampleSize: t.SampleSize}
	if t.Sampled {
		sending.Sample = filepath.Join(t.attempt.Archive, archiveSample)
	}
	setting, err := json.Marshal(sending)
	if err != nil {
		return err
	}
	cmd := t.function("map_"+strconv.Itoa(t.split.Map), t.split.Location)
	cmd.Env = append(cmd.Env, shuffle.Variable+"="+string(setting))
	if t.split.Share.Count > 0 {
		cmd.Env = append(cmd.Env, loadstore.ShareVariable+"="+t.split.Share.String())
	}
	input, pipe, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout = input, t.streams.Stdout
	theirs := []*os.File{input}
	if t.SampleSize > 0 {
		sample, err := os.Create(filepath.Join(t.local("out"), t.Part()))
		if err != nil {
			return err
		}
		cmd.Stdout, theirs = sample, append(theirs, sample)
	}
	stream.GrowPipe(pipe)
	written := make(chan error, 1)
	go func() { written <- cmp.Or(t.split.writeLines(pipe), pipe.Close()) }()
	err = process.Run(cmd, theirs...)
	// A function may stop reading, as LIMIT does.
	if writeErr := <-written; writeErr != nil && !errors.Is(writeErr, syscall.EPIPE) {
		return writeErr
	}
	return err
}

func (t *Task) runReduce() (err error) {
	paths, inputs := make([]string, t.Inputs), make([]io.Writer, t.Inputs)
	for i := range inputs {
		paths[i] = t.local("shuffled-" + strconv.Itoa(i+1))
		inputs[i], err = os.Create(paths[i])
		if err != nil {
			return err
		}
	}
	err = shuffle.Receive(t.streams.Stdin, inputs)
	for _, file := range inputs {
		err = cmp.Or(err, file.(io.Closer).Close())
	}
	if err != nil {
		return err
	}
	return process.Run(t.function("reduce", paths...))
}

// function returns the call of one of the job's bash functions.
func (t *Task) function(name string, args ...string) *exec.Cmd {
	const call = `set -euo pipefail; . "$0"; "$@"`
	cmd := exec.Command("bash", append([]string{"-c", call, filepath.Join(t.attempt.Archive, archiveTasks), name}, args...)...)
	cmd.Dir, cmd.Stderr = t.local("work"), io.MultiWriter(t.streams.Stderr, &t.said)
	unique := t.number // the mappers of a job with a shuffle count on from its reducers
	if t.attempt.Kind == "map" && t.Inputs > 0 {
		unique += t.Reducers
	}
	cmd.Env = append(cmd.Environ(),
		"PATH="+t.attempt.Bin+":"+cmp.Or(os.Getenv("PATH"), "/usr/bin:/bin"),
		"PIG_MEMORY="+cmp.Or(t.Environment["PIG_MEMORY"], strconv.Itoa(t.attempt.Megabytes)+"M"),
		"PIG_THREADS="+strconv.Itoa(t.attempt.Threads),
		"TMPDIR="+t.local("tmp"), "tmp="+t.local("tmp"), "out="+t.local("out"), "part="+t.Part(),
		"relations="+filepath.Join(t.attempt.Archive, archiveRelations),
		fmt.Sprintf("%s=%06d", command.TaskVariable, unique), command.WarningsVariable+"="+t.local("warnings"))
	return cmd
}

// reportWarnings counts each kind of fault, and leaves the first case of each for the user.
func (t *Task) reportWarnings() error {
	text, err := os.ReadFile(t.local("warnings"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	warnings, unread := command.ParseTaskWarnings(text)
	err = cmp.Or(err, unread)
	if err != nil {
		return err
	}
	return staging.Replace(files.Join(t.Messages, warningsPrefix+t.Part()), func(w io.Writer) error {
		var lines []byte
		for _, warning := range warnings {
			if t.attempt.Count != nil {
				t.attempt.Count(warning.Many, warning.Count)
			}
			warning.First = t.inSplit(warning.First)
			lines = warning.Append(lines)
		}
		_, err := w.Write(lines)
		return err
	})
}
