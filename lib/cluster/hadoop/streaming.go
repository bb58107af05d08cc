package hadoop

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/cluster/shuffle"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
)

// arguments returns those of Hadoop Streaming for a job.
func (s *submission) arguments(j *job, archive, input, output string) (args []string) {
	properties := maps.Clone(s.properties)
	properties["mapreduce.job.name"] = cmp.Or(properties["mapreduce.job.name"], properties["job.name"], "pigpipe")
	if priority := properties["job.priority"]; priority != "" {
		properties["mapreduce.job.priority"] = strings.ToUpper(priority)
	}
	maps.Copy(properties, map[string]string{
		"mapreduce.input.lineinputformat.linespermap": "1",
		"stream.map.input.ignoreKey":                  "true",
		// Only in version 1 does a task's output appear all at once.
		"mapreduce.fileoutputcommitter.algorithm.version":   "1",
		"mapreduce.fileoutputcommitter.marksuccessfuljobs":  "false",
		"stream.non.zero.exit.is.failure":                   "true",
		"stream.map.output":                                 "rawbytes",
		"stream.reduce.input":                               "rawbytes",
		"mapreduce.partition.binarypartitioner.left.offset": "0",
		// The offset is that of the last byte.
		"mapreduce.partition.binarypartitioner.right.offset": strconv.Itoa(shuffle.PartitionBytes - 1),
	})
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		args = append(args, "-D", key+"="+properties[key])
	}
	task := filepath.Join(filepath.Base(archive), archiveBin, Name) + " task "
	args = append(args, "-archives", (&url.URL{Scheme: "file", Path: archive}).String(),
		"-input", location.Literal(files.URL(input)), "-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat",
		"-output", files.URL(output), "-outputformat", "org.apache.hadoop.mapred.lib.NullOutputFormat",
		"-mapper", task+"map")
	if j.Inputs == 0 {
		return append(args, "-numReduceTasks", "0")
	}
	return append(args, "-partitioner", "org.apache.hadoop.mapred.lib.BinaryPartitioner",
		"-reducer", task+"reduce", "-numReduceTasks", strconv.Itoa(j.Reducers))
}
