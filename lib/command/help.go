package command

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// FieldNote stands near the top of every help page.
const FieldNote = "$0 is the first field, where awk says $1."

// Help returns the page of --help, which lists the given common options after the command's own.
func (d *Definition) Help(common []cli.Flag) string {
	var page strings.Builder
	fmt.Fprintf(&page, "%s: %s\n%s\n\nExamples:\n", d.Name, d.Summary, FieldNote)
	for _, example := range d.Examples {
		fmt.Fprintf(&page, "  # %s\n  %s\n", example.Comment, example.Command)
	}
	fmt.Fprintf(&page, "\nUsage: %s [OPTION...] %s\n", d.Name, d.Usage)
	if d.Description != "" {
		fmt.Fprintf(&page, "\n%s\n", d.Description)
	}
	listFlags(&page, "Options", d.Flags, nil)
	listFlags(&page, "Common options", common, d.Flags)
	fmt.Fprintf(&page, "\nSee also: man %s, man pigpipe-expressions, pig --functions\n", d.Name)
	return page.String()
}

// listFlags adds the visible flags to a help page under a title, less those that others have replaced.
func listFlags(page *strings.Builder, title string, flags, replaced []cli.Flag) {
	title = "\n" + title + ":\n"
	for _, flag := range flags {
		if visible, ok := flag.(cli.VisibleFlag); ok && visible.IsVisible() && findFlag(named(replaced), flag.Names()[0]) == nil {
			spelling, meaning := DescribeFlag(flag)
			fmt.Fprintf(page, "%s  %-25s %s\n", title, spelling, meaning)
			title = ""
		}
	}
}

// DescribeFlag returns how an option is typed, as in "-s, --schema SCHEMA", and what it does.
// The value's name is the word in backquotes in the flag's usage.
func DescribeFlag(flag cli.Flag) (spelling, meaning string) {
	names := flag.Names()
	for _, name := range append(names[1:len(names):len(names)], names[0]) {
		spelling += ", " + dashed(name)
	}
	meaning = flag.(cli.DocGenerationFlag).GetUsage()
	if parts := strings.SplitN(meaning, "`", 3); len(parts) == 3 {
		spelling, meaning = spelling+" "+parts[1], strings.Join(parts, "")
	}
	return spelling[len(", "):], meaning
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
