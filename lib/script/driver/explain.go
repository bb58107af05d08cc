package driver

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"pigpipe/lib/base/secret"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/plan"
	"pigpipe/lib/script/shell"
)

// explainCall is what an EXPLAIN asks for.
type explainCall struct {
	script     scriptCall
	alias, out string
	brief, dot bool
}

func parseExplain(c *syntax.Grunt) (call explainCall, err error) {
	for args := c.Args; len(args) > 0; {
		var taken bool
		args, taken = call.script.takeOption(args)
		if taken {
			continue
		}
		option := strings.ToLower(args[0])
		switch {
		case option == "-brief":
			call.brief = true
		case option == "-dot":
			call.dot = true
		case option == "-out" && len(args) > 1:
			call.out, args = args[1], args[1:]
		case option == "-script" && len(args) > 1:
			call.script.path, args = args[1], args[1:]
		case len(args) == 1 && !strings.HasPrefix(option, "-"):
			call.alias = args[0]
		default:
			return call, syntax.Errorf(aliasPos(c, args[0]), "expected explain [-brief] [-dot] [-out PATH] [-script FILE] [ALIAS]")
		}
		args = args[1:]
	}
	return call, nil
}

func (s *session) explain(c *syntax.Grunt) error {
	call, err := parseExplain(c)
	if err != nil {
		return err
	}
	subject := &session{job: &job{options: s.options, settings: s.settings, properties: s.properties, dir: s.dir}, plan: s.plan}
	if call.script.path != "" {
		subject, err = s.compileApart(c, call.script)
		if err != nil {
			return err
		}
	}
	if call.script.path == "" || call.alias != "" || len(subject.batches) == 0 {
		batch, err := subject.plan.Explain(call.alias)
		if err != nil {
			return at(aliasPos(c, call.alias), err)
		}
		subject.startScript()
		subject.addBatch(batch)
	}

	text, name := plan.Dot(subject.batches, call.brief), "plan.dot"
	if !call.dot {
		text, name = explanation(subject.job, call.brief), "plan.txt"
	}
	text = secret.Redact(text)
	if call.out == "" {
		s.print(c, lines(text)...)
		return nil
	}
	path := s.Resolve(call.out)
	if err := s.await(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, name)
	}
	s.addCommand(c, printCommand(lines(text))+" >"+shell.Quote(path))
	return nil
}

// compileApart compiles a script as exec would, but into a job that never runs.
func (s *session) compileApart(c *syntax.Grunt, call scriptCall) (*session, error) {
	if err := s.await(s.Resolve(call.path)); err != nil {
		return nil, err
	}
	apart := newSession(&job{options: s.options, settings: s.settings, properties: maps.Clone(s.properties), dir: s.dir})
	apart.settings.Title, apart.depth = call.path, s.depth
	apart.text = s.text.Apart(apart.job)
	apart.startScript()
	if err := apart.executeCall(c, call); err != nil {
		return nil, err
	}
	apart.endBatch()
	return apart, nil
}

func explanation(j *job, brief bool) string {
	var text, notes strings.Builder
	text.WriteString("== Logical plan ==\n")
	for _, batch := range j.batches {
		text.WriteString(batch.Logical(brief))
		for _, note := range batch.Notes {
			fmt.Fprintln(&notes, note)
		}
	}
	fmt.Fprintf(&text, "\n== Optimiser ==\n%s", cmp.Or(notes.String(), "No change.\n"))
	if !brief {
		fmt.Fprintf(&text, "\n== Shell pipeline ==\n%s", j.script)
	}
	return text.String()
}
