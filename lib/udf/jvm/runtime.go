package jvm

import (
	"regexp"
	"strings"

	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/syntax"
)

// Runtime is the process's JVM as a language of users' functions. It implements udf.Java.
type Runtime struct{ Properties map[string]string }

func (r Runtime) guest() *Guest { return Shared(r.Properties) }

// Register adds a jar to the class path. Its classes are called by their own names, so it returns none.
func (r Runtime) Register(path string) ([]string, error) { return nil, AddJar(r.Properties, path) }

// Lookup returns a function whose constructor takes no arguments.
func (r Runtime) Lookup(_, class, calledAs string) (*builtin.Func, error) {
	return r.Function(calledAs, syntax.FuncSpec{Name: class}), nil
}

// Function returns a function for one call of a class.
func (r Runtime) Function(calledAs string, spec syntax.FuncSpec) *builtin.Func {
	return Function(r.guest(), calledAs, spec)
}

// wrappers are those of Pig's own functions that only make sense on a JVM.
const wrappers = `^(org\.apache\.pig\.builtin\.)?(InvokeFor(Int|Long|Float|Double|String)|InvokerGenerator|HiveUD(F|AF|TF))$`

// FindClass is the package's FindClass. It finds Pig's wrappers even without Pig, so that their use asks for the set-up.
func (r Runtime) FindClass(name string, isBuiltin bool) string {
	if strings.Contains(name, "Invoke") || strings.Contains(name, "HiveUD") {
		if parts := regexp.MustCompile(wrappers).FindStringSubmatch(name); parts != nil {
			return "org.apache.pig.builtin." + parts[2]
		}
	}
	return FindClass(r.Properties, name, isBuiltin)
}

// SetHeap gives the most bytes that the JVM may take.
func (Runtime) SetHeap(bytes func() int) { Shared(nil).Heap = bytes }

// Finish ends the functions' work, and returns their warnings.
func (Runtime) Finish() ([]string, error) { return Shared(nil).Finish() }

// Interrupt kills the JVM.
func (Runtime) Interrupt() { Shared(nil).Interrupt() }

// Stop does nothing, as a JVM is too slow to start for each statement.
func (Runtime) Stop() {}

// Close ends the JVM.
func (Runtime) Close() error { return Shared(nil).Stop() }
