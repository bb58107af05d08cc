package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/plan"
)

// missingCode is what -check has found a script to lack. Once it lacks anything, relations can't be checked, and
// the remaining statements are only searched for more.
type missingCode struct {
	first   error
	jars    []string
	classes []plan.MissingClass
}

// check is execute under -check.
func (s *session) check(statement syntax.Statement) error {
	missing := &s.missing
	classes := s.plan.MissingClasses(statement)
	var err error
	if missing.first == nil || bearsOnNames(statement) {
		err = s.execute(statement)
	}
	register, registers := statement.(*syntax.Register)
	switch {
	case err != nil && registers && register.Language == "":
		missing.jars = append(missing.jars, register.Place()+": "+register.Path)
	case missing.first == nil && (err == nil || len(classes) == 0):
		return err
	}
	missing.first = cmp.Or(missing.first, err)
	for _, class := range classes {
		if !slices.ContainsFunc(missing.classes, func(known plan.MissingClass) bool { return known.Name == class.Name }) {
			missing.classes = append(missing.classes, class)
		}
	}
	return nil
}

func bearsOnNames(statement syntax.Statement) bool {
	switch statement := statement.(type) {
	case *syntax.Define, *syntax.Register:
		return true
	case *syntax.Grunt:
		return slices.Contains([]string{"set", "cd", "run", "exec"}, statement.Name)
	}
	return false
}

// err returns the first error, followed by the list if there is more than one thing in it.
func (m *missingCode) err() error {
	lines := slices.Clone(m.jars)
	for _, class := range m.classes {
		lines = append(lines, class.Pos.Place()+": "+class.Name)
	}
	if len(lines) <= 1 {
		return m.first
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, ": ")
	}
	return fmt.Errorf("%w\n  In all, %d classes or jars are missing:\n  %s", m.first, len(lines), strings.Join(lines, "\n  "))
}

// stopChecking ends the processes that check calls of users' functions.
func (j *job) stopChecking() {
	_ = j.udfs.Close() // a JVM that hangs here has had no row
}
