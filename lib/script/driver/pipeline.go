package driver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/grunt"
	"pigpipe/lib/script/plan"
	"pigpipe/lib/udf/jvm"
)

// runPipeline is pig --pipeline, with which a program that embeds Pig Latin runs some, or asks about it.
// The operands are the statements that hold for all its pipelines, this one's name and text, and maybe a Grunt command.
// With a command, the text is only checked.
func (o *options) runPipeline(operands []string) error {
	if len(operands) != 4 {
		return command.Usagef("--pipeline needs shared statements, a name, statements and a command")
	}
	shared, source, question := operands[0], &syntax.Source{Name: operands[1], Text: operands[2]}, operands[3]
	o.file = source.Name
	s, err := o.newSession()
	if err != nil {
		return err
	}
	defer s.stopApplication()
	defer func() { _ = s.udfs.Close() }() // it has only checked calls
	s.runs = question == ""
	if s.profile == nil && s.settings.Cluster == nil {
		s.profile = &profile{silent: true}
	}
	if err := s.executeSource(&syntax.Source{Text: shared}); err != nil {
		return err
	}
	if question != "" {
		return s.answer(source, question)
	}
	err = s.runMain(source)
	return cmp.Or(s.writeStats(o.pipeline, err), err)
}

func (s *session) answer(source *syntax.Source, question string) error {
	if err := s.executeSource(source); err != nil {
		return err
	}
	s.endBatch()
	if question == "explain" && len(s.batches) > 0 {
		_, err := fmt.Fprint(s.options.Stdout, explanation(s.job, false))
		return err
	}
	s.startScript()
	s.runs = true
	if err := s.executeSubstituted(&syntax.Source{Text: question}); err != nil {
		return err
	}
	return s.catchUp()
}

// writeStats gives the jars, and then the alias, path, storer, success and count of rows of each STORE. It writes nothing
// if the statements were refused, which for the program is an exception and not a failed run.
func (s *session) writeStats(path string, failure error) error {
	if _, wrong := errors.AsType[*syntax.Error](failure); wrong || failure != nil && len(s.stores) == 0 && !errors.Is(failure, grunt.ErrReported) {
		return nil
	}
	words := []string{s.properties[jvm.JarsProperty]}
	for _, out := range s.stores {
		rows := s.profile.rowsStored(out)
		_, err := files.Stat(out.Path)
		if failure != nil && err == nil && rows < 0 && !out.Overwrite {
			return nil // it was there before, and must not pass for this run's
		}
		stored := failure == nil || err == nil && !out.Overwrite
		words = append(words, out.Relation.Alias, outputURL(out), syntax.String(out.Using), strconv.FormatBool(stored), strconv.FormatInt(rows, 10))
	}
	return os.WriteFile(path, nulTerminated(words), 0o600)
}

func outputURL(out *plan.Output) string {
	if files.HasScheme(out.Path) {
		return out.Path
	}
	path, _ := filepath.Abs(out.Path) // it has been written through this folder
	return "file://" + path
}
