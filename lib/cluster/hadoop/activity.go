package hadoop

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"pigpipe/lib/base/process"
)

// reportActivity tells Hadoop that a task which writes no record for long is still at work, but only while it is.
// bin is the folder of our commands.
func reportActivity(log io.Writer, bin string) {
	interval := 30 * time.Second
	timeout, _ := strconv.Atoi(os.Getenv("mapreduce_task_timeout")) // unset or 0 means no limit
	if timeout > 0 {
		interval = min(interval, time.Duration(timeout)*time.Millisecond/5)
	}
	var before map[int]usage
	for range time.Tick(interval) {
		now := measure(bin)
		if isActive(before, now, interval) {
			_, _ = fmt.Fprintln(log, "reporter:status:running")
		}
		before = now
	}
}

// usage is what a process has done since its start.
type usage struct {
	isOurs bool
	// ticks are hundredths of a second on a processor.
	ticks int64
	// wakings are those of its first thread.
	read, written, wakings int64
}

// isActive compares two measurements of a task's processes. With none, the task itself is reading or writing,
// which has time limits of its own, or the system has no /proc.
func isActive(before, now map[int]usage, interval time.Duration) bool {
	if len(now) == 0 || len(now) != len(before) {
		return true
	}
	// An idle runtime of Go or Java has timers too, and an idle client renews its leases.
	const idleShare, idleBytesPerSecond = 0.02, 4096
	for pid, u := range now {
		old, known := before[pid]
		computes := float64(u.ticks-old.ticks) > max(1, 100*idleShare*interval.Seconds())
		moves := float64(u.read+u.written-old.read-old.written) > idleBytesPerSecond*interval.Seconds()
		// A user's program may rightly spend its time waiting for one answer after another.
		stirs := !u.isOurs && (u.written != old.written || u.wakings != old.wakings)
		if !known || computes || moves || stirs {
			return true
		}
	}
	return false
}

func measure(bin string) map[int]usage {
	usages := map[int]usage{}
	for _, pid := range process.Descendants(os.Getpid()) {
		folder := filepath.Join("/proc", strconv.Itoa(pid))
		stat, err := os.ReadFile(filepath.Join(folder, "stat"))
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		const userTime, systemTime = 11, 12
		if err != nil || len(fields) <= systemTime {
			continue // it has ended
		}
		user, _ := strconv.ParseInt(fields[userTime], 10, 64)
		system, _ := strconv.ParseInt(fields[systemTime], 10, 64)
		program, _ := os.Readlink(filepath.Join(folder, "exe"))
		transfers, _ := os.ReadFile(filepath.Join(folder, "io")) // what can't be read counts as 0
		status, _ := os.ReadFile(filepath.Join(folder, "status"))
		usages[pid] = usage{
			isOurs: filepath.Dir(program) == bin, ticks: user + system,
			read: counter(transfers, "rchar:"), written: counter(transfers, "wchar:"), wakings: counter(status, "voluntary_ctxt_switches:"),
		}
	}
	return usages
}

func counter(text []byte, name string) (n int64) {
	for line := range strings.Lines(string(text)) {
		if number, found := strings.CutPrefix(line, name); found {
			n, _ = strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		}
	}
	return n
}
