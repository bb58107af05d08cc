package arrow

import (
	"bufio"
	"errors"
	"io"

	"pigpipe/lib/io/codec/bounded"
)

const (
	fileMagic = "ARROW1"
	// continuation stands before the length of a message, except in streams from before 2019.
	continuation = -1
	version4     = 3
	version5     = 4
	blockSize    = 24
)

// The kinds of message.
const (
	schemaMessage = iota + 1
	dictionaryMessage
	batchMessage
)

type message struct {
	version, kind int
	header        table
	body          *body
}

// errEndMark is for the mark that ends a stream.
var errEndMark = errors.New("the Arrow stream ends too soon")

// readHeader reads a message up to its body, and returns the length of that. It returns io.EOF if there is nothing at all.
func readHeader(r io.Reader, limit int) (m *message, bodySize int64, err error) {
	var word [4]byte
	if _, err := io.ReadFull(r, word[:]); err == io.EOF {
		return nil, 0, err
	} else if err != nil {
		return nil, 0, bounded.Truncation(err)
	}
	if signed(word[:]) == continuation {
		if _, err := io.ReadFull(r, word[:]); err != nil {
			return nil, 0, bounded.Truncation(err)
		}
	}
	size := signed(word[:])
	switch {
	case size == 0:
		return nil, 0, errEndMark
	case size < 0 || size > int64(limit/4):
		return nil, 0, errors.New("it is not Arrow, or its metadata is damaged")
	}
	metadata, err := bounded.Read(nil, r, size, limit)
	if err != nil {
		return nil, 0, err
	}
	t := rootOf(metadata)
	m = &message{version: t.number(0, 2, 0), kind: t.number(1, 1, 0), header: t.child(2), body: &body{limit: limit}}
	bodySize = int64(t.number(3, 8, 0))
	if t.isDamaged || m.header.at == 0 || m.version < version4 || bodySize < 0 {
		return nil, 0, errMetadata
	}
	return m, bodySize, nil
}

// streamMessages returns the messages of a stream one by one, and then io.EOF. Another stream may follow its end.
func streamMessages(source io.Reader, limit int) func() (*message, error) {
	r, lastSize := bufio.NewReader(source), int64(0)
	return func() (*message, error) {
		m, size, err := readHeader(r, limit)
		for errors.Is(err, errEndMark) {
			m, size, err = readHeader(r, limit)
		}
		if err != nil {
			return nil, err
		}
		// A size is believed as far as earlier bodies make it likely.
		m.body.data, err = bounded.Read(make([]byte, 0, min(size, 2*lastSize)), r, size, limit)
		lastSize = size
		return m, err
	}
}

// fileMessages returns a file's schema, and its messages with the dictionaries first, wherever they are.
func fileMessages(file *io.SectionReader, limit int) (schema table, next func() (*message, error), err error) {
	var tail [4 + len(fileMagic)]byte
	end := file.Size() - int64(len(tail))
	if _, err := file.ReadAt(tail[:], max(end, 0)); err != nil || string(tail[4:]) != fileMagic {
		if err == nil {
			err = io.EOF
		}
		return schema, nil, bounded.Truncation(err)
	}
	size := signed(tail[:4])
	if size < 0 || size > end {
		return schema, nil, errMetadata
	}
	footer, err := bounded.Read(nil, io.NewSectionReader(file, end-size, size), size, limit/4)
	if err != nil {
		return schema, nil, err
	}
	t := rootOf(footer)
	blocks := append(append([]byte(nil), t.vector(2, blockSize)...), t.vector(3, blockSize)...)
	return t.child(1), func() (*message, error) {
		if len(blocks) == 0 {
			return nil, io.EOF
		}
		block := blocks[:blockSize]
		blocks = blocks[blockSize:]
		return readBlock(file, signed(block[:8]), signed(block[8:12]), limit)
	}, t.err()
}

func readBlock(file *io.SectionReader, offset, headerSize int64, limit int) (*message, error) {
	if offset < 0 || headerSize <= 0 || headerSize > file.Size()-offset {
		return nil, errMetadata
	}
	m, size, err := readHeader(bufio.NewReader(io.NewSectionReader(file, offset, headerSize)), limit)
	if err != nil {
		return nil, bounded.Truncation(err)
	}
	if size > file.Size()-offset-headerSize {
		return nil, errMetadata
	}
	m.body.file = io.NewSectionReader(file, offset+headerSize, size)
	return m, nil
}
