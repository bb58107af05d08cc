package shell

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/script/plan"
)

const (
	lineWidth = 100
	// longestArgument is the longest expression on a command line. A longer one goes into a file.
	longestArgument = 16 << 10
)

// writer writes the body of a script, and records what the preamble must provide.
type writer struct {
	strings.Builder
	profile func(*plan.Stage) string
	// savesStdin says that standard input is read more than once, and so from stdinFile.
	savesStdin bool
	stdinFile  string
	// names are those taken in the temporary folder.
	names   map[string]bool
	spools  map[*plan.Spool]string
	folders map[*plan.Output]int

	// versions are those of the current batch, and snapshots has the folder of each version that has a snapshot.
	versions  batchVersions
	snapshots map[*version]string
	// unread counts the reads of snapshots that are still to come.
	unread               int
	holdsFiles, releases bool

	// drafts has the hidden folder of each output that the file system helper commits.
	drafts map[*plan.Output]string

	hasPipelines, needsClock, usesJVM, overwrites, storesLocally bool

	cluster *Cluster
	// properties are those of the current batch.
	properties map[string]string
	jobCount   int
	// inTask says that the text is for a cluster's nodes, and commands lists the binaries that they need.
	inTask   bool
	commands []string
}

func (w *writer) line(words ...string) { w.WriteString(strings.Join(words, " ") + "\n") }

// temporary returns the path of a new file in the temporary folder. Names differ in more than letter case, for macOS.
// None starts with _, which a cluster's readers would skip.
func (w *writer) temporary(base string) string {
	const longestName = 60
	base = strings.Map(func(r rune) rune {
		if r > 'z' || r == ':' {
			return '_'
		}
		return r
	}, base[:min(len(base), longestName)])
	base = cmp.Or(strings.TrimLeft(base, "_"), "rows")
	name := base
	for n := 2; w.names[strings.ToLower(name)]; n++ {
		name = base + "." + strconv.Itoa(n)
	}
	w.names[strings.ToLower(name)] = true
	return "$tmp/" + name
}

func (w *writer) batch(p *plan.Plan) {
	w.refuseExisting(p.Outputs)
	for i, pipeline := range p.Pipelines {
		if out := pipeline.Output; out != nil && out.IsJava() {
			w.snapshotBefore(out) // its stage commits it
		}
		if pipeline.Jobs != nil {
			w.jobs(pipeline)
		} else {
			w.pipeline(pipeline)
		}
		for _, out := range pipeline.Commits {
			if !out.IsJava() {
				w.snapshotBefore(out)
				w.commit(out)
			}
		}
		if w.cluster == nil {
			w.removeUnusedSpools(pipeline, p.Pipelines[i+1:])
		}
	}
}

// removeUnusedSpools removes the spools that a pipeline was the last to read, if later pipelines need disk space.
func (w *writer) removeUnusedSpools(done *plan.Pipeline, later []*plan.Pipeline) {
	if !slices.ContainsFunc(later, func(p *plan.Pipeline) bool { return p.Spool != nil }) {
		return
	}
	var unused []string
	for _, spool := range done.Spools() {
		if !slices.ContainsFunc(later, func(p *plan.Pipeline) bool { return slices.Contains(p.Spools(), spool) }) {
			unused = append(unused, `"`+w.spools[spool]+`"`)
		}
	}
	if len(unused) > 0 {
		w.line("rm", strings.Join(unused, " "))
	}
}

func (w *writer) pipeline(p *plan.Pipeline) {
	readsSavedStdin := w.savesStdin && slices.ContainsFunc(p.Loads(), (*plan.Load).IsStdin)
	if readsSavedStdin && w.stdinFile == "" {
		w.stdinFile = w.temporary("stdin")
		w.line("\n# Standard input is loaded more than once.\ncat", `>"`+w.stdinFile+`"`)
	}
	for _, load := range fileLoads(p) {
		w.snapshot(w.versions.ofLoad[load])
	}
	w.countReads(p)
	w.line()
	for _, statement := range p.Statements() {
		w.WriteString(comment(statement.Text))
	}
	if out := p.Output; out != nil && out.IsFolder() && !out.IsJava() {
		w.begin(out)
	}

	printed := ""
	if p.PrintsAfterwards {
		printed = `"` + w.temporary("result") + `"`
	}
	processes := p.Processes(w.profile != nil)
	stages, ending := make([]string, len(processes)), []string{"} 2>/dev/null || failed"}
	for i, process := range processes {
		var words []string
		for _, stage := range process {
			own := w.command(stage, p.HoldingStages())
			if words != nil {
				own[0] = "--then " + own[0]
			}
			words = slices.Concat(words, own[:1], w.fit(own[1:]))
		}
		stage := process[0]
		words = append(words, "2>&9")
		ending = append(ending, Quote(label(stage.Command())))
		if i == 0 && readsSavedStdin {
			words = append(words, `<"`+w.stdinFile+`"`)
		}
		if i == len(stages)-1 && p.PrintsAfterwards {
			words = append(words, ">"+printed)
		} else if i == len(stages)-1 {
			words = append(words, w.redirection(p)...)
		}
		stages[i] = wrap(words, strings.Repeat("  ", 1+min(i, 1)))
	}
	w.hasPipelines = true
	w.line("{\n" + strings.Join(stages, " |\n"))
	w.line(wrap(ending, ""))
	if p.PrintsAfterwards {
		w.line(UnlessReaderGone("cat " + printed))
	}
}

