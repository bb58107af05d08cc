package shell

import (
	"fmt"
	"strconv"

	"pigpipe/lib/io/files"
	"pigpipe/lib/script/plan"
)

// A STORE is written under a hidden name, and its commit renames it. The functions of the preamble do that
// on this machine. HadoopCommand does it in HDFS, and for any engine's jobs.

// HadoopCommand runs Hadoop's jobs and commits their outputs.
const HadoopCommand = "pighadoop"

func (w *writer) needsHelper(out *plan.Output) bool {
	return w.cluster != nil || !files.SchemeOf(out.Path).ShellAccess
}

// refuseExisting stops a batch before it starts if one of its outputs exists and is not to be replaced.
func (w *writer) refuseExisting(outputs []*plan.Output) {
	separator := "\n"
	for _, out := range outputs {
		switch {
		case !out.IsFolder() || out.Overwrite || out.IsJava():
			continue
		case w.uploads(out):
			w.line(separator+"pig"+lineOption(out), "--upload", Quote(out.Path))
		case w.needsHelper(out):
			w.line(separator+HadoopCommand, "refuse-existing"+lineOption(out), Quote(out.Path))
		default:
			w.line(separator+"refuse_existing", Quote(out.Path), Quote(out.Pos.Place()))
		}
		separator = ""
	}
}

func (w *writer) folder(out *plan.Output) string { return fmt.Sprintf("${output[%d]}", w.folders[out]) }

// uploads reports whether an output goes from a local folder to an object store, where nothing can be renamed.
func (w *writer) uploads(out *plan.Output) bool {
	return w.cluster == nil && files.SchemeOf(out.Path).IsObjectStore
}

func (w *writer) upload(out *plan.Output) {
	option, finished := "--upload", `"`+w.folder(out)+`"`
	if out.Overwrite {
		option = "--replace"
	}
	if out.IsOneFile() {
		finished += "/" + Quote(out.Part)
	}
	w.line("pig"+lineOption(out), option, Quote(out.Path), "--", finished)
	w.line("rm -r", `"`+w.folder(out)+`"`)
}

func (w *writer) commit(out *plan.Output) {
	if w.uploads(out) {
		w.upload(out)
		return
	}
	if w.needsHelper(out) {
		w.commitDraft(out)
		return
	}
	if out.IsOneFile() {
		w.line(fmt.Sprintf("output[%d]+=/%s", w.folders[out], Quote(out.Part)))
	}
	function := "commit"
	if out.Overwrite {
		function, w.overwrites = "replace", true
	}
	w.line(function, strconv.Itoa(w.folders[out]), Quote(out.Path), Quote(out.Pos.Place()))
}

// begin makes the folder that an output is written in. One for another file system is copied there at its commit.
func (w *writer) begin(out *plan.Output) {
	w.folders[out] = len(w.folders) + 1
	if !files.SchemeOf(out.Path).ShellAccess {
		w.line(fmt.Sprintf(`output[%d]="%s"`, w.folders[out], w.temporary("output")))
		w.line("mkdir", `"`+w.folder(out)+`"`)
		return
	}
	w.storesLocally = true
	w.line("begin", strconv.Itoa(w.folders[out]), Quote(out.Path))
}

// beginDraft makes the hidden folder that holds an output until the helper commits it, and returns its path.
func (w *writer) beginDraft(out *plan.Output) string {
	w.drafts[out] = fmt.Sprintf("${drafts[%d]}", len(w.drafts)+1)
	w.line(fmt.Sprintf("drafts[%d]=$(%s draft %s)", len(w.drafts), HadoopCommand, Quote(out.Path)))
	return w.drafts[out]
}

// commitDraft commits an output through the helper. One that was written on another file system is copied first.
func (w *writer) commitDraft(out *plan.Output) {
	if w.drafts[out] == "" {
		w.line(`pig --fs cp "`+w.folder(out)+`"`, `"`+w.beginDraft(out)+`/rows"`)
	}
	words := []string{HadoopCommand, "commit" + lineOption(out)}
	if out.Overwrite {
		words = append(words, "--replace")
	}
	w.line(append(words, `"`+w.drafts[out]+`"`, Quote(out.Path))...)
}

// draftCleanUp returns the command that removes the drafts of a script that has ended.
func (w *writer) draftCleanUp() string {
	if w.cluster != nil {
		return w.cluster.Engine.cleanUp()
	}
	return HadoopCommand + " clean"
}

func lineOption(out *plan.Output) string {
	if place := out.Pos.Place(); place != "" {
		return " --line " + Quote(place)
	}
	return ""
}
