package jvm

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/io/stream"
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
	functions, err := s.load("list", path)
	if err != nil {
		return nil, err
	}
	spec, found := functions[name]
	if !found {
		return nil, fmt.Errorf("%s has no function named %s", path, name)
	}
	return s.Function(calledAs, spec), nil
}

func (s Scripts) load(action, path string) (map[string]syntax.FuncSpec, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, stream.ReadError(path, err)
	}
	listed, err := s.guest().Ask("pigpipe.Scripts", action, value.Chararray(s.Engine), value.Chararray(path))
	if err != nil {
		return nil, fmt.Errorf("cannot load %s%s: %w", path, s.upgradeHint(), err)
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
