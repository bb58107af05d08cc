package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"pigpipe/test/casefile"
)

// sampleStride is how many conformance cases there are for each that -short runs.
const sampleStride = 8

// TestLocalJobRunner runs with three reducers, and with splits so small that most inputs have several mappers.
func TestLocalJobRunner(t *testing.T) {
	startHadoop(t, "local")
	t.Run("scripts", func(t *testing.T) { runScripts(t, "runner") })
	paths, err := filepath.Glob("../conformance/*/*.txtar")
	must(t, err)
	for i, path := range paths {
		if testing.Short() && i%sampleStride != 0 {
			continue
		}
		name := strings.TrimSuffix(strings.TrimPrefix(path, "../conformance/"), ".txtar")
		t.Run(name, func(t *testing.T) {
			if reason := casefile.LocalOnly[name]; reason != "" {
				t.Skip(reason)
			}
			t.Parallel()
			c, err := casefile.Read(path)
			must(t, err)
			c.TimeLimit = 10 * time.Minute
			got, stderr, err := c.Run(t.TempDir(), "pig", "-x", "mapreduce", "-D", "default_parallel=3", "-D", "pig.maxCombinedSplitSize=100")
			if err != nil {
				t.Fatalf("%v\n%s", err, stderr)
			}
			must(t, c.Check(got, stderr))
		})
	}
}

func runScripts(t *testing.T, folder string) {
	testscript.Run(t, testscript.Params{Dir: folder, Setup: func(env *testscript.Env) error {
		for _, name := range []string{"HADOOP_CONF_DIR", "HADOOP_STREAMING_JAR", "CLUSTER_HADOOP", "CLUSTER_PORT"} {
			env.Setenv(name, os.Getenv(name))
		}
		return nil
	}})
}
