package spark

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pigpipe/lib/udf/jvm"
)

//go:embed java
var sources embed.FS

func findSubmit() (string, error) {
	name := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		name = filepath.Join(home, "bin", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("-x spark needs Spark, but there is no %s: put spark-submit on the PATH or set SPARK_HOME; -x local needs no Spark", name)
	}
	return filepath.Abs(path)
}

// findJars returns the jars of the Spark that a spark-submit belongs to: a release, a Python package, or Homebrew's.
func findJars(submit string) ([]string, error) {
	resolved, err := filepath.EvalSymlinks(submit)
	if err != nil {
		return nil, err
	}
	for _, top := range []string{filepath.Dir(filepath.Dir(submit)), filepath.Dir(filepath.Dir(resolved))} {
		for _, pattern := range []string{"jars/*.jar", "libexec/jars/*.jar", "lib/python3*/site-packages/pyspark/jars/*.jar"} {
			jars, _ := filepath.Glob(filepath.Join(top, pattern)) // a malformed pattern matches nothing
			if coreJar(jars) != "" {
				return jars, nil
			}
		}
	}
	return nil, fmt.Errorf("can't find the jars of %s: set SPARK_HOME to the folder that has bin and jars", submit)
}

func coreJar(jars []string) string {
	for _, jar := range jars {
		if strings.HasPrefix(filepath.Base(jar), "spark-core_") {
			return jar
		}
	}
	return ""
}

// driverJar returns the jar of the driver program, which is compiled once for each version of Spark.
func driverJar(submit string) (string, error) {
	jars, err := findJars(submit)
	if err != nil {
		return "", err
	}
	jar, err := jvm.CompileOnce("spark-driver", sources, jars, coreJar(jars))
	if failure, failed := errors.AsType[*jvm.CompileError](err); failed {
		return "", fmt.Errorf("cannot compile the driver program against %s; -x spark needs Spark 3.5 or later:%s", coreJar(jars), failure.Output)
	}
	return jar, err
}
