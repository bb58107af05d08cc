package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// decompressor fills dst exactly.
type decompressor struct {
	run func(dst, src []byte) error
	// mostGrowth is more than the greatest ratio that the codec can reach.
	mostGrowth int64
}

var errLength = errors.New("wrong length")

func decompressorOf(codec format.CompressionCodec) (decompressor, error) {
	switch codec {
	case format.Uncompressed:
		return decompressor{uncompressed, 1}, nil
	case format.Snappy:
		return decompressor{unsnappy, 32}, nil
	case format.Gzip:
		return decompressor{gunzip, 1100}, nil
	case format.Brotli:
		return decompressor{unbrotli, 1 << 24}, nil
	case format.Lz4:
		return decompressor{unlz4Framed, 256}, nil
	case format.Zstd:
		return decompressor{unzstd, 1 << 16}, nil
	case format.Lz4Raw:
		return decompressor{unlz4, 256}, nil
	case format.LZO:
		return decompressor{}, errors.New("it is compressed with LZO, which is not supported")
	}
	return decompressor{}, fmt.Errorf("it is compressed with the unknown codec %d", codec)
}

func checkLength(got, want int, err error) error {
	if err == nil && got != want {
		return errLength
	}
	return err
}

func uncompressed(dst, src []byte) error { return checkLength(copy(dst, src), len(dst), nil) }

func unsnappyPortable(dst, src []byte) error {
	n, err := s2.DecodedLen(src)
	err = checkLength(n, len(dst), err)
	if err == nil {
		_, err = s2.Decode(dst, src)
	}
	return err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func unzstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if err == nil && len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return checkLength(len(out), len(dst), err)
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func gunzip(dst, src []byte) error {
	r := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(r)
	if err := r.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return readAll(dst, r)
}

func unbrotli(dst, src []byte) error { return readAll(dst, brotli.NewReader(bytes.NewReader(src))) }

// readAll goes on to the end of the data, where its checksum is.
func readAll(dst []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	more, err := io.CopyN(io.Discard, r, 1)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return checkLength(int(more), 0, err)
}

func unlz4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	return checkLength(n, len(dst), err)
}

// unlz4Framed reads the three things that writers have meant by LZ4: Hadoop's blocks, one raw block, and LZ4's own frame.
func unlz4Framed(dst, src []byte) error {
	if unlz4Hadoop(dst, src) == nil || unlz4(dst, src) == nil {
		return nil
	}
	return readAll(dst, lz4.NewReader(bytes.NewReader(src)))
}

// unlz4Hadoop reads blocks that have their plain length, and then pieces that each have their stored length.
func unlz4Hadoop(dst, src []byte) error {
	for len(src) >= 4 {
		plain := int(binary.BigEndian.Uint32(src))
		src = src[4:]
		for plain > 0 {
			if plain > len(dst) || len(src) < 4 || int(binary.BigEndian.Uint32(src)) > len(src)-4 {
				return errLength
			}
			piece := src[4:][:binary.BigEndian.Uint32(src)]
			n, err := lz4.UncompressBlock(piece, dst[:plain])
			if err != nil {
				return err
			}
			src, dst, plain = src[4+len(piece):], dst[n:], plain-n
		}
	}
	return checkLength(len(src)+len(dst), 0, nil)
}
