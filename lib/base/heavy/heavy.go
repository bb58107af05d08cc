// Package heavy keeps the code that few runs need out of the small commands. Only the full binary links such a part,
// and a small command whose arguments mention one replaces itself by the full binary before it does anything else.
package heavy

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"pigpipe/lib/base/process"
)

// FullBinary is the command that has every operator and every part.
const FullBinary = "pigpipe"

// Part is a place in one of our tables that the full binary fills.
type Part[T any] struct {
	name   string
	code   T
	linked bool
}

// unlinked has the trigger words of the parts that this binary lacks, by the parts' names.
var unlinked = map[string][]string{}

// NewPart declares a part. A command line that needs it has one of the words, which are in lower case.
func NewPart[T any](name string, words ...string) *Part[T] {
	unlinked[name] = words
	return &Part[T]{name: name}
}

// Builtin returns a part that every binary has, for a table that has both kinds.
func Builtin[T any](code T) *Part[T] { return &Part[T]{code: code, linked: true} }

// Register fills the part. Call it only while packages are initialised.
func (p *Part[T]) Register(code T) {
	p.code, p.linked = code, true
	delete(unlinked, p.name)
}

// Get returns the part's code, or an error if this binary lacks it.
func (p *Part[T]) Get() (T, error) {
	if !p.linked {
		return p.code, Missing(p.name)
	}
	return p.code, nil
}

// Missing is the error for a part that can't be reached.
func Missing(name string) error {
	return fmt.Errorf("%s needs the command %s, which could not be run: install it beside this one", name, FullBinary)
}

// ExecIfMentioned replaces the process by the full binary if the arguments, or the path of standard output, mention
// a part that this binary lacks. A false alarm costs only the exec. If that fails, the part's first use says so.
func ExecIfMentioned(command string, args []string, stdoutPath string) {
	if len(unlinked) == 0 || !mentionsPart(stdoutPath) && !slices.ContainsFunc(args, mayNeedPart) && !namesFolder(args) {
		return
	}
	execFull(command, args)
}

// ExecIfUnlinked is ExecIfMentioned for a part that no word gives away, and that the caller knows to be needed.
func (p *Part[T]) ExecIfUnlinked(command string, args []string) {
	if !p.linked {
		execFull(command, args)
	}
}

func execFull(command string, args []string) {
	full := process.Sibling(FullBinary)
	if full.Err == nil && !isThisProgram(full.Path) {
		_ = syscall.Exec(full.Path, append([]string{command}, args...), os.Environ())
	}
}

// isThisProgram keeps a full binary that lacks a part from running itself for ever.
func isThisProgram(path string) bool {
	self, _ := os.Executable() // without it, Stat fails
	own, ownErr := os.Stat(self)
	other, otherErr := os.Stat(path)
	return ownErr == nil && otherErr == nil && os.SameFile(own, other)
}

// namesFolder reports whether a command, but for a script's, may be given a folder. It reads only those of binary formats.
func namesFolder(args []string) bool {
	return !slices.Contains(args, "--pig") && slices.ContainsFunc(args, func(arg string) bool {
		info, err := os.Stat(arg)
		return err == nil && info.IsDir()
	})
}

// mayNeedPart also looks at the code in an @FILE.
func mayNeedPart(arg string) bool {
	if arg == "--arguments-from" || mentionsPart(arg) {
		return true
	}
	_, path, found := strings.Cut(arg, "@")
	if !found {
		return false
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	const mostCode = 1 << 20
	if !info.Mode().IsRegular() || info.Size() > mostCode || strings.HasPrefix(path, "/dev/") {
		return true // to look would use it up, or take long
	}
	code, _ := os.ReadFile(path) // the command reports a file that it can't read
	return mentionsPart(string(code))
}

func mentionsPart(text string) bool {
	text = strings.ToLower(text)
	for _, words := range unlinked {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
			return true
		}
	}
	return false
}
