package builtin

import (
	"fmt"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// rowFuncs choose among a row's values.
func rowFuncs() []Func {
	return []Func{
		{
			Name: "IF", Params: "condition, then, otherwise", Help: "The second argument if the condition holds, and the third if it is false or null.",
			Example: `IF(2 > 1, "yes", "no")`, Result: "yes", Chooses: true,
		},
		{
			Name: "COALESCE", Params: "x, ...", Help: "The first argument that is not null.", Example: `COALESCE(null, "none")`, Result: "none",
			Forms: forms(Form{Kernel: coalesce, Refine: typeOfCoalesce, Variadic: true}.takes(schema.Any, schema.Any)),
		},
	}
}

func typeOfCoalesce(call *Call, form *Form) error {
	common := schema.Of(schema.Null)
	for _, arg := range call.Args {
		switch {
		case arg.Kind == schema.Null || arg.Equal(common):
		case common.Kind == schema.Null, common.Kind == schema.Bytearray, common.Kind.IsNumber() && arg.Kind.IsNumber() && arg.Kind > common.Kind:
			common = arg.Type
		case arg.Kind == schema.Bytearray, common.Kind.IsNumber() && arg.Kind.IsNumber():
		case arg.Kind == common.Kind:
			common = schema.Of(arg.Kind)
		case !call.Settings.Rules.StrictTypes:
			common = schema.Of(schema.Auto)
		default:
			return fmt.Errorf("%s and %s have no common type", common, arg.Type)
		}
	}
	if common.Kind == schema.Null {
		common.Kind = call.Untyped()
	}
	form.Params, form.Result.Type = []schema.Type{common}, common
	return nil
}

func coalesce(a *Args) *column.Column {
	first := a.Column(0)
	if first.Nulls == nil && first.Kind != schema.Any {
		return first
	}
	vals := append(a.Values(a.N)[:0], first.Boxed(a.Context)...)
	for arg := 1; arg < len(a.call.Args) && slices.ContainsFunc(vals, value.Value.IsNull); arg++ {
		c := a.Column(arg)
		for i, v := range vals {
			if v.IsNull() {
				vals[i] = c.Value(i)
			}
		}
	}
	return a.fromValues(vals)
}
