package pigjoin

import (
	"cmp"
	"encoding/binary"
	"strings"
	"sync/atomic"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/io/stream"
)

// tally adds up a count for each different line. Workers share its shards, and one that is full goes to a sorter.
type tally struct {
	pool       *stream.Pool
	locks      *hash.Shards
	shards     []tallyShard
	shardBytes int
	sorter     *spill.Sorter
	hasSpilled atomic.Bool
}

type tallyShard struct {
	lines  hash.Table
	counts []int64
}

// lineVisitor takes lines and their counts, none of which is 0. It may change the counts.
type lineVisitor func(w *stream.Worker, lines []string, counts []int64) error

func newTally(call *command.Call) *tally {
	workers := len(call.Pool.Workers)
	t := &tally{pool: call.Pool, locks: hash.NewShards(min(8*workers, call.Memory()>>22))}
	t.shards = make([]tallyShard, t.locks.Len())
	// A table needs more for a moment when it grows.
	t.shardBytes = min(call.Memory()/2/(len(t.shards)+2*min(workers, len(t.shards))), hash.MaxBytes/2)
	t.sorter = spill.NewSorter(spill.Options{Memory: call.Memory() / 4, Workers: workers, Dir: call.TmpDir, Group: spill.SizedLength})
	return t
}

func (t *tally) free() {
	for i := range t.shards {
		t.shards[i].free()
	}
	t.sorter.Close()
}

func (s *tallyShard) free() {
	s.lines.Free()
	memory.Free(s.counts)
	s.counts = nil
}

func (t *tally) add(w *stream.Worker, lines []string, count int64) (err error) {
	hashed := t.locks.Hash(w.Context, lines)
	t.locks.Visit(hashed, func(shard int) {
		s := &t.shards[shard]
		ids := aggregate.Groups(w.Context, len(hashed.Rows(w.Context, shard)))
		s.lines.InsertShard(hashed, shard, ids)
		s.counts = memory.Grow(s.counts, s.lines.Len())
		for _, id := range ids {
			s.counts[id] += count
		}
		if s.lines.Bytes()+8*len(s.counts) > t.shardBytes {
			t.hasSpilled.Store(true)
			err = cmp.Or(err, s.drain(w, t.spill))
		}
	})
	return err
}

// drain visits the shard's lines, and empties it.
func (s *tallyShard) drain(w *stream.Worker, visit lineVisitor) error {
	defer s.free()
	pending, id := pendingLines{w: w, visit: visit}, 0
	for line := range s.lines.Keys {
		pending.add(line, s.counts[id])
		id++
	}
	return pending.flush()
}

func (t *tally) spill(w *stream.Worker, lines []string, counts []int64) error {
	defer w.Release(w.Mark())
	keys, payloads := w.Strs(len(lines)), w.Strs(len(lines))
	for i, line := range lines {
		keys[i], payloads[i] = w.Keep(spill.AppendSized(w.Scratch(), line)), w.Keep(binary.AppendVarint(w.Scratch(), counts[i]))
	}
	return t.sorter.Add(w.ID, keys, payloads, 0)
}

// each visits every line whose count is not 0, in no useful order.
func (t *tally) each(visit lineVisitor) error {
	drainTo := visit
	if t.hasSpilled.Load() {
		drainTo = t.spill
	}
	err := t.pool.Each(len(t.shards), func(w *stream.Worker, shard int) error { return t.shards[shard].drain(w, drainTo) })
	if err != nil || !t.hasSpilled.Load() {
		return err
	}
	partitions, err := t.sorter.Finish()
	if err != nil {
		return err
	}
	return t.pool.Each(partitions, func(w *stream.Worker, partition int) error { return t.addUpPartition(w, partition, visit) })
}

func (t *tally) addUpPartition(w *stream.Worker, partition int, visit lineVisitor) error {
	pending, last, total := pendingLines{w: w, visit: visit}, "", int64(0)
	err := t.sorter.Read(w.ID, partition, func(b *spill.Batch) error {
		for i, sized := range b.Keys {
			line, _ := spill.CutSized(sized)
			if line != last {
				pending.add(last, total)
				last, total = line, 0
			}
			count, _ := binary.Varint([]byte(b.Payloads[i]))
			total += count
		}
		last = strings.Clone(last)
		return pending.flush()
	})
	pending.add(last, total)
	return cmp.Or(err, pending.flush())
}

// pendingLines gathers lines into batches. It keeps its first error, which flush returns.
type pendingLines struct {
	w      *stream.Worker
	visit  lineVisitor
	lines  []string
	counts []int64
	bytes  int
	err    error
}

func (p *pendingLines) add(line string, count int64) {
	if count == 0 {
		return
	}
	p.lines, p.counts, p.bytes = append(p.lines, line), append(p.counts, count), p.bytes+len(line)
	if len(p.lines) == batchRows || p.bytes > batchBytes {
		_ = p.flush() // the error stays in p.err
	}
}

func (p *pendingLines) flush() error {
	if len(p.lines) > 0 && p.err == nil {
		p.err = p.visit(p.w, p.lines, p.counts)
	}
	p.lines, p.counts, p.bytes = p.lines[:0], p.counts[:0], 0
	return p.err
}
