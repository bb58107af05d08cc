package location

import (
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/io/files"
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

// Under returns a location with each of its items taken against the folder dir, as by Resolve, and its URLs concealed.
func Under(dir, location string) string {
	location = conceal(location)
	if dir == "" || location == StandardInput {
		return location
	}
	items := splitList(location)
	for i, item := range items {
		items[i] = Resolve(Literal(dir), item)
	}
	return strings.Join(items, ",")
}

// Resolve returns the file that a path means in the folder dir. If that has a scheme, every path without one is on its file system.
func Resolve(dir, path string) string {
	root, _ := files.Split(dir)
	local := Local(path)
	switch {
	case files.HasScheme(path):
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

// Reach is what the absolute paths that a location may name start with, also those behind its symbolic links.
type Reach []string

// ReachOf returns the reach of a location, by its links as they are now.
func ReachOf(location string) (reach Reach) {
	if location == StandardInput {
		return nil
	}
	for _, item := range splitList(location) {
		reach = append(reach, fixedStart(item))
	}
	return append(reach, linkTargets(location)...)
}

// Includes reports whether making or replacing the folder path could change what the location names. It errs towards yes.
func (r Reach) Includes(path string) bool {
	return r.meets(strings.TrimSuffix(absolute(path), "/") + "/")
}

// Overlaps is Includes for a path that may be a glob.
func (r Reach) Overlaps(pattern string) bool { return r.meets(fixedStart(pattern)) }

// meets reports whether any path that starts with changed may be in the reach, or hold something that is.
func (r Reach) meets(changed string) bool {
	if changed == "/" {
		return len(r) > 0
	}
	// If the last name is a link, a command may replace the link or write to its target.
	folder, name := filepath.Split(strings.TrimSuffix(changed, "/"))
	resolved := strings.TrimSuffix(resolveLinks(filepath.Clean(folder)), "/") + "/" + changed[len(folder):]
	behind := resolveLinks(folder+name) + "/"
	return slices.ContainsFunc(r, func(start string) bool {
		return nested(start, changed) || nested(start, resolved) || nested(start, behind)
	})
}

func nested(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// fixedStart returns what the absolute path of all that a pattern names, and all below that, starts with.
func fixedStart(pattern string) string {
	fixed := strings.TrimSuffix(absolute(Local(pattern)), "/") + "/"
	i := strings.IndexAny(fixed, globCharacters)
	if i >= 0 {
		return fixed[:i]
	}
	return fixed
}

// Same reports whether two paths are spellings of one, links aside.
func Same(a, b string) bool {
	return files.MayShareSystem(a, b) && absolute(Local(a)) == absolute(Local(b))
}

// absolute leaves out the server of a path that has a scheme, since one may have several names.
func absolute(path string) string {
	root, rest := files.Split(path)
	if root != "" {
		return files.SchemeOf(path).Name + ":" + filepath.Clean(rest)
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return filepath.Clean(path)
}
