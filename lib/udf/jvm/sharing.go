package jvm

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// unusedFor is how long the cache keeps what no run has needed.
const unusedFor = 7 * 24 * time.Hour

// sharingOptions returns the options that load Pig's classes from an archive, which halves a JVM's start-up. The archive
// is made on first use. Where that fails, as before Java 13, an empty file stands for it, and there are no options.
func sharingOptions(java string, options, classPath []string) []string {
	if os.Getenv(taskVariable) != "" {
		return nil // a task's jars are new each time
	}
	hash := sha256.New()
	for _, path := range append([]string{java}, classPath...) {
		info, err := os.Stat(path)
		if err != nil {
			return nil
		}
		if info.IsDir() {
			break // the JVM archives nothing from a folder on
		}
		_, _ = fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
	}
	archive := filepath.Join(CacheDir(), fmt.Sprintf("classes-%x.jsa", hash.Sum(nil)[:8]))
	err := buildOnce(archive, func(scratch string) (string, error) {
		removeUnused()
		made := filepath.Join(scratch, "classes.jsa")
		args := []string{"-XX:ArchiveClassesAtExit=" + made, quickCompilerOnly, "-cp", strings.Join(classPath, ":"), "pigpipe.Rehearsal"}
		rehearsal := exec.Command(java, slices.Concat(options, args)...)
		rehearsal.Dir = scratch
		if rehearsal.Run() != nil || !exists(made) {
			return made, os.WriteFile(made, nil, 0o666)
		}
		return made, nil
	})
	if err != nil {
		return nil
	}
	_ = os.Chtimes(archive, time.Now(), time.Now()) // if it is removed as unused, it is made again
	if info, err := os.Stat(archive); err != nil || info.Size() == 0 {
		return nil
	}
	return []string{"-XX:SharedArchiveFile=" + archive, "-Xlog:disable"}
}

// removeUnused removes old archives, and what a killed run has left.
func removeUnused() {
	for _, path := range slices.Concat(matches(filepath.Join(CacheDir(), "*.jsa")), matches(filepath.Join(CacheDir(), "build-*"))) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(path) // it only takes room
		}
	}
}
