package cluster

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// report is a shuffled join, a group and an ORDER.
const report = settings + orders + `customers = LOAD 'customers.tsv' AS (id:int, city:chararray);
	joined = JOIN orders BY customer, customers BY id PARALLEL 2;
	totals = FOREACH (GROUP joined BY city) GENERATE group, COUNT(joined), SUM(joined.total) AS total;
	result = ORDER totals BY total DESC, group PARALLEL 2;`

// TestSecureCluster runs with Kerberos and two name nodes. The tasks have only their delegation tokens.
func TestSecureCluster(t *testing.T) {
	startHadoop(t, "secure")
	t.Chdir(t.TempDir())
	writeInputs(t)
	home, _ := pig(t, "-x", "mapreduce", "-e", "mkdir .; fs -put orders.tsv customers.tsv .; pwd")
	if home != "hdfs://pair/user/anna\n" {
		t.Errorf("the home folder is %s", home)
	}
	want, _ := pig(t, "-e", report+"STORE result INTO '-';")

	t.Run("no ticket", func(t *testing.T) {
		t.Setenv("KRB5CCNAME", "none")
		requireFailure(t, "run kinit", "-e", "fs -ls hdfs:///")
	})
	t.Run("write across a failover", testInterruptedWrite)
	t.Run("jobs across a failover", func(t *testing.T) {
		started, err := filepath.Abs("started")
		must(t, err)
		// A mapper of the first job waits until the name node that it has read from is gone.
		pause := fmt.Sprintf("orders = STREAM orders THROUGH `cat; touch %s; until test -e %[1]s.over; do sleep 0.2; done` "+
			"AS (id:int, customer:int, total:double, note:chararray);", started)
		script := strings.Replace(report, orders, orders+pause, 1) + "STORE result INTO 'report'; cat report"
		var got, said strings.Builder
		cmd := exec.Command("pig", "-x", "mapreduce", "-D", "mapreduce.map.maxattempts=1", "-e", script)
		cmd.Stdout, cmd.Stderr = &got, &said
		must(t, cmd.Start())
		await(t, "a task to start", func() bool { return exec.Command("test", "-e", started).Run() == nil })
		failover := exec.Command("hadoop", "fail-over")
		must(t, failover.Start())
		must(t, os.WriteFile(started+".over", nil, 0o666))
		must(t, failover.Wait())
		if err := cmd.Wait(); err != nil || got.String() != want {
			t.Errorf("pig ended with %v, and wrote:\n%s%s", err, &got, &said)
		}
	})
	t.Run("tez", func(t *testing.T) {
		t.Setenv("TEZ_CONF_DIR", filepath.Join(os.Getenv("HADOOP_CONF_DIR"), "tez"))
		got, said := pig(t, "-x", "tez", "-e", report+"STORE result INTO 'on-tez'; cat on-tez")
		if got != want || strings.Count(said, "has finished on Tez") != 4 {
			t.Errorf("pig wrote:\n%s%s", got, said)
		}
	})
}

// testInterruptedWrite loses the name node between two blocks of a file.
func testInterruptedWrite(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", withSettings(t, map[string]string{"dfs.blocksize": "1m"}))
	var rows bytes.Buffer
	for random := rand.New(rand.NewPCG(3, 4)); rows.Len() < 16<<20; {
		fmt.Fprintln(&rows, random.Uint64())
	}
	var said strings.Builder
	cmd := exec.Command("pig", "-e", "fs -appendToFile /dev/stdin hdfs:///tmp/interrupted")
	cmd.Stderr = &said
	input, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	const pieces = 64
	failover := exec.Command("hadoop", "fail-over")
	for i := range pieces {
		if i == pieces/4 {
			must(t, failover.Start())
		}
		_, _ = input.Write(rows.Bytes()[i*rows.Len()/pieces : (i+1)*rows.Len()/pieces]) // Wait reports it
		if i >= pieces/4 {
			time.Sleep(40 * time.Millisecond) // so that the writing lasts until the name node has gone
		}
	}
	must(t, input.Close())
	must(t, failover.Wait())
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &said)
	}
	if got, _ := pig(t, "-e", "fs -cat hdfs:///tmp/interrupted"); got != rows.String() {
		t.Errorf("the file's %d bytes are not the %d that were written", len(got), rows.Len())
	}
}

// withSettings returns a folder that has the cluster's settings and some more.
func withSettings(t *testing.T, more map[string]string) string {
	folder := t.TempDir()
	text := `<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="` + os.Getenv("HADOOP_CONF_DIR") + `/core-site.xml"/>`
	for name, setting := range more {
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, setting)
	}
	must(t, os.WriteFile(filepath.Join(folder, "core-site.xml"), []byte(text+"</configuration>"), 0o666))
	return folder
}

func requireFailure(t *testing.T, message string, args ...string) {
	t.Helper()
	said, err := exec.Command("pig", args...).CombinedOutput()
	if err == nil || !strings.Contains(string(said), message) {
		t.Errorf("pig ended with %v, and said:\n%s", err, said)
	}
}
