package job

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/cluster/shuffle"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/hdfs"
)

// The defaults are Apache Pig's.
const (
	defaultSplitBytes      = 128 << 20
	defaultBytesPerReducer = 1_000_000_000
	defaultMostReducers    = 999
)

// samplesPerReducer keeps the largest range within about a tenth of its fair size.
const samplesPerReducer = 500

type submitOptions struct {
	work       string
	output     string
	from       []string
	load       []string
	inputs     int
	reducers   int
	sample     int
	ranks      string
	relations  []string
	attach     []string
	sources    []string
	commands   string
	properties []string
	now        string
}

func (o *options) declareSubmit(set *option.Set) {
	set.String(&o.submit.work, "work", "keep temporary files in `FOLDER` on the cluster")
	set.String(&o.submit.output, "output", "the tasks' part files go to the new `FOLDER`")
	set.Strings(&o.submit.from, "from", "the function map_N reads the Nth `LOCATION`")
	set.Strings(&o.submit.load, "load", "the `LOADER` of each --from, or '' for the output of an earlier job")
	set.Int(&o.submit.inputs, "inputs", "the function reduce takes `N` files; with 0 there is no shuffle")
	set.Int(&o.submit.reducers, "reducers", "run `N` reducers (default: one for each gigabyte of input)")
	set.Int(&o.submit.sample, "sample", "first run the first `N` map functions to sample their keys")
	set.String(&o.submit.ranks, "ranks", "the tasks write ranks, of `KIND` rows or dense, that are to count on from part to part")
	set.Strings(&o.submit.relations, "relation", "tasks find the output of an earlier job, `FOLDER`, as one file in $relations")
	set.Strings(&o.submit.attach, "attach", "tasks find the Nth --source as `NAME` in their working folder")
	set.Strings(&o.submit.sources, "source", "the `PATH` of each --attach")
	set.String(&o.submit.commands, "commands", "the tasks call these `COMMANDS`, which are shipped")
	set.Strings(&o.submit.properties, "property", "set a property of the job: `KEY=VALUE`")
	set.String(&o.submit.now, "now", "the tasks' $now is `MILLISECONDS`")
	o.declareRunning(set)
}

// Spec is the description of a job that its tasks get, as JSON.
type Spec struct {
	// Messages is the folder that takes what tasks have to tell the user.
	Messages         string
	Inputs, Reducers int
	// SampleSize is how many keys each mapper gives in a job that only samples.
	SampleSize int
	Sampled    bool
	Ranks      string
	// Environment is added to the tasks'.
	Environment map[string]string
}

// Engine runs jobs on one kind of cluster.
type Engine interface {
	// Run runs a job to its end. Its Output then has the files of one attempt at each task.
	Run(*Job) error
}

// Job is what an Engine runs: a mapper for each split and then, if it has Inputs, the reducers.
type Job struct {
	Spec
	// Splits has a line for each mapper, which is to get it on standard input.
	Splits []byte
	// Folder is a temporary one on the cluster, and Local one on this machine.
	Folder, Local string
	// Output is the new folder for the part files.
	Output string
	// Binaries are the paths of the commands that the tasks run.
	Binaries []string
	// Contents is the local folder with the rest of what the tasks need. An engine may add to it before Pack.
	Contents string
}

// Submission is one call of submit, which runs a job and maybe a sampling job before it.
type Submission struct {
	Call
	// Properties are the script's.
	Properties map[string]string
	engine     Engine
	tasks      []byte
	// folder is this call's temporary folder on the cluster.
	folder string
}

