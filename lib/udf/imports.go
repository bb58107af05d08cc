package udf

import (
	"path/filepath"

	"pigpipe/lib/udf/python"
)

// Imports returns the user's own modules that a file of functions imports. Those of the working folder have relative paths.
func (l *Language) Imports(absolutePath string) []string {
	if l.Extension != ".py" {
		return nil
	}
	return python.LocalImports(absolutePath, filepath.Dir(absolutePath), ".")
}
