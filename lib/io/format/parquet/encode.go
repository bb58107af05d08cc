package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/typedfile"
)

const (
	// A page ends with the row in which it reaches pageEntries, or pageBytes of text.
	pageEntries = 32 << 10
	pageBytes   = 1 << 20
	// A chunk has a dictionary if its values come dictionaryUses times each on average, and it stays under pageBytes.
	dictionaryUses = 4
	// longestBound is the length of the longest text that is kept whole in the statistics.
	longestBound = 64
)

// chunkEncoder appends column chunks to out.
type chunkEncoder struct {
	codec             compressor
	out, page, packed []byte
	meta              format.ColumnMetaData
}

var chunkEncoders = sync.Pool{New: func() any { return new(chunkEncoder) }}

// encode returns a DictionaryPageOffset of -1 for a chunk that has none.
func (e *chunkEncoder) encode(ctx *column.Context, t *columnType, v *typedfile.Vector, s shredded) format.ColumnMetaData {
	rows := ctx.Rows(len(s.rows))[:0]
	for _, row := range s.rows {
		if row >= 0 {
			rows = append(rows, row)
		}
	}
	e.meta = format.ColumnMetaData{
		Type: t.physical, PathInSchema: t.path, Codec: e.codec.id, NumValues: int64(len(s.rows)),
		Encoding: []format.Encoding{format.Plain, format.RLE}, DictionaryPageOffset: -1,
	}
	distinct, codes := dictionaryOf(ctx, t.physical, v, rows)
	encoding := format.Plain
	if codes != nil {
		encoding, e.meta.DictionaryPageOffset = format.RLEDictionary, int64(len(e.out))
		e.meta.Encoding = append(e.meta.Encoding, encoding)
		e.page = appendPlain(e.page[:0], t.physical, v, distinct)
		e.flush(ctx, writtenHeader{Type: format.DictionaryPage, Dictionary: thrift.New(dictionaryHeader{int32(len(distinct)), format.Plain})})
	}
	e.meta.Statistics = statisticsOf(t.physical, v, distinct)
	e.meta.Statistics.NullCount = int64(len(s.rows) - len(rows))
	e.meta.DataPageOffset = int64(len(e.out))
	for start, first := 0, 0; start < len(s.rows); {
		end, count := pageEnd(v, s, start, codes == nil)
		e.page = appendLevels(ctx, e.page[:0], s.reps[start:end], t.maxRep)
		e.page = appendLevels(ctx, e.page, s.defs[start:end], t.maxDef)
		if codes == nil {
			e.page = appendPlain(e.page, t.physical, v, rows[first:first+count])
		} else {
			width := max(bits.Len(uint(len(distinct)-1)), 1)
			e.page = appendRuns(append(e.page, byte(width)), codes[first:first+count], width)
		}
		e.flush(ctx, writtenHeader{Type: format.DataPage, V1: thrift.New(headerV1{int32(end - start), encoding, format.RLE, format.RLE})})
		start, first = end, first+count
	}
	return e.meta
}

// pageEnd also returns how many of the page's entries have values.
func pageEnd(v *typedfile.Vector, s shredded, start int, isPlain bool) (end, values int) {
	size := 0
	for end = start; end < len(s.rows) && (end-start < pageEntries && size < pageBytes || s.reps[end] > 0); end++ {
		if s.rows[end] < 0 {
			continue
		}
		values++
		if isPlain && v.Strs != nil {
			size += len(v.Strs[s.rows[end]])
		}
	}
	return end, values
}

// writtenHeader has no statistics. Those of package format would say that no page has a null.
type writtenHeader struct {
	Type        format.PageType               `thrift:"1,required"`
	PlainBytes  int32                         `thrift:"2,required"`
	StoredBytes int32                         `thrift:"3,required"`
	Checksum    int32                         `thrift:"4,required"`
	V1          thrift.Null[headerV1]         `thrift:"5,optional"`
	Dictionary  thrift.Null[dictionaryHeader] `thrift:"7,optional"`
}

// flush writes e.page.
func (e *chunkEncoder) flush(ctx *column.Context, header writtenHeader) {
	var err error
	e.packed, err = e.codec.run(e.packed[:0], e.page)
	if err != nil {
		ctx.Fail(err)
	}
	header.PlainBytes, header.StoredBytes, header.Checksum = int32(len(e.page)), int32(len(e.packed)), checksum(e.packed)
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		ctx.Fail(err)
	}
	e.out = append(append(e.out, encoded...), e.packed...)
	e.meta.TotalUncompressedSize += int64(len(encoded) + len(e.page))
	e.meta.TotalCompressedSize += int64(len(encoded) + len(e.packed))
}