func submit(c Call) (err error) {
	if c.submit.work == "" || c.submit.output == "" {
		return command.Usagef("give --work and --output")
	}
	s := &Submission{Call: c, Properties: map[string]string{}, folder: files.Join(c.submit.work, "_job"+files.HiddenName())}
	for _, pair := range c.submit.properties {
		key, setting, _ := strings.Cut(pair, "=")
		s.Properties[key] = setting
	}
	s.engine, err = c.program.NewEngine(s)
	if err != nil {
		return err
	}
	s.tasks, err = io.ReadAll(c.Stdin)
	if err != nil {
		return err
	}
	splits, size, err := s.splits()
	if err != nil {
		return err
	}
	mainJob := Spec{Inputs: c.submit.inputs, Ranks: c.submit.ranks, Environment: s.environment()}
	if mainJob.Inputs > 0 {
		estimate := min(1+size/s.number(defaultBytesPerReducer, "pig.exec.reducers.bytes.per.reducer"), s.number(defaultMostReducers, "pig.exec.reducers.max"))
		mainJob.Reducers = cmp.Or(c.submit.reducers, int(estimate))
		if mainJob.Reducers > shuffle.MaxReducers {
			return command.Usagef("%d reducers are more than the %d that a job may have", mainJob.Reducers, shuffle.MaxReducers)
		}
	}
	if err := cmp.Or(files.MkdirAll(files.Dir(c.submit.work), 0o777), files.MkdirAll(c.submit.work, 0o700)); err != nil {
		return err
	}
	mainJob.Sampled = c.submit.sample > 0 && mainJob.Reducers > 1
	if mainJob.Sampled {
		sampled := slices.DeleteFunc(slices.Clone(splits), func(s split) bool { return s.Map > c.submit.sample })
		sampling := Spec{Reducers: mainJob.Reducers, SampleSize: 20 + samplesPerReducer*mainJob.Reducers/len(sampled), Environment: mainJob.Environment}
		if err := s.run("sampling", sampling, sampled, s.samples()); err != nil {
			return err
		}
	}
	if err := s.run("main", mainJob, splits, c.submit.output); err != nil {
		return err
	}
	return printWarnings(c.Streams, s.messages("main"))
}

// Locations returns those that the job reads.
func (s *Submission) Locations() (all []string) {
	for _, list := range s.submit.from {
		all = append(all, strings.Split(list, ",")...)
	}
	return all
}

func (s *Submission) messages(job string) string { return files.Join(s.folder, job+"-messages") }

func (s *Submission) samples() string { return files.Join(s.folder, "samples") }

// number returns the first of some properties that is a positive number, in the script or in Hadoop's settings.
func (s *Submission) number(fallback int64, keys ...string) int64 {
	site, _ := s.System.Settings()
	for _, properties := range []map[string]string{s.Properties, site} {
		for _, key := range keys {
			if n, err := hdfs.ParseSize(properties[key]); err == nil {
				return n
			}
		}
	}
	return fallback
}

func (s *Submission) splits() (all []split, total int64, err error) {
	loaders, locations := s.submit.load, s.submit.from
	if len(loaders) != len(locations) || len(loaders) == 0 {
		return nil, 0, command.Usagef("give --load and --from once for each map function")
	}
	size := s.number(defaultSplitBytes, "mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size", "pig.maxCombinedSplitSize", "dfs.blocksize")
	for i, where := range locations {
		source, err := newSource(loaders[i], where)
		if err != nil {
			return nil, 0, err
		}
		splits, sourceBytes, err := source.splits(size)
		if err != nil {
			return nil, 0, err
		}
		for _, split := range splits {
			split.Number, split.Map = len(all), i+1
			all = append(all, split)
		}
		total += sourceBytes
	}
	return all, total, nil
}

func (s *Submission) environment() map[string]string {
	_, user := s.System.Settings()
	environment := map[string]string{"now": s.submit.now, "HADOOP_USER_NAME": user}
	for _, name := range []string{"PIG_MEMORY", "TZ"} {
		if setting, set := os.LookupEnv(name); set {
			environment[name] = setting
		}
	}
	return environment
}

// run runs one job to its end.
func (s *Submission) run(name string, spec Spec, splits []split, output string) (err error) {
	spec.Messages = s.messages(name)
	var list bytes.Buffer
	for _, split := range splits {
		if err := json.NewEncoder(&list).Encode(split); err != nil {
			return err
		}
	}
	j := &Job{Spec: spec, Splits: list.Bytes(), Folder: files.Join(s.folder, name), Output: output}
	if err := cmp.Or(files.MkdirAll(j.Messages, 0o777), files.MkdirAll(j.Folder, 0o777)); err != nil {
		return err
	}
	j.Local, err = os.MkdirTemp(s.localFolder(), "job-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(j.Local) }() // the result stands either way
	if err := s.gather(j); err != nil {
		return fmt.Errorf("can't ship the job's files: %w", err)
	}
	return s.engine.Run(j)
}

// localFolder is the script's temporary one, which it removes however this process ends.
func (s *Submission) localFolder() string {
	if s.Running == "" {
		return ""
	}
	return files.Dir(s.Running)
}
