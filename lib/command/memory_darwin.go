package command

import "golang.org/x/sys/unix"

// availableMemory returns the machine's memory.
func availableMemory() uint64 {
	size, _ := unix.SysctlUint64("hw.memsize") // every macOS has it
	return size
}
