package pigjoin

import (
	"encoding/binary"

	"pigpipe/lib/column"
	"pigpipe/lib/spill"
	"pigpipe/lib/value"
)

// spool is a list of packed rows that is read many times: blocks on disk, and then one block in memory.
type spool struct {
	dir    string
	memory int

	file   *spill.File
	stored []storedBlock
	held   []string
	arena  value.Arena
	used   int // of the arena, which outlasts clear
	rows   int
}

type storedBlock struct {
	offset     int64
	size, rows int
}

const (
	blockBytes = 256 << 10
	// rowOverhead is a string's header in a slice that doubles.
	rowOverhead = 40
)

func newSpool(dir string, memory int) *spool { return &spool{dir: dir, memory: memory} }

func (s *spool) add(row string) {
	s.held = append(s.held, s.arena.Clone(row))
	s.used += len(row) + rowOverhead
	s.rows++
}

func (s *spool) full() bool { return s.used > s.memory }

func (s *spool) addAll(rows []string) error {
	for _, row := range rows {
		s.add(row)
	}
	if s.full() {
		return s.spill()
	}
	return nil
}

// spill moves the rows in memory to disk. No string that read has given may still be in use.
func (s *spool) spill() error {
	var block []byte
	count := 0
	for i, row := range s.held {
		block = append(binary.AppendUvarint(block, uint64(len(row))), row...)
		if count++; len(block)+count*rowOverhead < blockBytes && i+1 < len(s.held) {
			continue
		}
		if s.file == nil {
			s.file = spill.NewFile(s.dir)
		}
		offset, err := s.file.Append(block)
		if err != nil {
			return err
		}
		s.stored = append(s.stored, storedBlock{offset, len(block), count})
		block, count = block[:0], 0
	}
	s.held, s.used = s.held[:0], 0
	s.arena.Release(value.ArenaMark{})
	return nil
}

// clear empties the list. Rows that were read from memory stay valid until the next spill.
func (s *spool) clear() {
	if s.file != nil {
		s.file.Close()
	}
	s.file, s.stored, s.held, s.rows = nil, nil, s.held[:0], 0
}

func (s *spool) blocks() int { return len(s.stored) + 1 }

func (s *spool) onDisk(block int) bool { return block < len(s.stored) }

// read returns the rows of a block. Those of a block on disk live in ctx.
func (s *spool) read(ctx *column.Context, block int) ([]string, error) {
	if !s.onDisk(block) {
		return s.held, nil
	}
	stored := s.stored[block]
	data, rows := ctx.Buffer(stored.size), ctx.Strs(stored.rows)
	if _, err := s.file.ReadAt(data, stored.offset); err != nil {
		return nil, err
	}
	for i := range rows {
		length, n := binary.Uvarint(data)
		rows[i], data = value.View(data[n:n+int(length)]), data[n+int(length):]
	}
	return rows, nil
}
