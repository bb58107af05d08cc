package plan

import (
	"os"
	"slices"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// loadOp is LOAD. This file has all that the plan knows of how inputs are read.
type loadOp struct{ load *Load }

var _ interface {
	recomputer
	tracer
} = loadOp{}

func init() { registerOperator(buildLoad) }

// Load is where and how a LOAD reads.
type Load struct {
	Statement
	Alias    string
	Location string
	// Using is empty for a typed stream.
	Using  syntax.FuncSpec
	Schema schema.Schema
	// ReadsOnce says that reading the data may use it up, as with a pipe.
	ReadsOnce bool

	// loader is nil for a typed stream.
	loader *format.Storage
	// java is set if the loader is a Java class.
	java *javaLoad
	// rejects is the file of pigload's --rejects.
	rejects string
	// reach is nil until it is asked for.
	reach location.Reach
}

// IsStdin reports whether the data is the script's standard input.
func (l *Load) IsStdin() bool { return l.Location == location.StandardInput }

// Reach returns where the LOAD's files may be.
func (l *Load) Reach() location.Reach {
	if l.reach == nil {
		l.reach = location.ReachOf(l.Location)
	}
	return l.reach
}

// rereadable reports whether reading the data again is cheap, and gives the same rows: a pipe would not.
func (l *Load) rereadable() bool {
	if l.ReadsOnce || l.loader != nil && l.loader.Layout() == nil && l.loader.Opener() == nil {
		return false
	}
	paths, _ := location.Files(l.Location) // what does not exist yet will be a STORE's
	return !slices.ContainsFunc(paths, func(file string) bool { return codec.TrimExtension(file) != file })
}

func buildLoad(s *Session, n *Node, parsed *syntax.Load) (operator, error) {
	l := &Load{Statement: n.Statement, Alias: n.Alias, Location: location.Under(s.Dir, parsed.Path), Using: s.usingOr("pig.default.load.func", parsed.Using, parsed.Pos)}
	if err := checkPath(parsed.Path, l.Using, parsed.Pos); err != nil {
		return nil, err
	}
	if location.IsStandardInput(parsed.Path) {
		l.Location = location.StandardInput
	}
	if l.IsStdin() && s.options.Cluster {
		return nil, syntax.Errorf(parsed.Pos, "a cluster can't read standard input: put the data in a file, or use -x local")
	}
	loader, err := format.Loader(l.Using.Name, l.Using.Args)
	if err != nil {
		return nil, syntax.Errorf(l.Using.Pos, "%v", err)
	}
	if s.options.BeforeLoad != nil {
		if err := s.options.BeforeLoad(l.Location); err != nil {
			return nil, err
		}
	}
	l.ReadsOnce, l.loader = location.ReadsOnce(l.Location), loader
	if loader.Java != nil {
		return s.buildJavaLoad(n, l, parsed)
	}
	if loader.IsCommand {
		return s.buildPigload(n, l, parsed.Schema)
	}
	if loader.Opener() != nil {
		return s.buildBinaryLoad(n, l, parsed.Schema)
	}
	own, err := s.ownSchema(loader, l.Location)
	if err == nil {
		l.Schema, err = format.Declared(syntax.Untyped(parsed.Schema, schema.Bytearray), own)
	}
	if err != nil {
		return nil, syntax.Errorf(parsed.Pos, "%v", err)
	}
	loader.DelimitRecords(s.options.Properties[format.RecordDelimiterProperty])
	if loader.RecordDelimiter != "" && (s.options.Cluster || loader.HasTag()) {
		return nil, syntax.Errorf(parsed.Pos, "%s works only with -x local, and without -tagFile or -tagPath", format.RecordDelimiterProperty)
	}
	return loadOp{l}, nil
}

// ownSchema returns the schema that is stored with the data, even if an earlier STORE has yet to write it.
func (s *Session) ownSchema(loader *format.Storage, where string) (schema.Schema, error) {
	for _, out := range slices.Backward(*s.stored) {
		if !location.Same(out.Path, where) && !location.Same(out.Path, files.Dir(where)) {
			continue
		}
		if _, err := files.Lstat(out.Path); err == nil && !slices.Contains(s.pending, out) {
			break
		}
		// Pig looks for the schema before the batch has written it. Only a loader that would fail for that gets it here.
		if out.storer.WritesSchema && (loader.NeedsSideSchema() || !slices.Contains(s.pending, out)) {
			return loader.SchemaOver(format.WithoutAuto(out.storer.Stored(out.Relation.Schema))), nil
		}
		return loader.SchemaOver(nil), nil
	}
	return loader.Schema(where)
}

// Load returns what a LOAD reads, and nil for any other operator.
func (n *Node) Load() *Load {
	op, _ := n.op.(loadOp)
	return op.load
}

// InFile returns a node with the same alias and schema, whose rows are the typed stream in a file.
func (n *Node) InFile(path string) *Node {
	return &Node{Alias: n.Alias, Schema: n.Schema, op: loadOp{&Load{Location: path, Schema: n.Schema}}}
}

// emptyLoad returns an input that has a schema and no rows.
func emptyLoad(fields schema.Schema) *Load {
	return &Load{Location: os.DevNull, Using: syntax.FuncSpec{Name: format.DefaultClass}, Schema: fields}
}

func (loadOp) traits() traits                           { return traits{keyword: "LOAD", pigPhase: mapPhase} }
func (op loadOp) check(*checker) (schema.Schema, error) { return op.load.Schema, nil }
func (op loadOp) rewrite(rewriter) operator             { return op }
func (loadOp) command(*Node, *Command)                  {} // the stage that reads its rows opens the files
func (loadOp) trace(*Node) Trace                        { return Trace{Lineage: Source} }

func (op loadOp) reuse(*optimiser, *Node) reuse {
	if op.load.rereadable() {
		return rescan
	}
	return materialise
}

// addInputFormats says how to read the inputs that are not typed streams.
func (s *Stage) addInputFormats(c *Command) {
	count := len(s.Inputs)
	loaders, delimiters, schemas := make([]string, count), make([]string, count), make([]string, count)
	for i, in := range s.Inputs {
		if in.Load == nil || in.Load.Using.Name == "" {
			continue
		}
		loaders[i], schemas[i] = syntax.String(in.Load.Using), in.Load.Schema.DeclareInScript()
		c.optionIfGiven("rejects", in.Load.rejects)
		if in.Load.loader != nil {
			delimiters[i] = in.Load.loader.RecordDelimiter
		}
	}
	c.option("load", perInput(loaders)...)
	c.option("record-delimiter", perInput(delimiters)...)
	s.addJavaLoadOptions(c)
	c.code("schema", schemas...)
}
