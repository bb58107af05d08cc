// Package grunt is the shell that takes Pig Latin a statement at a time, from a terminal or a pipe.
package grunt

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/base/process"
	"pigpipe/lib/base/secret"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

var (
	// ErrQuit is what a Session returns for the quit command.
	ErrQuit = errors.New("quit")
	// ErrReported stands for a failure whose message the user has already seen.
	ErrReported = errors.New("a statement failed")
)

// Session carries out statements, and knows what they have defined.
type Session interface {
	// Substitute replaces the parameters in source.
	Substitute(source *syntax.Source) (*syntax.Source, error)
	// Execute checks a statement and runs it. After an error the session is as it was before.
	Execute(statement syntax.Statement) error

	// KeepFiles makes the session refuse to remove or replace files from now on.
	KeepFiles()

	Aliases() []string
	Schema(alias string) schema.Schema
	Functions() []string
	// Resolve returns the file that a path stands for after cd.
	Resolve(path string) string
}

// shell gathers lines until they make whole statements, and then runs them.
type shell struct {
	session       Session
	interactive   bool
	stopOnFailure bool

	pending strings.Builder
	start   syntax.Source // the name and line number of the pending text
	failed  bool
}

// Read runs the statements of input as they arrive. Unless stopOnFailure is set it goes on after an error,
// and returns ErrReported at the end.
func Read(session Session, input io.Reader, stopOnFailure bool) error {
	s := &shell{session: session, stopOnFailure: stopOnFailure, start: syntax.Source{Name: "stdin"}}
	var err error
	for lines, more := bufio.NewReader(input), true; more && err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if err == nil || errors.Is(err, io.EOF) {
			more = err == nil
			err = s.enter(line, more)
		}
	}
	if err != nil && !errors.Is(err, ErrQuit) {
		return err
	}
	if s.failed {
		return ErrReported
	}
	return nil
}

// outcome is a statement, or the fault that was found in its place.
type outcome struct {
	statement syntax.Statement
	err       error
}

// enter takes one more line. Its error is one that ends the shell.
func (s *shell) enter(line string, more bool) error {
	// At the prompt every line is parsed, so that a forgotten semicolon does not swallow what is typed next.
	mayEnd := s.interactive || s.pending.Len() == 0 || strings.ContainsAny(line, ";}") || strings.Contains(line, "*/")
	s.pending.WriteString(line)
	if more && !mayEnd {
		return nil
	}
	source := s.start
	source.Text = s.pending.String()
	outcomes := s.parse(&source)
	if more && len(outcomes) > 0 && s.unfinished(source.Text, outcomes[len(outcomes)-1].err) {
		return nil
	}
	s.pending.Reset()
	if !s.interactive {
		s.start.LinesBefore += strings.Count(source.Text, "\n")
	}
	for _, o := range outcomes {
		if o.err == nil {
			o.err = s.session.Execute(o.statement)
		}
		if o.err != nil {
			// No one is there to see that rows are missing, and to hold back the rmf of their only other copy.
			if _, isCommand := o.statement.(*syntax.Grunt); !s.interactive && !isCommand {
				s.session.KeepFiles()
			}
			if stop, err := s.handle(o.err); stop {
				return err
			}
		}
	}
	return nil
}

func (s *shell) parse(source *syntax.Source) []outcome {
	source, err := s.session.Substitute(source)
	if err != nil {
		return []outcome{{err: err}}
	}
	var outcomes []outcome
	for parser := syntax.NewParser(source); ; {
		statement, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return outcomes
		}
		outcomes = append(outcomes, outcome{statement, err})
	}
}

// unfinished reports whether the statement that gave err goes on in the next line.
// A faulty block is read to its end, or its inner lines would be taken for statements of their own.
func (s *shell) unfinished(text string, err error) bool {
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok || fault.Incomplete {
		return ok
	}
	tokens, _ := syntax.Tokens(&syntax.Source{Text: text}) // with no tokens, the fault is reported at once
	depth := 0
	for _, token := range tokens {
		switch token.Text {
		case "{":
			depth++
		case "}":
			depth--
		}
	}
	return depth > 0
}

// handle reports a statement's error, and says whether the rest of the pending text is to be dropped.
// If it returns an error too, that ends the shell.
func (s *shell) handle(err error) (stop bool, fatal error) {
	if interrupted, ok := errors.AsType[*process.Interrupted](err); ok {
		if !s.interactive || interrupted.Signal != syscall.SIGINT {
			return true, err
		}
		fmt.Fprintln(os.Stderr, "\npig: interrupted")
		return true, nil
	}
	if errors.Is(err, ErrQuit) || s.stopOnFailure {
		return true, err
	}
	s.failed = true
	if !errors.Is(err, ErrReported) {
		fmt.Fprintln(os.Stderr, "pig:", ascii.Printable(secret.Redact(err.Error())))
	}
	return s.interactive, nil
}
