package jvm

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// leastHeap is what Hadoop's and Pig's classes need to start.
const leastHeap = 64 << 20

const quickCompilerOnly = "-XX:TieredStopAtLevel=1"

// command returns the command that starts the JVM. It ends in the class path and the main class.
func (g *Guest) command(mainClass string, options ...string) (*exec.Cmd, error) {
	java, err := findJava()
	if err != nil {
		return nil, err
	}
	classPath, err := RuntimeClassPath()
	if err != nil {
		return nil, err
	}
	args := []string{
		"-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr",
		"-Dfile.encoding=UTF-8", "-Dlog4j.configuration=pigpipe/log4j.properties",
	}
	// Libraries from the time of Java 8, such as Hive, reach into the JDK. Java 8 itself has to ignore these options.
	args = append(args, "-XX:+IgnoreUnrecognizedVMOptions")
	for _, name := range []string{"io", "lang", "lang.reflect", "net", "nio", "util", "util.concurrent", "util.concurrent.atomic"} {
		args = append(args, "--add-opens=java.base/java."+name+"=ALL-UNNAMED")
	}
	args = slices.Concat(args, sharingOptions(java, args, classPath), options)
	// PIG_HEAPSIZE and PIG_OPTS are those of Pig's own launcher.
	if megabytes := os.Getenv("PIG_HEAPSIZE"); megabytes != "" {
		args = append(args, "-Xmx"+megabytes+"m")
	} else if g.Heap != nil {
		args = append(args, fmt.Sprintf("-Xmx%dm", max(g.Heap(), leastHeap)>>20))
	}
	args = append(args, strings.Fields(os.Getenv("PIG_OPTS"))...)
	return exec.Command(java, append(args, "-cp", strings.Join(classPath, ":"), mainClass)...), nil
}

// ShippedFolder has the jars of a cluster's task. Those of RuntimeClassPath are in runtime/N, in their order.
const ShippedFolder = "pig-java"

// RuntimeClassPath returns the worker's jar and Pig's class path.
func RuntimeClassPath() ([]string, error) {
	shipped := matches(ShippedFolder + "/runtime/*/*")
	if len(shipped) > 0 && os.Getenv(taskVariable) != "" {
		return shipped, nil
	}
	java, err := findJava()
	if err != nil {
		return nil, err
	}
	classPath, err := ClassPath()
	if err != nil {
		return nil, err
	}
	jar, err := workerJar(java, classPath)
	return append([]string{jar}, classPath...), err
}

// scriptOutput returns the standard output of the script that this process is a stage of, or else standard error.
var scriptOutput = sync.OnceValue(func() *os.File {
	descriptor, err := strconv.Atoi(os.Getenv("PIG_STDOUT"))
	if err != nil {
		return os.Stderr
	}
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 { // it was not inherited
		return os.Stderr
	}
	return os.NewFile(uintptr(descriptor), "stdout")
})
