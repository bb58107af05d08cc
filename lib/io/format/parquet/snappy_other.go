//go:build !amd64 || purego

package parquet

func unsnappy(dst, src []byte) error { return unsnappyPortable(dst, src) }
