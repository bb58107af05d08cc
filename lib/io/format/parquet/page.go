package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
)

// page is a data page or a dictionary page. Its header is read when a later page is looked for, and the rest only when
// one of its own values is. An entry is a value, a null, or an empty list.
type page struct {
	header pageHeader
	// offset is where the bytes after the header are, and stored has them if they were read along with it.
	offset int64
	stored []byte
	// The page has the chunk's entries from first up to end. In it start the rows from firstRow up to endRow.
	first, end       int64
	firstRow, endRow int64

	loading sync.Once
	err     error
	memory  holding
	values  values
	// ranks has, for each entry and for the end, how many values come before it. It is nil if none is null.
	ranks []int32
	// These are kept for a leaf of a nested field. rowStarts has the entries whose repetition level is 0.
	defs, reps []uint8
	rowStarts  []int32
}

var sparePages = sync.Pool{New: func() any { return new(page) }}

func (p *page) free() {
	p.memory.free()
	*p = page{memory: holding{buffers: p.memory.buffers}, values: values{runs: runs{list: p.values.runs.list}}}
	sparePages.Put(p)
}

// entries returns their number by the header.
func (h *pageHeader) entries() int {
	switch h.Type {
	case format.DataPage:
		return int(h.V1.Entries)
	case format.DataPageV2:
		return int(h.V2.Entries)
	case format.DictionaryPage:
		return int(h.Dictionary.Entries)
	}
	return 0
}

func checksum(stored []byte) int32 { return int32(crc32.ChecksumIEEE(stored)) }

