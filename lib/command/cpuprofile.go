//go:build cpuprofile

package command

import (
	"os"
	"runtime/pprof"
)

// profileCPU writes a profile of the run into the folder PIG_CPU_PROFILES. `make pgo` builds with it.
func profileCPU() (stop func()) {
	file, err := os.CreateTemp(os.Getenv("PIG_CPU_PROFILES"), "*.pprof")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		panic(err)
	}
	return pprof.StopCPUProfile
}
