//go:build !linux

package memory

// DropCode does something only on Linux.
func DropCode() {}
