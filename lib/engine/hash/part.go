package hash

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"pigpipe/lib/base/memory"
)

const (
	lineSlots = 8
	lineBytes = 64
	// cachedBytes is about how much of an index stays in the cache.
	cachedBytes = 512 << 10

	eachTag, tagTops = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
)

// line is a cache line of slots, which fill in order. A slot has 16 bits of its key's hash, and the 48 bits of its Entry.
// The even slots' tags are in the first word and the odd ones' in the second, so that one count of zeros finds the first.
type line struct {
	tags    [2]uint64
	entries [6 * lineSlots]byte
}

// tagOf is never 0, which marks a free slot.
func tagOf(hash uint32) uint64 { return uint64(hash&0xffff | 0x8000) }

// first returns the first slot with the given tag, or lineSlots.
func (l *line) first(tag uint64) int {
	even, odd := l.tags[0]^tag*eachTag, l.tags[1]^tag*eachTag
	return bits.TrailingZeros64((even-eachTag)&^even&tagTops>>8|(odd-eachTag)&^odd&tagTops) / 8
}

func (l *line) tag(slot int) uint64 { return l.tags[slot&1] >> (8 * (slot & 6)) & 0xffff }

func (l *line) full() bool { return int64(l.tags[1]) < 0 }

func (l *line) entry(slot int) Entry {
	return Entry(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(&l.entries), 6*slot-2))[:]) >> 16)
}

func (l *line) setEntry(slot int, e Entry) {
	binary.LittleEndian.PutUint32(l.entries[6*slot:], uint32(e))
	binary.LittleEndian.PutUint16(l.entries[6*slot+4:], uint16(e>>32))
}

// add takes the first free slot.
func (l *line) add(hash uint32, e Entry) {
	slot := bits.OnesCount64(l.tags[0]&tagTops>>1 | l.tags[1]&tagTops)
	l.tags[slot&1] |= tagOf(hash) << (8 * (slot & 6))
	l.setEntry(slot, e)
}

// part finds the entries of a range of hashes.
type part struct {
	buckets []line
	// partCount is the number of parts. Multiplying by it drops those bits of a hash that chose the part.
	partCount uint32
}

func (p *part) home(hash uint32) int {
	return int(uint64(hash*p.partCount) * uint64(len(p.buckets)) >> 32)
}

func (p *part) next(bucket int) int {
	if bucket+1 == len(p.buckets) {
		return 0
	}
	return bucket + 1
}

// guess returns the first entry with the hash's tag, which is nearly always the key's.
func (p *part) guess(hash uint32) Entry {
	_, e := p.look(hash)
	return e
}

// look is guess, and also gives the line where it stopped. If there is no entry, that has a free slot.
func (p *part) look(hash uint32) (*line, Entry) {
	for bucket := p.home(hash); ; bucket = p.next(bucket) {
		l := &p.buckets[bucket]
		if slot := l.first(tagOf(hash)); slot < lineSlots {
			return l, l.entry(slot)
		}
		if !l.full() {
			return l, NoEntry
		}
	}
}

// search returns the key's slot, counted through all lines, and its entry; or else the first free slot.
func (p *part) search(key string, hash uint32) (slot int, e Entry) {
	for bucket := p.home(hash); ; bucket = p.next(bucket) {
		l := &p.buckets[bucket]
		for slot := min(l.first(tagOf(hash)), l.first(0)); slot < lineSlots; slot++ {
			switch tag := l.tag(slot); {
			case tag == 0:
				return bucket*lineSlots + slot, NoEntry
			case tag == tagOf(hash) && l.entry(slot).Key() == key:
				return bucket*lineSlots + slot, l.entry(slot)
			}
		}
	}
}

// linesFor leaves three slots in ten free.
func linesFor(keys int) int { return keys*10/(7*lineSlots) + 1 }

// buildBytes is the most that building takes: for the lines, and if every key comes twice, for counting and listing.
func buildBytes(keys, keyBytes int) int {
	return linesFor(keys)*(lineBytes+4*lineSlots) + keys*(8+entryBytes(0, 3)/2) + keyBytes/2
}

// builder fills one part.
type builder struct {
	*part
	number int
	chunks []chunk
	pile   *memory.Pile

	// collisions are entries whose hash tag is already in the table. Their keys are compared in batches, so that the cache misses overlap.
	collisions []*entryRef
	loads      []Entry // for each collision: its entry, and the one that has its tag
	// repeats counts by slot the entries after the first. It is nil until a key repeats.
	repeats []uint32
}

const (
	maxCollisions = 128
	// isRepeat in an entryRef's offset says that its key has a slot already, whose number replaces the hash.
	isRepeat = 1
)

func (b *builder) refs(c *chunk) []entryRef {
	return c.refs[c.starts[b.number]:c.starts[b.number+1]]
}

func (b *builder) build(parts uint32) {
	keys := 0
	for i := range b.chunks {
		keys += len(b.refs(&b.chunks[i]))
	}
	room := b.pile.Take((linesFor(keys) + 1) * lineBytes)
	*b.part = part{unsafe.Slice((*line)(unsafe.Pointer(&room[-entryAt(room, 0)%lineBytes])), linesFor(keys)), parts}
	clear(b.buckets)
	for i := range b.chunks {
		c := &b.chunks[i]
		refs := b.refs(c)
		if len(b.buckets)*lineBytes > cachedBytes {
			for _, f := range refs {
				memory.Prefetch(unsafe.Pointer(&b.buckets[b.home(f.hash)]))
			}
		}
		for j, f := range refs {
			e := entryAt(c.entries, int(f.offset))
			l, held := b.look(f.hash)
			if held == NoEntry {
				l.add(f.hash, e)
				continue
			}
			b.collisions, b.loads = append(b.collisions, &refs[j]), append(b.loads, e, held)
			if len(b.collisions) == maxCollisions {
				b.resolveCollisions()
			}
		}
	}
	b.resolveCollisions()
	if b.repeats != nil {
		b.listRepeats()
	}
}

func (b *builder) resolveCollisions() {
	prefetchEntries(b.loads)
	for i, f := range b.collisions {
		e := b.loads[2*i]
		slot, held := b.search(e.Key(), f.hash)
		if held == NoEntry {
			b.buckets[slot/lineSlots].add(f.hash, e)
			continue
		}
		if b.repeats == nil {
			b.repeats = memory.TakeItems[uint32](b.pile, len(b.buckets)*lineSlots)
			clear(b.repeats)
		}
		b.repeats[slot]++
		*f = entryRef{uint32(slot), f.offset | isRepeat}
	}
	b.collisions, b.loads = b.collisions[:0], b.loads[:0]
}

// listRepeats gives each key that has several entries a list of them, which takes over its slot.
func (b *builder) listRepeats() {
	for i := range b.buckets {
		l := &b.buckets[i]
		for slot, repeats := range b.repeats[i*lineSlots:][:lineSlots] {
			if first := l.entry(slot); repeats > 0 {
				list := putEntry(b.pile.Take(entryBytes(first.keyLength(), 8*int(repeats+1))), first.Key(), isList, 0, 0)
				list.push(first)
				l.setEntry(slot, list)
			}
		}
	}
	for i := range b.chunks {
		c := &b.chunks[i]
		for _, f := range b.refs(c) {
			if f.offset&isRepeat != 0 {
				b.buckets[f.hash/lineSlots].entry(int(f.hash % lineSlots)).push(entryAt(c.entries, int(f.offset&^isRepeat)))
			}
		}
	}
}
