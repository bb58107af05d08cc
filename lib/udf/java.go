package udf

import (
	"errors"
	"slices"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/syntax"
)

// JarsProperty lists the registered jars. Each stage of a script that needs a JVM has it, if only empty.
const JarsProperty = "pig.registered.jars"

// Java is the language of jars. In a DEFINE, Java('com.example.Pad', '6') is a class and its constructor's arguments.
var Java = &Language{Name: "Java", Extension: ".jar", OnJVM: true, code: JavaCode}

// JavaCode gives a JavaRuntime.
var JavaCode = heavy.NewPart[newRuntime]("Java", ".jar", "java(", "invokefor", "hiveud")

// JavaRuntime runs classes on the process's JVM.
type JavaRuntime interface {
	Runtime
	// FindClass returns the full name of the class that a name means, or "". It starts no JVM.
	FindClass(name string, isBuiltin bool) string
	// Function returns the function for one call of a class.
	Function(calledAs string, spec syntax.FuncSpec) *builtin.Func
	// SetHeap gives the most bytes that the JVM may take.
	SetHeap(bytes func() int)
	// Finish tells the functions that their input has ended, and returns their warnings.
	Finish() ([]string, error)
	// Close ends the JVM. A later call starts another.
	Close() error
}

// Java returns the runtime of jars, if this binary has it.
func (r Runtimes) Java() (JavaRuntime, bool) {
	java, linked := r[Java].(JavaRuntime)
	return java, linked
}

// Resolve returns a spec of the language Java if spec names a class in a jar, and else spec.
// A class that is built in stays so, though a jar has it too.
func (r Runtimes) Resolve(spec syntax.FuncSpec) syntax.FuncSpec {
	java, linked := r.Java()
	if !linked || ByClass(spec.Name) != nil {
		return spec
	}
	class := java.FindClass(spec.Name, IsBuiltin(spec.Name))
	if class == "" {
		return spec
	}
	if isBuiltinClass(class) {
		spec.Name = class
		return spec
	}
	spec.Name, spec.Args = Java.Name, slices.Concat([]string{class}, spec.Args)
	return spec
}

// IsBuiltin reports whether one of our functions or aggregates has exactly this name, or is this class.
func IsBuiltin(name string) bool {
	_, isFunction := builtin.Lookup(name)
	_, isAggregate := aggregate.Lookup(strings.TrimPrefix(name, "org.apache.pig.builtin."))
	return isFunction || isAggregate
}

func isBuiltinClass(class string) bool { return strings.Contains(class, ".") && IsBuiltin(class) }

func (r Runtimes) javaFunction(calledAs string, spec syntax.FuncSpec) (*builtin.Func, error) {
	java, linked := r.Java()
	switch {
	case !linked:
		return nil, heavy.Missing(Java.Name)
	case len(spec.Args) == 0:
		return nil, errors.New("DEFINE gives Java the name of a class")
	}
	return java.Function(calledAs, syntax.FuncSpec{Name: spec.Args[0], Args: spec.Args[1:]}), nil
}

// Finish tells the functions that their input has ended, and returns their warnings.
func (r Runtimes) Finish() ([]string, error) {
	java, linked := r.Java()
	if !linked {
		return nil, nil
	}
	return java.Finish()
}

// Close ends all processes, also the JVM, which Stop leaves running.
func (r Runtimes) Close() error {
	r.Stop()
	java, linked := r.Java()
	if !linked {
		return nil
	}
	return java.Close()
}
