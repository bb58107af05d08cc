// Package udf runs user-defined functions. It has the table of their languages.
package udf

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/python"
)

// Runtime runs the functions of one language. It starts no process until it is used.
type Runtime interface {
	// Register reads a file afresh, and returns the names of its functions.
	Register(path string) ([]string, error)
	// Lookup returns a function of a file. Messages give it the name calledAs.
	Lookup(path, name, calledAs string) (*builtin.Func, error)
	// Interrupt fails the calls in progress.
	Interrupt()
	// Stop ends the idle processes. A later call starts another.
	Stop()
}

// Language is a language that functions can be written in.
type Language struct {
	// Name is also its class in a DEFINE, as in Python('tools.py', 'initials').
	Name      string
	Extension string
	// Engines are its names after REGISTER ... USING, the usual one first. A Java class is listed without its package.
	Engines []string
	// Properties are the Pig properties that its runtime reads.
	Properties []string
	// OnJVM says that its functions run on the JVM, and may read any property.
	OnJVM bool

	code *heavy.Part[newRuntime]
}

type newRuntime = func(properties map[string]string) Runtime

var pythonCode = heavy.NewPart[newRuntime]("Python", "python", "--register")

// Register links the runtimes, which are heavy parts.
func Register() {
	pythonCode.Register(func(properties map[string]string) Runtime { return python.NewPool(properties) })
}

// languages has the default language first.
var languages = append([]*Language{
	{
		Name: "Python", Extension: ".py",
		Engines:    []string{"streaming_python", "PythonScriptEngine"},
		Properties: []string{python.InterpreterProperty},
		code:       pythonCode,
	},
	Java,
}, scriptEngines...)

func find(matches func(*Language) bool) *Language {
	i := slices.IndexFunc(languages, matches)
	if i < 0 {
		return nil
	}
	return languages[i]
}

// ByClass returns the language that a DEFINE of this class means, or nil.
func ByClass(class string) *Language {
	return find(func(l *Language) bool { return l.Name == class })
}

// ByExtension returns the language that a file's name says, or nil.
func ByExtension(path string) *Language {
	return find(func(l *Language) bool { return l.Extension == filepath.Ext(path) })
}

// byEngine returns the language of REGISTER ... USING engine, or nil.
func byEngine(engine string) *Language {
	name := engine[strings.LastIndexByte(engine, '.')+1:]
	return find(func(l *Language) bool {
		return slices.ContainsFunc(l.Engines, func(known string) bool { return strings.EqualFold(known, name) })
	})
}

// Properties returns the Pig properties that any runtime reads.
func Properties() (names []string) {
	for _, language := range languages {
		names = append(names, language.Properties...)
	}
	return names
}

// Runtimes has a runtime for each language. It implements expr.UserFunctions.
type Runtimes map[*Language]Runtime

// NewRuntimes returns runtimes that read the properties whenever they start a process.
func NewRuntimes(properties map[string]string) Runtimes {
	runtimes := Runtimes{}
	for _, language := range languages {
		start, err := language.code.Get()
		if err != nil {
			runtimes[language] = unlinked{err}
			continue
		}
		runtimes[language] = start(properties)
	}
	return runtimes
}

// unlinked stands for a runtime that this binary lacks.
type unlinked struct{ err error }

func (u unlinked) Register(string) ([]string, error)            { return nil, u.err }
func (u unlinked) Lookup(_, _, _ string) (*builtin.Func, error) { return nil, u.err }
func (unlinked) Interrupt()                                     {}
func (unlinked) Stop()                                          {}

// Register reads a file afresh, and returns its functions as DEFINE would give them, by their names in the namespace.
// If engine is empty, the file's name decides the language.
func (r Runtimes) Register(path, engine, namespace string) (map[string]syntax.FuncSpec, error) {
	language, err := languageOf(path, engine)
	if err != nil {
		return nil, err
	}
	names, err := r[language].Register(path)
	if namespace != "" {
		namespace += "."
	}
	specs := map[string]syntax.FuncSpec{}
	for _, name := range names {
		specs[namespace+name] = syntax.FuncSpec{Name: language.Name, Args: []string{path, name}}
	}
	return specs, err
}

func languageOf(path, engine string) (*Language, error) {
	usual := languages[0]
	if engine == "" {
		return cmp.Or(ByExtension(path), usual), nil
	}
	language := byEngine(engine)
	if language == nil {
		return nil, fmt.Errorf("there is no engine named %s: say USING %s for Python 3, or jython, javascript, groovy or jruby", engine, usual.Engines[0])
	}
	return language, nil
}

// Lookup returns the function that a DEFINE means, or nil if its class is no language.
func (r Runtimes) Lookup(calledAs string, spec syntax.FuncSpec) (*builtin.Func, error) {
	if spec.Name == Java.Name {
		return r.javaFunction(calledAs, spec)
	}
	runtime, found := r[ByClass(spec.Name)]
	if !found {
		return nil, nil
	}
	if engine, ok := runtime.(scriptRuntime); ok && len(spec.Args) == 3 && spec.Args[2] == untypedForm {
		return engine.LookupUntyped(spec.Args[0], spec.Args[1], calledAs)
	}
	if len(spec.Args) != 2 {
		return nil, fmt.Errorf("DEFINE gives %s a file and the name of a function in it", spec.Name)
	}
	return runtime.Lookup(spec.Args[0], spec.Args[1], calledAs)
}

// Interrupt fails the calls in progress. It is for a program that outlives Ctrl-C, which does not reach the workers.
func (r Runtimes) Interrupt() {
	for _, runtime := range r {
		runtime.Interrupt()
	}
}

// Stop ends the idle processes of all languages.
func (r Runtimes) Stop() {
	for _, runtime := range r {
		runtime.Stop()
	}
}
