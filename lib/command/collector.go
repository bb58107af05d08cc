package command

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeapGoal is four times Go's own. With every core busy, a collection waits tens of milliseconds
// for its worker to be scheduled, and all that while each string that a column stores pays a write barrier.
const leastHeapGoal = 16 << 20

// collectRarely makes the collector wait for leastHeapGoal while the live heap is small, unless the user has set GOGC.
func collectRarely() {
	if os.Getenv("GOGC") == "" {
		paceCollector(0)
	}
}

func paceCollector(live uint64) {
	const usualLeastGoal = 4 << 20
	debug.SetGCPercent(int(max(100, min(100*leastHeapGoal/usualLeastGoal, 100*leastHeapGoal/2/max(live, 1)))))
	// An object that nothing refers to marks the end of the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		paceCollector(sample[0].Value.Uint64())
	}, struct{}{})
}