// body returns a page's bytes, decompressed.
func (c *chunk) body(p *page) ([]byte, error) {
	h, stored := &p.header, p.stored
	if stored == nil {
		scratch := holding{account: p.memory.account}
		defer scratch.free()
		var err error
		stored, err = take[byte](&scratch, int(h.StoredBytes))
		if err == nil {
			err = readFull(c.file.data, stored, p.offset)
		}
		if err != nil {
			return nil, ownError{err}
		}
	}
	if h.Checksum.Valid && checksum(stored) != h.Checksum.V {
		return nil, errors.New("a page's checksum is wrong")
	}
	codec, levels := c.meta.Codec, 0
	if h.Type == format.DataPageV2 {
		levels = int(h.V2.RepBytes) + int(h.V2.DefBytes)
		if h.V2.IsCompressed.Valid && !h.V2.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	d, err := decompressorOf(codec)
	if err != nil {
		return nil, ownError{err}
	}
	size := int(h.PlainBytes)
	if codec == format.Uncompressed {
		size = len(stored)
	}
	if levels > min(len(stored), size) || int64(size) > int64(len(stored))*d.mostGrowth {
		return nil, fmt.Errorf("a page of %d bytes claims to hold %d", len(stored), max(size, levels))
	}
	body, err := take[byte](&p.memory, size)
	if err != nil {
		return nil, err
	}
	copy(body, stored[:levels])
	if size > levels && d.run(body[levels:], stored[levels:]) != nil {
		return nil, fmt.Errorf("a page is not valid %s", codec)
	}
	return body, nil
}

// load decodes a data page, unless that has been done.
func (c *chunk) load(p *page) error {
	p.loading.Do(func() {
		defer recoverDamage(&p.err)
		p.err = c.decodePage(p)
	})
	return p.err
}

func (c *chunk) decodePage(p *page) error {
	data, err := c.body(p)
	if err != nil {
		return err
	}
	h, l, n := &p.header, c.leaf, p.header.entries()
	encoding := h.V1.Encoding
	repetitions, definitions := levelCoding{h.V1.RepEncoding, -1}, levelCoding{h.V1.DefEncoding, -1}
	if h.Type == format.DataPageV2 {
		encoding = h.V2.Encoding
		repetitions, definitions = levelCoding{format.RLE, int(h.V2.RepBytes)}, levelCoding{format.RLE, int(h.V2.DefBytes)}
	}
	p.reps, data, err = p.readLevels(data, repetitions, l.maxRep, true)
	if err == nil {
		p.defs, data, err = p.readLevels(data, definitions, l.maxDef, l.isNested)
	}
	if err == nil {
		n, err = p.rank(l.maxDef)
	}
	if err == nil && p.reps != nil {
		err = p.findRowStarts()
	}
	if err == nil && n > 0 && isDictionary(encoding) {
		p.values.dictionary, err = c.loadDictionary()
	}
	if err != nil {
		return err
	}
	return p.values.index(&p.memory, l, encoding, data, n)
}

// levelCoding says how a page has one kind of levels. size is -1 if their length precedes them.
type levelCoding struct {
	encoding format.Encoding
	size     int
}

// readLevels returns nil if there are none, or if each is the most and they need not be kept.
func (p *page) readLevels(data []byte, coding levelCoding, most uint8, keep bool) (levels []uint8, rest []byte, err error) {
	n, width, size := p.header.entries(), bits.Len8(most), coding.size
	switch {
	case most == 0:
		return nil, data[max(size, 0):], nil
	case coding.encoding == format.BitPacked:
		size = (n*width + 7) / 8
	case size < 0 && len(data) >= 4:
		size, data = int(binary.LittleEndian.Uint32(data)), data[4:]
	}
	if size < 0 || size > len(data) {
		return nil, nil, errShort
	}
	r := &p.values.runs
	if coding.encoding != format.BitPacked {
		err = r.index(data[:size], uint(width), n)
		if err != nil || !keep && r.repeats(int32(most)) {
			return nil, data[size:], err
		}
	}
	levels, err = take[uint8](&p.memory, n)
	if err != nil {
		return nil, nil, err
	}
	var piece [1024]int32
	for at := 0; at < n; at += len(piece) {
		numbers := piece[:min(len(piece), n-at)]
		if coding.encoding == format.BitPacked {
			unpackFromHighBits(numbers, data[at*width/8:], width)
		} else {
			r.unpack(numbers, at)
		}
		for i, level := range numbers {
			if level > int32(most) {
				return nil, nil, errors.New("a level is deeper than the schema allows")
			}
			levels[at+i] = uint8(level)
		}
	}
	return levels, data[size:], nil
}

// unpackFromHighBits reads the deprecated BIT_PACKED.
func unpackFromHighBits(dst []int32, data []byte, width int) {
	clear(dst)
	for bit := range len(dst) * width {
		dst[bit/width] = dst[bit/width]<<1 | int32(data[bit/8]>>(7-bit%8)&1)
	}
}

// rank returns the number of values.
func (p *page) rank(maxDef uint8) (int, error) {
	if p.defs == nil {
		return p.header.entries(), nil
	}
	ranks, err := take[int32](&p.memory, len(p.defs)+1)
	if err != nil {
		return 0, err
	}
	n := 0
	for i, def := range p.defs {
		ranks[i] = int32(n)
		n += number.Bit(def == maxDef)
	}
	ranks[len(p.defs)] = int32(n)
	if n < len(p.defs) {
		p.ranks = ranks
	}
	return n, nil
}

func (p *page) findRowStarts() error {
	starts, err := take[int32](&p.memory, len(p.reps)+1)
	if err != nil {
		return err
	}
	n := 0
	for i, rep := range p.reps {
		starts[n] = int32(i)
		n += number.Bit(rep == 0)
	}
	p.rowStarts = starts[:n]
	return nil
}

// column returns some entries of a loaded page.
func (p *page) column(ctx *column.Context, l *leaf, s selection) *column.Column {
	if p.ranks == nil {
		return l.decode(ctx, &p.values, s)
	}
	n, ranks := s.count(), p.ranks[s.start:s.end+1]
	nulls, picks, found := ctx.Bools(n), ctx.Rows(n+1), 0
	for i, at := range column.OrAll(ctx, s.picks, n) {
		nulls[i], picks[found] = ranks[at] == ranks[at+1], ranks[at]-ranks[0]
		found += int(ranks[at+1] - ranks[at])
	}
	if found == 0 {
		return column.Repeat(ctx, l.kind, value.Value{}, n)
	}
	present := selection{start: int(ranks[0]), end: int(ranks[len(ranks)-1])}
	if s.picks != nil {
		present.picks = picks[:found]
	}
	dense := l.decode(ctx, &p.values, present)
	if found == n {
		return dense
	}
	out := ctx.New(dense.Kind, n)
	spread(out.Ints, dense.Ints, nulls)
	spread(out.Floats, dense.Floats, nulls)
	spread(out.Strs, dense.Strs, nulls)
	spread(out.Vals, dense.Vals, nulls)
	if out.Vals == nil {
		out.Nulls = nulls
	}
	return out
}

// spread puts the values in the rows that are not null.
func spread[T any](dst, src []T, nulls []bool) {
	var zero T
	next := 0
	for i := range dst {
		dst[i] = zero
		if !nulls[i] {
			dst[i] = src[next]
			next++
		}
	}
}
