package command

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"pigpipe/lib/base/process"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/stream"
)

// liveAfter is how long a pipe must stay open after a fault to count as live. A short run gets only the closing warning.
const liveAfter = 300 * time.Millisecond

// report writes a message under the name of the command, and the place of its statement.
func (c *Call) report(message string) { c.Report(c.prefix + message) }

// Note tells the user something about a result that is no fault. An empty message is left out.
func (c *Call) Note(message string) {
	if message != "" {
		c.progress.stop()
		c.report(message)
	}
}

// faultWatch keeps what is needed to warn while the workers are still at work.
type faultWatch struct {
	catchSignals sync.Once

	mu sync.Mutex
	// copies holds each worker's faults as of its last task.
	copies map[*stream.Worker]*column.Context
	tables []*stream.Table
	shown  map[column.Fault]bool
	due    bool
	closed bool
}

// watchInput has an input's own warning given after a signal too.
func (c *Call) watchInput(in *Input) {
	if in.Size >= 0 || in.Table == nil {
		return
	}
	c.watch.mu.Lock()
	defer c.watch.mu.Unlock()
	c.watch.tables = append(c.watch.tables, in.Table)
	time.AfterFunc(liveAfter, c.warnOnSignal) // not at once, as catching signals slows a short run
}

// noteFaults is called by a worker after each of its tasks.
func (c *Call) noteFaults(w *stream.Worker) {
	faults := w.CopyFaults()
	if faults == nil {
		return
	}
	c.warnOnSignal()
	watch := &c.watch
	watch.mu.Lock()
	defer watch.mu.Unlock()
	if watch.copies == nil {
		watch.copies, watch.shown = map[*stream.Worker]*column.Context{}, map[column.Fault]bool{}
	}
	watch.copies[w] = faults
	if !watch.due {
		watch.due = true
		time.AfterFunc(liveAfter, c.showFirstCases)
	}
}

func (w *faultWatch) faultsSoFar() []column.Warning {
	return column.Warnings(slices.Collect(maps.Values(w.copies))...)
}

// showFirstCases tells of each new kind of fault, if the input is live and the closing warning may never come.
func (c *Call) showFirstCases() {
	watch := &c.watch
	watch.mu.Lock()
	defer watch.mu.Unlock()
	watch.due = false
	if watch.closed || !stream.HasOpenPipe() || os.Getenv(TaskVariable) != "" {
		return
	}
	for _, warning := range watch.faultsSoFar() {
		if !watch.shown[warning.Fault] {
			watch.shown[warning.Fault] = true
			c.progress.stop()
			c.report(fmt.Sprintf("warning: a %s: %s; the count follows at the end", warning.One, warning.First))
		}
	}
}

func (c *Call) warnOnSignal() {
	c.watch.catchSignals.Do(func() {
		process.BeforeEndBySignal(func() {
			c.watch.mu.Lock()
			lines := c.warningLines(c.watch.faultsSoFar(), c.watch.tables)
			c.watch.mu.Unlock()
			c.progress.stop()
			c.closeWithWarnings(lines)
		})
	})
}

// closeWithWarnings gives the closing warnings, unless a signal has brought them already.
func (c *Call) closeWithWarnings(lines []string) {
	c.watch.mu.Lock()
	defer c.watch.mu.Unlock()
	if c.watch.closed {
		return
	}
	c.watch.closed = true
	for _, line := range lines {
		c.report("warning: " + line)
	}
}

// warnings may be called only while no worker is at work.
func (c *Call) warnings() []string {
	var tables []*stream.Table
	for _, in := range c.inputs {
		if in.Table != nil {
			tables = append(tables, in.Table)
		}
	}
	lines := c.warningLines(c.faults(), tables)
	if c.producer != nil && c.producer.call != nil && c.producer.call.Env != nil {
		lines = append(lines, c.producer.call.warnings()...)
	}
	return lines
}

func (c *Call) warningLines(faults []column.Warning, tables []*stream.Table) (lines []string) {
	for _, warning := range faults {
		lines = append(lines, warning.String())
	}
	for _, table := range tables {
		warning := table.Warning()
		if warning != "" {
			lines = append(lines, warning)
		}
	}
	return slices.Concat(lines, c.Env.Warnings(), c.udfWarnings)
}
