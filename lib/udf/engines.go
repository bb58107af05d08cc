package udf

import (
	"path/filepath"
	"strings"

	"pigpipe/lib/base/heavy"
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

// Imports returns the user's own modules that a file of functions imports. Those of the working folder have relative paths.
func (l *Language) Imports(absolutePath string) []string {
	if l.Extension != ".py" {
		return nil
	}
	return python.LocalImports(absolutePath, filepath.Dir(absolutePath), ".")
}
