package driver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"pigpipe/lib/base/secret"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/fsshell"
	"pigpipe/lib/script/plan"
	"pigpipe/lib/script/preprocess"
	"pigpipe/lib/script/shell"
)

// sh runs its words as Pig does: unescaped and joined by spaces, under sh -c, in the folder where pig started.
func (s *session) sh(c *syntax.Grunt) error {
	if len(c.Args) == 0 {
		return syntax.Errorf(c.Pos, "sh needs a command")
	}
	s.endBatch()
	line := unescape(strings.Join(c.Args, " "))
	failure := shell.Quote("pig: " + prefix(c.Place()) + "sh " + secret.Redact(line) + " failed with status")
	s.addCommand(c, fmt.Sprintf("sh -c %s </dev/null || { echo %s \"$?\" >&2; exit 1; }", shell.Quote(line), failure))
	s.noteChange("/")
	return nil
}

// cd changes the base of later relative paths. Bash keeps its own folder, which earlier paths rely on.
func (s *session) cd(c *syntax.Grunt) error {
	args := c.Args
	if len(args) == 0 {
		args = []string{cmp.Or(s.home, os.Getenv("HOME"))}
	}
	if err := s.fileCommand(c, append([]string{"cd"}, args...)); err != nil {
		return err
	}
	if s.eager {
		if err := s.catchUp(); err != nil {
			return err
		}
	}
	s.dir = files.Clean(location.Resolve(s.dir, args[0]))
	if s.dir == "." {
		s.dir = ""
	}
	return nil
}

// fileCommand adds a call of pig --fs to the script.
func (s *session) fileCommand(c *syntax.Grunt, words []string) error {
	words = concealed(words)
	localDir, remoteDir := s.dir, ""
	if !files.SchemeOf(s.dir).ShellAccess {
		localDir, remoteDir = "", s.dir
	}
	parsed, err := fsshell.Parse(words, remoteDir)
	if err != nil {
		return at(c.Pos, err)
	}
	if parsed.Removes() && s.keepsFiles {
		return keptFilesError(c.Pos, parsed.String())
	}
	if parsed.Removes() {
		for _, word := range preprocess.Words(c) {
			if err := plan.CheckRemovable(c.Pos, parsed.String(), word); err != nil {
				return err
			}
		}
	}
	s.endBatch()
	bash := "pig "
	place := c.Place()
	if place != "" {
		bash += "--line " + shell.Quote(place) + " "
	}
	if remoteDir != "" {
		bash += "--in " + shell.Quote(remoteDir) + " "
	}
	bash += "--fs " + strings.Join(quoteAll(words), " ")
	if localDir != "" {
		bash = fmt.Sprintf("(CDPATH='' cd -- %s && %s) || exit 1", shell.Quote(localDir), bash)
	}
	s.addCommand(c, bash)
	for _, path := range parsed.Changes() {
		s.noteChange(s.Resolve(path))
	}
	return nil
}

// concealed returns the words of a file command, with each URL under its public name.
func concealed(words []string) (public []string) {
	for _, word := range words {
		public = append(public, files.Conceal(word))
	}
	return public
}

// checkShipped refuses a DEFINE that ships a file which neither exists nor may be made by an earlier statement.
func (s *session) checkShipped(d *syntax.Define) error {
	if d.Command == nil {
		return nil
	}
	for _, path := range d.Command.Ship {
		if _, err := os.Stat(location.Local(path)); err != nil && !s.mayChange(location.Literal(path)) {
			return syntax.Errorf(d.Pos, "can't SHIP %s: %w", path, errors.Unwrap(err))
		}
	}
	return nil
}

// runFileCommand is pig --fs.
func runFileCommand(stdout *os.File, place, remoteDir string, words []string) error {
	words = concealed(words)
	parsed, err := fsshell.Parse(words, remoteDir)
	if err != nil {
		return command.Usagef("%s%w", prefix(place), err)
	}
	if err := parsed.Run(stdout); err != nil {
		return fmt.Errorf("%s%w", prefix(place), err)
	}
	return nil
}

// takeSnapshot is pig --snapshot.
func takeSnapshot(place, folder string, operands []string) error {
	if len(operands) != 1 {
		return command.Usagef("--snapshot needs a folder and one location")
	}
	if err := location.TakeSnapshot(operands[0], folder); err != nil {
		return fmt.Errorf("%s%w", prefix(place), err)
	}
	return nil
}

func prefix(place string) string {
	if place == "" {
		return ""
	}
	return place + ": "
}
