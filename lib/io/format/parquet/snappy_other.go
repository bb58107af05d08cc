//go:build !amd64 || purego

package parquet

import "github.com/klauspost/compress/s2"

func unsnappy(dst, src []byte) error {
	n, err := s2.DecodedLen(src)
	err = checkLength(n, len(dst), err)
	if err == nil {
		_, err = s2.Decode(dst, src)
	}
	return err
}
