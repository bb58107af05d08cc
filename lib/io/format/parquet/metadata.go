package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These structs are the parts of package format's that we read. They decode faster, and tell an absent count from zero.

type footer struct {
	Schema       thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	RowGroups    thrift.Slice[groupMeta]            `thrift:"4,required"`
	CreatedBy    string                             `thrift:"6,optional"`
	ColumnOrders thrift.Slice[format.ColumnOrder]   `thrift:"7,optional"`
}

type groupMeta struct {
	Columns thrift.Slice[chunkEntry] `thrift:"1,required"`
	Rows    int64                    `thrift:"3,required"`
}

type chunkEntry struct {
	FilePath   string                `thrift:"1,optional"`
	Meta       chunkMeta             `thrift:"3,optional"`
	Encryption thrift.Null[struct{}] `thrift:"8,optional"`
}

type chunkMeta struct {
	Type             format.Type             `thrift:"1,required"`
	Codec            format.CompressionCodec `thrift:"4,required"`
	Entries          int64                   `thrift:"5,required"`
	PlainBytes       int64                   `thrift:"6,required"`
	StoredBytes      int64                   `thrift:"7,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
	Statistics       statistics              `thrift:"12,optional"`
}

type statistics struct {
	LegacyMax  []byte             `thrift:"1,optional"`
	LegacyMin  []byte             `thrift:"2,optional"`
	Nulls      thrift.Null[int64] `thrift:"3,optional"`
	Max        []byte             `thrift:"5,optional"`
	Min        []byte             `thrift:"6,optional"`
	IsMaxExact thrift.Null[bool]  `thrift:"7,optional"`
	IsMinExact thrift.Null[bool]  `thrift:"8,optional"`
}

type pageHeader struct {
	Type        format.PageType    `thrift:"1,required"`
	PlainBytes  int32              `thrift:"2,required"`
	StoredBytes int32              `thrift:"3,required"`
	Checksum    thrift.Null[int32] `thrift:"4,optional"`
	V1          headerV1           `thrift:"5,optional"`
	Dictionary  dictionaryHeader   `thrift:"7,optional"`
	V2          headerV2           `thrift:"8,optional"`
}

type headerV1 struct {
	Entries     int32           `thrift:"1,required"`
	Encoding    format.Encoding `thrift:"2,required"`
	DefEncoding format.Encoding `thrift:"3,required"`
	RepEncoding format.Encoding `thrift:"4,required"`
}

type dictionaryHeader struct {
	Entries  int32           `thrift:"1,required"`
	Encoding format.Encoding `thrift:"2,required"`
}

type headerV2 struct {
	Entries      int32             `thrift:"1,required"`
	Encoding     format.Encoding   `thrift:"4,required"`
	DefBytes     int32             `thrift:"5,required"`
	RepBytes     int32             `thrift:"6,required"`
	IsCompressed thrift.Null[bool] `thrift:"7,optional"`
}

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerBytes is the footer's length and the magic.
	trailerBytes = 8
	// tailBytes is read at once from the end of a file, and holds most footers.
	tailBytes = 64 << 10
)

var errEncrypted = errors.New("it is encrypted, and Parquet's encryption is not supported")

func damaged(format string, args ...any) error {
	return fmt.Errorf("the Parquet data is damaged: "+format, args...)
}

// readFull is ReadAt for bytes that the file is known to have had.
func readFull(r io.ReaderAt, dst []byte, offset int64) error {
	n, err := r.ReadAt(dst, offset)
	if n == len(dst) {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return errors.New("it became shorter while it was read")
	}
	return err
}

// readFooter also returns where the footer starts.
func readFooter(r *io.SectionReader, limit int) (_ *footer, start int64, err error) {
	tail := make([]byte, min(r.Size(), tailBytes))
	if err := readFull(r, tail, r.Size()-int64(len(tail))); err != nil {
		return nil, 0, err
	}
	if len(tail) < len(magic)+trailerBytes || string(tail[len(tail)-len(magic):]) != magic {
		return nil, 0, whyNoFooter(r, tail)
	}
	size := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerBytes:]))
	start = r.Size() - trailerBytes - size
	if start < int64(len(magic)) {
		return nil, 0, damaged("its footer claims %d bytes, which the file does not have", size)
	}
	const decodedGrowth = 8
	if size*decodedGrowth > int64(limit) {
		return nil, 0, tooLarge("its footer", size*decodedGrowth, limit)
	}
	data := tail[max(len(tail)-trailerBytes-int(size), 0) : len(tail)-trailerBytes]
	if int64(len(data)) < size {
		data = make([]byte, size)
		if err := readFull(r, data, start); err != nil {
			return nil, 0, err
		}
	}
	f := new(footer)
	if _, err := newThriftReader().decode(data, f); err != nil {
		return nil, 0, damaged("its footer cannot be decoded")
	}
	return f, start, nil
}

func whyNoFooter(r *io.SectionReader, tail []byte) error {
	head := make([]byte, len(magic))
	_, _ = r.ReadAt(head, 0) // a shorter file is no Parquet
	switch {
	case string(head) == encryptedMagic:
		return errEncrypted
	case string(head) == magic:
		return errors.New("the Parquet file is truncated, or is still being written: it has no footer")
	case len(tail) == 0:
		return errors.New("it is empty, and so is not a Parquet file")
	}
	return errors.New("it is not a Parquet file")
}

func tooLarge(what string, size int64, limit int) error {
	return ownError{fmt.Errorf("%s would take %d MiB of memory, and the limit is %d MiB; if the file is sound, raise --memory", what, size>>20, limit>>20)}
}

// thriftReader limits how deeply data may nest, since the library recurses into the fields that it skips.
type thriftReader struct {
	thrift.BytesReader
	decoder *thrift.Decoder
	// open has, for each level, how many structs have yet to end there.
	open []int32
}

var errTooDeep = errors.New("the metadata nests too deeply")

func newThriftReader() *thriftReader {
	r := &thriftReader{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(nil)}
	r.decoder = thrift.NewDecoder(r)
	return r
}

// decode returns how many bytes it has used. Strings in the result point into data.
func (r *thriftReader) decode(data []byte, into any) (int, error) {
	r.ResetBytes(data)
	r.open = r.open[:0]
	err := r.decoder.Decode(into)
	return r.BytesRead(), err
}

// Discard is how the library skips bytes. It looks for this method, which is not in its interface.
func (r *thriftReader) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}

func (r *thriftReader) enter(structs int32) error {
	const deepest = 32
	r.open = append(r.open, structs)
	if len(r.open) > deepest {
		return errTooDeep
	}
	return nil
}

func (r *thriftReader) ReadField() (thrift.Field, error) {
	field, err := r.BytesReader.ReadField()
	last := len(r.open) - 1
	switch {
	case err != nil:
	case field.Type == thrift.STRUCT:
		err = r.enter(1)
	case field.Type == thrift.MAP, field.Type == thrift.SET: // Parquet has neither
		err = errTooDeep
	case field.Type == thrift.STOP && last >= 0:
		r.open[last]--
		if r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, err
}

func (r *thriftReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
	case list.Type == thrift.STRUCT:
		err = r.enter(list.Size)
	case list.Type == thrift.LIST, list.Type == thrift.MAP, list.Type == thrift.SET:
		err = errTooDeep
	}
	return list, err
}
