package driver

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"

	"pigpipe/lib/base/process"
	"pigpipe/lib/base/secret"
	"pigpipe/lib/io/files"
	"pigpipe/lib/script/shell"
)

// pigspark reads these variables. lib/cluster/spark says what they mean.
const (
	sparkApplicationVariable = "PIG_SPARK_APPLICATION"
	sparkOwnerVariable       = "PIG_SPARK_OWNER"
	sparkSettingPrefix       = "PIG_SPARK_SET_"
)

// useSpark makes all runs of bash share one application, unless the user has named one. The first job starts it.
func (j *job) useSpark() error {
	j.onSpark = true
	j.ownsApplication = j.runs && os.Getenv(sparkApplicationVariable) == ""
	if !j.ownsApplication {
		return nil
	}
	folder, err := filepath.Abs(filepath.Join(os.TempDir(), "pig-spark-"+rand.Text()))
	return cmp.Or(err, os.Setenv(sparkApplicationVariable, folder), os.Setenv(sparkOwnerVariable, strconv.Itoa(os.Getpid())))
}

// stopApplication returns when the application that this run has started has ended.
func (j *job) stopApplication() {
	if j.ownsApplication {
		stop := process.Sibling(shell.SparkCommand, "stop")
		stop.Stderr = j.options.Stderr
		_ = stop.Run() // it has said why, and the application ends with this process anyway
	}
}

// setSparkProperty passes a property to pigspark through the environment, since any may hold a credential.
func (j *job) setSparkProperty(key, setting string) error {
	variable := files.Variable(sparkSettingPrefix, key[len("spark."):])
	switch {
	case j.runs:
		return os.Setenv(variable, key+"="+setting)
	case secret.IsProperty(key) || secret.Redact(setting) != setting:
		j.script.AddCommand("A secret is left out. Set "+variable+" to the name of its property, = and its value.", ":")
	default:
		j.script.AddCommand(key, "export "+variable+"="+shell.Quote(key+"="+setting))
	}
	return nil
}
