package hadoop

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/io/hdfs"
)

// Hadoop gives its own JVM four fifths of a container, though here that only passes records on.
// So the heap gets a quarter and the commands' budget another. The rest is for what both take beyond those.
const (
	containerShares     = 4
	defaultContainerMB  = 1024
	leastHeapMB         = 200
	defaultSortBufferMB = 100
)

// memoryProperties returns those that make a job's JVMs leave room for the commands.
// settings are the cluster's with the script's. A heap or a buffer that the script itself sets is left as it is.
func memoryProperties(settings, script map[string]string) map[string]string {
	properties, buffers := map[string]string{}, map[string]string{}
	for _, kind := range []string{"map", "reduce"} {
		optionsKey, containerKey := "mapreduce."+kind+".java.opts", "mapreduce."+kind+".memory.mb"
		pick := func(from map[string]string) []string {
			return strings.Fields(cmp.Or(from[optionsKey], from["mapred."+kind+".child.java.opts"], from["mapred.child.java.opts"]))
		}
		options := pick(settings)
		given := cmp.Or(script[containerKey], script["mapred.job."+kind+".memory.mb"], settings[containerKey], settings["mapred.job."+kind+".memory.mb"])
		if strings.Contains(given, "${") {
			continue // only Hadoop knows the size
		}
		container, _ := strconv.Atoi(given) // unset or -1 means by the heap
		if container <= 0 {
			container = max(defaultContainerMB, int(math.Ceil(float64(heapMB(options))/0.8)))
		}
		properties[containerKey] = strconv.Itoa(container)
		if heapMB(pick(script)) > 0 {
			continue
		}
		heap := max(container/containerShares, leastHeapMB)
		properties[optionsKey] = strings.Join(append(slices.DeleteFunc(options, sizesHeap), fmt.Sprintf("-Xmx%dm", heap)), " ")
		if kind == "map" {
			buffer, _ := strconv.Atoi(cmp.Or(settings["mapreduce.task.io.sort.mb"], settings["io.sort.mb"]))
			buffers["mapreduce.task.io.sort.mb"] = strconv.Itoa(min(cmp.Or(buffer, defaultSortBufferMB), heap*2/5))
		} else {
			// With the usual 0.7, a merge beside the fetchers can exhaust a small heap.
			buffers["mapreduce.reduce.shuffle.input.buffer.percent"] = "0.4"
			buffers["mapreduce.reduce.input.buffer.percent"] = "0"
		}
	}
	maps.DeleteFunc(buffers, func(key, _ string) bool { return script[key] != "" })
	maps.Copy(properties, buffers)
	return properties
}

// heapMB returns the limit that a JVM's options set, or 0.
func heapMB(options []string) (megabytes int64) {
	for _, option := range options {
		if size, isLimit := strings.CutPrefix(option, "-Xmx"); isLimit {
			bytes, _ := hdfs.ParseSize(size) // Java would refuse it
			megabytes = bytes >> 20
		}
	}
	return megabytes
}

func sizesHeap(option string) bool {
	prefixes := []string{"-Xmx", "-Xms", "-Xmn", "-XX:MaxHeapSize=", "-XX:InitialHeapSize=", "-XX:NewSize=", "-XX:MaxNewSize="}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(option, prefix) })
}

// adviceFor returns what to do if a line of Hadoop's log says why YARN has stopped a task, or else "".
func adviceFor(line string) string {
	// The words differ between versions in their case and their quotes.
	has := func(words string) bool {
		return strings.Contains(strings.ToLower(strings.ReplaceAll(line, "'", "")), words)
	}
	switch {
	case has("beyond virtual memory limit") || has("beyond the virtual memory limit"):
		return "YARN stopped a task for its virtual memory, of which Go and Java reserve far more than they use: " +
			"set yarn.nodemanager.vmem-check-enabled to false on the nodes, or raise yarn.nodemanager.vmem-pmem-ratio there"
	case has("beyond physical memory limit") || has("beyond the physical memory limit"):
		return "YARN stopped a task that outgrew its container: raise mapreduce.map.memory.mb or mapreduce.reduce.memory.mb, or lower --memory"
	case has("attemptid:") && (has("timed out after") || has("tasktimedout: true")):
		return "Hadoop stopped a task that did no work for too long: if it only waits, raise mapreduce.task.timeout, which is in milliseconds"
	}
	return ""
}
