package shell

import (
	"fmt"
	"maps"
	"slices"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/script/plan"
)

var snapshotFunction = fmt.Sprintf(`
# snapshot FOLDER -- PATH: let all readers of @FOLDER see the files of a LOAD as they are now.
# Large ones are not copied but held open, in case they are renamed or removed.
held=%d
snapshot() {
  pig --snapshot "$@"
  local path
  while ((held <= %d)) && IFS= read -r -d '' path; do
    eval "command exec $((held++))<\"\$path\"" 2>/dev/null || :
  done <"$1/%s"
}
`, location.FirstHeld, location.LastHeld, location.SnapshotHeld)

var releaseFunction = fmt.Sprintf(`
# release: close the files of the snapshots, so that removing one frees its space.
release() { while ((held > %d)); do eval "exec $((--held))<&-"; done; }
`, location.FirstHeld)

// version is one state of a LOAD's files, which all its readers must see.
type version struct {
	load  *plan.Load
	reads int
	// early says that a STORE may change the files before they are read.
	early bool
}

func (v *version) needsSnapshot() bool { return v.reads > 1 || v.early }

// versions decides which reads of files must see the same bytes: all those of one LOAD, until the script itself changes its files.
type versions struct {
	// current has the versions that a later batch may still share.
	current map[*plan.Load]*version
	// ofPipe has one version for each location that can be read only once, whichever LOAD names it.
	ofPipe map[string]*version
}

// batchVersions are the versions of one batch.
type batchVersions struct {
	ofLoad map[*plan.Load]*version
	// beforeCommit has the versions that need their snapshot before an output is committed.
	beforeCommit map[*plan.Output][]*version
}

func newVersions() *versions {
	return &versions{current: map[*plan.Load]*version{}, ofPipe: map[string]*version{}}
}

func (all *versions) add(p *plan.Plan) batchVersions {
	batch := batchVersions{ofLoad: map[*plan.Load]*version{}, beforeCommit: map[*plan.Output][]*version{}}
	for i, pipeline := range p.Pipelines {
		for _, load := range fileLoads(pipeline) {
			all.of(batch, load).reads++
		}
		for _, out := range pipeline.Commits {
			for _, later := range p.Pipelines[i+1:] {
				for _, load := range fileLoads(later) {
					if out.Disturbs(load) {
						v := all.of(batch, load)
						v.early, batch.beforeCommit[out] = true, append(batch.beforeCommit[out], v)
					}
				}
			}
			all.forget(out.Path)
		}
	}
	return batch
}

// of returns the version that a LOAD has in a batch.
func (all *versions) of(batch batchVersions, load *plan.Load) *version {
	if v := batch.ofLoad[load]; v != nil {
		return v
	}
	v := all.current[load]
	if load.ReadsOnce {
		v = all.ofPipe[load.Location]
	}
	if v == nil {
		v = &version{load: load}
	}
	if load.ReadsOnce {
		all.ofPipe[load.Location] = v
	} else {
		all.current[load] = v
	}
	batch.ofLoad[load] = v
	return v
}

// forget lets later batches see what the script does to a path or glob, as they do in Pig.
func (all *versions) forget(changed string) {
	maps.DeleteFunc(all.current, func(load *plan.Load, _ *version) bool { return load.Reach().Overlaps(changed) })
}

// fileLoads returns the LOADs of a local pipeline, except for standard input and ILLUSTRATE's own files.
// A Java class opens its location by itself, so it can't be given a snapshot.
func fileLoads(p *plan.Pipeline) []*plan.Load {
	return slices.DeleteFunc(p.Loads(), func(l *plan.Load) bool { return p.Jobs != nil || l.IsStdin() || l.IsJava() || l.Using.Name == "" })
}

// snapshot takes the snapshot of a version, unless it has one or needs none.
func (w *writer) snapshot(v *version) {
	if !v.needsSnapshot() || w.snapshots[v] != "" {
		return
	}
	folder := w.temporary(v.load.Alias)
	if slices.ContainsFunc(location.Items(v.load.Location), files.HasScheme) {
		folder += files.RemoteMark
	}
	folder += location.SnapshotSuffix
	w.snapshots[v], w.unread = folder, w.unread+v.reads
	w.line("\n# All uses of this LOAD see the same bytes.")
	options := []string{"-- " + Quote(v.load.Location)}
	if place := v.load.Pos.Place(); place != "" {
		options = slices.Insert(options, 0, "--line "+Quote(place))
	}
	w.line(wrap(append([]string{`snapshot "` + folder + `"`}, w.fit(options)...), ""))
}

// snapshotBefore takes the snapshots of the files that an output's commit may change.
func (w *writer) snapshotBefore(out *plan.Output) {
	for _, v := range w.versions.beforeCommit[out] {
		w.snapshot(v)
	}
}

// countReads notes that a pipeline has read its snapshots.
func (w *writer) countReads(p *plan.Pipeline) {
	for _, load := range fileLoads(p) {
		if w.snapshots[w.versions.ofLoad[load]] != "" {
			w.unread, w.holdsFiles = w.unread-1, true
		}
	}
}

// release closes the files of the snapshots, if none is still to be read.
func (w *writer) release() {
	if w.holdsFiles && w.unread == 0 {
		w.line("release")
		w.holdsFiles, w.releases = false, true
	}
}
