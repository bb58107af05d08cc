//go:build stress

package test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const mebibyte = 1 << 20

// usersEnvironment still has the home folder, and with it Go's caches.
var usersEnvironment = os.Environ()

// meter is a sandbox in which every command's peak memory is recorded.
type meter struct {
	*sandbox
	log string
}

func newMeter(t *testing.T) meter {
	m := meter{newSandbox(t), filepath.Join(t.TempDir(), "log")}
	standIns := t.TempDir()
	build := exec.Command("go", "build", "-o", standIns, "./peak")
	build.Env = usersEnvironment
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	// pig is a copy, because it puts its own folder first on the path of its stages. driverPeak measures it, as
	// the system would report the peak of its largest stage as its own.
	m.env = append(m.env, "STAND_INS="+standIns, "PEAK_BIN="+standIns+"/real", "PEAK_LOG="+m.log)
	m.output(`bin=$(dirname "$(command -v pig)"); cd "$STAND_INS"; mkdir real
		for path in "$bin"/pig*; do ln -s "$path" real; ln -s peak "${path##*/}"; done; rm pig; cp "$bin/pig" .`)
	m.env = append(m.env, "PATH="+standIns+":"+os.Getenv("PATH"))
	return m
}

// driverPeak returns the memory of pig and its bash while a job runs. A command in a script finds them among its ancestors.
func (m meter) driverPeak() int64 {
	m.write("ancestors", `pid=$$
		until [[ $(</proc/$pid/comm) == pig ]]; do child=$pid; pid=$(grep PPid /proc/$pid/status | cut -f 2); done
		sleep 1; grep -h VmRSS /proc/$child/status /proc/$pid/status`)
	var bash, pig int64
	if _, err := fmt.Sscanf(m.output("pig -e 'sh bash ancestors'"), "VmRSS: %d kB\nVmRSS: %d kB", &bash, &pig); err != nil {
		m.Fatal(err)
	}
	m.Logf("pig takes %d KiB, and its bash %d", pig, bash)
	return (bash + pig) << 10
}

// answer stands for an output of any size. It tells rows apart, and their order unless that is open.
type answer struct {
	rows      int
	sum       uint64
	row       uint32
	unordered bool
}

func (a *answer) Write(data []byte) (int, error) {
	table := crc32.MakeTable(crc32.Castagnoli)
	for line := range bytes.Lines(data) {
		if a.row = crc32.Update(a.row, table, line); line[len(line)-1] != '\n' {
			break
		}
		if !a.unordered {
			a.sum *= 0x9e3779b97f4a7c15
		}
		a.rows, a.sum, a.row = a.rows+1, a.sum+uint64(a.row), 0
	}
	return len(data), nil
}

// measure runs a line, and returns the greatest sum of the peaks of commands that ran at the same time.
func (m meter) measure(t *testing.T, line string, stdout io.Writer) (peak int64) {
	t.Helper()
	in := &sandbox{t, m.dir, m.env}
	in.output(`: >"$PEAK_LOG"`)
	if messages, status := in.run(line, stdout); status != 0 || messages != "" {
		t.Fatalf("%s: status %d\n%.1000s", line, status, messages)
	}
	log, err := os.ReadFile(m.log)
	if err != nil || len(log) == 0 {
		t.Fatal("nothing was measured", err)
	}
	type run struct{ start, end, peak int64 }
	var runs []run
	for entry := range strings.Lines(string(log)) {
		var r run
		if _, err := fmt.Sscan(entry, &r.start, &r.end, &r.peak); err != nil {
			t.Fatal(err)
		}
		runs = append(runs, r)
	}
	for _, latest := range runs {
		var sum int64
		for _, r := range runs {
			if r.start <= latest.start && latest.start < r.end {
				sum += r.peak
			}
		}
		peak = max(peak, sum)
	}
	return peak
}

// generate writes a file of n rows, which row appends one at a time.
func (m meter) generate(name string, n int, row func(dst []byte, i int) []byte) {
	file, err := os.Create(filepath.Join(m.dir, name))
	var rows []byte
	for i := 0; i < n && err == nil; i++ {
		if rows = row(rows, i); len(rows) > mebibyte || i == n-1 {
			_, err = file.Write(rows)
			rows = rows[:0]
		}
	}
	if err != nil || file.Close() != nil {
		m.Fatal("cannot write", name, err)
	}
}

func within(t *testing.T, what string, peak, bound int64) {
	t.Helper()
	report := t.Logf
	if peak > bound {
		report = t.Errorf
	}
	report("%s: %d MiB of %d", what, (peak+mebibyte-1)/mebibyte, bound/mebibyte)
}

func TestStressFiftyMegabyteRow(t *testing.T) {
	s := withRows(t)
	s.write("long", "a\tx\nb\t"+strings.Repeat("0123456789", 5e6)+"\nc\ty\n")
	s.env = append(s.env, "PIG_MEMORY=16M")
	s.expectRowsToSurvive("long")
	s.expect("pigforeach 'SIZE(UPPER($1))' long", "1\n50000000\n1")
	s.output("pigstore -s 'k, v' --format csv long | pigload --format csv | pigstore --format jsonl | pigload --format jsonl | pigstore --no-header | cmp - long")
}

func TestStressRowPastTheLimit(t *testing.T) {
	s := withRows(t)
	const endless = `{ printf "$start"; tr '\0' x </dev/zero || :; } 2>/dev/null | `
	s.output("{ cat one; head -c 270000000 /dev/zero | tr '\\0' x; echo; cat one; } >long; pigstore -o long.gz one; gzip -1 <long >>long.gz")
	for _, command := range []string{
		"pigfilter true", "pigfilter -H --threads 16 true", "pigsort '$0'", "pigjoin --by '$0' one", "pigstore -o out",
		"pigload --format lines", "pigload --format csv", "pigload --format jsonl --as a", "pigload --format logfmt --as a",
	} {
		s.expectFault(capMemory+command+" long", "256 MiB")
		s.expectFault(capMemory+"start=; "+endless+command+" -", "256 MiB")
	}
	for _, line := range []string{
		"pigfilter true long.gz", `start='a,b\n1,"'; ` + endless + "pigload --format csv",
		`pigstream "tr '\0' x </dev/zero 2>/dev/null" one`,
		script("a = LOAD 'long'; b = DISTINCT a; STORE b INTO 'out';"),
		"start='<a>'; " + endless + script("a = LOAD '-' USING XMLLoader('a'); STORE a INTO 'out';"),
		`{ printf '"'; yes || :; } 2>/dev/null | ` + script("a = LOAD '-' USING CSVExcelStorage(',', 'YES_MULTILINE'); STORE a INTO 'out';"),
	} {
		s.expectFault(capMemory+line, "256 MiB")
	}
	for _, start := range []string{`'"'`, `'a,b\n1,2\n1,"'`} {
		s.expectFault(capMemory+"{ printf "+start+"; yes || :; } 2>/dev/null | pigload --format csv", "never closed")
	}
}

func TestStressEndlessBacktracking(t *testing.T) {
	s := withRows(t)
	s.write("as", strings.Repeat(strings.Repeat("a", 100)+"!\n", 1000))
	s.expect(`pigfilter '$0 MATCHES "(a+)+b"' as`, "")
	s.expectFault(capMemory+`pigfilter '$0 MATCHES "(a+)+\1(?=b)"' as`, "backtrack")
}

func TestStressBranchesOnLargeStandardInput(t *testing.T) {
	s := withRows(t)
	s.env = append(s.env, "PIG_MEMORY=16M")
	s.expectBranchesToFinish(5_000_000)
}
