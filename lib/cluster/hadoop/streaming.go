package hadoop

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/cluster/job"
	"pigpipe/lib/cluster/shuffle"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/staging"
)

// streaming runs jobs through Hadoop Streaming.
type streaming struct {
	*job.Submission
	hadoop *installation
}

func newStreaming(s *job.Submission) (job.Engine, error) {
	hadoop, err := findInstallation()
	return &streaming{s, hadoop}, err
}

// Run gives Hadoop the list of splits as the job's input.
func (s *streaming) Run(j *job.Job) error {
	input := files.Join(j.Folder, "splits")
	if err := staging.WriteFile(input, j.Splits); err != nil {
		return err
	}
	archive, err := j.Pack(j.Local, j.Binaries)
	if err != nil {
		return err
	}
	// The local job runner unpacks the archive under its own name in the client's folder, so it must be built elsewhere.
	client := filepath.Join(j.Local, "client")
	if err := os.Mkdir(client, 0o777); err != nil {
		return err
	}
	err = s.hadoop.stream(s.Stderr, client, s.Running, s.arguments(j, archive, input))
	if _, failed := errors.AsType[*jobFailure](err); failed {
		return cmp.Or(j.TaskFailure(), err)
	}
	return err
}

// arguments returns those of Hadoop Streaming for a job.
func (s *streaming) arguments(j *job.Job, archive, input string) (args []string) {
	properties := maps.Clone(s.Properties)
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
	task := filepath.Join(filepath.Base(archive), job.ArchiveBin, Name) + " task "
	args = append(args, "-archives", (&url.URL{Scheme: "file", Path: archive}).String(),
		"-input", location.Literal(files.URL(input)), "-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat",
		"-output", files.URL(j.Output), "-outputformat", "org.apache.hadoop.mapred.lib.NullOutputFormat",
		"-mapper", task+"map")
	if j.Inputs == 0 {
		return append(args, "-numReduceTasks", "0")
	}
	return append(args, "-partitioner", "org.apache.hadoop.mapred.lib.BinaryPartitioner",
		"-reducer", task+"reduce", "-numReduceTasks", strconv.Itoa(j.Reducers))
}
