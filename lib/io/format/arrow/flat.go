package arrow

import (
	"encoding/binary"
	"errors"
)

var errMetadata = errors.New("the Arrow metadata is damaged")

// flatbuffer is some metadata. The library's reader trusts its offsets, and a file's can't be trusted.
type flatbuffer struct {
	data []byte
	// isDamaged is set by a read that is out of bounds, which gives zeros.
	isDamaged bool
}

func (b *flatbuffer) err() error {
	if b.isDamaged {
		return errMetadata
	}
	return nil
}

func (b *flatbuffer) bytes(at, size int) []byte {
	if at < 0 || size < 0 || at > len(b.data) || size > len(b.data)-at {
		b.isDamaged = true
		return nil
	}
	return b.data[at : at+size]
}

// signed reads a little-endian number of 1, 2, 4 or 8 bytes.
func signed(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(int8(b[0]))
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(b)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(b)))
	case 8:
		return int64(binary.LittleEndian.Uint64(b))
	}
	return 0
}

func (b *flatbuffer) int(at, size int) int { return int(signed(b.bytes(at, size))) }

// table is one of a flatbuffer's. At 0 it is absent, and has only defaults.
type table struct {
	*flatbuffer
	at int
}

func rootOf(data []byte) table {
	b := &flatbuffer{data: data}
	return table{b, b.int(0, 4)}
}

// slot returns where a field is, or 0.
func (t table) slot(i int) int {
	if t.at == 0 {
		return 0
	}
	vtable := t.at - t.int(t.at, 4)
	if 4+2*i >= t.int(vtable, 2) {
		return 0
	}
	offset := int(uint16(t.int(vtable+4+2*i, 2)))
	if offset == 0 {
		return 0
	}
	return t.at + offset
}

func (t table) number(i, size, otherwise int) int {
	at := t.slot(i)
	if at == 0 {
		return otherwise
	}
	return t.int(at, size)
}

func (t table) child(i int) table {
	at := t.slot(i)
	if at != 0 {
		at += t.int(at, 4)
	}
	return table{t.flatbuffer, at}
}

// vector returns the bytes of a list of numbers or structs, each of the given size.
func (t table) vector(i, size int) []byte {
	at := t.child(i).at
	if at == 0 {
		return nil
	}
	return t.bytes(at+4, t.int(at, 4)*size)
}

func (t table) text(i int) string { return string(t.vector(i, 1)) }

func (t table) children(i int) []table {
	tables := make([]table, len(t.vector(i, 4))/4)
	for j := range tables {
		at := t.child(i).at + 4 + 4*j
		tables[j] = table{t.flatbuffer, at + t.int(at, 4)}
	}
	return tables
}
