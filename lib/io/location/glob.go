package location

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pigpipe/lib/io/files"
)

// Glob returns the paths that one Hadoop pattern matches, sorted, hidden ones included.
// A pattern may hold ?, *, [a-c], [^a] or [!a], {a,b} and \c.
func Glob(pattern string) ([]string, error) {
	if files.SchemeOf(pattern).IsWeb {
		return []string{pattern}, nil
	}
	var paths []string
	for _, plain := range expandBraces(Local(pattern)) {
		if plain == "" {
			continue
		}
		glob := filepath.Glob
		if !files.SchemeOf(plain).ShellAccess {
			glob = globByListing
		}
		matches, err := glob(files.Clean(strings.ReplaceAll(plain, "[!", "[^")))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		paths = append(paths, matches...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// globByListing is filepath.Glob for any file system, except that it reports a failure to look.
func globByListing(pattern string) (paths []string, err error) {
	_, rest := files.Split(pattern)
	if !strings.ContainsAny(rest, `\*?[`) {
		_, err = files.Stat(pattern)
		if err == nil {
			return []string{pattern}, nil
		}
		return nil, unlessMissing(err)
	}
	folders, err := globByListing(files.Dir(pattern))
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		entries, err := listCandidates(folder, filepath.Base(pattern))
		if err := unlessMissing(err); err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if matches, err := filepath.Match(filepath.Base(pattern), entry.Name()); err != nil {
				return nil, err
			} else if matches {
				paths = append(paths, files.Join(folder, entry.Name()))
			}
		}
	}
	return paths, nil
}

// listCandidates lists a folder. An object store's may hold millions of names, so only those that start as the pattern does.
func listCandidates(folder, pattern string) ([]fs.DirEntry, error) {
	store := files.Store(folder)
	if store == nil {
		return files.ReadDir(folder)
	}
	return store.ListPrefix(folder, pattern[:strings.IndexAny(pattern+"*", `\*?[`)])
}

func unlessMissing(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return errors.Unwrap(err)
}

// expandBraces returns one pattern for each choice among the {a,b} groups.
func expandBraces(pattern string) []string {
	open, depth := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '{':
			depth++
			if depth == 1 {
				open = i
			}
		case '}':
			depth--
			if depth == 0 {
				var patterns []string
				for _, choice := range splitList(pattern[open+1 : i]) {
					patterns = append(patterns, expandBraces(pattern[:open]+choice+pattern[i+1:])...)
				}
				return patterns
			}
			depth = max(depth, 0)
		}
	}
	return []string{pattern}
}

// splitList cuts a list at the commas that no braces enclose. A web URL ends only at a comma that a scheme follows.
func splitList(list string) []string {
	var items []string
	start, depth := 0, 0
	inURL := func() bool { return files.SchemeOf(strings.TrimSpace(list[start:])).IsWeb }
	isURL := inURL()
	for i := 0; i < len(list); i++ {
		if isURL && (list[i] != ',' || !files.HasScheme(strings.TrimSpace(list[i+1:]))) {
			continue
		}
		switch list[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth = max(depth-1, 0)
		case ',':
			if depth == 0 {
				items, start = append(items, strings.TrimSpace(list[start:i])), i+1
				isURL = inURL()
			}
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}
