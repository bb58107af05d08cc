package driver

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"time"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/grunt"
)

// runGrunt takes statements from standard input, and runs each as it comes.
func (s *session) runGrunt(terminal bool) error {
	s.eager, s.text.Redefine = true, true
	err := s.bootUp()
	if !terminal {
		if err != nil {
			return err
		}
		return grunt.Read(s, s.options.Stdin, s.options.stopOnFailure)
	}
	if err != nil && !errors.Is(err, grunt.ErrReported) {
		s.options.Report("pig: " + err.Error())
	}
	defer s.passInterruptsToPython()()
	return grunt.Prompt(s)
}

// passInterruptsToPython lets Ctrl-C end a Python file that hangs while a statement is checked.
func (s *session) passInterruptsToPython() (stop func()) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		for range interrupts {
			s.udfs.Interrupt()
		}
	}()
	return func() {
		signal.Stop(interrupts)
		close(interrupts)
	}
}

// The methods below make a session a grunt.Session.

func (s *session) Substitute(source *syntax.Source) (*syntax.Source, error) {
	return s.text.Substitute(source)
}

func (s *session) Execute(statement syntax.Statement) error {
	s.now = time.Now().UnixMilli()
	err := s.text.Expand([]syntax.Statement{statement}, s.execute)
	if err != nil {
		s.startScript() // what a faulty exec had compiled must not run with the next statement
	}
	return cmp.Or(err, s.profile.report(s.options.Stderr))
}

func (s *session) KeepFiles() { s.keepsFiles = true }

func (s *session) Aliases() []string { return s.plan.Aliases() }

func (s *session) Schema(alias string) schema.Schema {
	fields, _ := s.plan.Schema(alias) // an unknown alias has no fields
	return fields
}

func (s *session) Functions() []string { return append(functionNames(), s.plan.Defined()...) }
