// Package test runs the built commands as a user does.
package test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// useCommands builds every command, once for the whole run, and puts them first on the PATH.
func useCommands(t *testing.T) {
	t.Helper()
	if err := buildOnce(); err != nil {
		t.Fatal(err)
	}
}

var buildOnce = sync.OnceValue(func() error {
	root, err := filepath.Abs("..")
	if err != nil {
		return err
	}
	if err := watchSources(root); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-tags", "urfave_cli_no_docs", "-o", "bin/", "./cmd/...")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	// The user's own ~/.pigbootup and ~/.pig_history must play no part.
	if err := os.Setenv("HOME", filepath.Join(root, "test", "no-home")); err != nil {
		return err
	}
	return os.Setenv("PATH", filepath.Join(root, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
})

// watchSources looks at every source file, because go test reuses an earlier result unless a file that
// the test itself looked at has changed.
func watchSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		if extension := filepath.Ext(path); extension == ".go" || extension == ".s" {
			_, err = os.Stat(path)
		}
		return err
	})
}
