package location

import (
	"path/filepath"
	"strings"
)

const globCharacters = `\*?[]{},`

// Under returns a location with each of its relative items taken against the folder dir.
func Under(dir, location string) string {
	if dir == "" || location == StandardInput {
		return location
	}
	var prefix strings.Builder
	for _, c := range []byte(strings.TrimSuffix(dir, "/") + "/") {
		if strings.IndexByte(globCharacters, c) >= 0 {
			prefix.WriteByte('\\')
		}
		prefix.WriteByte(c)
	}
	items := splitList(location)
	for i, item := range items {
		if !filepath.IsAbs(Local(item)) {
			items[i] = prefix.String() + Local(item)
		}
	}
	return strings.Join(items, ",")
}

// MayInclude reports whether making or replacing the folder path could change what a location names.
// It errs towards yes, and does not look at the file system.
func MayInclude(location, path string) bool {
	if location == StandardInput {
		return false
	}
	path = absolute(path) + "/"
	for _, item := range splitList(location) {
		fixed := strings.TrimSuffix(absolute(Local(item)), "/") + "/"
		if i := strings.IndexAny(fixed, globCharacters); i >= 0 {
			fixed = fixed[:i]
		}
		if strings.HasPrefix(path, fixed) || strings.HasPrefix(fixed, path) {
			return true
		}
	}
	return false
}

// Same reports whether two paths are spellings of one, links aside.
func Same(a, b string) bool { return absolute(Local(a)) == absolute(Local(b)) }

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return filepath.Clean(path)
}
