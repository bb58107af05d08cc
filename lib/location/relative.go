package location

import (
	"path/filepath"
	"strings"

	"pigpipe/lib/files"
)

const globCharacters = `\*?[]{},`

// Literal returns the location that names just the given path.
func Literal(path string) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		if strings.IndexByte(globCharacters, c) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(c)
	}
	return escaped.String()
}

// Under returns a location with each of its items taken against the folder dir, as by Resolve.
func Under(dir, location string) string {
	if dir == "" || location == StandardInput {
		return location
	}
	items := splitList(location)
	for i, item := range items {
		items[i] = Resolve(Literal(dir), item)
	}
	return strings.Join(items, ",")
}

// Resolve returns the file that a path means in the folder dir. If that is in HDFS, so is every path with no scheme.
func Resolve(dir, path string) string {
	root, _ := files.Split(dir)
	switch local := Local(path); {
	case files.IsRemote(path):
		return path
	case root != "" && local != path:
		return absolute(local)
	case filepath.IsAbs(local):
		return root + local
	case dir == "":
		return local
	default:
		return strings.TrimSuffix(dir, "/") + "/" + local
	}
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
func Same(a, b string) bool {
	return files.MayShareSystem(a, b) && absolute(Local(a)) == absolute(Local(b))
}

// absolute leaves out which HDFS a remote path is in, since one may have several names.
func absolute(path string) string {
	if root, rest := files.Split(path); root != "" {
		return "hdfs:" + filepath.Clean(rest)
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return filepath.Clean(path)
}
