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

// workerJar returns the jar of the worker's classes.
func workerJar(java string, classPath []string) (string, error) {
	jar, err := compileOnce(java, "worker", sources, classPath, pigJar(classPath))
	if failure, failed := errors.AsType[*CompileError](err); failed {
		return "", fmt.Errorf("cannot compile the Java worker against %s (%w); pig --setup-java fetches jars that fit:%s",
			pigJar(classPath), failure.Err, failure.Output)
	}
	return jar, err
}

// CompileError is a compiler's refusal. Output has the start of what it said, indented on lines of its own.
type CompileError struct {
	Err    error
	Output string
}

func (e *CompileError) Error() string { return e.Err.Error() + e.Output }

// CompileOnce returns a jar of all that sources has under java/. It is compiled into the cache, once for each name of
// the library jar that the sources depend on.
func CompileOnce(name string, sources embed.FS, classPath []string, library string) (string, error) {
	java, err := findJava()
	if err != nil {
		return "", err
	}
	return compileOnce(java, name, sources, classPath, library)
}

func compileOnce(java, name string, sources embed.FS, classPath []string, library string) (string, error) {
	var files []string
	hash := sha256.New()
	hash.Write([]byte(filepath.Base(library) + "\n"))
	err := fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if filepath.Ext(name) == ".java" {
			files = append(files, name)
		}
		text, err := sources.ReadFile(name)
		_, _ = fmt.Fprintf(hash, "%s %d %s", name, len(text), text)
		return err
	})
	if err != nil {
		return "", err
	}
	jar := filepath.Join(CacheDir(), fmt.Sprintf("%s-%x.jar", name, hash.Sum(nil)[:8]))
	return jar, buildOnce(jar, func(scratch string) (string, error) { return compile(java, sources, files, classPath, scratch) })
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

func compile(java string, sources fs.FS, files, classPath []string, scratch string) (jar string, err error) {
	if err := os.CopyFS(scratch, sources); err != nil {
		return "", err
	}
	root := filepath.Join(scratch, "java")
	cmd, err := compiler(java)
	if err != nil {
		return "", err
	}
	cmd.Dir = scratch
	cmd.Args = append(cmd.Args, "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", strings.Join(classPath, ":"), "-d", root)
	cmd.Args = append(cmd.Args, files...)
	if output, err := cmd.CombinedOutput(); err != nil {
		lines := strings.SplitAfterN(string(output), "\n", 7)
		return "", &CompileError{err, ascii.Indent(strings.TrimSpace(strings.Join(lines[:min(len(lines), 6)], "")))}
	}
	jar = filepath.Join(scratch, "built.jar")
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
