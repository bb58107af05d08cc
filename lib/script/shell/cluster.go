package shell

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/io/files"
	"pigpipe/lib/script/plan"
)

// Cluster is what a script of jobs needs to know.
type Cluster struct {
	Engine Engine
	// Temp is the folder on the cluster in which the script makes one of its own.
	Temp string
	// Properties are copied when a batch is added, for its jobs.
	Properties map[string]string
}

// jobs writes the jobs of a pipeline, for any engine.
func (w *writer) jobs(p *plan.Pipeline) {
	for _, job := range p.Jobs {
		if job.IsLocal {
			w.pipeline(&plan.Pipeline{Stages: job.Maps[0].Stages, Spool: job.Spool, Jobs: []*plan.Job{job}})
			continue
		}
		w.jobCount++
		w.line("\n#", w.cluster.Engine.jobKind(), strconv.Itoa(w.jobCount))
		for _, statement := range job.Pipeline().Statements() {
			w.WriteString(comment(statement.Text))
		}
		folder := w.beginJobOutput(job)
		w.submit(job, folder)
		if job.Output != nil && !job.Output.IsFolder() {
			w.line(w.cluster.Engine.print(folder))
		}
	}
}

// beginJobOutput returns the folder that a job is to write.
func (w *writer) beginJobOutput(job *plan.Job) string {
	switch out := job.Output; {
	case out == nil:
		w.spools[job.Spool] = w.onCluster(job.Spool.Alias)
		return w.spools[job.Spool]
	case !out.IsFolder():
		return w.onCluster("stdout")
	case !files.SchemeOf(w.cluster.Temp).ShellAccess && files.SchemeOf(out.Path).ShellAccess:
		// Tasks can't write to this machine's disk, so the commit copies the output here.
		folder := w.onCluster("output")
		w.folders[out] = len(w.folders) + 1
		w.line(fmt.Sprintf(`output[%d]="%s"`, w.folders[out], folder))
		return folder
	}
	return w.beginDraft(job.Output) + "/rows"
}

// onCluster returns a new path in the script's temporary folder on the cluster.
func (w *writer) onCluster(base string) string {
	return "$work/" + strings.TrimPrefix(w.temporary(base), "$tmp/")
}

// submit writes the call that runs a job. The job's tasks follow in a here-document, as bash functions.
func (w *writer) submit(job *plan.Job, folder string) {
	s := submission{job: job, output: folder, spools: w.spools, properties: w.properties}
	tasks := &writer{names: map[string]bool{}, spools: map[*plan.Spool]string{}, inTask: true}
	for _, spool := range job.Pipeline().Spools() {
		if spool.Argument == 0 {
			tasks.spools[spool] = "$relations/" + path.Base(w.spools[spool])
			s.broadcast = append(s.broadcast, w.spools[spool])
		}
	}
	for i, m := range job.Maps {
		tasks.task("map_"+strconv.Itoa(i+1), m.Stages, job.Reduce == nil && writesOnePart(job))
	}
	if job.Reduce != nil {
		tasks.task("reduce", job.Reduce, writesOnePart(job))
	}
	s.commands, s.needsClock = slices.Compact(slices.Sorted(slices.Values(tasks.commands))), tasks.needsClock
	w.needsClock = w.needsClock || tasks.needsClock

	end := "TASKS"
	for strings.Contains(tasks.String(), end) {
		end += "_END"
	}
	command, args := w.cluster.Engine.submit(s)
	w.line(wrap(slices.Concat([]string{command}, w.fit(args), []string{"<<'" + end + "'"}), ""))
	w.line(tasks.String() + end)
}

// writesOnePart reports whether a job's last stage writes to standard output. If not, it fills $out by itself.
func writesOnePart(job *plan.Job) bool {
	return job.Output == nil || !job.Output.IsOpenedByStage()
}

// task writes the function that a mapper or reducer runs.
func (w *writer) task(name string, stages []*plan.Stage, intoPartFile bool) {
	w.line(name + "() {")
	holding, lines := (&plan.Pipeline{Stages: stages}).HoldingStages(), make([]string, len(stages))
	for i, stage := range stages {
		words := w.command(stage, holding)
		w.commands = append(w.commands, words[0])
		if intoPartFile && i == len(stages)-1 {
			words = append(words, `>"$out/$part"`)
		}
		lines[i] = wrap(words, strings.Repeat("  ", 1+min(i, 1)))
	}
	w.line(strings.Join(lines, " |\n"))
	w.line("}")
}
