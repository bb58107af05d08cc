package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/grunt"
	"pigpipe/lib/script/preprocess"
	"pigpipe/lib/udf/jvm"
)

// maxDepth stops a script that runs itself.
const maxDepth = 100

func readSource(path string) (*syntax.Source, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return &syntax.Source{Name: path, Text: string(text)}, nil
}

// read returns a file of statements or parameters, which an earlier statement may have written.
func (j *job) read(path string) (*syntax.Source, error) {
	path = j.Resolve(path)
	if err := j.await(path); err != nil {
		return nil, err
	}
	return readSource(path)
}

// ReadImport looks in the working folder, then in those of pig.import.search.path, and then in the registered jars.
func (j *job) ReadImport(path string) (*syntax.Source, error) {
	source, err := j.read(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.IsAbs(path) {
		return source, err
	}
	for folder := range strings.SplitSeq(j.properties["pig.import.search.path"], ",") {
		if source, err := j.read(filepath.Join(folder, path)); !errors.Is(err, fs.ErrNotExist) {
			return source, err
		}
	}
	if text, err := jvm.ReadResource(j.properties, path); !errors.Is(err, fs.ErrNotExist) {
		return &syntax.Source{Name: path, Text: string(text)}, err
	}
	return nil, err
}

// bootUp carries out the statements of ~/.pigbootup, if there is one.
func (s *session) bootUp() error {
	source, err := readSource(cmp.Or(s.properties["pig.load.default.statements"], os.Getenv("HOME")+"/.pigbootup"))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	return s.executeSource(source)
}

func (s *session) executeSource(source *syntax.Source) error {
	source, err := s.text.Substitute(source)
	if err != nil {
		return err
	}
	return s.executeSubstituted(source)
}

func (s *session) executeSubstituted(source *syntax.Source) error {
	statements, err := preprocess.Parse(source)
	visit := s.execute
	if s.options.check {
		visit = s.check
	}
	if err == nil {
		err = s.text.Expand(statements, visit)
	}
	if errors.Is(err, grunt.ErrQuit) {
		return nil
	}
	return err
}

// scriptCall is what exec, run and explain say of a script.
type scriptCall struct {
	path               string
	params, paramFiles []string
}

// takeOption takes a -param or -param_file from the start of args, and returns the words that are left.
func (call *scriptCall) takeOption(args []string) (rest []string, taken bool) {
	if len(args) < 2 {
		return args, false
	}
	switch strings.ToLower(args[0]) {
	case "-param":
		call.params = append(call.params, args[1])
	case "-param_file":
		call.paramFiles = append(call.paramFiles, args[1])
	default:
		return args, false
	}
	return args[2:], true
}

// runScript is exec and run. Without a script, either ends the batch.
func (s *session) runScript(c *syntax.Grunt) error {
	var call scriptCall
	args := c.Args
	for taken := true; taken; {
		args, taken = call.takeOption(args)
	}
	switch len(args) {
	case 0:
		s.endBatch()
		return nil
	case 1:
		call.path = args[0]
	default:
		return syntax.Errorf(c.Pos, "expected %s [-param NAME=VALUE]... [-param_file FILE]... SCRIPT", c.Name)
	}

	inner := *s
	if c.Name == "run" {
		inner.text = s.text.Scope()
		return inner.executeCall(c, call)
	}
	s.endBatch()
	// The script is checked and batched as a whole, also when it is started from the prompt.
	defer func(eager bool) { s.eager = eager }(s.eager)
	s.eager = false
	inner.plan, inner.text, inner.history = s.plan.Child(), s.text.Apart(s.job), new([]string)
	if err := inner.executeCall(c, call); err != nil {
		return err
	}
	inner.endBatch()
	return nil
}

func (s *session) executeCall(c *syntax.Grunt, call scriptCall) error {
	s.depth++
	if s.depth > maxDepth {
		return syntax.Errorf(c.Pos, "scripts are nested more than %d deep; does %s run itself?", maxDepth, call.path)
	}
	source, err := s.read(call.path)
	if errors.Is(err, fs.ErrNotExist) {
		return syntax.Errorf(c.Pos, "%v", err)
	} else if err != nil {
		return err
	}
	if err := s.defineParams(preprocess.Definitions(c, call.params), call.paramFiles); err != nil {
		return err
	}
	return s.executeSource(source)
}

// dryRun writes the script after substitution and, if it has macros, after their expansion.
func (s *session) dryRun(substituted *syntax.Source) error {
	if s.options.execute || s.statementsOnStdin {
		return command.Usagef("-dryrun needs a script file")
	}
	write := func(suffix, text string) error {
		err := os.WriteFile(substituted.Name+suffix, []byte(text), 0o666)
		if err == nil {
			_, _ = fmt.Fprintln(s.options.Stderr, "pig: wrote", substituted.Name+suffix)
		}
		return err
	}
	if err := write(".substituted", substituted.Text); err != nil {
		return err
	}
	statements, err := preprocess.Parse(substituted)
	if err != nil {
		return err
	}
	var expanded strings.Builder
	err = s.text.Expand(statements, func(statement syntax.Statement) error {
		expanded.WriteString(statement.Text() + "\n")
		if c, ok := statement.(*syntax.Grunt); ok && c.Name == "set" {
			return s.set(c) // it may say where imports are
		}
		return nil
	})
	if err != nil || !s.text.HasMacros() {
		return err
	}
	return write(".expanded", expanded.String())
}
