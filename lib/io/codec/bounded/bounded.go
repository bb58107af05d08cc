// Package bounded reads and decompresses the blocks of a binary format, whose stated sizes can't be trusted.
// Memory is taken only as data really comes, and never past a limit.
package bounded

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// ErrTruncated says that a file ends too soon.
var ErrTruncated = errors.New("the file is cut short")

// TooLarge is the error for a part of a file that would pass a limit of so many bytes.
func TooLarge(what string, limit int) error {
	return fmt.Errorf("%s needs more than %d MB of memory: the file is damaged, or --memory must be raised", what, limit>>20)
}

// Limit returns how large one block may be under a budget.
func Limit(budget int) int { return min(max(budget/2, 32<<20), 1<<31-1) }

const firstStep = 64 << 10

// Read appends exactly n bytes of r.
func Read(dst []byte, r io.Reader, n int64, limit int) ([]byte, error) {
	if n < 0 || n > int64(limit) {
		return dst, TooLarge("a block", limit)
	}
	for left := int(n); left > 0; {
		dst = slices.Grow(dst, min(left, max(3*len(dst), firstStep)))
		got, err := io.ReadFull(r, dst[len(dst):min(cap(dst), len(dst)+left)])
		dst, left = dst[:len(dst)+got], left-got
		if err != nil {
			return dst, Truncation(err)
		}
	}
	return dst, nil
}

// Truncation turns an end of file into ErrTruncated.
func Truncation(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrTruncated
	}
	return err
}

// ReadAll appends what a decompressor gives, as long as dst stays within the limit.
func ReadAll(dst []byte, r io.Reader, limit int) ([]byte, error) {
	for {
		if len(dst) == cap(dst) {
			dst = slices.Grow(dst, min(max(len(dst), firstStep), limit+1-len(dst)))
		}
		n, err := r.Read(dst[len(dst):cap(dst)])
		dst = dst[:len(dst)+n]
		switch {
		case len(dst) > limit:
			return dst[:0], TooLarge("a decompressed block", limit)
		case err == io.EOF:
			return dst, nil
		case err != nil:
			return dst, fmt.Errorf("its compressed data is damaged: %w", err)
		}
	}
}

// Zstd is one worker's decoder. The zero value is ready for use.
type Zstd struct{ decoder *zstd.Decoder }

// Append is ReadAll for zstd's frames.
func (z *Zstd) Append(dst, packed []byte, limit int) (_ []byte, err error) {
	if z.decoder == nil {
		z.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(max(limit, zstd.MinWindowSize))))
		if err != nil {
			return dst, err
		}
	}
	if err := z.decoder.Reset(bytes.NewReader(packed)); err != nil {
		return dst, err
	}
	return ReadAll(dst, z.decoder, limit)
}
