package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
)

// Options are a session's settings.
type Options struct {
	// Disabled names rules of the optimiser that are not to be used, or "All".
	Disabled []string
	// Properties are read whenever they are needed, so the caller may go on setting them.
	Properties map[string]string
	// Memory is the script's budget in bytes, or 0 if none was given.
	Memory int64
	// Now is what CurrentTime gives while expressions are checked, in milliseconds.
	Now int64
	// UserFunctions checks the calls of registered functions.
	UserFunctions udf.Runtimes
	// Cluster has each pipeline cut into jobs.
	Cluster bool
	// BeforeLoad, if set, is called with a LOAD's location before any file there is looked at.
	BeforeLoad func(location string) error
	// RunBatch, if set, runs the script so far and then a batch, which may be nil. It is for a Java class that needs their files.
	RunBatch func(*Plan) error
	// KeepStdin lets standard input be read while a LOAD is checked, and again by the script after rewind.
	KeepStdin func() (rewind func(), err error)
}

// Session holds the relations of a script, and the outputs of its current batch.
type Session struct {
	// Dir is the folder that relative paths are taken against, if it is not the working directory.
	Dir string
	// Lenient lets a statement with a wrong name or type pass, as long as no output needs it.
	Lenient bool

	options    Options
	aliases    map[string]*Node
	latest     string
	statements int
	inlines    int
	pending    []*Output
	// stored lists every STORE, a child's too, since its side files may not be written yet.
	stored *[]*Output
	// deferred has the errors that a lenient session has let pass.
	deferred *[]error

	hasJars  bool
	defined  map[string]*syntax.Define
	bindings *bindings
	// fieldOf has the position of the input field that each name or $n of any relation means.
	fieldOf map[syntax.Expr]int
}

// NewSession returns a session with no relations.
func NewSession(options Options) *Session {
	if options.Properties == nil {
		options.Properties = map[string]string{}
	}
	return &Session{
		options:  options,
		aliases:  map[string]*Node{},
		stored:   new([]*Output),
		deferred: new([]error),
		defined:  map[string]*syntax.Define{},
		bindings: newBindings(),
		fieldOf:  map[syntax.Expr]int{},
	}
}

// Child returns a session for a script that exec runs: it has the same DEFINEs and folder, and no aliases.
func (s *Session) Child() *Session {
	child := NewSession(s.options)
	child.Dir, child.defined, child.stored = s.Dir, maps.Clone(s.defined), s.stored
	child.deferred, child.hasJars = s.deferred, s.hasJars
	return child
}

// Add checks an assignment, STORE, SPLIT, ASSERT, DEFINE or REGISTER. After an error the aliases and the batch are as they were.
func (s *Session) Add(statement syntax.Statement) error {
	from := s.statement(statement.Position(), statement.Text())
	switch parsed := statement.(type) {
	case *syntax.Assign:
		return s.assign(parsed, from)
	case *syntax.Store:
		return s.store(parsed, from)
	case *syntax.Split:
		return s.split(parsed, from)
	case *syntax.Assert:
		return s.assert(parsed, from)
	case *syntax.Define:
		s.define(parsed)
		return nil
	case *syntax.Register:
		return s.register(parsed)
	}
	return syntax.Errorf(from.Pos, "this statement makes no relation")
}

func (s *Session) statement(pos syntax.Pos, text string) Statement {
	s.statements++
	return Statement{Pos: pos, Text: text, number: s.statements}
}

func (s *Session) name(alias string, n *Node) { s.aliases[alias], s.latest = n, alias }

func (s *Session) assign(parsed *syntax.Assign, from Statement) error {
	alias := parsed.Alias
	from.parallel = parsed.Parallel
	if alias == "" {
		alias = "____RESERVED____" // as Pig calls it, which DESCRIBE shows
	}
	n, err := s.build(parsed.Op, alias, from)
	if err == nil {
		s.name(alias, n)
	}
	return err
}

// Find returns the relation of an alias, or for "" the latest, unless it has a deferred error.
func (s *Session) Find(alias string, pos syntax.Pos) (*Node, error) {
	n, err := s.find(alias, pos)
	if err != nil {
		return nil, err
	}
	return n, n.err
}

// find returns the relation of an alias. The latest has the aliases "@" and "" too.
func (s *Session) find(alias string, pos syntax.Pos) (*Node, error) {
	if n := s.aliases[s.resolveAlias(alias)]; n != nil {
		return n, nil
	}
	if len(s.aliases) == 0 {
		return nil, syntax.Errorf(pos, "no relation is named %s: none has been defined yet", alias)
	}
	return nil, syntax.Errorf(pos, "no relation is named %s; the nearest is %s", alias, schema.Nearest(alias, s.Aliases()))
}

func (s *Session) resolveAlias(alias string) string {
	if alias == "" || alias == "@" {
		return s.latest
	}
	return alias
}

// Aliases returns the names of the relations, sorted.
func (s *Session) Aliases() []string { return slices.Sorted(maps.Keys(s.aliases)) }

// Schema returns the schema of an alias. For a::b it is that of the alias b in the nested block of a.
func (s *Session) Schema(alias string) (schema.Schema, error) {
	outer, inner, isNested := strings.Cut(alias, "::")
	if s.aliases[alias] != nil {
		outer, isNested = alias, false
	}
	n, err := s.Find(outer, syntax.Pos{})
	if err != nil {
		return nil, err
	}
	if !isNested {
		return n.Schema, nil
	}
	nested, found := n.nestedSchema(inner)
	if !found {
		return nil, fmt.Errorf("%s has no nested relation named %s", outer, inner)
	}
	return nested, nil
}

// Describe returns the line that DESCRIBE prints.
func (s *Session) Describe(alias string) (string, error) {
	fields, err := s.Schema(alias)
	switch {
	case err != nil:
		return "", err
	case !fields.Known():
		return fmt.Sprintf("Schema for %s unknown.", s.resolveAlias(alias)), nil
	}
	return fmt.Sprintf("%s: %s", s.resolveAlias(alias), fields), nil
}

// Dump adds a DUMP to the batch.
func (s *Session) Dump(alias string, pos syntax.Pos) error {
	out, err := s.dump(alias, pos)
	if err == nil {
		s.pending = append(s.pending, out)
	}
	return err
}

func (s *Session) dump(alias string, pos syntax.Pos) (*Output, error) {
	n, err := s.Find(alias, pos)
	if err != nil {
		return nil, err
	}
	return &Output{Statement: s.statement(pos, "DUMP "+s.resolveAlias(alias)+";"), Relation: n}, nil
}

// Pending reports whether the batch has any output.
func (s *Session) Pending() bool { return len(s.pending) > 0 }

// Flush returns the plan of the batch, and starts a new one.
func (s *Session) Flush() *Plan {
	outputs := s.pending
	s.pending = nil
	return s.plan(outputs, s.options.Cluster)
}

// Explain returns the plan that would dump an alias, or for "" that of the batch so far.
func (s *Session) Explain(alias string) (*Plan, error) {
	if alias == "" && s.Pending() {
		return s.plan(s.pending, s.options.Cluster), nil
	}
	out, err := s.dump(alias, syntax.Pos{})
	if err != nil {
		return nil, err
	}
	return s.plan([]*Output{out}, s.options.Cluster), nil
}
