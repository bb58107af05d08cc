package main

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pigpipe/test/casefile"
)

// scriptsPerJVM bounds what Hadoop's local runner can leak.
const scriptsPerJVM = 150

// An oracle gets Apache Pig's answers from one long-lived JVM, and keeps them in a folder.
type oracle struct {
	serve string // the launcher that test/oracle/install wrote
	cache string
	root  string // holds the JVM's working folder and its output files

	jvm      *exec.Cmd
	requests io.WriteCloser
	statuses *bufio.Reader
	served   int
}

// An answer is what Apache Pig gave, with its messages if it failed.
type answer struct {
	Results casefile.Results
	Errors  string
}

func (o *oracle) ask(c *casefile.Case) (answer, error) {
	question, err := json.Marshal([]any{c.Files, c.Options["args"]})
	if err != nil {
		return answer{}, err
	}
	path := filepath.Join(o.cache, fmt.Sprintf("%x.json", sha256.Sum256(question)))
	var a answer
	if saved, err := os.ReadFile(path); err == nil && json.Unmarshal(saved, &a) == nil {
		return a, nil
	}
	if a, err = o.run(c); err != nil {
		return a, err
	}
	saved, err := json.Marshal(a)
	return a, errors.Join(err, os.WriteFile(path, saved, 0o644))
}

func (o *oracle) run(c *casefile.Case) (answer, error) {
	work := filepath.Join(o.root, "work")
	if err := errors.Join(empty(work), c.WriteFiles(work), o.ready(work)); err != nil {
		return answer{}, err
	}
	args := strings.Fields(cmp.Or(c.Options["args"], "script.pig"))
	if _, err := fmt.Fprintln(o.requests, strings.Join(args, "\t")); err != nil {
		return answer{}, err
	}
	status, err := o.statuses.ReadString('\n')
	if err != nil {
		return answer{}, fmt.Errorf("the JVM ended: %w", err)
	}
	if status == "stuck\n" {
		return answer{casefile.Results{"fails": ""}, "Apache Pig did not finish"}, o.stop()
	}
	if status != "0\n" {
		messages, err := os.ReadFile(filepath.Join(o.root, "stderr"))
		return answer{casefile.Results{"fails": ""}, string(messages)}, err
	}
	printed, err := os.ReadFile(filepath.Join(o.root, "stdout"))
	results := casefile.Results{"stdout": string(printed)}
	return answer{Results: results}, errors.Join(err, c.Collect(work, results))
}

// ready makes sure that a JVM is waiting in the folder work.
func (o *oracle) ready(work string) error {
	if o.served++; o.jvm != nil && o.served%scriptsPerJVM != 0 {
		return nil
	}
	if err := o.stop(); err != nil {
		return err
	}
	jvm := exec.Command("nice", o.serve)
	jvm.Dir, jvm.Stderr = work, os.Stderr
	requests, inErr := jvm.StdinPipe()
	statuses, outErr := jvm.StdoutPipe()
	if err := errors.Join(inErr, outErr, jvm.Start()); err != nil {
		return err
	}
	o.jvm, o.requests, o.statuses = jvm, requests, bufio.NewReader(statuses)
	return nil
}

func (o *oracle) stop() error {
	if o.jvm == nil {
		return nil
	}
	jvm := o.jvm
	o.jvm = nil
	return errors.Join(o.requests.Close(), jvm.Wait())
}

// empty makes dir an empty folder. It stays the same folder, as the JVM stands in it.
func empty(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}
