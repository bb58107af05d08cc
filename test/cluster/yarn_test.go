package cluster

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	orderRows = 40_000
	// settings cut the orders and the text into three splits each.
	settings = "SET default_parallel 2; SET pig.maxCombinedSplitSize 400000;\n"
	orders   = "orders = LOAD 'orders.tsv' AS (id:int, customer:int, total:double, note:chararray);\n"
)

// killOnce passes its input on. In the first attempt at a job's second task, it passes on some,
// says so in a file, and kills the JVM that it runs under.
const killOnce = `#!/bin/bash
case ${mapreduce_task_attempt_id:-} in
*_000001_0)
	head -c 20000
	touch '%s'
	pid=$$
	until [[ $(</proc/$pid/comm) == java ]]; do read -r _ _ _ pid _ <"/proc/$pid/stat"; done
	kill -KILL "$pid"
	;;
*) exec cat ;;
esac
`

func TestYARN(t *testing.T) {
	startHadoop(t, "yarn")
	t.Run("paths", func(t *testing.T) { runScripts(t, "hdfs") })
	t.Chdir(t.TempDir())
	writeInputs(t)
	pig(t, "-x", "mapreduce", "-e", "mkdir .; fs -put orders.tsv customers.tsv text.txt .")

	for _, job := range []struct {
		name, script string
		ordered      bool
	}{
		{"word count", `lines = LOAD 'text.txt' USING TextLoader() AS (line:chararray);
			lines = STREAM lines THROUGH kill_once AS (line:chararray);
			words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line)) AS word;
			result = FOREACH (GROUP words BY word) GENERATE group, COUNT(words);`, false},
		{"join and report", orders + `customers = LOAD 'customers.tsv' AS (id:int, city:chararray);
			joined = JOIN orders BY customer, customers BY id PARALLEL 2;
			joined = STREAM joined THROUGH kill_once AS (id, customer, total:double, note, again, city:chararray);
			result = FOREACH (GROUP joined BY city) GENERATE group, COUNT(joined), SUM(joined.total), MAX(joined.total);`, false},
		{"order", orders + `sorted = ORDER orders BY total DESC, note PARALLEL 2;
			result = STREAM sorted THROUGH kill_once;`, true},
		{"rank", orders + `ranked = RANK orders BY total;
			result = STREAM ranked THROUGH kill_once;`, true},
	} {
		t.Run(job.name, func(t *testing.T) {
			script := settings + "DEFINE kill_once `kill-once` SHIP('kill-once');\n" + job.script
			output := strings.ReplaceAll(job.name, " ", "-")
			want, _ := pig(t, "-e", script+"STORE result INTO '-';")
			got, said := pig(t, "-x", "mapreduce", "-e", script+"STORE result INTO '"+output+"'; cat "+output)
			wantRows, gotRows := strings.Split(want, "\n"), strings.Split(got, "\n")
			if !job.ordered {
				slices.Sort(wantRows)
				slices.Sort(gotRows)
			}
			if len(wantRows) < 10 || !slices.Equal(gotRows, wantRows) {
				t.Errorf("the cluster's %d rows are not local mode's %d", len(gotRows)-1, len(wantRows)-1)
			}
			if os.Remove("killed") != nil {
				t.Error("no task was killed")
			}
			t.Logf("%d rows\n%s", len(gotRows)-1, said)
		})
	}
	t.Run("local output", func(t *testing.T) {
		pig(t, "-x", "mapreduce", "-e", "STORE (LOAD 'customers.tsv') INTO 'file:copy';")
		must(t, exec.Command("cmp", "customers.tsv", "copy/part-m-00000").Run())
	})
	t.Run("failure", testFailure)
	t.Run("signal", testSignal)
	t.Run("timeout", testTimeout)
	t.Run("erasure coding", testStripedJob)
	t.Run("large reducer", testLargeReducer)
	t.Run("virtual memory", func(t *testing.T) { // last, as no job runs after it
		must(t, exec.Command("hadoop", "check-virtual-memory").Run())
		t.Setenv("CLUSTER_OWN_CLIENT", "1")
		requireFailure(t, "yarn.nodemanager.vmem-check-enabled", "-x", "mapreduce", "-e", orders+"STORE orders INTO 'unfinished';")
	})
}

// testTimeout has a mapper that writes slowly for longer than the limit, and then a reducer that hangs.
func testTimeout(t *testing.T) {
	t.Setenv("CLUSTER_OWN_CLIENT", "1") // Hadoop prints why an attempt failed to standard error
	worked, err := filepath.Abs("worked")
	must(t, err)
	script := "SET mapreduce.task.timeout 10000; SET mapreduce.task.progress-report.interval 500;" +
		"SET mapreduce.task.timeout.check-interval-ms 500; SET mapreduce.map.maxattempts 1; a = LOAD 'customers.tsv';" +
		"a = STREAM a THROUGH `cat; for i in {1..14}; do sleep 1; echo slow; done; touch " + worked + "`;" +
		"a = DISTINCT a PARALLEL 1; a = STREAM a THROUGH `sleep 600`; STORE a INTO 'unfinished';"
	requireFailure(t, "raise mapreduce.task.timeout", "-x", "mapreduce", "-e", script)
	must(t, os.Remove(worked))
}

