package plan

import (
	"cmp"
	"strings"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
)

// This file has what LOAD and STORE have in common.

// storageSpec returns what a USING clause means: it may name a DEFINE, and then Pig ignores its arguments.
func (s *Session) storageSpec(using *syntax.FuncSpec) syntax.FuncSpec {
	spec := *using
	if d := s.defined[spec.Name]; d != nil && d.Func != nil {
		spec.Name, spec.Args = d.Func.Name, d.Func.Args
	}
	return spec
}

// usingOr is storageSpec for a clause that may be missing. Then a property may name the class.
func (s *Session) usingOr(property string, using *syntax.FuncSpec, pos syntax.Pos) syntax.FuncSpec {
	if using != nil {
		return s.storageSpec(using)
	}
	text := cmp.Or(s.options.Properties[property], format.DefaultClass)
	spec, err := syntax.ParseFuncSpec(text, syntax.Script)
	if err != nil {
		spec.Name = text // which is then refused, as no class has that name
	}
	spec.Pos = pos
	return spec
}

// checkPath lets a Java class have any location, such as a table's name or a URL of its own.
func checkPath(path string, using syntax.FuncSpec, pos syntax.Pos) error {
	isJava := !format.IsBuiltIn(using.Name)
	if location.Local(path) == "" && !isJava || strings.Contains(path, "\x00") {
		return syntax.Errorf(pos, "%s is not a path", syntax.Quote(path))
	}
	for _, item := range location.Items(path) {
		if err := files.CheckScheme(item); err != nil && !isJava {
			return syntax.Errorf(pos, "%w", err)
		}
	}
	return nil
}
