//go:build !cpuprofile

package command

// profileCPU does nothing in a usual build, which is spared the profiler's start-up.
func profileCPU() (stop func()) { return func() {} }
