package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"
)

// A timing is what one tool took for a workload, and what it wrote.
type timing struct {
	Tool      string
	Wall, CPU time.Duration
	Answer    answer
}

// An answer stands for a whole output.
type answer struct {
	Rows int
	Sum  uint64
}

// A runner times commands in the data folder.
type runner struct {
	dir     string
	repeats int
	known   map[string]timing // peers' timings by command, which are not taken again
}

const (
	farBehind    = 1.5 // a peer that takes this many times the best peer's time is not run again
	smallRepeats = 15  // times the usual number, for runs of a few milliseconds
)

var errNotInstalled = errors.New("not installed")

// measure runs every contender, checks that they agree, and gives their medians. Peers that are not installed are left out.
func (r *runner) measure(w workload, contenders []contender) (result, error) {
	res := result{workload: w}
	runs := map[string][]timing{}
	repeats := r.repeats
	if w.Small {
		repeats *= smallRepeats
	}
	// Tools take turns, so that a slow spell of the machine falls on all of them.
	for round := range repeats {
		for _, c := range contenders {
			if round > 0 && !r.worthRepeating(c, runs) {
				continue
			}
			t, err := r.take(w, c, round == 0)
			if errors.Is(err, errNotInstalled) && isPeer(c.tool) {
				continue
			}
			if err != nil {
				return res, fmt.Errorf("%s: %s: %w", w.Name, c.tool, err)
			}
			runs[c.tool] = append(runs[c.tool], t)
		}
	}
	for _, c := range contenders {
		if len(runs[c.tool]) == 0 {
			continue
		}
		t := median(runs[c.tool])
		res.timings = append(res.timings, t)
		if first := res.timings[0]; t.Answer != first.Answer {
			return res, fmt.Errorf("%s: the %d rows of %s are not the %d rows of %s", w.Name, t.Answer.Rows, t.Tool, first.Answer.Rows, first.Tool)
		}
		if isPeer(c.tool) {
			r.known[c.command] = t
		}
	}
	return res, nil
}

func (r *runner) worthRepeating(c contender, runs map[string][]timing) bool {
	if !isPeer(c.tool) {
		return c.tool != apachePig
	}
	if len(runs[c.tool]) == 0 {
		return false
	}
	for tool, other := range runs {
		if isPeer(tool) && fastest(runs[c.tool]).Wall.Seconds() > farBehind*fastest(other).Wall.Seconds() {
			return false
		}
	}
	return true
}

func fastest(runs []timing) timing {
	return slices.MinFunc(runs, func(a, b timing) int { return int(a.Wall - b.Wall) })
}

func median(runs []timing) timing {
	var walls, cpus []time.Duration
	for _, t := range runs {
		walls, cpus = append(walls, t.Wall), append(cpus, t.CPU)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	t := runs[0]
	t.Wall, t.CPU = walls[len(runs)/2], cpus[len(runs)/2]
	return t
}

// take runs a contender once.
func (r *runner) take(w workload, c contender, check bool) (timing, error) {
	if t, found := r.known[c.command]; found {
		return t, nil
	}
	t := timing{Tool: c.tool}
	output := filepath.Join(r.dir, outputDir)
	if err := errors.Join(os.RemoveAll(output), os.Mkdir(output, 0o755)); err != nil {
		return t, err
	}
	words := []string{"bash", "-o", "pipefail", "-c", c.command}
	if w.Small { // bash would take longer to start than the command
		var err error
		if words, err = shell.Fields(c.command, nil); err != nil {
			return t, err
		}
	}
	stdout, err := os.Create(filepath.Join(output, "part-stdout"))
	if err != nil {
		return t, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, stdout, &stderr
	start := time.Now()
	err = cmd.Run()
	t.Wall = time.Since(start)
	if err = errors.Join(err, stdout.Close()); err != nil {
		if errors.Is(err, exec.ErrNotFound) || cmd.ProcessState.ExitCode() == 127 || strings.Contains(stderr.String(), "No module named") {
			err = errNotInstalled
		}
		return t, fmt.Errorf("%w\n%s", err, &stderr)
	}
	t.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if check {
		t.Answer, err = readAnswer(output, w.Ordered)
	}
	return t, err
}

// readAnswer sums up the rows of the part files under a folder.
func readAnswer(folder string, ordered bool) (answer, error) {
	var a answer
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(entry.Name(), "part-") {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		lines := bufio.NewScanner(file)
		lines.Buffer(make([]byte, 1<<20), 1<<30)
		for lines.Scan() {
			a.add(lines.Bytes(), ordered)
		}
		return errors.Join(lines.Err(), file.Close())
	})
	return a, err
}

// add counts a row. Addition ignores the order of the rows; multiplying first makes it count.
func (a *answer) add(row []byte, ordered bool) {
	if ordered {
		a.Sum *= 1_000_003
	}
	sum := uint64(crc32.Checksum(row, castagnoli))
	a.Sum += sum * sum // a CRC alone is linear, and would miss fields swapped between rows
	a.Rows++
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)
