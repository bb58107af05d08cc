package python

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// importStatement matches an import wherever it is indented, since one inside a function has not run when a job is packed.
var importStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[:;])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n#;])*)`)
})

// LocalImports returns the modules and packages of these folders that a file imports, directly or through each other.
// It reads Python 2 and 3 alike, and runs nothing.
func LocalImports(path string, folders ...string) []string {
	var found []string
	for sources := []string{path}; len(sources) > 0; sources = sources[1:] {
		text, _ := os.ReadFile(sources[0]) // the worker reports a file that it needs and can't read
		for _, name := range importedNames(string(text)) {
			module := findModule(name, folders)
			if module != "" && !slices.Contains(found, module) {
				found = append(found, module)
				sources = append(sources, sourceFiles(module)...)
			}
		}
	}
	return found
}

// importedNames returns the dotted names that may be modules. In `from a import b`, a.b may be one.
func importedNames(source string) (names []string) {
	for _, match := range importStatement().FindAllStringSubmatch(source, -1) {
		parent := match[1]
		if strings.HasPrefix(parent, ".") {
			continue // inside a package, which goes whole
		}
		for item := range strings.SplitSeq(match[2], ",") {
			words := strings.Fields(strings.Trim(item, "()\\ \t\r\n"))
			if len(words) > 0 {
				names = append(names, strings.TrimPrefix(parent+"."+words[0], "."))
			}
		}
	}
	return names
}

// findModule returns the file or the outermost package that holds a dotted name, or "".
func findModule(name string, folders []string) string {
	for _, path := range folders {
		for part := range strings.SplitSeq(name, ".") {
			path = filepath.Join(path, part)
			if exists(filepath.Join(path, "__init__.py")) {
				return path
			}
			if exists(path + ".py") {
				return path + ".py"
			}
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sourceFiles(module string) (paths []string) {
	if filepath.Ext(module) == ".py" {
		return []string{module}
	}
	// The slash makes the walk follow a link to the package. The callback never fails.
	_ = filepath.WalkDir(module+"/", func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".py" {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
