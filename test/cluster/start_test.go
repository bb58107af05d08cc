// Package cluster runs the built commands on real Hadoop. make test-cluster fetches that, and without it all is skipped.
package cluster

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// startHadoop runs Cluster.java for the length of a test, and points the commands at it. kind is local, yarn or secure.
func startHadoop(t *testing.T, kind string) {
	installed := os.Getenv("CLUSTER_HADOOP")
	if installed == "" {
		t.Skip("run make test-cluster")
	}
	if kind != "local" && os.Getenv("CLUSTER_ISOLATED") == "" {
		t.Skip("YARN would listen beyond loopback: unshare --net or ip is not available")
	}
	// The mini cluster gives its containers this class path, where a * would not be expanded.
	jars, err := filepath.Glob(filepath.Join(installed, "lib", "*.jar"))
	must(t, err)
	folder := t.TempDir()
	log, err := os.Create(filepath.Join(folder, "log"))
	must(t, err)
	java := exec.Command("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx1g", "-Dfile.encoding=UTF-8",
		"--add-opens", "java.base/java.lang=ALL-UNNAMED", "--add-opens", "java.security.jgss/sun.security.krb5=ALL-UNNAMED", "-Djava.io.tmpdir="+folder,
		"-cp", strings.Join(append([]string{folder, filepath.Join(installed, "classes")}, jars...), ":"), "Cluster", kind, folder)
	java.Dir, java.Stderr = folder, log
	program, err := filepath.EvalSymlinks(java.Path)
	must(t, err)
	java.Env = append(java.Environ(), "JAVA_HOME="+filepath.Dir(filepath.Dir(program)))
	input, err := java.StdinPipe()
	must(t, err)
	output, err := java.StdoutPipe()
	must(t, err)
	must(t, java.Start())
	t.Cleanup(func() {
		must(t, input.Close())
		must(t, java.Wait())
		if said, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the end of Hadoop's log:\n%s", said[max(len(said)-3000, 0):])
		}
		must(t, log.Close())
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if port, ready := strings.CutPrefix(lines.Text(), "port "); ready {
			here, err := os.Getwd()
			must(t, err)
			t.Setenv("PATH", filepath.Join(here, "../../bin")+":"+here+":"+os.Getenv("PATH"))
			t.Setenv("HOME", folder)
			t.Setenv("HADOOP_HOME", "")
			t.Setenv("HADOOP_CONF_DIR", folder)
			t.Setenv("HADOOP_STREAMING_JAR", filepath.Join(installed, "lib", "hadoop-streaming-3.3.4.jar"))
			t.Setenv("CLUSTER_PORT", port)
			if kind == "secure" {
				t.Setenv("KRB5_CONFIG", filepath.Join(folder, "krb5.conf"))
				t.Setenv("KRB5CCNAME", "FILE:"+filepath.Join(folder, "ticket"))
				t.Setenv("CLUSTER_OWN_CLIENT", "1") // the cluster's JVM has the daemons' principal
			}
			return
		}
	}
	t.Fatal("Hadoop did not start")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
