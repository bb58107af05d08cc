// Command manual writes the files that come from the definitions of the commands and functions:
// the man pages, the shell completions, and the marked parts of docs/ and .goreleaser.yaml.
// It runs in the project's root, as `make generate`.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// generatedFolders hold nothing that is written by hand.
var generatedFolders = []string{"man", "completions"}

func main() {
	if err := write(); err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func write() error {
	files, err := generate(".")
	if err != nil {
		return err
	}
	for _, folder := range generatedFolders {
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
	}
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// generate returns the text of each file, by its path under root.
func generate(root string) (map[string]string, error) {
	files := map[string]string{}
	for _, part := range []struct{ path, name, text string }{
		{"docs/commands.md", "commands", commandTable()},
		{"docs/commands.md", "options", optionTable()},
		{"docs/functions.md", "functions", functionTables()},
		{".goreleaser.yaml", "builds", buildList()},
	} {
		text, err := textOf(files, root, part.path)
		if err != nil {
			return nil, err
		}
		if files[part.path], err = fill(text, part.name, part.text); err != nil {
			return nil, fmt.Errorf("%s: %w", part.path, err)
		}
	}
	for _, topic := range topics {
		text, err := textOf(files, root, topic.source)
		if err != nil {
			return nil, err
		}
		files["man/"+topic.name+".7"] = topic.page(text)
	}
	for _, c := range commands() {
		files["man/"+c.Name+".1"] = commandPage(c)
		files["completions/bash/"+c.Name] = bashCompletion(c)
		files["completions/zsh/_"+c.Name] = zshCompletion(c)
		files["completions/fish/"+c.Name+".fish"] = fishCompletion(c)
	}
	return files, nil
}

// textOf returns a file as it has been generated so far, or else as it is stored.
func textOf(files map[string]string, root, path string) (string, error) {
	if text, found := files[path]; found {
		return text, nil
	}
	stored, err := os.ReadFile(filepath.Join(root, path))
	return string(stored), err
}

// fill replaces the lines between the comments that start and end a generated part.
func fill(text, name, part string) (string, error) {
	start, end := strings.Index(text, "make generate writes the "+name), strings.Index(text, "end of the "+name)
	if start < 0 || end < start {
		return "", fmt.Errorf("the comments round the %s are missing", name)
	}
	start += strings.IndexByte(text[start:], '\n') + 1
	end = strings.LastIndexByte(text[:end], '\n') + 1
	return text[:start] + part + text[end:], nil
}
