// Package location finds the files that a LOAD names: a comma list of files, folders and Hadoop globs.
package location

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/io/files"
)

// StandardInput is the location that stands for standard input.
const StandardInput = "-"

// Files returns the data files of a location in order. Folders are searched
// to any depth, and names that start with "." or "_" are passed over.
func Files(location string) ([]string, error) {
	if s, err := readSnapshot(location); err != nil {
		return nil, err
	} else if s != nil {
		return s.pin(), nil
	}
	paths, err := Match(location)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, path := range paths {
		found, err = appendFiles(found, path)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Expand replaces each of a command's operands that the shell could not expand, as in HDFS, by its data files.
// With all set, the local operands are locations too.
func Expand(operands []string, all bool) (paths []string, err error) {
	for _, operand := range operands {
		found := []string{operand}
		if all || !files.SchemeOf(operand).ShellAccess && !namesOddObject(operand) {
			found, err = Files(conceal(operand))
			if err != nil {
				return nil, err
			}
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// namesOddObject reports whether an operand is the very name of an object that a location would miss or pass over.
func namesOddObject(operand string) bool {
	isOdd := strings.ContainsAny(operand, globCharacters) || hidden(filepath.Base(operand)) || files.Clean(operand) != operand
	if !isOdd || !files.SchemeOf(operand).IsObjectStore {
		return false
	}
	info, err := files.Stat(operand)
	return err == nil && !info.IsDir()
}

// conceal returns a location in which each URL has its public name.
func conceal(location string) string {
	items := splitList(location)
	if !slices.ContainsFunc(items, func(item string) bool { return files.SchemeOf(item).IsWeb }) {
		return location
	}
	for i, item := range items {
		items[i] = files.Conceal(item)
	}
	return strings.Join(items, ",")
}

// Items returns the paths and globs in a location's list.
func Items(location string) []string { return splitList(location) }

// Match returns the files and folders that a location names. Every item of its list must match something.
func Match(location string) ([]string, error) {
	if location == StandardInput {
		return []string{location}, nil
	}
	if s, err := readSnapshot(location); err != nil {
		return nil, err
	} else if s != nil {
		location = s.location
	}
	var paths []string
	for _, item := range splitList(location) {
		matches, err := Glob(item)
		if err != nil {
			return nil, err
		}
		before := len(paths)
		for _, path := range matches {
			if !hidden(filepath.Base(path)) || files.SchemeOf(path).IsWeb {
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

func appendFiles(found []string, path string) ([]string, error) {
	if path == StandardInput || files.SchemeOf(path).IsWeb {
		return append(found, path), nil
	}
	info, err := files.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return append(found, path), nil
	}
	store := files.Store(path)
	if store != nil {
		below, err := store.ListTree(path, hidden)
		return append(found, below...), err
	}
	entries, err := files.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		found, err = appendFiles(found, files.Join(path, entry.Name()))
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func hidden(name string) bool {
	return name != "" && name != "." && name != ".." && (name[0] == '.' || name[0] == '_')
}
