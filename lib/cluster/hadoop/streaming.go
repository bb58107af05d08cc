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
	"pigpipe/lib/io/hdfs"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/staging"
)

// streaming runs jobs through Hadoop Streaming.
type streaming struct {
	*job.Submission
	hadoop *installation
	// settings are the cluster's, with the script's properties.
	settings map[string]string
}

func newStreaming(s *job.Submission) (job.Engine, error) {
	hadoop, err := findInstallation()
	err = cmp.Or(err, s.System.CheckTokens())
	if err != nil {
		return nil, err
	}
	settings := s.System.WithScript(s.Properties)
	if settings[frameworkProperty] == tezFramework {
		hadoop.tezClassPath, hadoop.usesTez = findTez(s.System.Folder())
		if !hadoop.usesTez {
			delete(s.Properties, frameworkProperty)
			s.Report("pig: Tez is not installed here, so this job runs on MapReduce: set TEZ_HOME to its jars, and TEZ_CONF_DIR to the folder of tez-site.xml")
		}
	}
	return &streaming{s, hadoop, settings}, nil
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
	if s.hadoop.usesTez {
		if err := files.MkdirAll(attemptsFolder(j), 0o777); err != nil {
			return err
		}
	}
	err = s.hadoop.stream(s.Stderr, client, s.Running, s.arguments(j, archive, input))
	if _, failed := errors.AsType[*jobFailure](err); failed {
		return cmp.Or(j.TaskFailure(), err)
	}
	if err == nil && s.hadoop.usesTez {
		return gatherAttempts(attemptsFolder(j), j.Output)
	}
	return err
}

func attemptsFolder(j *job.Job) string { return files.Join(j.Folder, "attempts") }

// nameNodes returns those for which the tasks need delegation tokens. Hadoop knows only of the list of splits and the output.
func (s *streaming) nameNodes() []string {
	roots := strings.FieldsFunc(s.settings["mapreduce.job.hdfs-servers"], func(c rune) bool { return c == ',' })
	for _, path := range s.Locations() {
		if name := files.SchemeOf(path).Name; name == hdfs.Scheme || name == hdfs.ViewScheme {
			root, _ := files.Split(path)
			roots = append(roots, root+"/")
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// arguments returns those of Hadoop Streaming for a job.
func (s *streaming) arguments(j *job.Job, archive, input string) (args []string) {
	properties := maps.Clone(s.Properties)
	properties["mapreduce.job.name"] = cmp.Or(properties["mapreduce.job.name"], properties["job.name"], "pigpipe")
	if priority := properties["job.priority"]; priority != "" {
		properties["mapreduce.job.priority"] = strings.ToUpper(priority)
	}
	maps.Copy(properties, memoryProperties(s.settings, s.Properties))
	if s.System.UsesKerberos() {
		properties["mapreduce.job.hdfs-servers"] = strings.Join(s.nameNodes(), ",")
	}
	if s.hadoop.usesTez {
		properties[attemptsProperty] = attemptsFolder(j)
		properties["tez.shuffle-vertex-manager.enable.auto-parallel"] = "false" // rows are addressed to a reducer by its number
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
