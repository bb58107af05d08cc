package jvm

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/udf"
)

// JarsProperty lists what REGISTER has named, with colons between. Jars and folders of classes may be globs.
const JarsProperty = udf.JarsProperty

// jarProperties are all the properties that name jars.
var jarProperties = []string{"pig.additional.jars", "pig.additional.jars.uris", JarsProperty}

// builtInJars start the names of jars that scripts register for what is built in. These need not exist.
var builtInJars = []string{"piggybank", "avro", "parquet-", "json-simple", "jackson-", "snappy-java", "joda-time"}

// AddJar notes a REGISTER in the properties. Jars on another file system are copied to the cache.
func AddJar(properties map[string]string, pattern string) error {
	paths, name := []string{pattern}, filepath.Base(pattern)
	var err error
	if strings.Contains(pattern, "://") || !files.SchemeOf(pattern).ShellAccess {
		paths, err = fetchJars(pattern)
	} else if len(matches(pattern)) == 0 {
		err = fs.ErrNotExist
	}
	isBuiltIn := slices.ContainsFunc(builtInJars, func(start string) bool { return strings.HasPrefix(name, start) })
	if err != nil && !isBuiltIn {
		return fmt.Errorf("cannot register %s: %w", pattern, err)
	}
	listed := filepath.SplitList(properties[JarsProperty])
	for _, path := range paths {
		if !slices.Contains(listed, path) {
			listed = append(listed, path)
		}
	}
	properties[JarsProperty] = strings.Join(listed, ":")
	return nil
}

// fetchJars copies the files of a glob into folders of the cache that are named after their content.
func fetchJars(pattern string) (paths []string, err error) {
	if strings.HasPrefix(pattern, "ivy:") {
		return nil, errors.New("Ivy is not supported: download the jar and those that it needs, and register these") //nolint:staticcheck // a name
	}
	sources, err := location.Glob(pattern)
	if err == nil && len(sources) == 0 {
		err = fs.ErrNotExist
	}
	for i := 0; i < len(sources) && err == nil; i++ {
		var content bytes.Buffer
		if err := files.CopyTo(&content, sources[i]); err != nil {
			return nil, err
		}
		path := filepath.Join(CacheDir(), fmt.Sprintf("%x", sha256.Sum256(content.Bytes())), filepath.Base(sources[i]))
		paths = append(paths, path)
		err = buildOnce(path, func(scratch string) (string, error) {
			copied := filepath.Join(scratch, "copy")
			return copied, os.WriteFile(copied, content.Bytes(), 0o666)
		})
	}
	return paths, err
}

// Jars returns the absolute paths of the registered jars. One that is missing is left out: the class that is then not
// found is the error, since a script may name a jar only for functions that are built in.
func Jars(properties map[string]string) ([]string, error) {
	var jars []string
	for _, pattern := range jarPatterns(properties) {
		for _, path := range matches(pattern) {
			path, err := filepath.Abs(path)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(jars, path) {
				jars = append(jars, path)
			}
		}
	}
	return jars, nil
}

func jarPatterns(properties map[string]string) (patterns []string) {
	for _, key := range jarProperties {
		list := strings.NewReplacer("file://", "", "file:", "").Replace(properties[key])
		patterns = append(patterns, strings.FieldsFunc(list, func(c rune) bool { return c == ':' || c == ',' && key != JarsProperty })...)
	}
	return patterns
}

func matches(pattern string) []string {
	if exists(pattern) {
		return []string{pattern}
	}
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// CacheDir returns the folder for the compiled worker and the jars of pig --setup-java.
func CacheDir() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		return filepath.Join(privateTempDir(), "java")
	}
	return filepath.Join(folder, "pigpipe", "java")
}

// privateTempDir stands in for the cache of a user who has no home. Code runs from it and anyone can foresee its name,
// so it must be this user's alone. Otherwise the result is a path under which nothing can be found or made.
func privateTempDir() string {
	folder := filepath.Join(os.TempDir(), fmt.Sprint("pigpipe-", os.Getuid()))
	_ = os.Mkdir(folder, 0o700) // it is checked next
	info, err := os.Lstat(folder)
	if err != nil || !info.IsDir() || info.Mode().Perm()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return os.DevNull
	}
	return folder
}

// SetupDir returns the folder of the jars that pig --setup-java fetches.
func SetupDir() string { return filepath.Join(CacheDir(), "lib") }

// findJava returns the java of JAVA_HOME, or else of the PATH.
func findJava() (string, error) {
	name := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" && exists(filepath.Join(home, "bin", name)) {
		name = filepath.Join(home, "bin", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", errors.New("there is no java in JAVA_HOME or on the PATH: install Java 8 or later, and then run pig --setup-java")
	}
	return filepath.EvalSymlinks(path)
}

// ErrNoPig is the error for a machine that has not been set up.
var ErrNoPig = errors.New("jars need Apache Pig's classes: run pig --setup-java once, or set PIG_HOME or PIG_CLASSPATH")

// ClassPath returns the jars and folders of PIG_CLASSPATH. Unless Pig is among them, those of PIG_HOME or else of
// pig --setup-java follow.
func ClassPath() ([]string, error) {
	var paths []string
	for _, entry := range filepath.SplitList(os.Getenv("PIG_CLASSPATH")) {
		if filepath.Base(entry) == "*" {
			entry += ".jar"
		}
		paths = append(paths, matches(entry)...)
	}
	if pigJar(paths) == "" {
		paths = append(paths, homeJars(os.Getenv("PIG_HOME"))...)
	}
	if pigJar(paths) == "" || !slices.ContainsFunc(paths, isHadoop) {
		paths = append(paths, matches(filepath.Join(SetupDir(), "*.jar"))...)
	}
	if pigJar(paths) == "" {
		return nil, ErrNoPig
	}
	for i, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		paths[i] = absolute
	}
	return paths, nil
}

// homeJars returns the jars of a release of Pig, with those of HADOOP_HOME or else the Hadoop that it bundles.
func homeJars(home string) (paths []string) {
	if home == "" {
		return nil
	}
	// A release has a jar and a folder for each major version of Hadoop. The latest sorts last.
	last := func(pattern string) []string {
		found := matches(filepath.Join(home, pattern))
		return found[max(0, len(found)-1):]
	}
	paths = slices.Concat(last("conf"), last("pig*.jar"), matches(filepath.Join(home, "lib", "*.jar")))
	folders := slices.Concat(last("lib/h[0-9]"), last("lib/hadoop[0-9]-runtime"))
	if hadoop := os.Getenv("HADOOP_HOME"); hadoop != "" && exists(filepath.Join(hadoop, "share", "hadoop")) {
		folders = last("lib/h[0-9]")
		for _, part := range []string{"common", "common/lib", "hdfs", "mapreduce", "yarn"} {
			folders = append(folders, filepath.Join(hadoop, "share", "hadoop", part))
		}
	}
	for _, folder := range folders {
		paths = append(paths, matches(filepath.Join(folder, "*.jar"))...)
	}
	return paths
}

// pigJar returns the jar that has Pig's classes, going by its name, or "".
func pigJar(paths []string) string {
	for _, path := range paths {
		for _, pattern := range []string{"pig.jar", "pig-[0-9]*.jar", "pig-core*.jar", "pig-withouthadoop*.jar"} {
			if fits, _ := filepath.Match(pattern, filepath.Base(path)); fits {
				return path
			}
		}
	}
	return ""
}

func isHadoop(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "hadoop-common") || strings.HasPrefix(name, "hadoop-client-api")
}
