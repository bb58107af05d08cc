// Package shell writes plans as a bash script: a sequence of foreground pipelines that works in bash 3.2.
package shell

import (
	"fmt"
	"maps"
	"strings"

	"pigpipe/lib/script/plan"
)

// Options are what a script needs to know besides its plans.
type Options struct {
	// BinDir is the folder of the operators, which goes first on the script's PATH.
	BinDir string
	// Memory is the whole script's budget in bytes. With 0 the operators find the default when they run.
	Memory int64
	// Title names the Pig Latin script in the opening comment.
	Title string
	// Cluster is set if the plans are cut into jobs.
	Cluster *Cluster
}

// Script is a bash script that grows a batch or a command at a time.
type Script struct {
	// Profile, if set, gives the file in which a stage is to record what it did.
	Profile func(*plan.Stage) string

	options Options
	parts   []part
	// stdinReads counts the inputs of all stages that are standard input.
	stdinReads int
	versions   *versions
}

// part is either a plan or some finished bash.
type part struct {
	plan     *plan.Plan
	versions batchVersions
	text     string
	// properties are the cluster's, as they were when the plan was added.
	properties map[string]string
}

// New returns a script that does nothing yet.
func New(options Options) *Script { return &Script{options: options, versions: newVersions()} }

// AddPlan appends a batch.
func (s *Script) AddPlan(p *plan.Plan) {
	batch := part{plan: p, versions: s.versions.add(p)}
	if s.options.Cluster != nil {
		batch.properties = maps.Clone(s.options.Cluster.Properties)
	}
	s.parts = append(s.parts, batch)
	for _, pipeline := range p.Pipelines {
		for _, load := range pipeline.Loads() {
			if load.IsStdin() {
				s.stdinReads++
			}
		}
	}
}

// AddCommand appends a line of bash under a comment.
func (s *Script) AddCommand(about, bash string) {
	s.parts = append(s.parts, part{text: comment(about) + bash + "\n"})
}

// UnlessReaderGone returns a line that runs a command for its output, and goes on if no one reads that.
// The subshell takes the SIGPIPE, which would end the script before its later STOREs.
// The exit is explicit because bash 3.2 does not apply set -e to [[ ]].
func UnlessReaderGone(command string) string {
	return "(" + command + ") || [[ -p /dev/stdout || -S /dev/stdout ]] || exit 1"
}

// NoteChange says that the last command may change a path or glob, and all below it.
func (s *Script) NoteChange(path string) { s.versions.forget(path) }

// String returns the whole script.
func (s *Script) String() string {
	w := &writer{
		cluster: s.options.Cluster, profile: s.Profile, savesStdin: s.stdinReads > 1, names: map[string]bool{},
		spools: map[*plan.Spool]string{}, folders: map[*plan.Output]int{}, drafts: map[*plan.Output]string{},
		snapshots: map[*version]string{},
	}
	for _, part := range s.parts {
		w.release()
		if part.plan != nil {
			w.properties, w.versions = part.properties, part.versions
			w.batch(part.plan)
		} else {
			w.line("\n" + strings.TrimSuffix(part.text, "\n"))
		}
	}
	return s.preamble(w) + w.String()
}

// preamble returns the settings and functions that the body which w has written relies on.
func (s *Script) preamble(w *writer) string {
	text := "#!/usr/bin/env bash\n"
	if s.options.Title != "" {
		text += comment("Compiled by pig from " + s.options.Title + ".")
	}
	if strings.Contains(w.String(), "$") || strings.Contains(w.String(), "`") {
		text += "# shellcheck disable=SC2016 # a quoted $0 is Pig Latin's, and not for the shell\n"
	}
	text += "set -euo pipefail\n"
	if s.options.BinDir != "" {
		text += "PATH=" + Quote(s.options.BinDir) + ":$PATH\n"
	}
	if s.options.Memory > 0 {
		text += "export PIG_MEMORY=" + size(s.options.Memory) + "\n"
	}
	if w.needsClock {
		text += setClock
	}
	if w.usesJVM {
		text += keepStdout
	}
	if w.hasPipelines {
		text += failedFunction
	}
	needsFolder := len(w.names) > 0 || w.jobCount > 0
	switch {
	case w.jobCount > 0 || len(w.drafts) > 0:
		text += fmt.Sprintf(cleanUp, "drafts=()\n", fmt.Sprintf(cleanUpDrafts, w.draftCleanUp()))
	case len(w.folders) > 0 || needsFolder:
		text += fmt.Sprintf(cleanUp, "", "")
	}
	if w.storesLocally {
		text += storeFunctions
	}
	if w.overwrites {
		text += replaceFunction
	}
	if len(w.snapshots) > 0 {
		text += snapshotFunction
	}
	if w.releases {
		text += releaseFunction
	}
	if needsFolder {
		text += makeTemporaryFolder
	}
	if w.jobCount > 0 {
		text += fmt.Sprintf(nameClusterFolder, Quote(s.options.Cluster.Temp))
	}
	return text
}

func size(bytes int64) string {
	unit := ""
	for _, larger := range []string{"K", "M", "G"} {
		if bytes%1024 != 0 {
			break
		}
		bytes, unit = bytes/1024, larger
	}
	return fmt.Sprint(bytes, unit)
}
