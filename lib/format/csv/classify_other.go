//go:build !amd64

package csv

// Without the vector kernel, Split is the faster way.
func vectorized() bool { return false }

func classifyChunks([]chunk, []byte, string, byte) {}
