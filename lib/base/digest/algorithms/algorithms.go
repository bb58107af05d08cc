// Package algorithms has the code of package digest's parts.
package algorithms

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"

	"pigpipe/lib/base/digest"
)

// Register fills the parts.
func Register() {
	digest.MD5.Register(func(dst, data []byte) []byte {
		sum := md5.Sum(data)
		return append(dst, sum[:]...)
	})
	digest.SHA1.Register(func(dst, data []byte) []byte {
		sum := sha1.Sum(data)
		return append(dst, sum[:]...)
	})
	digest.SHA256.Register(func(dst, data []byte) []byte {
		sum := sha256.Sum256(data)
		return append(dst, sum[:]...)
	})
}
