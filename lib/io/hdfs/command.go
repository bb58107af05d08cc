package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// ErrNoCommand says that Hadoop's client is not installed here.
var ErrNoCommand = errors.New("there is no hadoop command: put it on the PATH or set HADOOP_HOME")

// FindCommand returns the path of the hadoop command.
func FindCommand() (string, error) {
	for _, name := range []string{filepath.Join(os.Getenv("HADOOP_HOME"), "bin", "hadoop"), "hadoop"} {
		path, err := exec.LookPath(name)
		if err == nil && name != "bin/hadoop" {
			return filepath.Abs(path)
		}
	}
	return "", ErrNoCommand
}

// hadoopCommand returns the command that runs one of Hadoop's classes.
// A YARN container may have no hadoop command, but has the class path of its own JVM.
func hadoopCommand(ctx context.Context, args ...string) (*exec.Cmd, error) {
	classPath := os.Getenv("CLASSPATH")
	if os.Getenv("CONTAINER_ID") != "" && classPath != "" {
		options := []string{"-Xmx128m", "-XX:+UseSerialGC", "-cp", os.Getenv("HADOOP_CONF_DIR") + ":" + classPath}
		return exec.CommandContext(ctx, filepath.Join(os.Getenv("JAVA_HOME"), "bin", "java"), append(options, args...)...), nil
	}
	path, err := FindCommand()
	if err != nil {
		return nil, err
	}
	return exec.CommandContext(ctx, path, args...), nil
}

// ask returns the last line that the hadoop command prints. Its start-up scripts may print others.
func ask(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	cmd, err := hadoopCommand(ctx, args...)
	if err != nil {
		return "", err
	}
	var said strings.Builder
	cmd.Stderr, cmd.WaitDelay = &said, time.Second
	answer, err := cmd.Output()
	if err != nil {
		return "", commandFailure(err, said.String())
	}
	return lastLine(string(answer)), nil
}

// ClassPath returns the entries of the class path that the hadoop command uses. That starts no JVM.
func ClassPath() ([]string, error) {
	answer, err := ask("classpath")
	return filepath.SplitList(answer), err
}

func commandFailure(err error, said string) error {
	return fmt.Errorf("the hadoop command failed: %s", cmp.Or(lastLine(said), err.Error()))
}

// lastLine passes over the frames of a stack trace, which are indented.
func lastLine(text string) (last string) {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "\t") {
			last = cmp.Or(strings.TrimSpace(line), last)
		}
	}
	return last
}
