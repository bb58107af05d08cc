package files

import (
	"path/filepath"
	"strings"
)

// The properties that name the file system of a cluster's paths that have no scheme.
const (
	DefaultSystemProperty    = "fs.defaultFS"
	OldDefaultSystemProperty = "fs.default.name"
)

// SameSystem reports whether two URLs name one file system, as far as their spelling tells.
func SameSystem(a, b string) bool {
	if HasScheme(a) && SchemeOf(a) == SchemeOf(b) {
		return strings.EqualFold(Host(a), Host(b))
	}
	return a == b || strings.HasPrefix(a, "file:") && strings.HasPrefix(b, "file:")
}

// Split cuts a path into its file system, such as hdfs://name:8020, and the rest. A local path has no first part.
func Split(path string) (root, rest string) {
	if !HasScheme(path) {
		return "", path
	}
	scheme, rest, _ := strings.Cut(path, ":")
	rest, named := strings.CutPrefix(rest, "//")
	host := ""
	if named {
		host, rest, _ = strings.Cut(rest, "/")
		rest = "/" + rest
	}
	return scheme + "://" + host, rest
}

// Host returns the server in a path, such as a name node. It is empty for the default one.
func Host(path string) string {
	root, _ := Split(path)
	_, host, _ := strings.Cut(root, "://")
	return host
}

// MayShareSystem reports whether two paths may be on one file system. The default server may be any.
func MayShareSystem(a, b string) bool {
	return SchemeOf(a) == SchemeOf(b) && (Host(a) == Host(b) || Host(a) == "" || Host(b) == "")
}

// Join is filepath.Join that keeps the slashes after a scheme.
func Join(folder string, names ...string) string {
	root, rest := Split(folder)
	return rejoin(root, filepath.Join(rest, filepath.Join(names...)))
}

// rejoin undoes Split. A local path stays local, though its first folder is named like a scheme.
func rejoin(root, rest string) string {
	if root == "" && HasScheme(rest) {
		return "./" + rest
	}
	return root + rest
}

// WithoutQuery returns a path less what follows the file's name in a URL, so that it ends in its extension.
func WithoutQuery(path string) string {
	end := strings.IndexAny(path, "?#")
	if end < 0 || !SchemeOf(path).IsWeb {
		return path
	}
	return path[:end]
}

// Ext is filepath.Ext that looks past a URL's query.
func Ext(path string) string {
	_, rest := Split(WithoutQuery(path))
	return filepath.Ext(rest)
}

// Clean is filepath.Clean that keeps the slashes after a scheme, and leaves a web URL as it is.
func Clean(path string) string {
	if SchemeOf(path).IsWeb {
		return path
	}
	root, rest := Split(path)
	return rejoin(root, filepath.Clean(rest))
}

// Dir is filepath.Dir that stops at the root of the path's file system.
func Dir(path string) string {
	root, rest := Split(path)
	return rejoin(root, filepath.Dir(rest))
}

// Abs is filepath.Abs, for which a path with a scheme is absolute already.
func Abs(path string) (string, error) {
	if HasScheme(path) {
		return Clean(path), nil
	}
	return filepath.Abs(path)
}

// URL returns an absolute path as Hadoop writes it.
func URL(path string) string {
	if HasScheme(path) {
		return path
	}
	return "file:" + path
}
