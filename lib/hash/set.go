package hash

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"pigpipe/lib/column"
	"pigpipe/lib/number"
)

const (
	maxShards = 64
	// minShardBytes keeps a small budget from being cut into shards that fill at once.
	minShardBytes = 1 << 20
)

// Set is a set of keys in bounded memory, which workers share. Once it is full it takes
// no more keys, so a key that it has passed on as unknown is never reported as new.
type Set struct {
	shards []shard
	// room is the memory left. A batch that goes in order looks at it once, so such batches see the set fill between two rows.
	room atomic.Int64
}

type shard struct {
	sync.Mutex
	Table
	_ [64]byte // keeps two shards off one cache line
}

// NewSet returns a set for the given number of workers, which peaks at about the given memory.
func NewSet(workers, memory int) *Set {
	shards := 1 << (bits.Len(uint(max(min(4*workers, memory/minShardBytes, maxShards), 1))) - 1)
	s := &Set{shards: make([]shard, shards)}
	s.room.Store(int64(min(memory/2, MaxBytes))) // the slots may double just before the set is full
	return s
}

// Hashed is a batch of keys that is ready for a set. Making it takes no lock.
type Hashed struct {
	keys   []string
	probes []probe            // shard by shard
	starts [maxShards + 1]int // of each shard's probes
	loose  []probe
}

// Hash readies keys for Add. The result lasts until the worker's next call.
func (s *Set) Hash(ctx *column.Context, keys []string) *Hashed {
	h := column.Local(ctx, s, func() *Hashed { return &Hashed{} })
	if len(keys) > len(h.probes) {
		h.probes, h.loose = make([]probe, 2*len(keys)), make([]probe, 2*len(keys))
	}
	// The low bits choose the shard, as the high ones choose the slot.
	mask := uint32(len(s.shards) - 1)
	var next [maxShards]int
	loose := prepare(keys, h.loose)
	for i := range loose {
		next[loose[i].hash&mask%maxShards]++
	}
	for i := range s.shards {
		h.starts[i+1] = h.starts[i] + next[i]
		next[i] = h.starts[i]
	}
	for i := range loose {
		at := &next[loose[i].hash&mask%maxShards]
		h.probes[*at] = loose[i]
		*at++
	}
	h.keys = keys
	return h
}

// Add adds the keys. It returns, in ascending order, the rows whose keys were new,
// and those whose keys it has not seen but has no room for.
func (s *Set) Add(ctx *column.Context, h *Hashed) (fresh, unknown []int32) {
	isFresh, isUnknown := ctx.Bools(len(h.keys)), ctx.Bools(len(h.keys))
	// Shards that another worker holds are put off, since there is other work to do meanwhile.
	waiting, grown := uint64(1)<<len(s.shards)-1, 0
	for patient := false; waiting != 0; {
		before := waiting
		for left := waiting; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			shard := &s.shards[i]
			if patient {
				shard.Lock()
			} else if !shard.TryLock() {
				continue
			}
			grown += s.mark(h, i, s.room.Load() > 0, isFresh, isUnknown)
			shard.Unlock()
			waiting &^= 1 << i
			patient = false
		}
		patient = waiting == before
	}
	s.room.Add(int64(-grown))
	return column.RowsWhere(ctx, isFresh, true), column.RowsWhere(ctx, isUnknown, true)
}

// AddInOrder is Add for batches that must go in one after another. inTurn runs its argument when the batch is due.
// The turn covers only the first lock: a batch takes each shard before it lets go of the last, so the
// batches move through the shards in single file, and as many of them are at work as there are workers.
func (s *Set) AddInOrder(ctx *column.Context, h *Hashed, inTurn func(func() error) error) (fresh, unknown []int32, err error) {
	isFresh, isUnknown := ctx.Bools(len(h.keys)), ctx.Bools(len(h.keys))
	var hasRoom bool
	err = inTurn(func() error {
		s.shards[0].Lock()
		hasRoom = s.room.Load() > 0
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for i := range s.shards {
		s.room.Add(int64(-s.mark(h, i, hasRoom, isFresh, isUnknown)))
		if i+1 < len(s.shards) {
			s.shards[i+1].Lock()
		}
		s.shards[i].Unlock()
	}
	return column.RowsWhere(ctx, isFresh, true), column.RowsWhere(ctx, isUnknown, true), nil
}

// mark takes the keys that belong in one shard, which is locked, and returns by how many bytes it grew.
func (s *Set) mark(h *Hashed, shard int, hasRoom bool, isFresh, isUnknown []bool) int {
	probes := h.probes[h.starts[shard]:h.starts[shard+1]]
	if hasRoom {
		return s.shards[shard].markFresh(h.keys, probes, isFresh)
	}
	s.shards[shard].markUnknown(h.keys, probes, isUnknown)
	return 0
}

// markFresh adds keys, and returns by how many bytes the shard grew.
func (s *shard) markFresh(keys []string, probes []probe, marks []bool) int {
	var ids [chunkKeys]uint32
	before := s.Bytes()
	for chunk := range slices.Chunk(probes, chunkKeys) {
		next := uint32(s.count)
		s.insert(keys, chunk, ids[:])
		for i := range chunk {
			fresh := ids[i] == next
			marks[chunk[i].row] = fresh
			next += uint32(number.Bit(fresh))
		}
	}
	return s.Bytes() - before
}

func (s *shard) markUnknown(keys []string, probes []probe, marks []bool) {
	var places [chunkKeys]uint32
	for chunk := range slices.Chunk(probes, chunkKeys) {
		s.find(keys, chunk, places[:])
		for i := range chunk {
			marks[chunk[i].row] = places[i] == 0
		}
	}
}

// Free forgets every key, and releases the memory.
func (s *Set) Free() {
	for i := range s.shards {
		s.shards[i].Free()
	}
}
