package pigjoin

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
)

// sortedNearest is a nearestJoin whose right side does not fit in memory. It sorts both sides together by group and span,
// and sweeps over them with the spans that are open. A second sort puts the results in the order of the left side.
type sortedNearest struct {
	*nearestJoin
	bySpan, results *spill.Sorter
}

// firstLaterPosition is above the positions of the rows that an index hands over.
const firstLaterPosition = 1 << 32

// leftBits stands for the bits of a left row in a sort key, and puts it after the right rows that start at its point.
const leftBits = 0xff

func newSortedNearest(n *nearestJoin) *sortedNearest {
	options := spill.Options{Memory: n.call.Memory() * 2 / 5, Workers: len(n.call.Pool.Workers), Dir: n.call.TmpDir}
	results := spill.NewSorter(options)
	options.Group = func(sortKey string) int { return len(sortKey) - spanKeyBytes }
	return &sortedNearest{n, spill.NewSorter(options), results}
}

func (s *sortedNearest) close() {
	s.bySpan.Close()
	s.results.Close()
}

// spanKeyBytes is the length of what follows the group in a sort key: the start and the bits.
const spanKeyBytes = 17

func (s *sortedNearest) add(w *stream.Worker, side int, p placed, packed []string, position uint64) error {
	keys := w.Strs(len(packed))
	for row, own := range p.spans {
		equal := ""
		if p.keys != nil {
			equal = p.keys[row]
		}
		if side == 0 {
			own.bits = leftBits
		}
		sortKey := spill.AppendSized(append(w.Scratch(), byte(own.family)), equal)
		sortKey = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(sortKey, own.start.high), own.start.low)
		keys[row] = w.Keep(append(sortKey, own.bits))
	}
	return s.bySpan.Add(w.ID, keys, packed, position)
}

func cutSpan(sortKey string) (group string, own span) {
	group, rest := sortKey[:len(sortKey)-spanKeyBytes], []byte(sortKey[len(sortKey)-spanKeyBytes:])
	return group, span{point{binary.BigEndian.Uint64(rest), binary.BigEndian.Uint64(rest[8:])}, rest[16], family(group[0])}
}

func (s *sortedNearest) finish() error {
	left, pool := s.sides[0], s.call.Pool
	err := left.each(func(w *stream.Worker, b *column.Batch) error {
		return s.add(w, 0, s.place(w.Context, 0, b), left.pack(w.Context, b), w.Positions(b.N))
	})
	if err != nil {
		return err
	}
	partitions, err := s.bySpan.Finish()
	if err == nil {
		err = pool.Each(partitions, s.sweepPartition)
	}
	if err != nil {
		return err
	}
	s.bySpan.Close()
	partitions, err = s.results.Finish()
	if err != nil {
		return err
	}
	return pool.Each(partitions, func(w *stream.Worker, partition int) error {
		w.KeepTurn = true // a partition has several batches
		return s.results.Read(w.ID, partition, func(b *spill.Batch) error { return s.emit(s.emitter(w), b) })
	})
}

// The first byte of a result's payload says what it is.
const (
	pairResult = iota
	leftResult
	rightResult
)

func (s *sortedNearest) emit(e *emitter, b *spill.Batch) error {
	for _, payload := range b.Payloads {
		e.row[0], e.row[1] = spill.CutSized(payload[1:])
		switch payload[0] {
		case pairResult:
			s.emitMatch(e, e.row[1])
		case leftResult:
			e.addUnmatched(0)
		default:
			e.addUnmatched(1)
		}
	}
	return e.flush()
}

// sweep goes through the sorted rows of one partition.
type sweep struct {
	*sortedNearest
	w     *stream.Worker
	group string
	// open has the spans that hold the present point, the narrowest last. Those past its length are spare.
	open []openSpan
	// sortKey and payload are buffers for one record.
	sortKey, payload []byte
	err              error
}

type openSpan struct {
	span
	// rows has the position and the packed row of each right row.
	rows      *spill.Spool
	isMatched bool
}

