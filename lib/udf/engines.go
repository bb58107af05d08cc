package udf

import (
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/python"
)

// scriptEngines are the languages that Apache Pig's own engines run, on the JVM.
var scriptEngines = []*Language{
	scriptEngine("Jython", ".py", "JythonScriptEngine"),
	scriptEngine("JavaScript", ".js", "JsScriptEngine"),
	scriptEngine("Groovy", ".groovy", "GroovyScriptEngine"),
	scriptEngine("JRuby", ".rb", "JrubyScriptEngine"),
}

func scriptEngine(name, extension, class string) *Language {
	word := strings.ToLower(name)
	return &Language{Name: name, Extension: extension, Engines: []string{word, class}, OnJVM: true, code: heavy.NewPart[newRuntime](name, word+"(")}
}

// RegisterScriptEngines links their runtime, which is a heavy part. It is given the word after USING.
func RegisterScriptEngines(start func(engine string, properties map[string]string) Runtime) {
	for _, language := range scriptEngines {
		language.code.Register(func(properties map[string]string) Runtime { return start(language.Engines[0], properties) })
	}
}

// scriptRuntime is the runtime of one of scriptEngines.
type scriptRuntime interface {
	// LookupUntyped is Lookup for a function whose numbers keep the types that it gives them, whatever it declares.
	LookupUntyped(path, name, calledAs string) (*builtin.Func, error)
}

// untypedForm asks for that in a DEFINE, after the file and the name.
const untypedForm = "untyped"

// Untyped returns the spec for that form of a function, if it has one.
func Untyped(spec syntax.FuncSpec) (syntax.FuncSpec, bool) {
	if !slices.Contains(scriptEngines, ByClass(spec.Name)) || len(spec.Args) != 2 {
		return spec, false
	}
	spec.Args = append(slices.Clip(spec.Args), untypedForm)
	return spec, true
}

// Imports returns the user's own modules that a file of functions imports. Those of the working folder have relative paths.
func (l *Language) Imports(absolutePath string) []string {
	if l.Extension != ".py" {
		return nil
	}
	return python.LocalImports(absolutePath, filepath.Dir(absolutePath), ".")
}