// label returns what a stage's own messages begin with.
func label(c plan.Command) string {
	if i := slices.IndexFunc(c.Options, func(o plan.Arg) bool { return o.Option == "line" }); i >= 0 {
		return c.Name + ": " + c.Options[i].Text
	}
	return c.Name
}

func (w *writer) redirection(p *plan.Pipeline) []string {
	switch out := p.Output; {
	case out == nil:
		w.spools[p.Spool] = w.temporary(p.Spool.Alias)
		return []string{`>"` + w.spools[p.Spool] + `"`}
	case out.IsFolder() && !out.IsOpenedByStage():
		return []string{`>"` + w.folder(out) + "/" + out.Part + `"`}
	}
	return nil
}

// command returns a stage's words, each option together with its value.
func (w *writer) command(stage *plan.Stage, holding int) []string {
	c := stage.Command()
	words := []string{c.Name}
	for _, option := range c.Options {
		if option.Switch {
			words = append(words, "--"+option.Option)
		} else {
			words = append(words, "--"+option.Option+" "+w.value(option))
		}
	}
	w.usesJVM = w.usesJVM || stage.UsesJVM()
	if stage.NeedsBudget() && holding > 1 {
		words = append(words, "--share "+strconv.Itoa(holding))
	}
	if w.profile != nil {
		words = append(words, "--profile "+Quote(w.profile(stage)))
	}
	if stage.NeedsClock() {
		words, w.needsClock = append(words, `--now "$now"`), true
	}
	if slices.ContainsFunc(c.Operands, func(o plan.Arg) bool { return len(o.Text) > 1 && o.Text[0] == '-' }) {
		words = append(words, "--")
	}
	for _, operand := range c.Operands {
		words = append(words, w.value(operand))
	}
	return words
}

func (w *writer) value(word plan.Arg) string {
	switch {
	case word.Spool != nil && word.Spool.Argument > 0:
		return fmt.Sprintf(`"${%d}"`, word.Spool.Argument)
	case word.Load != nil && w.snapshots[w.versions.ofLoad[word.Load]] != "":
		return `"@` + w.snapshots[w.versions.ofLoad[word.Load]] + `"`
	case word.Folder != nil && w.inTask:
		return `"$out"`
	case word.Part && w.inTask:
		return `"$part` + filepath.Ext(word.Text) + `"`
	case word.Spool != nil && strings.HasPrefix(w.spools[word.Spool], "$work/"):
		return `"` + w.spools[word.Spool] + `"/part-*` // a job's files, which a Java storer reads on this machine
	case word.Spool != nil:
		return `"` + word.Text + w.spools[word.Spool] + `"`
	case word.Folder != nil:
		return `"` + w.folder(word.Folder) + `"`
	case word.Code && len(word.Text) > longestArgument:
		file := w.temporary("code")
		w.line("printf %s", Quote(word.Text), `>"`+file+`"`)
		return `"@` + file + `"`
	}
	return Quote(word.Text)
}

// wrap joins a command's words into lines of a readable width.
func wrap(words []string, indent string) string {
	var out strings.Builder
	out.WriteString(indent + words[0])
	width := out.Len()
	for _, word := range words[1:] {
		if width+1+len(word) > lineWidth-len(` \`) {
			out.WriteString(" \\\n   " + indent)
			width = len(indent) + 3
		}
		out.WriteString(" " + word)
		width += 1 + len(word)
	}
	return out.String()
}
