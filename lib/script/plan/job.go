package plan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/io/location"
	"pigpipe/lib/udf"
)

// Job is a part of a pipeline that a cluster runs: mappers, and maybe a shuffle and reducers.
// It suits any engine that can pipe splits and partitions through commands.
type Job struct {
	// Maps are in the order of their rows. If the job has reducers, each ends in pigshuffle.
	Maps []*Map
	// Sampled is how many of the first Maps must have their keys sampled beforehand.
	Sampled int
	// Reduce reads a file for each of Inputs, as its arguments.
	Reduce []*Stage
	Inputs int
	// Reducers is 0 where the size of the input is to decide.
	Reducers int
	// Ranks is set if each task numbers its rows from 1, so that the reader must add an offset.
	Ranks Ranks

	// IsLocal marks a job that the submitting machine runs itself. Its one Map reads a whole, small input.
	IsLocal bool

	// The job writes one of these, as a folder with a file for each task.
	Spool  *Spool
	Output *Output
}

// Ranks says what a task's offset is.
type Ranks string

const (
	RanksByRows Ranks = "rows"  // the number of rows in the tasks before it
	RanksDense  Ranks = "dense" // the sum of their last ranks
)

// Map is the stages that run on each split of an input. A LOAD's split is their argument, and a spool's is piped to them.
type Map struct {
	Load   *Load
	Spool  *Spool
	Stages []*Stage
}

// Pipeline returns the stages of all the job's tasks, for what they have in common.
func (j *Job) Pipeline() *Pipeline {
	all := &Pipeline{Stages: slices.Clone(j.Reduce)}
	for _, m := range j.Maps {
		all.Stages = append(all.Stages, m.Stages...)
	}
	return all
}

// Attachment is a file or folder that tasks find in their working folder.
type Attachment struct{ Name, Path string }

// Attachments returns the files that the job's STREAM commands and users' functions need.
func (j *Job) Attachments() (all []Attachment) {
	for _, stage := range j.Pipeline().Stages {
		for _, attachment := range stage.attachments {
			if !slices.Contains(all, attachment) {
				all = append(all, attachment)
			}
		}
	}
	return all
}

// withAttachments returns a stage that finds its files where a task runs.
func (s *Stage) withAttachments(dir string) *Stage {
	portable := *s
	portable.attachUserFunctions()
	portable.attachJars(dir)
	if s.node == nil {
		return &portable
	}
	if op, ok := s.node.op.(shipper); ok {
		shipped, files := op.ship(dir)
		portable.node, portable.attachments = s.node.with(shipped), append(portable.attachments, files...)
	}
	return &portable
}

// attachUserFunctions ships each registered file with what it imports, and with the files of its language beside it.
func (s *Stage) attachUserFunctions() {
	s.functions = maps.Clone(s.functions)
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		spec := s.functions[name]
		language := udf.ByClass(spec.Name)
		if language == nil || language == udf.Java {
			continue
		}
		path, _ := filepath.Abs(spec.Args[0]) // it has been read through this path
		shipped := func(path string) string {
			if !filepath.IsAbs(path) {
				return path // a task's working folder stands for this one
			}
			return filepath.Join("pig-"+strings.ToLower(language.Name), path)
		}
		modules, _ := location.Glob(location.Literal(filepath.Dir(path)) + "/*" + language.Extension) // the pattern is sound
		for _, module := range slices.Concat(modules, []string{path}, language.Imports(path)) {
			s.attachments = append(s.attachments, Attachment{shipped(module), module})
		}
		spec.Args = slices.Concat([]string{shipped(path)}, spec.Args[1:])
		s.functions[name] = spec
	}
}
