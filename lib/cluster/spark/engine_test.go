package spark

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestOnlyKeptAttemptsReachTheOutput(t *testing.T) {
	folder := t.TempDir()
	attempts, output := filepath.Join(folder, "attempts"), filepath.Join(folder, "rows")
	written := fstest.MapFS{}
	for _, name := range []string{"1/a/part-0", "2/a/part-1", "2/b/part-1", "3/a/part-1", "3/c/part-1"} {
		written[name] = &fstest.MapFile{Data: []byte(name)}
	}
	if err := os.CopyFS(attempts, written); err != nil {
		t.Fatal(err)
	}
	if err := keepAttempts(attempts, []string{"1", "2", "4"}, output); err != nil {
		t.Fatal(err)
	}
	left, _ := fs.Glob(os.DirFS(folder), "*/*/*") // the pattern is sound
	for i, name := range left {
		text, _ := os.ReadFile(filepath.Join(folder, name)) // a failure shows below
		left[i] += "=" + string(text)
	}
	want := []string{"rows/a/part-0=1/a/part-0", "rows/a/part-1=2/a/part-1", "rows/b/part-1=2/b/part-1"}
	if !slices.Equal(left, want) {
		t.Errorf("got %q, want %q", left, want)
	}
}

func TestOnlyLaunchSettingsAreArguments(t *testing.T) {
	line := strings.Join(submitArguments([]string{"spark.master=yarn", "spark.executorEnv.KEY=hush"}, "name", "jar", "folder"), " ")
	if !strings.Contains(line, "--conf spark.master=yarn") || strings.Contains(line, "hush") {
		t.Errorf("got %s", line)
	}
}
