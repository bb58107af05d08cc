// Package digest is the place of the hash functions. They are a heavy part, as each brings Go's FIPS module with it.
package digest

import "pigpipe/lib/base/heavy"

// Func appends the digest of data to dst.
type Func func(dst, data []byte) []byte

// The parts that package algorithms fills.
var (
	MD5    = heavy.NewPart[Func]("MD5", "md5")
	SHA1   = heavy.NewPart[Func]("SHA1", "sha1")
	SHA256 = heavy.NewPart[Func]("SHA256", "sha256")
)
