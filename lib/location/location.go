// Package location finds the files that a LOAD names: a comma list of files, folders and Hadoop globs.
package location

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// StandardInput is the location that stands for standard input.
const StandardInput = "-"

// Files returns the data files of a location in order. Folders are searched
// to any depth, and names that start with "." or "_" are passed over.
func Files(location string) ([]string, error) {
	paths, err := Match(location)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, path := range paths {
		if files, err = appendFiles(files, path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Match returns the files and folders that a location names. Every item of its list must match something.
func Match(location string) ([]string, error) {
	if location == StandardInput {
		return []string{location}, nil
	}
	var paths []string
	for _, item := range splitList(location) {
		matches, err := Glob(item)
		if err != nil {
			return nil, err
		}
		before := len(paths)
		for _, path := range matches {
			if !hidden(filepath.Base(path)) {
				paths = append(paths, path)
			}
		}
		switch {
		case len(matches) == 0:
			return nil, fmt.Errorf("input path does not exist: %s", item)
		case len(paths) == before:
			return nil, fmt.Errorf("input path %s matches only names that start with . or _, which LOAD passes over", item)
		}
	}
	return paths, nil
}

// Local returns a path without its file: scheme.
func Local(path string) string {
	if rest, found := strings.CutPrefix(path, "file:"); found {
		return strings.TrimPrefix(rest, "//")
	}
	return path
}

func appendFiles(files []string, path string) ([]string, error) {
	if path == StandardInput {
		return append(files, path), nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return append(files, path), nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		if files, err = appendFiles(files, filepath.Join(path, entry.Name())); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func hidden(name string) bool {
	return name != "." && name != ".." && (name[0] == '.' || name[0] == '_')
}
