package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/codec/bounded"
)

// codecs are those of the specification. lz4 is fastavro's own, and is only read.
var codecs = []string{"null", "deflate", "snappy", "zstandard", "bzip2", "xz"}

var errChecksum = errors.New("its compressed data is damaged")

// coder is one worker's state for the codecs.
type coder struct {
	inflater io.ReadCloser
	deflater *flate.Writer
	unzstd   bounded.Zstd
	zstd     *zstd.Encoder
	// plain holds a split's rows, or those of a block that is to be written, and packed that block.
	plain, packed []byte
}

type coderKey struct{}

func coderOf(ctx *column.Context) *coder {
	return column.Local(ctx, coderKey{}, func() *coder { return new(coder) })
}

// decompress appends a block's rows.
func (c *coder) decompress(dst, packed []byte, codec string, limit int) (_ []byte, err error) {
	var r io.Reader
	switch codec {
	case "null":
		return append(dst, packed...), nil
	case "snappy":
		return appendSnappy(dst, packed, limit)
	case "lz4":
		return appendLZ4(dst, packed, limit)
	case "zstandard":
		return c.unzstd.Append(dst, packed, limit)
	case "bzip2":
		r, err = bzip2.NewReader(bytes.NewReader(packed), nil)
	case "xz":
		r, err = xz.NewReader(bytes.NewReader(packed))
	default:
		if c.inflater == nil {
			c.inflater = flate.NewReader(nil)
		}
		r, err = c.inflater, c.inflater.(flate.Resetter).Reset(bytes.NewReader(packed), nil)
	}
	if err != nil {
		return dst, errChecksum
	}
	return bounded.ReadAll(dst, r, limit)
}

// Neither Snappy nor LZ4 shrinks data by more than mostRatio.
const mostRatio = 256

func appendSnappy(dst, packed []byte, limit int) ([]byte, error) {
	end := len(packed) - crc32.Size
	size, err := s2.DecodedLen(packed[:max(end, 0)])
	if err != nil || size > mostRatio*len(packed) {
		return dst, errChecksum
	}
	if len(dst)+size > limit {
		return dst, bounded.TooLarge("a decompressed block", limit)
	}
	dst = slices.Grow(dst, size)
	plain, err := s2.Decode(dst[len(dst):][:size], packed[:end])
	if err != nil || crc32.ChecksumIEEE(plain) != binary.BigEndian.Uint32(packed[end:]) {
		return dst, errChecksum
	}
	return dst[:len(dst)+size], nil
}

func appendLZ4(dst, packed []byte, limit int) ([]byte, error) {
	if len(packed) < 4 || int(binary.LittleEndian.Uint32(packed)) > mostRatio*len(packed) {
		return dst, errChecksum
	}
	size := int(binary.LittleEndian.Uint32(packed))
	if len(dst)+size > limit {
		return dst, bounded.TooLarge("a decompressed block", limit)
	}
	dst = slices.Grow(dst, size)
	n, err := lz4.UncompressBlock(packed[4:], dst[len(dst):][:size])
	if err != nil {
		return dst, errChecksum
	}
	return dst[:len(dst)+n], nil
}

// compress returns the block of some rows, which lasts until the next call.
func (c *coder) compress(plain []byte, codec string) (_ []byte, err error) {
	out := bytes.NewBuffer(c.packed[:0])
	var w io.WriteCloser
	switch codec {
	case "null":
		return plain, nil
	case "snappy":
		c.packed = binary.BigEndian.AppendUint32(s2.EncodeSnappy(c.packed[:cap(c.packed)], plain), crc32.ChecksumIEEE(plain))
		return c.packed, nil
	case "zstandard":
		if c.zstd == nil {
			c.zstd, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)) // the options are valid
		}
		c.packed = c.zstd.EncodeAll(plain, c.packed[:0])
		return c.packed, nil
	case "bzip2":
		w, err = bzip2.NewWriter(out, nil)
	case "xz":
		w, err = xz.WriterConfig{DictCap: 1 << 20}.NewWriter(out)
	case "deflate":
		if c.deflater == nil {
			c.deflater, _ = flate.NewWriter(nil, flate.BestSpeed) // the level is valid
		}
		c.deflater.Reset(out)
		w = c.deflater
	default:
		return nil, fmt.Errorf("there is no Avro codec %s", codec)
	}
	if err != nil {
		return nil, err
	}
	_, _ = w.Write(plain) // a buffer takes all
	err = w.Close()
	c.packed = out.Bytes()
	return c.packed, err
}
