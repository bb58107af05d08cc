package plan

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/loadstore"
)

// This file has all that the plan knows of how outputs are written. A STORE or DUMP makes no relation, so it is no Node.

// Output is a STORE or a DUMP.
type Output struct {
	Statement
	Relation *Node
	// Path is the folder or file of a STORE, "-" for one to standard output, and empty for a DUMP.
	Path  string
	Using syntax.FuncSpec
	// Part is the name of the file of rows in the folder.
	Part string
	// Overwrite says that the script asks for a folder that exists to be replaced.
	Overwrite bool

	storer *format.Storage
	// java is set if the storer is a Java class.
	java *loadstore.Target
	// hasNameLine says that pigstore writes the names of the fields, so that pigload will find them.
	hasNameLine bool
}

// IsFolder reports whether the rows go to Path rather than to standard output.
func (o *Output) IsFolder() bool { return o.Path != "" && o.Path != location.StandardInput }

// IsOneFile reports whether the commit takes only the part file out of the folder, as it does for pigstore.
func (o *Output) IsOneFile() bool { return o.IsFolder() && o.storer != nil && o.storer.IsCommand }

// IsOpenedByStage reports whether the last stage makes the output's files itself, and writes nothing to standard output.
func (o *Output) IsOpenedByStage() bool {
	return o.IsFolder() && o.storer != nil && !o.storer.WritesOnlyLines(o.Path)
}

// needsSchema reports whether the names and types of the fields bear on what is written, as in a probe's typed stream.
func (o *Output) needsSchema() bool {
	if o.storer == nil {
		return o.Path != ""
	}
	return o.storer.NeedsSchema() || o.IsJava()
}

func (s *Session) store(parsed *syntax.Store, from Statement) error {
	n, err := s.buildInput(parsed.Input, from)
	if err != nil {
		return err
	}
	out := &Output{Statement: from, Relation: n, Path: parsed.Path, Using: s.usingOr("pig.default.store.func", parsed.Using, parsed.Pos)}
	if err := cmp.Or(n.err, checkPath(parsed.Path, out.Using, parsed.Pos)); err != nil {
		return err
	}
	out.storer, err = format.Storer(out.Using.Name, out.Using.Args)
	if err == nil {
		err = errors.Join(out.storer.Configure(s.options.Properties), out.storer.Check(n.Schema))
	}
	if err != nil {
		return syntax.Errorf(out.Using.Pos, "%v", err)
	}
	if location.IsStandardOutput(out.Path) {
		out.Path = location.StandardInput
	}
	if out.storer.IsCommand {
		if err := s.checkPigstore(out); err != nil {
			return syntax.Errorf(out.Using.Pos, "%v", err)
		}
	}
	if out.storer.Overwrite {
		if err := CheckRemovable(parsed.Pos, "-overwrite", parsed.Written); err != nil {
			return err
		}
	}
	if out.storer.Java != nil {
		err = s.placeJavaStore(out, parsed)
	} else if out.IsFolder() {
		err = s.placeFolder(out)
	}
	if err != nil {
		return err
	}
	if out.IsFolder() {
		*s.stored = append(*s.stored, out)
	}
	s.pending = append(s.pending, out)
	if parsed.Alias != "" {
		s.name(parsed.Alias, n)
	}
	return nil
}

func (s *Session) checkPigstore(out *Output) (err error) {
	scheme := files.SchemeOf(location.Resolve(s.Dir, out.Path))
	if s.options.Cluster || !scheme.ShellAccess && !scheme.IsObjectStore && !scheme.IsWeb && out.IsFolder() {
		return errors.New("pigstore writes one local file or object, with -x local: on a cluster or in HDFS, use CSVExcelStorage, JsonStorage or PigStorage")
	}
	out.hasNameLine, err = command.CheckPigstore(out.storer, out.Path)
	return err
}

