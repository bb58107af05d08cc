package driver

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"pigpipe/lib/aggregate"
	"pigpipe/lib/builtin"
	"pigpipe/lib/command"
	"pigpipe/lib/schema"
)

// function is what the tables of built-ins and of aggregates both say of a function.
type function struct {
	usage, help, example, result string
	signatures                   []string
}

func findFunction(name string) (function, bool) {
	if f, ok := aggregate.Lookup(name); ok {
		return function{f.Usage, f.Help, f.Example, f.Output, nil}, true
	}
	if f, ok := builtin.Lookup(name); ok {
		return function{f.Usage(), f.Help, f.Example, f.Result, f.Signatures()}, true
	}
	return function{}, false
}

func functionNames() []string { return slices.Concat(aggregate.Names(), builtin.Names()) }

// listFunctions describes the named functions, or with no names gives a line for each there is.
func listFunctions(out io.Writer, names []string) error {
	var text strings.Builder
	if len(names) == 0 {
		for _, name := range functionNames() {
			f, _ := findFunction(name)
			fmt.Fprintf(&text, "%s\t%s\n", name, f.help)
		}
	}
	for _, name := range names {
		f, err := functionInAnyCase(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "%s\n  %s\n", f.usage, f.help)
		if len(f.signatures) > 0 {
			fmt.Fprintf(&text, "  Takes:\t%s\n", strings.Join(f.signatures, " or "))
		}
		fmt.Fprintf(&text, "  Example:\t%s\n", f.example)
		if f.result != "" {
			fmt.Fprintf(&text, "  Gives:\t%s\n", f.result)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

func functionInAnyCase(name string) (function, error) {
	if f, ok := findFunction(name); ok {
		return f, nil
	}
	nearest := schema.Nearest(name, functionNames())
	if !strings.EqualFold(nearest, name) {
		return function{}, command.Usagef("no function is named %s; the nearest is %s", name, nearest)
	}
	return functionInAnyCase(nearest)
}
