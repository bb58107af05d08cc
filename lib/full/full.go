// Package full is pigpipe, the binary that has every operator and every heavy part.
package full

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/base/option"
	"pigpipe/lib/cluster/shuffle"
	"pigpipe/lib/command"
	"pigpipe/lib/command/convert"
	_ "pigpipe/lib/full/parts" // registers them
	"pigpipe/lib/io/codec"
	"pigpipe/pigfilter"
	"pigpipe/piggroup"
	"pigpipe/piggroup/describe"
	"pigpipe/pigjoin"
	"pigpipe/pigsort"
)

// Operators are in the order of the manual.
var Operators = []*command.Definition{
	&convert.Load, &convert.Store, describe.Command,
	&pigfilter.Filter, &pigfilter.Foreach, &pigfilter.Limit, &pigfilter.Sample, &pigfilter.Split, &pigfilter.Union, &pigfilter.Stream,
	piggroup.Group, piggroup.Cogroup, piggroup.Cube, piggroup.Distinct,
	&pigjoin.Join, &pigjoin.Cross, &pigsort.Sort, &pigsort.Rank, shuffle.Command,
}

// Definition is what --help and the manual say of pigpipe.
var Definition = &command.Definition{
	Name:    heavy.FullBinary,
	Summary: "run any operator, with the code that the small commands leave out",
	Usage:   "COMMAND [ARGUMENT...]",
	Description: "The other commands run it when they need rarer code, such as that of Parquet, S3 or Java, so keep it beside them.\n" +
		"COMMAND is one of their names, with or without pig in front. Under a link of such a name, pigpipe is that command.",
	Examples: []command.Example{{Comment: "the same as piglimit", Command: "seq 5 | pigpipe limit 2"}},
}

// Main takes the whole command line, with the program's name, and returns the exit status.
func Main(ctx context.Context, argv []string, streams command.Streams) int {
	if d := operator(filepath.Base(argv[0])); d != nil {
		return d.Main(ctx, argv[1:], streams)
	}
	args := argv[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	if d := operator(args[0]); d != nil {
		return d.Main(ctx, args[1:], streams)
	}
	var err error
	switch {
	case args[0] == "--help" || args[0] == "-h":
		_, err = io.WriteString(streams.Stdout, Definition.Help(new(option.Set)))
	case args[0] == "--version":
		_, err = fmt.Fprintln(streams.Stdout, heavy.FullBinary, "(pigpipe)", command.Version)
	case args[0] == codec.DecodeOption && len(args) == 2:
		err = codec.ServeDecoder(args[1], streams.Stdin, streams.Stdout)
	default:
		err = command.Usagef("there is no command %s: see %s --help", args[0], heavy.FullBinary)
	}
	if err != nil {
		streams.Report(heavy.FullBinary + ": " + err.Error())
		return command.Status(err)
	}
	return 0
}

func init() {
	command.Operators.Register(operator)
	command.RegisterNull()
	piggroup.Register()
	pigjoin.Register()
}

func operator(name string) *command.Definition {
	for _, d := range Operators {
		if d.Name == name || d.Name == "pig"+name {
			return d
		}
	}
	return nil
}
