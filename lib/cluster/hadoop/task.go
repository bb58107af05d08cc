package hadoop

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
	"time"

	"pigpipe/lib/base/process"
	"pigpipe/lib/cluster/shuffle"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/hdfs"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/staging"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/udf/loadstore"
)

// task is one attempt at a mapper or reducer.
type task struct {
	job
	streams command.Streams
	archive string
	// scratch is the attempt's own folder, also under the local job runner, whose tasks share a working folder.
	scratch string
	// kind is map or reduce.
	kind   string
	number int
	split  split
	said   tail
}

func runTask(c call) error {
	t := &task{streams: c.Streams, kind: c.operands[0]}
	if err := t.readJob(); err != nil {
		return err
	}
	go t.keepAlive()
	err := t.run()
	if t.scratch != "" {
		_ = os.RemoveAll(t.scratch) // the result stands either way
	}
	if _, interrupted := errors.AsType[*process.Interrupted](err); interrupted {
		return err
	}
	message := files.Join(t.Messages, failurePrefix+t.part())
	if err == nil {
		return files.RemoveAll(message)
	}
	said := err.Error()
	if _, stageFailed := errors.AsType[*exec.ExitError](err); stageFailed && len(t.said.text) > 0 {
		said = t.inSplit(string(t.said.text))
	}
	return errors.Join(err, staging.WriteFile(message, fmt.Appendf(nil, "task %s failed:\n%s", os.Getenv("mapreduce_task_id"), said)))
}

func (t *task) readJob() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	t.archive = filepath.Dir(filepath.Dir(self))
	spec, err := os.ReadFile(filepath.Join(t.archive, archiveJob))
	if err != nil {
		return command.Usagef("a task runs only in a job of pig -x mapreduce: %w", err)
	}
	if err := json.Unmarshal(spec, &t.job); err != nil {
		return err
	}
	t.Environment["HADOOP_CONF_DIR"] = filepath.Join(t.archive, archiveConf)
	// Without Kerberos the container's tokens are not for HDFS.
	t.Environment["HADOOP_TOKEN_FILE_LOCATION"] = ""
	for name, setting := range t.Environment {
		err = cmp.Or(err, os.Setenv(name, setting))
	}
	_, unreadable := hdfs.Shared()
	return cmp.Or(err, unreadable)
}

// keepAlive tells Hadoop that a task which writes no record for long is still at work.
func (t *task) keepAlive() {
	for range time.Tick(30 * time.Second) {
		_, _ = fmt.Fprintln(t.streams.Stderr, "reporter:status:running")
	}
}

func (t *task) part() string { return fmt.Sprintf("part-%.1s-%05d", t.kind, t.number) }

func (t *task) local(name string) string { return filepath.Join(t.scratch, name) }

// inSplit makes a message name the file that a mapper's standard input comes from.
func (t *task) inSplit(message string) string {
	return strings.ReplaceAll(message, "standard input", t.split.name())
}

func (t *task) run() (err error) {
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
	if t.kind == "map" {
		err = t.runMap()
	} else {
		err = t.runReduce()
	}
	if err == nil && t.Ranks != "" && (t.kind == "reduce" || t.Inputs == 0) {
		err = writeRankSpan(filepath.Join(t.local("out"), t.part()), t.Ranks == "dense")
	}
	if err != nil {
		return err
	}
	// Hadoop moves this folder's files to the job's output only if it commits this attempt.
	if written, _ := os.ReadDir(t.local("out")); len(written) > 0 {
		if err := staging.CopyTree(t.local("out"), location.Local(os.Getenv("mapreduce_task_output_dir"))); err != nil {
			return err
		}
	}
	return t.reportWarnings()
}

func (t *task) makeFolders() (err error) {
	for _, name := range []string{"out", "tmp", "work"} {
		err = cmp.Or(err, os.Mkdir(t.local(name), 0o777))
	}
	attached, _ := os.ReadDir(filepath.Join(t.archive, archiveAttached)) // most jobs have none
	for _, entry := range attached {
		err = cmp.Or(err, os.Symlink(filepath.Join(t.archive, archiveAttached, entry.Name()), filepath.Join(t.local("work"), entry.Name())))
	}
	return err
}

func (t *task) runMap() error {
	line, err := io.ReadAll(t.streams.Stdin)
	err = cmp.Or(err, json.Unmarshal(line, &t.split))
	if err != nil {
		return fmt.Errorf("can't read the mapper's split: %w", err)
	}
	t.number = t.split.Number
	sending := shuffle.Task{Reducers: t.Reducers, Split: t.number, Leads: t.split.First, SampleSize: t.SampleSize}
	if t.Sampled {
		sending.Sample = filepath.Join(t.archive, archiveSample)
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
		sample, err := os.Create(filepath.Join(t.local("out"), t.part()))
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

func (t *task) runReduce() (err error) {
	t.number, err = strconv.Atoi(os.Getenv("mapreduce_task_partition"))
	if err != nil {
		return fmt.Errorf("the reducer has not been given its number: %w", err)
	}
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
func (t *task) function(name string, args ...string) *exec.Cmd {
	const call = `set -euo pipefail; . "$0"; "$@"`
	cmd := exec.Command("bash", append([]string{"-c", call, filepath.Join(t.archive, archiveTasks), name}, args...)...)
	cmd.Dir, cmd.Stderr = t.local("work"), io.MultiWriter(t.streams.Stderr, &t.said)
	// The container holds Hadoop's own process too, so the commands get a quarter of it, as they would of a machine.
	megabytes, _ := strconv.Atoi(os.Getenv("mapreduce_" + t.kind + "_memory_mb")) // unset or -1 means 1024
	unique := t.number                                                            // the mappers of a job with a shuffle count on from its reducers
	if t.kind == "map" && t.Inputs > 0 {
		unique += t.Reducers
	}
	cmd.Env = append(cmd.Environ(),
		"PATH="+filepath.Join(t.archive, archiveBin)+":"+cmp.Or(os.Getenv("PATH"), "/usr/bin:/bin"),
		"PIG_MEMORY="+cmp.Or(t.Environment["PIG_MEMORY"], strconv.Itoa(cmp.Or(max(megabytes, 0), 1024)/4)+"M"),
		"PIG_THREADS="+cmp.Or(os.Getenv("mapreduce_"+t.kind+"_cpu_vcores"), "1"),
		"TMPDIR="+t.local("tmp"), "tmp="+t.local("tmp"), "out="+t.local("out"), "part="+t.part(),
		"relations="+filepath.Join(t.archive, archiveRelations),
		fmt.Sprintf("%s=%06d", command.TaskVariable, unique), command.WarningsVariable+"="+t.local("warnings"))
	return cmd
}

// reportWarnings gives Hadoop a counter for each kind of fault, and leaves the first case of each for the user.
func (t *task) reportWarnings() error {
	text, err := os.ReadFile(t.local("warnings"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	warnings, unread := command.ParseTaskWarnings(text)
	err = cmp.Or(err, unread)
	if err != nil {
		return err
	}
	return staging.Replace(files.Join(t.Messages, warningsPrefix+t.part()), func(w io.Writer) error {
		var lines []byte
		for _, warning := range warnings {
			_, _ = fmt.Fprintf(t.streams.Stderr, "reporter:counter:pigpipe,%s,%d\n", strings.ReplaceAll(warning.Many, ",", ""), warning.Count)
			warning.First = t.inSplit(warning.First)
			lines = warning.Append(lines)
		}
		_, err := w.Write(lines)
		return err
	})
}
