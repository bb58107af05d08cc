package main

import (
	"slices"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/cluster/hadoop"
	"pigpipe/lib/cluster/spark"
	"pigpipe/lib/command"
	"pigpipe/lib/full"
	"pigpipe/lib/script/driver"
)

// program is one binary of cmd/.
type program struct {
	*command.Definition
	options *option.Set
}

// commands returns every binary, in the order of the manual.
func commands() []program {
	var all []program
	for _, d := range full.Operators {
		all = append(all, program{d, d.Options()})
	}
	return append(all, program{driver.Definition(), driver.Options()}, program{hadoop.Program.Definition(), new(option.Set)},
		program{spark.Program.Definition(), new(option.Set)}, program{full.Definition, new(option.Set)})
}

// entry is an option as the manual lists it.
type entry struct {
	synopsis, meaning string
	names             []string // with their dashes
	value             string   // the name of its value, or "" if it takes none
}

func entriesOf(options *option.Set, sections ...string) (entries []entry) {
	for _, section := range sections {
		for _, o := range options.Listed(section) {
			entries = append(entries, entry{o.Synopsis(), o.Meaning(), o.Names(), o.ValueName()})
		}
	}
	return entries
}

// choices returns the values that the option's meaning lists after a colon, as in "FORMAT: tsv, csv".
func (o entry) choices() []string {
	_, list, found := strings.Cut(o.meaning, o.value+": ")
	words := strings.Split(list, ", ")
	if !found || o.value == "" || len(words) < 2 || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, " ") }) {
		return nil
	}
	return words
}
