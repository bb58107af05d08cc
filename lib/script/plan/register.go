package plan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
	"pigpipe/lib/udf/jvm"
)

// register defines each function of a user's file. A jar is only noted, as a script may need none of its classes.
func (s *Session) register(n *syntax.Register) error {
	path := location.Local(n.Path)
	if !filepath.IsAbs(path) && !strings.Contains(path, "://") && files.SchemeOf(s.Dir).ShellAccess {
		path = filepath.Join(s.Dir, path)
	}
	if n.Language == "" {
		if language := udf.ByExtension(n.Path); language != nil && language != udf.Java {
			return syntax.Errorf(n.Pos, "a %s file needs its language: REGISTER %s USING %s AS name", language.Name, syntax.Quote(n.Path), language.Engines[0])
		}
		s.hasJars = true
		if err := jvm.AddJar(s.options.Properties, path); err != nil {
			return syntax.Errorf(n.Pos, "%w", err)
		}
		return nil
	}
	specs, err := s.options.UserFunctions.Register(path, n.Language, n.Namespace)
	if err != nil {
		return syntax.Errorf(n.Pos, "%v", err)
	}
	for name, spec := range specs {
		s.defined[name] = &syntax.Define{Span: n.Span, Name: name, Func: &spec}
	}
	return nil
}

// define notes a DEFINE, which may be a further name for a registered function.
func (s *Session) define(n *syntax.Define) {
	if n.Func != nil {
		if earlier := s.defined[n.Func.Name]; earlier != nil && earlier.Func != nil && udf.ByClass(earlier.Func.Name) != nil {
			n = &syntax.Define{Span: n.Span, Name: n.Name, Func: earlier.Func}
		}
	}
	if f := n.Func; f != nil && len(f.Args) == 1 && s.readsFile(f.Name) {
		n = &syntax.Define{Span: n.Span, Name: n.Name, Func: new(*f)}
		n.Func.Args = []string{location.Under(s.Dir, f.Args[0])} // the file is found as a LOAD finds it
	}
	s.defined[n.Name] = n
}

func (s *Session) readsFile(class string) bool {
	return (&expr.Env{Settings: s.settings()}).Traits(class).ReadsFile
}

// Defined returns the names that DEFINE and REGISTER have given.
func (s *Session) Defined() []string { return slices.Collect(maps.Keys(s.defined)) }
