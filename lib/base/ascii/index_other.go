//go:build !amd64 || purego

package ascii

func indexByVectors(_, _ string) (at int, ok bool) { return 0, false }
