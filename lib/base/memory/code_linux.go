package memory

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// DropCode takes the program's own code out of its resident memory, for a process that only waits. What runs later is mapped again.
func DropCode() {
	maps, _ := os.ReadFile("/proc/self/maps") // without it, the code stays
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		var permissions string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &permissions); err == nil && permissions == "r-xp" {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED) // only advice
			return
		}
	}
}
