package command

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// pace says when the garbage collector runs: once the heap has grown by percent, but never below leastGoal bytes.
// Most of a command's heap is buffers that it keeps, so early collections find nothing. And they are costly:
// while one lasts, each string that a column stores pays a write barrier.
type pace struct{ percent, leastGoal uint64 }

var (
	roomyPace = pace{100, 16 << 20}
	tightPace = pace{25, 10 << 20}
	// sharedPace is for the stages of a script, which have one allowance between them.
	sharedPace = pace{25, 4 << 20}
)

// start sets the pace, unless the user has set GOGC.
func (p pace) start() {
	if os.Getenv("GOGC") == "" {
		p.adjust(0)
	}
}

func (p pace) adjust(live uint64) {
	const goalAtHundredPercent = 4 << 20 // Go scales its own least goal by the percentage
	toLeastGoal := 100 * (p.leastGoal - min(live, p.leastGoal)) / max(live, 1)
	debug.SetGCPercent(int(max(p.percent, min(toLeastGoal, 100*p.leastGoal/goalAtHundredPercent))))
	// An object that nothing refers to marks the end of the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		p.adjust(sample[0].Value.Uint64())
	}, struct{}{})
}
