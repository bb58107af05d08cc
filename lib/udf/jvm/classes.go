package jvm

import (
	"archive/zip"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
)

// listings has the names in each jar that has been read, by its version.
var listings sync.Map

type jarVersion struct {
	path           string
	size, modified int64
}

// holds reports whether a jar or a folder has a file.
func holds(place, name string) bool {
	info, err := os.Stat(place)
	if err != nil {
		return false
	}
	if info.IsDir() {
		return exists(place + "/" + name)
	}
	version := jarVersion{place, info.Size(), info.ModTime().UnixNano()}
	names, listed := listings.Load(version)
	if !listed {
		names, _ = listings.LoadOrStore(version, list(place))
	}
	return names.(map[string]bool)[name]
}

// list returns the names in a jar. A file that is no jar has none, as for the JVM.
func list(jar string) map[string]bool {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return nil
	}
	defer func() { _ = archive.Close() }() // it is only read
	names := make(map[string]bool, len(archive.File))
	for _, file := range archive.File {
		names[file.Name] = true
	}
	return names
}

// FindClass returns the full name of the class that a script means, or "". It starts no JVM.
// Where the name is also built in, only a class that the user has brought counts.
func FindClass(properties map[string]string, name string, isBuiltin bool) string {
	jars, _ := Jars(properties) // without a working directory, no class is found
	in := func(places []string, prefixes ...string) string {
		for _, prefix := range prefixes {
			file := strings.ReplaceAll(prefix+name, ".", "/") + ".class"
			if slices.ContainsFunc(places, func(place string) bool { return holds(place, file) }) {
				return prefix + name
			}
		}
		return ""
	}
	prefixes := []string{""}
	for imported := range strings.SplitSeq(properties["udf.import.list"], ":") {
		if imported != "" {
			prefixes = append(prefixes, strings.TrimSuffix(imported, ".")+".")
		}
	}
	class := in(jars, prefixes...)
	if class != "" || isBuiltin && len(prefixes) == 1 {
		return class
	}
	if !isBuiltin {
		prefixes = append(prefixes, "org.apache.pig.builtin.", "org.apache.pig.impl.builtin.")
	}
	classPath, _ := ClassPath() // without Pig's classes, none of them is found
	return in(slices.Concat(jars, classPath), prefixes...)
}

// ReadResource returns a file from the first of the registered jars that has it.
func ReadResource(properties map[string]string, name string) ([]byte, error) {
	jars, err := Jars(properties)
	if err != nil {
		return nil, err
	}
	name = strings.TrimPrefix(name, "/")
	for _, jar := range jars {
		archive, err := zip.OpenReader(jar)
		if err != nil {
			continue
		}
		content, err := fs.ReadFile(archive, name)
		_ = archive.Close() // it was only read
		if !os.IsNotExist(err) {
			return content, err
		}
	}
	return nil, fs.ErrNotExist
}
