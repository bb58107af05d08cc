package test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers run from the top down. A package imports only from later layers, and within lib from its own.
var layers = []string{
	"cmd/*",
	"pigfilter pigsort piggroup pigjoin",
	"lib/command lib/expr lib/builtin lib/aggregate lib/python",
	"lib/stream lib/key lib/hash lib/spill lib/draft lib/format lib/format/binstorage lib/format/csv lib/format/jsonl lib/format/logs",
	"lib/column lib/value lib/syntax lib/schema",
	"lib/ascii lib/number lib/decimal lib/datetime lib/regex lib/xpath lib/scan lib/memory lib/process lib/files lib/location",
}

// heavy packages stand beside the operators: neither imports the other. That keeps the filters small,
// and lets the driver know an operator only as a command line.
const heavy = "lib/driver lib/grunt lib/preprocess lib/plan lib/shell lib/illustrate lib/fsshell " +
	"lib/format/load lib/format/store lib/hadoop lib/hdfs lib/shuffle"

func layerOf(folder string) int {
	if slices.Contains(strings.Fields(heavy), folder) {
		return 1
	}
	return slices.IndexFunc(layers, func(layer string) bool {
		return slices.ContainsFunc(strings.Fields(layer), func(pattern string) bool {
			matches, _ := path.Match(pattern, folder) // the patterns are well formed
			return matches
		})
	})
}

func eachGoFile(t *testing.T, visit func(name, text string)) {
	root := os.DirFS("..")
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && name[0] == '.':
			return fs.SkipDir
		case path.Ext(name) == ".go":
			text, err := fs.ReadFile(root, name)
			visit(name, string(text))
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsRunOneWay(t *testing.T) {
	eachGoFile(t, func(name, text string) {
		top, _, _ := strings.Cut(name, "/")
		if strings.HasSuffix(name, "_test.go") || slices.Contains([]string{"test", "tools", "bench"}, top) {
			return
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		own := layerOf(path.Dir(name))
		if own < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "pigpipe/")
			inLib := top == "lib" && strings.HasPrefix(imported, "lib/")
			if theirs := layerOf(imported); ours && (theirs < own || theirs == own && !inLib) {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	})
}

func TestFilesStayShort(t *testing.T) {
	eachGoFile(t, func(name, text string) {
		if lines := strings.Count(text, "\n"); lines > 500 {
			t.Errorf("%s has %d lines: give each of its jobs a file", name, lines)
		}
	})
}
