// Package builtin is the table of functions that expressions call. Aggregates are in package aggregate.
//
// A function is one row of the table. Its code is a plain Go function on single values,
// which an adapter (adapt.go) lifts to columns and nulls, and whose Go types give its signature.
package builtin

import (
	"slices"
	"strings"
	"sync"
)

// Func is one row of the table. A function that is defined at run time is a Func outside it.
type Func struct {
	Name string
	// Aliases are other names for it, which listings leave out.
	Aliases []string
	// Params names the parameters for people, as in "text, start[, end]".
	Params string
	Help   string
	// Example is a call, as typed in a command, and Result is what that prints.
	// Result is empty only if it differs from run to run.
	Example, Result string
	Forms           []Form
	Traits          Traits
	// IsArithmetic says that an auto result is a number, as that of + is, and never a time.
	IsArithmetic bool
	// Chooses marks IF, which has no Forms: the checker computes only the branch that a row takes.
	Chooses bool
	// Packs says that the arguments become fields of the result.
	Packs bool
	// HasDeclaredResult says that the user wrote the result's type.
	HasDeclaredResult bool
}

// Traits say what a function's result depends on besides its arguments. They decide whether a call may be
// folded to a constant, moved, repeated or spread over a cluster's tasks.
type Traits struct {
	// Random says that the result may differ for the same arguments.
	Random bool
	// Stateful says that the result depends on earlier rows. The function sees every row in order and
	// in one process, even the rows that do not take its branch.
	Stateful bool
	// LooksAhead says that it depends on later rows, which only pigforeach and pigfilter hold.
	LooksAhead bool
	// ReadsClock says that it reads Settings.Now, which all stages of a script must share.
	ReadsClock bool
	// ReadsTaskID says that it reads the property pig.task, which must differ between the statements that call it.
	ReadsTaskID bool
	// ReadsFile says that the argument of its DEFINE is a file, which the script may have yet to write.
	ReadsFile bool
}

// UserTraits are those of a user's function. Nothing is known of it, so no call is moved, repeated or folded.
var UserTraits = Traits{Random: true}

// Usage returns the function's name and parameters.
func (f *Func) Usage() string { return f.Name + "(" + f.Params + ")" }

// Family is some functions that the manual lists together.
type Family struct {
	Title string
	Funcs []Func
}

// Families returns every function.
func Families() []Family {
	return []Family{
		{"Text", stringFuncs()},
		{"Hashes and Base64", digestFuncs()},
		{"Regular expressions", regexFuncs()},
		{"Numbers", mathFuncs()},
		{"Numbers in text", slices.Concat(numericTextFuncs(), quantityFuncs())},
		{"Dates and times", slices.Concat(datetimeFuncs(), spanFuncs())},
		{"URLs, addresses and JSON", slices.Concat(networkFuncs(), jsonFuncs(), itemFuncs())},
		{"Nulls and other rows", slices.Concat(rowFuncs(), windowFuncs())},
		{"Tuples, bags and maps", slices.Concat(tupleFuncs(), bagFuncs(), mapFuncs())},
		{"Statistics, windows and Bloom filters", slices.Concat(statisticsFuncs(), overFuncs(), bloomFuncs())},
		{"More of the piggybank", slices.Concat(isoTextFuncs(), piggybankFuncs(), xpathFuncs())},
	}
}

// table is built on first use, so that a command that calls no function pays nothing.
var table = sync.OnceValue(func() []Func {
	var lists [][]Func
	for _, family := range Families() {
		lists = append(lists, family.Funcs)
	}
	return slices.Concat(lists...)
})

const (
	builtinPackage   = "org.apache.pig.builtin."
	piggybankPackage = "org.apache.pig.piggybank.evaluation."
)

// Lookup finds a function by its name, an alias, or the full name of its class in Pig or the piggybank.
func Lookup(name string) (*Func, bool) {
	funcs := table()
	for i := range funcs {
		f := &funcs[i]
		if f.Name == name || slices.Contains(f.Aliases, name) {
			return f, true
		}
	}
	if strings.HasPrefix(name, builtinPackage) || strings.HasPrefix(name, piggybankPackage) {
		return Lookup(name[strings.LastIndexByte(name, '.')+1:])
	}
	return nil, false
}

// Names returns the name of every function, in the table's order, which keeps each family together.
func Names() []string {
	var names []string
	for _, f := range table() {
		names = append(names, f.Name)
	}
	return names
}
