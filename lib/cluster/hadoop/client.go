package hadoop

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pigpipe/lib/base/process"
	"pigpipe/lib/io/hdfs"
)

// installation is the Hadoop client on this machine.
type installation struct {
	command, streamingJar string
	// usesTez says that jobs go to Tez. The command's class path then lacks tezClassPath.
	usesTez      bool
	tezClassPath []string
}

func findCommand() (string, error) {
	path, err := hdfs.FindCommand()
	if err != nil {
		return "", fmt.Errorf("-x mapreduce needs Hadoop's client and its hadoop-streaming jar, but %w, "+
			"and set HADOOP_CONF_DIR to the cluster's settings; -x local needs no Hadoop", err)
	}
	return path, nil
}

func findInstallation() (*installation, error) {
	command, err := findCommand()
	if err != nil {
		return nil, err
	}
	if jar := os.Getenv("HADOOP_STREAMING_JAR"); jar != "" {
		jar, err = filepath.Abs(jar)
		return &installation{command: command, streamingJar: jar}, err
	}
	resolved, err := filepath.EvalSymlinks(command)
	for _, home := range []string{os.Getenv("HADOOP_MAPRED_HOME"), os.Getenv("HADOOP_HOME"), filepath.Dir(filepath.Dir(resolved)), "/usr/lib/hadoop-mapreduce"} {
		for _, folder := range []string{"share/hadoop/tools/lib", ""} {
			if jars, _ := filepath.Glob(filepath.Join(home, folder, "hadoop-streaming*.jar")); len(jars) > 0 && filepath.IsAbs(home) {
				return &installation{command: command, streamingJar: jars[0]}, nil
			}
		}
	}
	return nil, cmp.Or(err, errors.New("-x mapreduce needs Hadoop's hadoop-streaming jar, which is not under HADOOP_HOME: set HADOOP_STREAMING_JAR to its path"))
}

// jobFailure is what Hadoop's client says of a job that it could not finish.
type jobFailure struct {
	log string
	// advice is set if YARN has stopped a task for a reason that a setting mends.
	advice string
}

func (f *jobFailure) Error() string {
	return cmp.Or(f.advice, "the Hadoop job failed; the end of its log:\n"+f.log)
}

// stream runs Hadoop Streaming in a folder, where its local job runner leaves links.
// While a job that would outlive the client may be running, the file running holds its id.
func (h *installation) stream(messages io.Writer, folder, running string, args []string) error {
	cmd := exec.Command(h.command, append([]string{"jar", h.streamingJar}, args...)...)
	log := &clientLog{messages: messages, running: running, onTez: h.usesTez}
	cmd.Dir, cmd.Stdout, cmd.Stderr = folder, log, log
	cmd.Env = append(cmd.Environ(), "HADOOP_ROOT_LOGGER=INFO,console")
	if conf := os.Getenv("HADOOP_CONF_DIR"); conf != "" {
		conf, _ = filepath.Abs(conf) // the working folder is known, or no script would have been read
		cmd.Env = append(cmd.Env, "HADOOP_CONF_DIR="+conf)
	}
	if len(h.tezClassPath) > 0 {
		entries := slices.Concat(filepath.SplitList(os.Getenv("HADOOP_CLASSPATH")), h.tezClassPath)
		cmd.Env = append(cmd.Env, "HADOOP_CLASSPATH="+strings.Join(entries, ":"))
	}
	err := process.Run(cmd)
	if log.ended {
		_ = os.Remove(running) // at worst, a job that has ended is told to stop
	}
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return &jobFailure{strings.Join(log.last, "\n"), log.advice}
	}
	if err == nil && h.usesTez {
		_, _ = fmt.Fprintf(messages, "pig: %s has finished on Tez\n", log.id)
	} else if err == nil && log.id != "" {
		_, _ = fmt.Fprintf(messages, "pig: %s has finished, having shuffled %s bytes\n", log.id, cmp.Or(log.shuffled, "0"))
	}
	return cmp.Or(err, log.err)
}

// clientLog reads what Hadoop's client prints.
type clientLog struct {
	messages io.Writer
	running  string
	partial  []byte
	last     []string
	// id is that of a job on a cluster, and not of one in the local job runner.
	id, shuffled string
	advice       string
	onTez, ended bool
	err          error
}

func (l *clientLog) Write(text []byte) (int, error) {
	l.partial = append(l.partial, text...)
	for {
		line, rest, whole := bytes.Cut(l.partial, []byte{'\n'})
		if !whole {
			return len(text), nil
		}
		l.read(string(line))
		l.partial = rest
	}
}

func (l *clientLog) read(line string) {
	const keptLines = 12
	l.advice = cmp.Or(adviceFor(line), l.advice)
	// Stack frames and counters are indented. Hadoop describes each delegation token that it gets.
	if !strings.HasPrefix(line, "\t") && strings.TrimSpace(line) != "" && !strings.Contains(line, "Ident: ") && !strings.Contains(line, "Created token") {
		l.last = append(l.last[max(len(l.last)-keptLines+1, 0):], "  "+line)
	}
	// The client prints this line before it submits the job, so the id of a running job is always known.
	if _, id, found := strings.Cut(line, "Submitting tokens for job: "); found && !strings.HasPrefix(id, "job_local") {
		l.id = strings.TrimSpace(id)
		if l.onTez {
			id = strings.Replace(id, "job_", applicationPrefix, 1)
		}
		if l.running != "" {
			l.err = os.WriteFile(l.running, []byte(strings.TrimSpace(id)), 0o666)
		}
	}
	if _, address, found := strings.Cut(line, "The url to track the job: "); found && l.id != "" {
		_, _ = fmt.Fprintf(l.messages, "pig: %s is at %s\n", l.id, address)
	}
	if _, count, found := strings.Cut(line, "Reduce shuffle bytes="); found {
		l.shuffled = count
	}
	l.ended = l.ended || strings.Contains(line, l.id+" completed successfully") || strings.Contains(line, l.id+" failed with state")
}

// applicationPrefix starts the id under which YARN knows a job. MapReduce's own command can't stop one on Tez.
const applicationPrefix = "application_"

func killJob(messages io.Writer, id string) error {
	command, err := findCommand()
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(messages, "pig: stopping %s\n", id)
	kill, byHand := exec.Command(command, "org.apache.hadoop.mapred.JobClient", "-kill", id), "mapred job"
	if strings.HasPrefix(id, applicationPrefix) {
		kill, byHand = exec.Command(command, "org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application", "-kill", id), "yarn application"
	}
	kill.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of a second Ctrl-C
	if said, err := kill.CombinedOutput(); err != nil {
		return fmt.Errorf("can't stop %s; try %s -kill %s: %w\n%s", id, byHand, id, err, said)
	}
	return nil
}
