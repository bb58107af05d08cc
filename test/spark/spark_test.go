// Package spark runs the built commands on a standalone Spark. make test-spark starts that, and without it all is skipped.
package spark

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/rogpeppe/go-internal/testscript"

	"pigpipe/test/casefile"
)

// sampleStride is how many conformance cases there are for each that -short runs.
const sampleStride = 16

func useCluster(t *testing.T) {
	if os.Getenv("SPARK_CLUSTER") == "" {
		t.Skip("run make test-spark")
	}
	bin, err := filepath.Abs("../../bin")
	must(t, err)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	cache, err := os.UserCacheDir()
	must(t, err)
	t.Setenv("XDG_CACHE_HOME", cache)
	t.Setenv("HOME", t.TempDir())
	if signal.Ignored(syscall.SIGINT) { // as under &, and the commands would inherit that
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	}
}

// TestOwnApplication has the scripts that start and end one. They take turns, since an application takes all the workers.
func TestOwnApplication(t *testing.T) {
	useCluster(t)
	for _, name := range []string{"interrupt", "emitted", "refused"} {
		t.Run(name, func(t *testing.T) { runScripts(t, "own/"+name+".txtar") })
	}
}

// TestSharedApplication saves the start of an application for each script. It goes last, since it kills a worker.
func TestSharedApplication(t *testing.T) {
	useCluster(t)
	startS3(t)
	t.Setenv("PIG_SPARK_APPLICATION", t.TempDir())
	t.Setenv("PIG_SPARK_OWNER", strconv.Itoa(os.Getpid()))
	t.Cleanup(func() { must(t, exec.Command("pigspark", "stop").Run()) })
	// The application keeps the working folder of the script that starts it, so that one must stay.
	first := exec.Command("pig", "-x", "spark", "-e", "a = LOAD 'install'; DUMP a;")
	if said, err := first.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	t.Run("scripts", func(t *testing.T) {
		runScripts(t, append(hadoopScripts(t), "scripts/s3.txtar", "scripts/unshared.txtar")...)
	})
	t.Run("conformance", runConformance)
	t.Run("kill", func(t *testing.T) { runScripts(t, "kill-worker.txtar") })
}

// startS3 serves a bucket. The executors learn of it as they would from a script's SET.
func startS3(t *testing.T) {
	store := s3mem.New()
	must(t, store.CreateBucket("shop"))
	server := httptest.NewServer(gofakes3.New(store).Server())
	t.Cleanup(server.Close)
	for name, setting := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key", "AWS_REGION": "us-east-1",
		"AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, setting)
		t.Setenv("PIG_SPARK_SET_"+name, "spark.executorEnv."+name+"="+setting)
	}
}

// runConformance has three reducers, and splits so small that most inputs have several mappers.
func runConformance(t *testing.T) {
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
			c.TimeLimit = 5 * time.Minute
			got, stderr, err := c.Run(t.TempDir(), "pig", "-x", "spark", "-D", "default_parallel=3", "-D", "pig.maxCombinedSplitSize=100")
			if err != nil {
				t.Fatalf("%v\n%s", err, stderr)
			}
			must(t, c.Check(got, stderr))
		})
	}
}

// hadoopScripts returns copies, for Spark, of the tests of every operator's cut, Python, Java, Parquet and failures.
func hadoopScripts(t *testing.T) (copies []string) {
	folder := t.TempDir()
	onSpark := strings.NewReplacer("-x mapreduce", "-x spark", `task task_local\w+ failed`, `task \d+ failed on executor`)
	for _, path := range []string{
		"../cluster/runner/operators.txtar", "../cluster/runner/failure.txtar", "../retry/parquet.txtar", "../retry/java/jars.txtar",
	} {
		text, err := os.ReadFile(path)
		must(t, err)
		copies = append(copies, filepath.Join(folder, filepath.Base(path)))
		must(t, os.WriteFile(copies[len(copies)-1], []byte(onSpark.Replace(string(text))), 0o666))
	}
	return copies
}

func runScripts(t *testing.T, paths ...string) {
	isolated := func(string) (bool, error) { return os.Getenv("CLUSTER_ISOLATED") != "", nil } // the only condition of our own
	testscript.Run(t, testscript.Params{Files: paths, Condition: isolated, Setup: func(env *testscript.Env) error {
		for _, variable := range os.Environ() {
			name, setting, _ := strings.Cut(variable, "=")
			if strings.Contains(name, "SPARK") || strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "JAVA_") || name == "XDG_CACHE_HOME" {
				env.Setenv(name, setting)
			}
		}
		return nil
	}})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
