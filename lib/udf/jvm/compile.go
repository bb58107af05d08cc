package jvm

import (
	"archive/zip"
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"pigpipe/lib/base/ascii"
)

//go:embed java
var sources embed.FS

// workerJar returns the jar of the worker's classes. It is compiled once, into the cache.
func workerJar(java string, classPath []string) (string, error) {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, filepath.Base(pigJar(classPath)))
	err := fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := sources.ReadFile(name)
		_, _ = fmt.Fprintf(hash, "%s %d %s", name, len(text), text)
		return err
	})
	if err != nil {
		return "", err
	}
	jar := filepath.Join(CacheDir(), fmt.Sprintf("worker-%x.jar", hash.Sum(nil)[:8]))
	return jar, buildOnce(jar, func(scratch string) (string, error) { return compile(java, classPath, scratch) })
}

// buildOnce makes a file of the cache unless it is there. Concurrent runs wait for the first.
// build works in a scratch folder, and returns the path of what it has made.
func buildOnce(path string, build func(scratch string) (string, error)) error {
	if exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot make the cache for Java, which XDG_CACHE_HOME can move: %w", err)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()                // it is only read
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX) // without the lock, work is only done twice
	if exists(path) {
		return nil
	}
	scratch, err := os.MkdirTemp(folder.Name(), "build-")
	if err != nil {
		return err
	}
	built, err := build(scratch)
	if err == nil {
		err = os.Rename(built, path)
	}
	return cmp.Or(err, os.RemoveAll(scratch))
}

func compile(java string, classPath []string, scratch string) (jar string, err error) {
	if err := os.CopyFS(scratch, sources); err != nil {
		return "", err
	}
	root := filepath.Join(scratch, "java")
	files, _ := fs.Glob(sources, "java/pigpipe/*.java") // the pattern is sound
	standIns, _ := fs.Glob(sources, "java/org/apache/pig/scripting/*.java")
	files = append(files, standIns...)
	cmd, err := compiler(java)
	if err != nil {
		return "", err
	}
	cmd.Dir = scratch
	cmd.Args = append(cmd.Args, "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", strings.Join(classPath, ":"), "-d", root)
	cmd.Args = append(cmd.Args, files...)
	if output, err := cmd.CombinedOutput(); err != nil {
		lines := strings.SplitAfterN(string(output), "\n", 7)
		return "", fmt.Errorf("cannot compile the Java worker against %s (%w); pig --setup-java fetches jars that fit:%s",
			pigJar(classPath), err, ascii.Indent(strings.TrimSpace(strings.Join(lines[:min(len(lines), 6)], ""))))
	}
	jar = filepath.Join(scratch, "worker.jar")
	file, err := os.Create(jar)
	if err != nil {
		return "", err
	}
	archive := zip.NewWriter(file)
	return jar, errors.Join(archive.AddFS(os.DirFS(root)), archive.Close(), file.Sync(), file.Close())
}

// compiler returns the javac of a JDK, or for a JRE the Eclipse compiler that pig --setup-java fetches.
// The classes are for Java 8, so that they run on a cluster's JVM too.
func compiler(java string) (*exec.Cmd, error) {
	home := filepath.Dir(filepath.Dir(java))
	for _, jdk := range []string{home, filepath.Dir(home)} { // a JDK 8 has its java in jre/bin
		javac := filepath.Join(jdk, "bin", "javac")
		switch {
		case !exists(javac):
		case exists(filepath.Join(jdk, "lib", "modules")):
			return exec.Command(javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "--release", "8"), nil
		default:
			return exec.Command(javac, "-source", "8", "-target", "8"), nil
		}
	}
	eclipse := matches(filepath.Join(SetupDir(), "ecj-*.jar"))
	if len(eclipse) == 0 {
		return nil, fmt.Errorf("%s has no compiler beside it: run pig --setup-java, which fetches one, or install a JDK", java)
	}
	return exec.Command(java, "-jar", eclipse[0], "-source", "8", "-target", "8"), nil
}
