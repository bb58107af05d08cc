package builtin

import "strings"

func stringFuncs() []Func {
	return []Func{{
		Name: "STARTSWITH", Params: "text, prefix", Help: "Whether the text starts with the prefix.",
		Example: `STARTSWITH("log.old", "log")`, Result: "true", Forms: forms(pure2(strings.HasPrefix)),
	}}
}
