package builtin

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/lang/dialect"
	"pigpipe/lib/lang/schema"
)

// Settings are what a run tells its functions.
type Settings struct {
	Rules dialect.Rules
	// Now is CurrentTime(), in milliseconds.
	Now        int64
	Properties map[string]string
	// IsLive says that a command reads a pipe, so that NOW() must move.
	IsLive bool
	// Task is the number of a cluster's task, in six digits, and else empty.
	Task string
	// uniqueIDs counts the results of all the calls of UniqueID, which may be in several inputs of a UNION.
	uniqueIDs int64
}

// Call is what is known of a call before any data is read.
type Call struct {
	Args []schema.Field
	// Consts holds each argument that is a constant, and nil for the others. It may be empty.
	Consts []*value.Value
	// HasWrittenType says that the user declared or cast some argument's type.
	HasWrittenType bool
	// IsRagged says that the number of arguments depends on the row, and that Args are those of one width.
	IsRagged bool
	// GroupBags are the positions of the arguments that are a group's bags. Only a user's function is told.
	GroupBags []int
	// Ctor are the arguments that DEFINE gave the function.
	Ctor     []string
	Settings *Settings
}

// Untyped returns the kind of a field that has no declared type.
func (c *Call) Untyped() schema.Kind { return c.Settings.Rules.Untyped() }

// Bound is a function made ready for one call. Workers share it.
type Bound struct {
	// Params are the types that the caller casts the arguments to.
	Params     []schema.Type
	Result     schema.Field
	Volatile   bool
	Sequential bool
	LooksBack  bool
	// Combine is the form's.
	Combine *aggregate.Spec

	name string
	call Call // with its constants cast to Params
	form Form
}

// Bind picks the form that fits the arguments best, as Pig does: an exact fit, or else the least widening.
// In a command, a number or text that is computed from an auto argument is auto too.
func (f *Func) Bind(call Call) (*Bound, error) {
	call.Consts = append(slices.Clone(call.Consts), make([]*value.Value, len(call.Args)-len(call.Consts))...)
	if call.Settings == nil {
		call.Settings = &Settings{}
	}
	form, err := f.choose(&call)
	if err != nil {
		return nil, err
	}
	if form.Refine != nil {
		form.Params = slices.Clone(form.Params)
		if err := form.Refine(&call, &form); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	b := &Bound{Result: form.Result, LooksBack: f.Traits.Stateful, Combine: form.Combine, name: f.Name, call: call, form: form}
	b.Sequential = form.Sequential || f.Traits.Stateful
	b.Volatile = b.Sequential || form.Volatile || f.Traits.Random || f.Traits.ReadsFile && len(call.Ctor) > 0
	if b.Result.Kind == schema.Any {
		b.Result.Kind = call.Untyped()
	}
	for i, arg := range call.Args {
		b.Params = append(b.Params, castTarget(arg.Type, form.param(i)))
		if err := b.bindConstant(i); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		if arg.Kind == schema.Auto && !form.KeepsType && becomesAuto(b.Result.Kind) {
			b.Result.Kind = schema.Auto
		}
	}
	return b, nil
}

// Rewrites reports whether argument i is text from which the function makes text, or pieces of text.
func (b *Bound) Rewrites(i int) bool {
	param, result := b.form.param(i).Kind, b.form.Result.Kind
	if result == schema.Chararray {
		return param == schema.Chararray || param == schema.Any
	}
	return param == schema.Chararray && (result == schema.Tuple || result == schema.Bag)
}

func becomesAuto(result schema.Kind) bool {
	return result == schema.Chararray || result == schema.Int || result == schema.Long || result == schema.Double
}

func castTarget(arg, param schema.Type) schema.Type {
	switch {
	case param.Kind == schema.Any, param.Kind == arg.Kind && !param.Fields.Known() && param.Elem == nil:
		return arg
	case arg.Kind == schema.Long && param.Kind == schema.Int: // a cast would wrap, and the adapter clamps
		return arg
	}
	return param
}

func (b *Bound) bindConstant(i int) error {
	constant := b.call.Consts[i]
	if constant == nil || constant.IsNull() {
		return nil
	}
	if b.Params[i].Kind != b.call.Args[i].Kind {
		arena := new(value.Arena)
		cast, ok := value.Cast(arena, jsonl.NestedAs(arena, *constant, b.Params[i].Kind), b.Params[i])
		if !ok && !b.call.Settings.Rules.UncheckedArguments {
			return fmt.Errorf("argument %d, %q, is not a valid %s", i+1, value.AppendPig(nil, *constant), b.Params[i].Kind)
		}
		constant = &cast
		b.call.Consts[i] = constant
	}
	if i >= len(b.form.checks) || b.form.checks[i] == nil {
		return nil
	}
	err := b.form.checks[i](&b.call, constant.Str())
	if b.call.Settings.Rules.UncheckedArguments && isTolerated(err) {
		return nil
	}
	return err
}

func (f *Func) choose(call *Call) (Form, error) {
	best, leastCost, countFits := Form{}, noFit, false
	for _, form := range f.Forms {
		if !form.takesCount(len(call.Args)) {
			continue
		}
		countFits = true
		cost := 0
		for i, arg := range call.Args {
			cost = min(cost+fitCost(arg.Kind, form.param(i).Kind, call.Settings.Rules), noFit)
		}
		if cost < leastCost {
			best, leastCost = form, cost
		}
	}
	if leastCost < noFit {
		return best, nil
	}
	if !countFits {
		plural := "s"
		if len(call.Args) == 1 {
			plural = ""
		}
		return best, fmt.Errorf("%s does not take %d argument%s: call it as %s", f.Name, len(call.Args), plural, f.Usage())
	}
	given := make([]schema.Type, len(call.Args))
	for i, arg := range call.Args {
		given[i] = arg.Type
	}
	return best, fmt.Errorf("%s does not take %s: it takes %s", f.Name, formatKinds(given, false), strings.Join(f.Signatures(), " or "))
}

// The costs of passing an argument for a parameter of another kind. A widening costs its number of steps.
const (
	anyCost     = 10
	readCost    = 20
	lenientCost = 100
	noFit       = 1 << 30
)

func fitCost(arg, param schema.Kind, rules dialect.Rules) int {
	switch {
	case arg == param:
		return 0
	case param == schema.Any:
		return anyCost
	case param == schema.Auto:
		return noFit
	case arg.IsUntyped() || arg == schema.Null:
		// Text loses nothing, and a double no fraction.
		preferred := []schema.Kind{schema.Long, schema.Double, schema.Chararray}
		return readCost - slices.Index(preferred, param)
	case arg.IsNumber() && param.IsNumber() && arg < param:
		if !rules.JavaNumbers && param == schema.Float {
			return anyCost // a 64-bit literal should not lose digits
		}
		return int(param - arg)
	case rules.StrictTypes:
		return noFit
	case arg == schema.Long && param == schema.Int, // whole literals are longs
		arg == schema.DateTime && param == schema.Chararray, arg == schema.Chararray && param == schema.DateTime:
		return lenientCost
	}
	return noFit
}

// fields returns the arguments as the fields of a tuple. The constant null becomes untyped.
func (c *Call) fields() schema.Schema {
	fields := slices.Clone(c.Args)
	for i := range fields {
		if fields[i].Kind == schema.Null {
			fields[i].Kind = c.Untyped()
		}
	}
	return fields
}

// typeAs returns the type that argument i has once it is cast to a nested kind.
func (c *Call) typeAs(i int, kind schema.Kind) schema.Type {
	return castTarget(c.Args[i].Type, schema.Of(kind))
}
