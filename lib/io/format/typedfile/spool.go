package typedfile

import (
	"bytes"
	"sync/atomic"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
)

// spool keeps the blocks that wait, for all the files of one writer: in memory up to an allowance, and then on disk.
type spool struct {
	allowance int64
	held      atomic.Int64
	file      *spill.File
}

// spooled is a block in the spool. data is nil if it is on disk.
type spooled struct {
	data       block
	offset     int64
	size, rows int
}

func (s *spool) add(b block) (stored *spooled, err error) {
	stored = &spooled{size: len(b), rows: b.rows()}
	if s.held.Add(int64(len(b))) <= s.allowance {
		stored.data = bytes.Clone(b)
		return stored, nil
	}
	s.held.Add(-int64(len(b)))
	stored.offset, err = s.file.Append(b)
	return stored, err
}

func (s *spool) read(ctx *column.Context, stored *spooled) (block, error) {
	if stored.data != nil {
		return stored.data, nil
	}
	data := ctx.Buffer(stored.size)
	_, err := s.file.ReadAt(data, stored.offset)
	return data, err
}

// queue is one file's rows that have not been cut into groups yet.
type queue struct {
	blocks []*spooled
	// skip is the number of the first block's rows that are gone.
	skip        int
	rows, bytes int
}

func (q *queue) push(b *spooled) {
	q.blocks = append(q.blocks, b)
	q.rows += b.rows
	q.bytes += b.size
}

// cut takes the next group off the queue, and returns the bytes of memory that leave the queue with it.
func (q *queue) cut(mostRows, mostBytes int) (group queue, freed int) {
	group.skip = q.skip
	for len(q.blocks) > 0 && group.rows < mostRows && group.bytes < mostBytes {
		b := q.blocks[0]
		n := min(b.rows-q.skip, mostRows-group.rows)
		group.blocks = append(group.blocks, b)
		group.rows += n
		group.bytes += b.size
		q.rows -= n
		q.skip += n
		if q.skip == b.rows {
			q.blocks, q.skip = q.blocks[1:], 0
			q.bytes -= b.size
			freed += len(b.data)
		}
	}
	return group, freed
}

// batch reads a group's rows.
func (q *queue) batch(ctx *column.Context, s *spool, width int) (*column.Batch, error) {
	pieces := make([]piece, len(q.blocks))
	start, left := q.skip, q.rows
	for i, stored := range q.blocks {
		b, err := s.read(ctx, stored)
		if err != nil {
			return nil, err
		}
		pieces[i] = piece{b, start, min(stored.rows, start+left)}
		start, left = 0, left-(pieces[i].end-start)
	}
	return batchOf(pieces, q.rows, width), nil
}
