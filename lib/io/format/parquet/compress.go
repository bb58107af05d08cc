package parquet

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// compressor packs a page. It may use the room of dst, which is empty.
type compressor struct {
	id  format.CompressionCodec
	run func(dst, src []byte) ([]byte, error)
}

// compressorOf takes one of the table of formats' ParquetCodecs.
func compressorOf(name string) compressor {
	switch name {
	case "gzip":
		return compressor{format.Gzip, byStream(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })}
	case "brotli":
		return compressor{format.Brotli, byStream(func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) })}
	case "zstd":
		return compressor{format.Zstd, packZstd}
	case "lz4_raw":
		return compressor{format.Lz4Raw, packLZ4}
	case "uncompressed":
		return compressor{format.Uncompressed, func(dst, src []byte) ([]byte, error) { return append(dst, src...), nil }}
	}
	return compressor{format.Snappy, func(dst, src []byte) ([]byte, error) { return s2.EncodeSnappy(dst[:cap(dst)], src), nil }}
}

func byStream(newWriter func(io.Writer) io.WriteCloser) func(dst, src []byte) ([]byte, error) {
	return func(dst, src []byte) ([]byte, error) {
		packed := bytes.NewBuffer(dst)
		w := newWriter(packed)
		_, err := w.Write(src)
		err = errors.Join(err, w.Close())
		return packed.Bytes(), err
	}
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil) })

func packZstd(dst, src []byte) ([]byte, error) {
	encoder, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(src, dst), nil
}

func packLZ4(dst, src []byte) ([]byte, error) {
	most := lz4.CompressBlockBound(len(src))
	dst = slices.Grow(dst, most)[:most]
	n, err := lz4.CompressBlock(src, dst, nil)
	return dst[:n], err
}