func (s *sortedNearest) sweepPartition(w *stream.Worker, partition int) error {
	sw := &sweep{sortedNearest: s, w: w}
	err := s.bySpan.Read(w.ID, partition, func(b *spill.Batch) error {
		for i := 0; i < len(b.Keys) && sw.err == nil; i++ {
			sw.take(b.Keys[i], b.Payloads[i], b.Positions[i])
		}
		return sw.err
	})
	sw.closeWhile(func(*openSpan) bool { return true })
	return cmp.Or(err, sw.err)
}

func (s *sweep) take(sortKey, packed string, position uint64) {
	group, own := cutSpan(sortKey)
	isLeft, isNewGroup := own.bits == leftBits, group != s.group
	if isNewGroup {
		s.group = strings.Clone(group)
	}
	s.closeWhile(func(o *openSpan) bool { return isNewGroup || !o.holds(own.start) || !isLeft && !s.keepsTies })
	switch {
	case !isLeft && own.family == unreadable:
		s.addUnmatchedRight(position, packed)
	case !isLeft:
		s.openRow(own, packed, position)
	case len(s.open) > 0:
		narrowest := &s.open[len(s.open)-1]
		narrowest.isMatched = true
		s.eachRow(narrowest, func(rightPosition uint64, right string) bool {
			s.addResult(pairResult, position, rightPosition, packed, right)
			return s.pairs
		})
	case s.sides[0].keepUnmatched:
		s.addResult(leftResult, position, 0, packed, "")
	}
}

func (s *sweep) openRow(own span, packed string, position uint64) {
	// There are at most 129 nested spans, and few of them have many rows.
	const spoolBytes = 32 << 10
	if len(s.open) == 0 || s.open[len(s.open)-1].span != own {
		s.open = slices.Grow(s.open, 1)[:len(s.open)+1]
		o := &s.open[len(s.open)-1]
		if o.rows == nil {
			o.rows = spill.NewSpool(s.call.TmpDir, spoolBytes)
		}
		o.span, o.isMatched = own, false
	}
	s.payload = append(key.AppendUint(s.payload[:0], position), packed...)
	s.err = cmp.Or(s.err, s.open[len(s.open)-1].rows.AddAll([]string{value.View(s.payload)}))
}

func (s *sweep) closeWhile(hasEnded func(*openSpan) bool) {
	for len(s.open) > 0 && hasEnded(&s.open[len(s.open)-1]) {
		o := &s.open[len(s.open)-1]
		if !o.isMatched && s.sides[1].keepUnmatched {
			s.eachRow(o, func(position uint64, packed string) bool { s.addUnmatchedRight(position, packed); return true })
		}
		o.rows.Reset()
		s.open = s.open[:len(s.open)-1]
	}
}

func (s *sweep) eachRow(o *openSpan, yield func(position uint64, packed string) bool) {
	mark := s.w.Mark()
	for block, more := 0, true; block < o.rows.Blocks() && more && s.err == nil; block++ {
		var rows []string
		rows, s.err = o.rows.Read(s.w.Context, block)
		for i := 0; i < len(rows) && more; i++ {
			more = yield(key.Uint(rows[i]))
		}
		if o.rows.OnDisk(block) {
			s.w.Release(mark)
		}
	}
}

// addUnmatchedRight puts the row after all left rows.
func (s *sweep) addUnmatchedRight(position uint64, packed string) {
	if s.sides[1].keepUnmatched {
		s.addResult(rightResult, math.MaxUint64, position, "", packed)
	}
}

func (s *sweep) addResult(kind byte, leftPosition, rightPosition uint64, left, right string) {
	s.sortKey = key.AppendUint(s.sortKey[:0], leftPosition)
	s.payload = append(spill.AppendSized(append(s.payload[:0], kind), left), right...)
	s.err = cmp.Or(s.err, s.results.Add(s.w.ID, []string{value.View(s.sortKey)}, []string{value.View(s.payload)}, rightPosition))
}
