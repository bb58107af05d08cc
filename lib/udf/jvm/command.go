package jvm

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// leastHeap is what Hadoop's and Pig's classes need to start.
const leastHeap = 64 << 20

// command returns the command that starts the JVM.
func (g *Guest) command() (*exec.Cmd, error) {
	java, err := findJava()
	if err != nil {
		return nil, err
	}
	classPath, err := ClassPath()
	if err != nil {
		return nil, err
	}
	jar, err := workerJar(java, classPath)
	if err != nil {
		return nil, err
	}
	args := []string{"-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8", "-Dlog4j.configuration=pigpipe/log4j.properties"}
	// PIG_HEAPSIZE and PIG_OPTS are those of Pig's own launcher.
	if megabytes := os.Getenv("PIG_HEAPSIZE"); megabytes != "" {
		args = append(args, "-Xmx"+megabytes+"m")
	} else if g.Heap != nil {
		args = append(args, fmt.Sprintf("-Xmx%dm", max(g.Heap(), leastHeap)>>20))
	}
	args = append(args, strings.Fields(os.Getenv("PIG_OPTS"))...)
	return exec.Command(java, append(args, "-cp", jar+":"+strings.Join(classPath, ":"), "pigpipe.Worker")...), nil
}