func appendLevels(ctx *column.Context, dst []byte, levels []uint8, most uint8) []byte {
	if most == 0 {
		return dst
	}
	numbers := ctx.Rows(len(levels))
	for i, level := range levels {
		numbers[i] = int32(level)
	}
	start := len(dst)
	dst = appendRuns(append(dst, 0, 0, 0, 0), numbers, bits.Len8(most))
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// appendRuns packs all but the long runs of one number.
func appendRuns(dst []byte, numbers []int32, width int) []byte {
	const longRun = 32
	packed := 0
	for at := 0; at < len(numbers); {
		end := at + 1
		for end < len(numbers) && numbers[end] == numbers[at] {
			end++
		}
		if end-at < longRun {
			at += 8 // a packed run is whole groups of eight
			continue
		}
		dst = binary.AppendUvarint(appendPacked(dst, numbers[packed:at], width), uint64(end-at)<<1)
		dst = binary.LittleEndian.AppendUint32(dst, uint32(numbers[at]))[:len(dst)+(width+7)/8]
		at, packed = end, end
	}
	return appendPacked(dst, numbers[packed:], width)
}

func appendPacked(dst []byte, numbers []int32, width int) []byte {
	if len(numbers) == 0 {
		return dst
	}
	groups := (len(numbers) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	start := len(dst)
	dst = append(dst, make([]byte, groups*width+slack)...)
	bitpack.Pack(dst[start:], numbers, uint(width))
	return dst[:start+groups*width]
}

func appendPlain(dst []byte, physical format.Type, v *typedfile.Vector, rows []int32) []byte {
	little := binary.LittleEndian
	for i, row := range rows {
		switch physical {
		case format.Boolean:
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			dst[len(dst)-1] |= byte(v.Ints[row]) << (i % 8)
		case format.Int32:
			dst = little.AppendUint32(dst, uint32(v.Ints[row]))
		case format.Int64:
			dst = little.AppendUint64(dst, uint64(v.Ints[row]))
		case format.Float:
			dst = little.AppendUint32(dst, math.Float32bits(float32(v.Floats[row])))
		case format.Double:
			dst = little.AppendUint64(dst, math.Float64bits(v.Floats[row]))
		case format.ByteArray:
			dst = append(little.AppendUint32(dst, uint32(len(v.Strs[row]))), v.Strs[row]...)
		default:
			dst = append(dst, v.Strs[row]...)
		}
	}
	return dst
}

var hashSeed = maphash.MakeSeed()

// dictionaryOf returns a row for each distinct value, and each row's place among those.
// If a dictionary would not pay, it returns all the rows and no codes.
func dictionaryOf(ctx *column.Context, physical format.Type, v *typedfile.Vector, rows []int32) (distinct, codes []int32) {
	most := len(rows) / dictionaryUses
	if most == 0 || physical == format.Boolean {
		return rows, nil
	}
	words := v.Ints
	if v.Floats != nil {
		words = view[int64](v.Floats)
	}
	shift := bits.LeadingZeros64(uint64(most)) - 1
	slots := ctx.Rows(1 << (64 - shift)) // each has a code plus one
	clear(slots)
	distinct, codes = ctx.Rows(most)[:0], ctx.Rows(len(rows))
	size, mask := 0, uint64(len(slots)-1)
	for i, row := range rows {
		var at uint64
		if v.Strs != nil {
			at = maphash.String(hashSeed, v.Strs[row]) >> shift
			for slots[at] != 0 && v.Strs[distinct[slots[at]-1]] != v.Strs[row] {
				at = (at + 1) & mask
			}
		} else {
			const golden = 0x9e3779b97f4a7c15
			at = (uint64(words[row]) ^ uint64(words[row])>>32) * golden >> shift
			for slots[at] != 0 && words[distinct[slots[at]-1]] != words[row] {
				at = (at + 1) & mask
			}
		}
		if slots[at] == 0 {
			if v.Strs != nil {
				size += len(v.Strs[row])
			}
			if len(distinct) == most || size > pageBytes {
				return rows, nil
			}
			distinct = append(distinct, row)
			slots[at] = int32(len(distinct))
		}
		codes[i] = slots[at] - 1
	}
	return distinct, codes
}

// statisticsOf gives no bounds to floats with a NaN among them, since readers that sort it last would skip it.
func statisticsOf(physical format.Type, v *typedfile.Vector, rows []int32) (stats format.Statistics) {
	if len(rows) == 0 {
		return stats
	}
	switch physical {
	case format.Float, format.Double:
		least, most := extremesOf(v.Floats, rows)
		if math.IsNaN(least) {
			return stats
		}
		if least == 0 {
			least = math.Copysign(0, -1)
		}
		if most == 0 {
			most = 0 // and not -0
		}
		v, rows = &typedfile.Vector{Floats: []float64{least, most}}, []int32{0, 1}
	case format.ByteArray:
		least, most := extremesOf(v.Strs, rows)
		return textStatistics(least, most)
	case format.FixedLenByteArray:
		signed := func(a, b int32) int {
			x, y := []byte(v.Strs[a][:longDecimalBytes]), []byte(v.Strs[b][:longDecimalBytes])
			x[0], y[0] = x[0]^0x80, y[0]^0x80
			return bytes.Compare(x, y)
		}
		rows = []int32{slices.MinFunc(rows, signed), slices.MaxFunc(rows, signed)}
	default:
		least, most := extremesOf(v.Ints, rows)
		v, rows = &typedfile.Vector{Ints: []int64{least, most}}, []int32{0, 1}
	}
	stats.MinValue, stats.MaxValue = appendPlain(nil, physical, v, rows[:1]), appendPlain(nil, physical, v, rows[1:])
	return stats
}

func extremesOf[T int64 | float64 | string](all []T, rows []int32) (least, most T) {
	least, most = all[rows[0]], all[rows[0]]
	for _, row := range rows {
		least, most = min(least, all[row]), max(most, all[row])
	}
	return least, most
}

// textStatistics cuts long bounds, and keeps them UTF-8. The upper one then ends in a higher character.
func textStatistics(least, most string) (stats format.Statistics) {
	low, high := min(len(least), longestBound), min(len(most), longestBound)
	for low < len(least) && low > 0 && !utf8.RuneStart(least[low]) {
		low--
	}
	upper := []byte(most[:high])
	if high < len(most) {
		for len(upper) > 0 && upper[len(upper)-1] >= utf8.RuneSelf-1 {
			upper = upper[:len(upper)-1]
		}
		if len(upper) == 0 {
			return stats
		}
		upper[len(upper)-1]++
	}
	stats.MinValue, stats.MaxValue = []byte(least[:low]), upper
	stats.IsMinValueExact, stats.IsMaxValueExact = thrift.New(low == len(least)), thrift.New(high == len(most))
	return stats
}