// testStripedJob has a task read and write erasure-coded files, with the script's umask.
func testStripedJob(t *testing.T) {
	want, err := os.ReadFile("orders.tsv")
	must(t, err)
	got, _ := pig(t, "-x", "mapreduce", "-e", settings+"SET fs.permissions.umask-mode '077'; fs -put orders.tsv /striped;"+
		"STORE (LOAD '/striped/orders.tsv') INTO '/striped/copy'; cat /striped/copy; fs -ls /striped/copy/part*")
	listing, same := strings.CutPrefix(got, string(want))
	if !same || strings.Count(listing, "-rw------- ") != 1 {
		t.Errorf("the copy differs, or its listing is wrong: %s", got[max(len(got)-300, 0):])
	}
}

// testLargeReducer sorts 1 GB in one reducer, whose container has 1 GB. A second attempt would hide a kill.
func testLargeReducer(t *testing.T) {
	const script = "SET mapreduce.map.maxattempts 1; SET mapreduce.reduce.maxattempts 1; SET pig.maxCombinedSplitSize 400000;" + orders +
		"a = STREAM orders THROUGH `./widen` AS (n:int, padding);" +
		"a = ORDER a BY padding, n PARALLEL 1; a = STREAM a THROUGH `wc -c`; STORE a INTO '-';"
	const widen = `awk '{ for (i = 0; i < 100; i++) printf "%d\t%250d\n", $1 * 100 + i, i }'`
	must(t, os.WriteFile("widen", []byte("#!/bin/bash\n"+widen), 0o755))
	got, said := pig(t, "-x", "mapreduce", "-e", script)
	size, err := strconv.Atoi(strings.TrimSpace(got))
	if err != nil || size < 1e9 {
		t.Errorf("the reducer has read %s bytes", got)
	}
	t.Log(said)
}

func testFailure(t *testing.T) {
	script := orders + "ASSERT orders BY id != 7, 'no sevens'; STORE orders INTO 'unfinished';"
	requireFailure(t, "no sevens", "-x", "mapreduce", "-e", script)
	requireClean(t)
}

func testSignal(t *testing.T) {
	here, err := os.Getwd()
	must(t, err)
	started := filepath.Join(here, "started")
	cmd := exec.Command("pig", "-x", "mapreduce", "-e",
		orders+"slow = STREAM orders THROUGH `echo $$ >"+started+"; exec sleep 600`; STORE slow INTO 'unfinished';")
	must(t, cmd.Start())
	var pid int
	await(t, "the task to start", func() bool {
		text, _ := os.ReadFile(started)
		_, err := fmt.Sscanln(string(text), &pid)
		return err == nil
	})
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	if cmd.Wait() == nil {
		t.Error("pig succeeded")
	}
	await(t, "the task to end", func() bool {
		words, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // empty also if nobody has reaped it
		return len(words) == 0
	})
	requireClean(t)
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func requireClean(t *testing.T) {
	t.Helper()
	listing, _ := pig(t, "-x", "mapreduce", "-e", "fs -ls -C /tmp .")
	if strings.Contains(listing, "unfinished") || strings.Contains(listing, "/.pig-") || strings.Contains(listing, "/pig.") {
		t.Errorf("something is left:\n%s", listing)
	}
}

func pig(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	var said strings.Builder
	cmd := exec.Command("pig", args...)
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("pig %q: %v\n%s", args, err, &said)
	}
	return string(out), said.String()
}

func writeInputs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return fmt.Sprintf("w%x", random.IntN(1+random.IntN(5000))) }
	write := func(name string, rows int, row func(i int) string) {
		file, err := os.Create(name)
		must(t, err)
		out := bufio.NewWriter(file)
		for i := range rows {
			_, _ = fmt.Fprintln(out, row(i)) // Flush reports it
		}
		must(t, out.Flush())
		must(t, file.Close())
	}
	write("orders.tsv", orderRows, func(i int) string {
		return fmt.Sprintf("%d\t%d\t%g\t%s %s", i, random.IntN(1100), float64(random.IntN(4000))/4, word(), word())
	})
	write("customers.tsv", 1000, func(i int) string { return fmt.Sprintf("%d\tcity%d", i, i%40) })
	write("text.txt", orderRows, func(int) string { return strings.Join([]string{word(), word(), word(), word(), word()}, " ") })
	here, err := os.Getwd()
	must(t, err)
	must(t, os.WriteFile("kill-once", fmt.Appendf(nil, killOnce, filepath.Join(here, "killed")), 0o755))
}
