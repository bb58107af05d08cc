package avro

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"pigpipe/lib/io/codec/bounded"
)

const (
	magic    = "Obj\x01"
	syncSize = 16
)

// header is the start of a container file.
type header struct {
	schema *node
	codec  string
	// sync follows every block.
	sync [syncSize]byte
}

func readLong(r *bufio.Reader) (int64, error) {
	n, err := binary.ReadVarint(r)
	return n, bounded.Truncation(err)
}

func readBytes(dst []byte, r *bufio.Reader, limit int) ([]byte, error) {
	size, err := readLong(r)
	if err != nil {
		return dst, err
	}
	return bounded.Read(dst, r, size, limit)
}

func readHeader(r *bufio.Reader, limit int) (h header, err error) {
	start, err := bounded.Read(nil, r, int64(len(magic)), limit)
	if err != nil && !errors.Is(err, bounded.ErrTruncated) {
		return h, err
	}
	if string(start) != magic {
		return h, errors.New("it is not an Avro container file")
	}
	metadata, err := readMetadata(r, limit)
	if err != nil {
		return h, err
	}
	if _, err := io.ReadFull(r, h.sync[:]); err != nil {
		return h, bounded.Truncation(err)
	}
	h.codec = cmp.Or(metadata["avro.codec"], "null")
	if !slices.Contains(codecs, h.codec) && h.codec != "lz4" {
		return h, fmt.Errorf("its Avro codec %.40q is not known", h.codec)
	}
	h.schema, err = parseSchema(metadata["avro.schema"])
	return h, err
}

// readMetadata keeps only the keys that matter.
func readMetadata(r *bufio.Reader, limit int) (map[string]string, error) {
	const jsonOverhead = 8
	metadata := map[string]string{}
	for {
		count, err := readLong(r)
		if count < 0 && err == nil {
			_, err = readLong(r)
		}
		if count == 0 || err != nil {
			return metadata, err
		}
		for range max(count, -count) {
			key, err := readBytes(nil, r, limit/jsonOverhead)
			if err != nil {
				return nil, err
			}
			content, err := readBytes(nil, r, limit/jsonOverhead)
			if err != nil {
				return nil, err
			}
			if string(key) == "avro.schema" || string(key) == "avro.codec" {
				metadata[string(key)] = string(content)
			}
		}
	}
}

// readBlock appends the next block, still compressed. It returns io.EOF after the last.
func (h *header) readBlock(dst []byte, r *bufio.Reader, limit int) (_ []byte, rows int64, err error) {
	if _, err := r.Peek(1); err != nil {
		return dst, 0, err
	}
	rows, err = readLong(r)
	if err == nil {
		dst, err = readBytes(dst, r, limit)
	}
	if err != nil {
		return dst, 0, err
	}
	sync, err := r.Peek(syncSize)
	if err != nil {
		return dst, 0, bounded.Truncation(err)
	}
	if [syncSize]byte(sync) != h.sync || rows < 0 || rows > int64(limit) {
		return dst, 0, errors.New("the Avro data is damaged: a block has a wrong count or does not end in the file's marker")
	}
	_, err = r.Discard(syncSize)
	return dst, rows, err
}

func newHeader(schema *node, codec string) *header {
	h := &header{schema: schema, codec: codec}
	for i := range h.sync {
		h.sync[i] = byte(rand.Uint32())
	}
	return h
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

func (h *header) bytes() []byte {
	dst := binary.AppendVarint([]byte(magic), 2)
	for _, text := range []string{"avro.schema", h.schema.String(), "avro.codec", h.codec} {
		dst = appendText(dst, text)
	}
	return append(append(dst, 0), h.sync[:]...)
}

// blockBytes is where a block ends. Readers hold a whole one.
const blockBytes = 128 << 10

// appendBlocks appends n rows, which appendRow encodes.
func (h *header) appendBlocks(dst []byte, c *coder, n int, appendRow func(dst []byte, row int) []byte) ([]byte, error) {
	for row := 0; row < n; {
		first := row
		for c.plain = c.plain[:0]; row < n && len(c.plain) < blockBytes; row++ {
			c.plain = appendRow(c.plain, row)
		}
		packed, err := c.compress(c.plain, h.codec)
		if err != nil {
			return dst, err
		}
		dst = binary.AppendVarint(binary.AppendVarint(dst, int64(row-first)), int64(len(packed)))
		dst = append(append(dst, packed...), h.sync[:]...)
	}
	return dst, nil
}
