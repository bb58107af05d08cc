package plan

import (
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/loadstore"
)

// This file has the LOADs and STOREs whose class is in a jar. Their locations go to the class as they were written.
// The plan takes them for paths only in order to know which statement must wait for which.

// javaLoad is what a Load has in addition if its loader is a Java class.
type javaLoad struct {
	loadstore.Target
	isExclusive bool
	// fields are the positions that the plan uses, or nil for all.
	fields []int
}

// IsJava reports whether a Java class reads the location.
func (l *Load) IsJava() bool { return l.java != nil }

// IsJava reports whether a Java class writes the location. The last stage then commits the output itself.
func (o *Output) IsJava() bool { return o.java != nil }

// javaStorage returns the runtime, once the statements of earlier batches have run: a class may look at any file.
func (s *Session) javaStorage() (loadstore.Runtime, error) {
	if s.options.RunBatch != nil {
		if err := s.options.RunBatch(nil); err != nil {
			return nil, err
		}
	}
	return loadstore.Start(s.options.Properties)
}

func (s *Session) buildJavaLoad(n *Node, l *Load, parsed *syntax.Load) (operator, error) {
	runtime, err := s.javaStorage()
	if err != nil {
		return nil, err
	}
	l.java = &javaLoad{Target: loadstore.Target{Using: l.Using, Location: parsed.Path, Dir: s.Dir}}
	if l.IsStdin() {
		l.java.Location = l.Location
	}
	load := loadstore.Load{Target: l.java.Target, As: syntax.Untyped(parsed.Schema, schema.Bytearray)}
	info, err := runtime.DescribeLoad(load)
	// Pig would go without the schema of data that this batch has yet to store, or fail.
	lacksData := err != nil || info.MayGiveSchema && !info.Schema.Known() && !load.As.Known()
	if lacksData && s.options.RunBatch != nil && slices.ContainsFunc(s.pending, func(out *Output) bool { return out.IsFolder() && l.Reach().Includes(out.Path) }) {
		if err := s.options.RunBatch(s.Flush()); err != nil {
			return nil, err
		}
		info, err = runtime.DescribeLoad(load)
	}
	if err != nil {
		return nil, syntax.Errorf(l.Using.Pos, "%w", err)
	}
	l.java.isExclusive = info.IsExclusive
	l.Schema, err = format.Declared(load.As, info.Schema)
	if err != nil {
		return nil, syntax.Errorf(parsed.Pos, "%v", err)
	}
	if info.HasOwnCaster {
		n.caster = syntax.String(l.Using)
		l.Schema = withCaster(l.Schema, n.caster)
	}
	return loadOp{l}, nil
}

// withFields returns the LOAD of a Java class that is asked for only some fields.
func (op loadOp) withFields(wanted fieldSet) loadOp {
	if !op.load.IsJava() || !slices.Contains(wanted, false) {
		return op
	}
	load, java := *op.load, *op.load.java
	load.java, java.fields = &java, wanted.list()
	return loadOp{&load}
}

func (in *Input) isJavaLoad() bool { return in.Load != nil && in.Load.IsJava() }

// runsAlone reports whether a stage must end before the next begins, since that may open the same embedded database.
func (f fragment) runsAlone() bool {
	return slices.ContainsFunc((&Pipeline{Stages: f.stages}).Loads(), func(l *Load) bool { return l.IsJava() && l.java.isExclusive })
}

// Operand returns the location as a stage's command takes it.
func (l *Load) Operand() string {
	if l.IsJava() {
		return l.java.Location
	}
	return l.Location
}

// ofTask returns the input with which a mapper reads its split. A Java class gets the whole location, and the task
// tells it its share of the splits through the environment.
func (l *Load) ofTask() Input {
	if l.IsJava() {
		return Input{Load: l}
	}
	return Input{Load: l, Spool: &Spool{Argument: 1}}
}

func (s *Stage) addJavaLoadOptions(c *Command) {
	dirs, fields := make([]string, len(s.Inputs)), make([]string, len(s.Inputs))
	for i, in := range s.Inputs {
		if !in.isJavaLoad() {
			continue
		}
		var positions []string
		for _, field := range in.Load.java.fields {
			positions = append(positions, strconv.Itoa(field))
		}
		dirs[i], fields[i] = in.Load.java.Dir, strings.Join(positions, " ")
	}
	c.option("load-dir", perInput(dirs)...)
	c.option("load-fields", perInput(fields)...)
}

// placeJavaStore has the class check a STORE.
func (s *Session) placeJavaStore(out *Output, parsed *syntax.Store) error {
	if !out.IsFolder() {
		return syntax.Errorf(out.Using.Pos, "%s is not built in, so it needs a location other than standard output", out.Using.Name)
	}
	runtime, err := s.javaStorage()
	if err != nil {
		return err
	}
	out.java = &loadstore.Target{Using: out.Using, Location: parsed.Path, Dir: s.Dir}
	out.Path, out.Part = files.Clean(location.Resolve(s.Dir, out.Path)), "part"+out.Relation.taskSuffix()
	// A stage checks its location when it starts. That is early enough unless another output goes first.
	checksLocation := s.Pending() && s.options.RunBatch != nil
	info, err := runtime.DescribeStore(loadstore.Store{Target: *out.java, Schema: out.storer.Stored(out.Relation.Schema)}, checksLocation)
	if err != nil {
		return syntax.Errorf(out.Using.Pos, "%w", err)
	}
	out.Overwrite = info.Overwrites
	if out.Overwrite {
		return CheckRemovable(parsed.Pos, "-overwrite", parsed.Written)
	}
	return nil
}

// needsWholeInput reports whether a Java storer must not start until all its rows are in a spool. One that overwrites
// begins by removing the old data. Without marks on pipes, a stage can't tell that the one before it has failed.
// On a cluster the storer runs on this machine, which alone knows that all tasks have succeeded.
func (o *Output) needsWholeInput(f fragment, cluster bool) bool {
	return o.IsJava() && (cluster || o.Overwrite || !stream.MarksPipes && len(f.stages) > 1)
}
