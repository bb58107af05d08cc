package plan

import (
	"math"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
)

// This file has the guesses by which rules choose between plans that give the same answer.

// largeInput is the size in bytes from which sparing work on an input is worth a further process or spool.
const largeInput = 32 << 20

// bytesRead returns the size of the files that a node is made from, or false if one is a pipe, remote, or yet to be written.
func bytesRead(n *Node) (bytes int64, known bool) {
	for _, in := range Upstream(n) {
		l := in.Load()
		if l == nil {
			continue
		}
		if !files.SchemeOf(l.Location).ShellAccess {
			return 0, false
		}
		size, known := l.size(math.MaxInt64)
		if !known {
			return 0, false
		}
		bytes += size
	}
	return bytes, true
}

// usualCompression is how many times its size a compressed or binary file is taken to hold.
const usualCompression = 10

// size returns about how many bytes of text a LOAD's files hold, or false if it is a pipe, yet to be written, or larger than most.
func (l *Load) size(most int64) (bytes int64, known bool) {
	if l.ReadsOnce {
		return 0, false
	}
	paths, err := location.Files(l.Location)
	if err != nil {
		return 0, false
	}
	for _, path := range paths {
		info, err := files.Stat(path)
		if err != nil {
			return 0, false
		}
		size := info.Size()
		if codec.Named(path) != nil || l.loader != nil && l.loader.Opener() != nil || format.OfPath(path).IsBinary() {
			size *= usualCompression
		}
		if size > most-bytes {
			return 0, false
		}
		bytes += size
	}
	return bytes, true
}

// selectivity guesses the share of rows that meet a condition, from its form alone, as System R does.
func selectivity(x syntax.Expr) float64 {
	const equal, bounded = 0.2, 1.0 / 3
	switch x := x.(type) {
	case *syntax.Logical:
		sum, product := 0.0, 1.0
		for _, term := range x.Terms {
			share := selectivity(term)
			sum, product = sum+share, product*share
		}
		if x.Op == syntax.And {
			return product
		}
		return min(sum, 1)
	case *syntax.In:
		return min(equal*float64(len(x.List)), 0.5)
	case *syntax.Binary:
		_, constant := x.Y.(*syntax.Literal)
		switch {
		case !constant || x.Op == syntax.NotEqual:
		case x.Op == syntax.Equal || x.Op == syntax.Matches:
			return equal
		default:
			return bounded
		}
	}
	return 1
}
