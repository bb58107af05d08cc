package hadoop

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/hdfs"
)

// Tez runs a MapReduce job if that names it as its framework.
const frameworkProperty, tezFramework = "mapreduce.framework.name", "yarn-tez"

// Tez gives a Streaming task no folder to commit. So an attempt writes in a hidden one under the folder that
// this property names, and renames it for its task. Only the first to finish succeeds in that.
const attemptsProperty, attemptsVariable = "pig.attempts.folder", "pig_attempts_folder"

// findTez returns what the hadoop command's class path lacks to submit to Tez, which may be nothing.
func findTez(settingsFolder string) (additions []string, found bool) {
	classPath, _ := hdfs.ClassPath() // the usual folders are still tried
	holds := func(folder, pattern string) bool {
		matches, _ := filepath.Glob(filepath.Join(folder, pattern)) // a malformed name holds nothing
		return folder != "" && len(matches) > 0
	}
	hasSite := func(folder string) bool { return holds(folder, "tez-site.xml") }
	hasJars := func(folder string) bool { return holds(folder, "tez-mapreduce*.jar") }
	isJar := func(entry string) bool {
		return strings.HasPrefix(filepath.Base(entry), "tez-mapreduce") || filepath.Base(entry) == "*" && hasJars(filepath.Dir(entry))
	}
	if !hasSite(settingsFolder) && !slices.ContainsFunc(classPath, hasSite) {
		folder := firstFolder(hasSite, os.Getenv("TEZ_CONF_DIR"), "/etc/tez/conf")
		if folder == "" {
			return nil, false
		}
		additions = append(additions, folder)
	}
	if !slices.ContainsFunc(classPath, isJar) {
		folder := firstFolder(hasJars, os.Getenv("TEZ_HOME"), os.Getenv("TEZ_JARS"), "/usr/lib/tez")
		if folder == "" {
			return nil, false
		}
		additions = append(additions, filepath.Join(folder, "*"), filepath.Join(folder, "lib", "*"))
	}
	return additions, true
}

func firstFolder(fits func(string) bool, folders ...string) string {
	i := slices.IndexFunc(folders, fits)
	if i < 0 {
		return ""
	}
	folder, _ := filepath.Abs(folders[i]) // the working folder is known, or no script would have been read
	return folder
}

// commitAttempt gives an attempt's folder its task's name, unless another attempt has come first.
func commitAttempt(attempt, task string) error {
	if _, err := files.Stat(attempt); errors.Is(err, fs.ErrNotExist) {
		return nil // it has written nothing
	}
	committed := files.Join(files.Dir(attempt), task)
	err := files.Rename(attempt, committed)
	if err != nil && files.IsFolder(committed) {
		return nil
	}
	return err
}

// gatherAttempts moves the files of the committed attempts to the job's output.
func gatherAttempts(attempts, output string) error {
	entries, err := files.ReadDir(attempts)
	err = cmp.Or(err, files.MkdirAll(output, 0o777))
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") {
			err = moveEntries(files.Join(attempts, entry.Name()), output)
		}
	}
	return err
}

// moveEntries merges the folders that several tasks have made.
func moveEntries(from, to string) error {
	entries, err := files.ReadDir(from)
	for i := 0; i < len(entries) && err == nil; i++ {
		source, target := files.Join(from, entries[i].Name()), files.Join(to, entries[i].Name())
		if entries[i].IsDir() && files.IsFolder(target) {
			err = moveEntries(source, target)
		} else {
			err = files.Rename(source, target)
		}
	}
	return err
}
