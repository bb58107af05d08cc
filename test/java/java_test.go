//go:build java

// Package java runs the built commands with users' jars. make test-java sets it up.
package java

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pigpipe/test/built"
	"pigpipe/test/casefile"
)

// setUp puts with-jars on the path, and leaves only the jars of pig --setup-java to be found.
func setUp(t *testing.T) {
	t.Helper()
	built.Use(t)
	if os.Getenv("JAVA_CACHE") == "" {
		t.Fatal("JAVA_CACHE is not set: run make test-java")
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", here+":"+os.Getenv("PATH"))
	t.Setenv("XDG_CACHE_HOME", filepath.Dir(filepath.Dir(os.Getenv("JAVA_CACHE")))) // built.Use has changed HOME
	t.Setenv("PIG_HOME", "")
	t.Setenv("PIG_CLASSPATH", "")
}

func TestCases(t *testing.T) {
	setUp(t)
	t.Setenv("PIG_OPTS", "-XX:TieredStopAtLevel=1") // the cases have a few rows each
	paths, err := filepath.Glob("cases/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "cases/"), ".txtar"), func(t *testing.T) {
			t.Parallel()
			c, err := casefile.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			got, stderr, err := c.Run(t.TempDir(), "with-jars", "pig", "-x", "local")
			if err == nil {
				err = c.Check(got, stderr)
			}
			if err != nil {
				t.Fatalf("%v\n%s", err, stderr)
			}
		})
	}
}

func TestCommands(t *testing.T) {
	setUp(t)
	testscript.Run(t, testscript.Params{Dir: "commands", Setup: func(env *testscript.Env) error {
		for _, name := range []string{"JAVA_CACHE", "HOME", "XDG_CACHE_HOME", "JAVA_HOME"} {
			env.Setenv(name, os.Getenv(name))
		}
		return nil
	}})
}
