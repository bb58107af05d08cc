package main

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pigpipe/test/casefile"
)

// A verdict says what became of one script. Only agreed and differed scripts count.
type verdict string

const (
	agreed       verdict = "agree"
	differed     verdict = "differ"
	pigFailed    verdict = "replaced: Apache Pig fails"
	orderMatters verdict = "replaced: Apache Pig's answer changes with the order of the input rows"
	planMatters  verdict = "replaced: Apache Pig's answer changes when its optimisations are off, and is then ours"
)

// These turn off every rewrite that Apache Pig can do without.
const (
	plainArgs     = "-no_multiquery -no_fetch -optimizer_off All script.pig"
	plainSettings = "SET pig.exec.nocombiner true; SET pig.exec.nosecondarykey true; SET opt.accumulator false;\n"
)

var (
	serialName = regexp.MustCompile(`(\w+::)*org\.apache\.pig\.builtin\.[\w:.]+_\d+: `)
	definition = regexp.MustCompile(`(?m)^(\w+) = `)
)

// A judge compares our pig with Apache Pig.
type judge struct {
	pig    string
	oracle *oracle
}

// try records Apache Pig's answer in c and gives the verdict, with the difference or Pig's messages.
func (j *judge) try(c *casefile.Case) (verdict, string, error) {
	want, err := j.ask(c)
	c.Want = want.Results
	if err != nil || want.Results.Failed() {
		return pigFailed, want.Errors, err
	}
	got, messages, err := j.ours(c)
	if err != nil {
		return differed, err.Error(), nil
	}
	difference := c.Check(got, messages)
	if difference == nil {
		return agreed, "", nil
	}

	if got.Failed() {
		// Pig checks only the relations that are used, and we check all.
		if strict, err := j.ask(described(c)); err != nil || strict.Results.Failed() {
			return pigFailed, strict.Errors, err
		}
	}
	unoptimised := &casefile.Case{Files: maps.Clone(c.Files), Options: maps.Clone(c.Options)}
	unoptimised.Options["args"] = plainArgs
	unoptimised.Files["script.pig"] = plainSettings + c.Files["script.pig"]
	second, err := j.ask(unoptimised)
	if unoptimised.Want = second.Results; err != nil || !got.Failed() && unoptimised.Check(got, messages) == nil {
		return planMatters, difference.Error(), err
	}
	third, err := j.ask(reversed(c))
	if err != nil || !got.Failed() && !third.Results.Failed() && c.Check(third.Results, "") != nil {
		return orderMatters, difference.Error(), err
	}
	return differed, difference.Error(), nil
}

// ask gets Apache Pig's answer, less the names that DESCRIBE shows for unnamed calls: each ends in a serial number.
func (j *judge) ask(c *casefile.Case) (answer, error) {
	a, err := j.oracle.ask(c)
	if printed, ok := a.Results["stdout"]; ok {
		a.Results["stdout"] = serialName.ReplaceAllString(printed, "")
	}
	return a, err
}

// ours runs our pig. Where it stops at an integer overflow, as documented, it is told to wrap like Java.
func (j *judge) ours(c *casefile.Case) (got casefile.Results, messages string, err error) {
	dir := filepath.Join(j.oracle.root, "ours")
	for _, command := range [][]string{{j.pig}, {j.pig, "-Dpig.overflow=wrap"}} {
		if err := empty(dir); err != nil {
			return nil, "", err
		}
		if got, messages, err = c.Run(dir, command...); !got.Failed() || !strings.Contains(messages, "overflow") {
			break
		}
	}
	return got, messages, err
}

// described returns c with a DESCRIBE of every relation added.
func described(c *casefile.Case) *casefile.Case {
	files := maps.Clone(c.Files)
	for _, match := range definition.FindAllStringSubmatch(files["script.pig"], -1) {
		files["script.pig"] += "DESCRIBE " + match[1] + ";\n"
	}
	return &casefile.Case{Options: c.Options, Files: files}
}

// reversed returns c with the rows of each input in the opposite order.
func reversed(c *casefile.Case) *casefile.Case {
	files := maps.Clone(c.Files)
	for name, text := range files {
		if filepath.Ext(name) == ".tsv" {
			rows := slices.Collect(strings.Lines(text))
			slices.Reverse(rows)
			files[name] = strings.Join(rows, "")
		}
	}
	return &casefile.Case{Options: c.Options, Files: files}
}
