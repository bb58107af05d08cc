// Package casefile reads, runs and judges the recorded cases whose format test/README.md describes.
package casefile

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// Case is one script or pipeline with its input files and its recorded answer.
type Case struct {
	Options map[string]string
	Files   map[string]string
	Want    Results
	// TimeLimit is how long Run waits for an answer, if not a minute.
	TimeLimit time.Duration
}

// Results holds what a run produced: "stdout", each file written, and each STORE as "folder/".
// A failed run has the single key "fails".
type Results map[string]string

// Failed reports whether the run ended with an error.
func (r Results) Failed() bool {
	_, failed := r["fails"]
	return failed
}

// Read parses the case in a txtar file.
func Read(path string) (*Case, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	archive := txtar.Parse(text)
	c := &Case{Options: map[string]string{}, Files: map[string]string{}, Want: Results{}}
	for line := range strings.Lines(string(archive.Comment)) {
		if name, setting, ok := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); ok {
			c.Options[name] = setting
		}
	}
	for _, file := range archive.Files {
		name, escaped := strings.CutSuffix(file.Name, " (escaped)")
		body := string(file.Data)
		if escaped {
			body = unescape(strings.ReplaceAll(body, "\n", ""))
		}
		if result, ok := strings.CutPrefix(name, "want/"); ok {
			c.Want[result] = body
		} else {
			c.Files[name] = body
		}
	}
	if len(c.Want) == 0 {
		return nil, fmt.Errorf("%s has no recorded answer", path)
	}
	return c, nil
}

// unescape decodes backslash escapes to bytes, and leaves an unknown one as it is.
func unescape(text string) string {
	var out []byte
	for text != "" {
		decoded, rest := text[0], text[1:]
		if decoded == '\\' {
			if char, _, tail, err := strconv.UnquoteChar(text, 0); err == nil {
				decoded, rest = byte(char), tail
			}
		}
		out, text = append(out, decoded), rest
	}
	return string(out)
}

// LocalOnly are the conformance cases whose answers hold only for -x local, with the reason.
var LocalOnly = map[string]string{
	"load/record-delimiter":            "a cluster refuses textinputformat.record.delimiter",
	"load/record-delimiter-paragraphs": "a cluster refuses textinputformat.record.delimiter",
	"store/output-basename":            "it names the one part file, and three reducers write three",
}
