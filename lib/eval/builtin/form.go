package builtin

import (
	"iter"
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/window"
	"pigpipe/lib/lang/schema"
)

// Form is one signature of a function, with its code.
type Form struct {
	// Params are the types that arguments are cast to. Any takes an argument as it is,
	// and so does a tuple, bag or map with unknown contents.
	Params []schema.Type
	// Variadic lets the last parameter be given any number of times, or not at all.
	Variadic bool
	Result   schema.Field
	// Sequential is for code that carries state from row to row, so that workers must take turns. Traits.Stateful implies it.
	Sequential bool
	// Volatile is for a form whose result may differ for the same arguments, though its function is not Random.
	Volatile bool
	// KeepsType is for a result whose type the user declared, which an auto argument does not make auto.
	KeepsType bool
	// Refine, if set, fits a copy of the chosen form to the call: it may refuse the call,
	// change the types, or replace the form with one whose code holds what it worked out.
	Refine func(*Call, *Form) error
	// Kernel computes a batch.
	Kernel func(*Args) *column.Column
	// Combine, if set, is the function as an aggregate of the tuples of its one group's bag.
	Combine *aggregate.Spec
	// Stream, if set, computes the function for one group, whose one bag comes in pieces.
	Stream func(ctx *column.Context, args []value.Value, pieces iter.Seq[value.Value]) *column.Column

	// pieces, if set, computes a batch of bags without building them.
	pieces func(*Args) Pieces

	// window, if set, is the kernel for rows of many keys.
	window *window.Func

	takesNulls bool
	// checks holds, for each parameter that is prepared from text, the test of a constant for it.
	checks []func(call *Call, text string) error
}

func forms(list ...Form) []Form { return list }

// takes sets the kinds of the parameters, which a value.Value in the code leaves open.
func (f Form) takes(kinds ...schema.Kind) Form {
	f.Params = nil
	for _, kind := range kinds {
		f.Params = append(f.Params, schema.Of(kind))
	}
	return f
}

// gives sets the result's type, which a value.Value in the code leaves open.
func (f Form) gives(t schema.Type) Form {
	f.Result.Type = t
	return f
}

func (f Form) refinedBy(refine func(*Call, *Form) error) Form {
	f.Refine = refine
	return f
}

// seeingNulls runs the code on null arguments too, which otherwise make the result null.
// Only a value.Value can show one.
func (f Form) seeingNulls() Form {
	f.takesNulls = true
	return f
}

// sequential makes workers take turns, so the code may carry state from row to row.
func (f Form) sequential() Form {
	f.Sequential = true
	return f
}

func (f *Form) param(i int) schema.Type { return f.Params[min(i, len(f.Params)-1)] }

func (f *Form) takesCount(n int) bool {
	return n == len(f.Params) || f.Variadic && n >= len(f.Params)-1
}

// Signatures lists the parameter types of each form, as in "(chararray, int)".
func (f *Func) Signatures() []string {
	var all []string
	for _, form := range f.Forms {
		signature := formatKinds(form.Params, form.Variadic)
		if !slices.Contains(all, signature) {
			all = append(all, signature)
		}
	}
	return all
}

func formatKinds(types []schema.Type, variadic bool) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Kind.String()
	}
	if variadic {
		names[len(names)-1] += "..."
	}
	return "(" + strings.Join(names, ", ") + ")"
}