// placeFolder settles the names of an output's folder and part file.
func (s *Session) placeFolder(out *Output) error {
	path := files.Clean(location.Resolve(s.Dir, out.Path))
	if files.SchemeOf(path).IsWeb {
		return syntax.Errorf(out.Pos, "cannot write %s: %w", path, files.ErrReadOnly)
	}
	if _, rest := files.Split(path); slices.Contains([]string{"/", ".", ".."}, filepath.Base(rest)) {
		return syntax.Errorf(out.Pos, "output %s already exists: STORE makes a new folder", out.Path)
	}
	for _, earlier := range s.pending {
		if earlier.IsFolder() && location.Same(earlier.Path, path) {
			return syntax.Errorf(out.Pos, "output %s is stored twice: line %d stores it too", out.Path, earlier.Pos.Line())
		}
		if earlier.IsFolder() && out.storer.Overwrite && location.Holds(path, earlier.Path) {
			return syntax.Errorf(out.Pos, "overwriting %s would remove %s, which line %d stores: store that afterwards", out.Path, earlier.Path, earlier.Pos.Line())
		}
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	// The bash script has the name in double quotes, and a cluster's task takes what follows a dot for its suffix.
	base := cmp.Or(s.options.Properties["mapreduce.output.basename"], "part")
	if strings.ContainsFunc(base, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-' }) {
		return syntax.Errorf(out.Pos, "mapreduce.output.basename is %s, but may hold only letters, digits, _ and -", syntax.Quote(base))
	}
	out.Path, out.Overwrite, out.Part = path, out.storer.Overwrite, base+out.Relation.taskSuffix()+out.storer.PartSuffix(path)
	if out.IsOneFile() {
		out.Part = filepath.Base(path) // which says the format
	}
	return nil
}

// taskSuffix returns how the name of Apache Pig's first part file of the node's rows would end.
func (n *Node) taskSuffix() string {
	if n.endsInReducer() {
		return "-r-00000"
	}
	return "-m-00000"
}

// endsInReducer reports whether Apache Pig would write the node's rows from a reducer.
func (n *Node) endsInReducer() bool {
	phase := n.op.traits().pigPhase
	return phase == reducePhase || phase == inputPhase && len(n.Inputs) > 0 && n.Inputs[0].endsInReducer()
}

// store ends a pipeline with an output. Its last stage writes the format.
func (b *stageBuilder) store(out *Output, f fragment, cluster bool) {
	// What is printed can't be taken back, so it waits until the stages that feed it have succeeded. A job's rows always wait.
	// A storer may write otherwise to a terminal than to a file, so it gets a stage of its own.
	waits, isDump := !cluster && !out.IsFolder() && mayMistakeCrashForEnd(f.stages), out.Path == ""
	if waits && !isDump || out.needsWholeInput(f, cluster) {
		f = b.spool(f, "result")
	}
	stages := f.asStages()
	last := stages[len(stages)-1]
	last.include(scope{properties: out.storer.Properties()})
	if out.IsJava() {
		last.useJVM(b.session.options.Properties)
	}
	last.Output, last.statements = out, append(last.statements, out.Statement)
	b.plan.Pipelines = append(b.plan.Pipelines, &Pipeline{Stages: stages, Output: out, PrintsAfterwards: waits && isDump})
}

// mayMistakeCrashForEnd reports whether a stage that depends on its whole input reads it from a pipe.
// If the writer crashed, such a stage would give wrong rows, where others only give too few.
func mayMistakeCrashForEnd(stages []*Stage) bool {
	return len(stages) > 1 && slices.ContainsFunc(stages[1:], func(s *Stage) bool {
		return s.HoldsRows() && !s.traits().monotonic
	})
}

// writesHeaderOverSortedRows reports whether a header in each part file would break up rows that are meant as one sorted file.
func (s *Stage) writesHeaderOverSortedRows() bool {
	return s.Output != nil && s.Output.storer != nil && s.Output.storer.WritesNames && s.Output.Relation.isSortedAsOne()
}

// addOutputFormat says how to write the result, if not as a typed stream.
func (s *Stage) addOutputFormat(c *Command) {
	switch out := s.Output; {
	case out == nil:
	case out.Path == "":
		c.option("store", "dump")
	case out.Using.Name == "": // a probe
	case out.IsJava():
		c.option("store", syntax.String(out.Using))
		c.option("into", out.java.Location)
		c.option("part", out.Part)
		c.optionIfGiven("store-dir", out.java.Dir)
	default:
		c.option("store", syntax.String(out.Using))
		if out.IsOpenedByStage() {
			c.Options = append(c.Options, Arg{Option: "into", Folder: out})
			c.Options = append(c.Options, Arg{Option: "part", Text: out.Part, Part: true})
		}
	}
}

// placeCommits decides when each STORE is committed. That is normally straight after its pipeline. It is delayed
// until every earlier LOAD of the same files has been read, since those must not see it.
// It is never delayed past a LOAD that is meant to read it, or a STORE into a folder below it.
func (p *Plan) placeCommits() {
	for i, pipeline := range p.Pipelines {
		out := pipeline.Output
		if out == nil || !out.IsFolder() {
			continue
		}
		last := pipeline
		for _, later := range p.Pipelines[i+1:] {
			loads := slices.DeleteFunc(later.Loads(), func(l *Load) bool { return !l.Reach().Includes(out.Path) })
			storesInside := later.Output != nil && later.Output.IsFolder() && location.Holds(out.Path, later.Output.Path)
			if storesInside || out.IsJava() || slices.ContainsFunc(loads, out.feeds) {
				break
			}
			if len(loads) > 0 {
				last = later
			}
		}
		last.Commits = append(last.Commits, out)
	}
}

// Disturbs reports whether the output may change the files of a LOAD that is not meant to read it.
func (o *Output) Disturbs(l *Load) bool { return !o.feeds(l) && l.Reach().Includes(o.Path) }

// feeds reports whether a LOAD that may include the output is meant to read it.
func (o *Output) feeds(l *Load) bool {
	return l.number > o.number || !o.Overwrite && location.Same(l.Location, o.Path)
}
