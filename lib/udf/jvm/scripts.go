package jvm

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Scripts runs the functions of one of Pig's scripting engines, for which each is a Java class with arguments.
// It implements udf.Runtime.
type Scripts struct {
	Runtime
	// Engine is the word after USING.
	Engine string
}

// Register reads a file afresh, and returns the names of its functions.
func (s Scripts) Register(path string) ([]string, error) {
	functions, err := s.load("register", path)
	return slices.Collect(maps.Keys(functions)), err
}

// Lookup returns a function of a file. Messages give it the name calledAs.
func (s Scripts) Lookup(path, name, calledAs string) (*builtin.Func, error) {
	return s.lookup(path, name, calledAs, false)
}

// LookupUntyped is Lookup for a function whose numbers keep the types that it gives them, whatever it declares.
func (s Scripts) LookupUntyped(path, name, calledAs string) (*builtin.Func, error) {
	return s.lookup(path, name, calledAs, true)
}

func (s Scripts) lookup(path, name, calledAs string, untypesNumbers bool) (*builtin.Func, error) {
	functions, err := s.load("list", path)
	if err != nil {
		return nil, err
	}
	spec, found := functions[name]
	if !found {
		return nil, fmt.Errorf("%s has no function named %s", path, name)
	}
	f := &function{guest: s.guest(), calledAs: calledAs, spec: spec, untypesNumbers: untypesNumbers}
	return f.declare(), nil
}

// untypeNumbers makes a bytearray of each of Java's primitive numbers in a field, at any depth.
func untypeNumbers(field *schema.Field) {
	switch field.Kind {
	case schema.Int, schema.Long, schema.Float, schema.Double:
		field.Kind = schema.Bytearray
	default:
		for i := range field.Fields {
			untypeNumbers(&field.Fields[i])
		}
	}
}

func (s Scripts) load(action, path string) (map[string]syntax.FuncSpec, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, stream.ReadError(path, err)
	}
	listed, err := s.guest().Ask("pigpipe.Scripts", action, value.Chararray(s.Engine), value.Chararray(path))
	if err != nil {
		return nil, fmt.Errorf("cannot load %s%s:%s", path, s.upgradeHint(), ascii.Indent(err.Error()))
	}
	functions := map[string]syntax.FuncSpec{}
	for _, item := range listed {
		words := StringsOf(item)
		functions[words[0]] = syntax.FuncSpec{Name: words[1], Args: words[2:]}
	}
	return functions, nil
}

func (s Scripts) upgradeHint() string {
	if s.Engine != "jython" {
		return ""
	}
	return " as Python 2 (for Python 3, write USING streaming_python in place of jython)"
}
