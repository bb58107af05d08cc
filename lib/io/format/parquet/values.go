package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/alp"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// values is those of a page that are not null, in a form from which any of them can be taken.
type values struct {
	// data has values of one width, as in PLAIN. Byte array i is from offsets[i]+gap up to offsets[i+1].
	data    []byte
	offsets []int32
	gap     int32
	// runs has booleans, or positions in dictionary.
	runs       runs
	dictionary *column.Column
}

// selection is the items from start up to end, or only start+picks[i] for each i, if picks is not nil.
type selection struct {
	start, end int
	picks      []int32
}

func (s selection) count() int { return column.Count(s.picks, s.end-s.start) }

// index prepares n values. The rarer encodings are turned into PLAIN.
func (v *values) index(h *holding, l *leaf, encoding format.Encoding, data []byte, n int) (err error) {
	isWhole, isBytes := l.physical == format.Int32 || l.physical == format.Int64, l.physical == format.ByteArray
	switch {
	case n == 0:
		return nil
	case isDictionary(encoding):
		if len(data) == 0 {
			return errShort
		}
		return v.runs.index(data[1:], uint(data[0]), n)
	case encoding == format.Plain && l.physical == format.Boolean:
		return v.runs.indexBits(data, n)
	case encoding == format.RLE && l.physical == format.Boolean:
		return v.runs.index(data[min(4, len(data)):], 1, n)
	case encoding == format.Plain && isBytes:
		return v.indexByteArrays(h, data, n)
	case encoding == format.Plain:
		v.data = data
	case encoding == format.DeltaBinaryPacked && isWhole:
		v.data, err = undeltaWholes(h, data, n, l.width)
	case encoding == format.DeltaLengthByteArray && storedKinds[l.physical] == schema.Bytearray:
		err = v.undeltaLengths(h, data, n)
	case encoding == format.DeltaByteArray && storedKinds[l.physical] == schema.Bytearray:
		err = v.undeltaPrefixes(h, data, n)
	case encoding == format.ByteStreamSplit && l.width > 0:
		v.data, err = joinStreams(h, data, l.width)
	case encoding == format.ALP && storedKinds[l.physical].IsFraction():
		v.data, err = unalp(h, data, n, l.width)
	default:
		return fmt.Errorf("a page of %s has the encoding %d, which is unknown or is not for that type", l.physical, encoding)
	}
	if err == nil && len(v.data) < n*l.width {
		return errShort
	}
	return err
}

func isDictionary(e format.Encoding) bool {
	return e == format.RLEDictionary || e == format.PlainDictionary //nolint:staticcheck // old files have it
}

func (v *values) indexByteArrays(h *holding, data []byte, n int) error {
	if n > len(data)/4 {
		return errShort
	}
	offsets, err := take[int32](h, n+1)
	if err != nil {
		return err
	}
	at := 0
	for i := range offsets[:n] {
		if at > len(data)-4 {
			return errShort
		}
		offsets[i] = int32(at)
		at += 4 + int(binary.LittleEndian.Uint32(data[at:at+4]))
	}
	if at > len(data) {
		return errShort
	}
	offsets[n] = int32(at)
	v.data, v.offsets, v.gap = data, offsets, 4
	return nil
}

// undelta decodes DELTA_BINARY_PACKED, and returns what follows it. The library's decoder allocates by the data's own count.
func undelta[T int32 | int64](h *holding, data []byte, n int) (numbers []T, rest []byte, err error) {
	isShort := false
	next := func() uint64 {
		number, size := binary.Uvarint(data)
		isShort, data = isShort || size <= 0, data[max(size, 0):]
		return number
	}
	signed := func() T {
		number := next()
		return T(number>>1 ^ -(number & 1))
	}
	blockSize, miniBlocks, count, last := next(), next(), next(), signed()
	if isShort || count != uint64(n) || miniBlocks == 0 || blockSize > math.MaxInt32 || miniBlocks > blockSize || blockSize/miniBlocks%8 != 0 {
		return nil, nil, errors.New("a page's deltas have a wrong header")
	}
	numbers, err = take[T](h, n)
	if err != nil {
		return nil, nil, err
	}
	numbers[0] = last
	size := int(blockSize / miniBlocks)
	for todo := numbers[1:]; len(todo) > 0; {
		least := signed()
		if isShort || int(miniBlocks) > len(data) {
			return nil, nil, errShort
		}
		widths := data[:miniBlocks]
		data = data[miniBlocks:]
		for i := 0; i < len(widths) && len(todo) > 0; i++ {
			part, width := todo[:min(size, len(todo))], int(widths[i])
			if width > 64 || (len(part)*width+7)/8 > len(data) {
				return nil, nil, errShort
			}
			unpackDeltas(part, data, width)
			for j, delta := range part {
				last += least + delta
				part[j] = last
			}
			todo, data = todo[len(part):], data[min(size*width/8, len(data)):]
		}
	}
	return numbers, data, nil
}

// unpackDeltas also takes more bits than the type has, as DuckDB writes for the deltas of INT32.
func unpackDeltas[T int32 | int64](dst []T, data []byte, width int) {
	switch {
	case width == 0:
		clear(dst)
	case width <= 8*int(unsafe.Sizeof(dst[0])):
		unpackBits(dst, data, uint(width))
	default:
		var wide [64]int64
		for at := 0; at < len(dst); at += len(wide) {
			part := dst[at:min(at+len(wide), len(dst))]
			unpackBits(wide[:len(part)], data[at*width/8:], uint(width))
			widen(part, wide[:], nil)
		}
	}
}

func undeltaWholes(h *holding, data []byte, n, width int) ([]byte, error) {
	if width == 4 {
		numbers, _, err := undelta[int32](h, data, n)
		return view[byte](numbers), err
	}
	numbers, _, err := undelta[int64](h, data, n)
	return view[byte](numbers), err
}

func (v *values) undeltaLengths(h *holding, data []byte, n int) error {
	lengths, data, err := undelta[int32](h, data, n)
	if err != nil {
		return err
	}
	v.data = data
	v.offsets, err = take[int32](h, n+1)
	if err != nil {
		return err
	}
	v.offsets[0] = 0
	for i, length := range lengths {
		if length < 0 || int(length) > len(data)-int(v.offsets[i]) {
			return errShort
		}
		v.offsets[i+1] = v.offsets[i] + length
	}
	return nil
}

func (v *values) undeltaPrefixes(h *holding, data []byte, n int) error {
	shared, data, err := undelta[int32](h, data, n)
	if err == nil {
		err = v.undeltaLengths(h, data, n)
	}
	if err != nil {
		return err
	}
	total, previous := 0, 0
	for i, prefix := range shared {
		if prefix < 0 || int(prefix) > previous {
			return errors.New("a value shares more bytes with the one before than that has")
		}
		previous = int(prefix) + int(v.offsets[i+1]-v.offsets[i])
		total += previous
	}
	if total > math.MaxInt32 {
		return errors.New("a page has more than 2 GiB of values")
	}
	whole, err := take[byte](h, total)
	if err != nil {
		return err
	}
	start, end := 0, 0
	for i, prefix := range shared {
		suffix := v.data[v.offsets[i]:v.offsets[i+1]]
		copy(whole[end:], whole[start:start+int(prefix)])
		copy(whole[end+int(prefix):], suffix)
		start, end = end, end+int(prefix)+len(suffix)
		v.offsets[i] = int32(start)
	}
	v.data, v.offsets[n] = whole, int32(end)
	return nil
}

func joinStreams(h *holding, data []byte, width int) ([]byte, error) {
	n := len(data) / width
	joined, err := take[byte](h, n*width)
	if err != nil || n == 0 {
		return nil, err
	}
	for stream := range width {
		for i, b := range data[stream*n:][:n] {
			joined[i*width+stream] = b
		}
	}
	return joined, nil
}

func unalp(h *holding, data []byte, n, width int) ([]byte, error) {
	const countAt = 3
	if len(data) < countAt+4 || int(binary.LittleEndian.Uint32(data[countAt:])) != n {
		return nil, errShort
	}
	room, err := take[byte](h, n*width)
	if err != nil {
		return nil, err
	}
	if width == 4 {
		floats, err := new(alp.Encoding).DecodeFloat(view[float32](room), data)
		return view[byte](floats), err
	}
	floats, err := new(alp.Encoding).DecodeDouble(view[float64](room), data)
	return view[byte](floats), err
}

// decode returns some values as a column of the leaf's kind. It may share the page's memory.
func (l *leaf) decode(ctx *column.Context, v *values, s selection) *column.Column {
	if v.dictionary != nil {
		return v.dictionary.Gather(ctx, v.numbers(ctx, s))
	}
	c := column.Column{Kind: l.kind, N: s.count()}
	if l.convert != nil {
		c.Kind = storedKinds[l.physical]
	}
	switch l.physical {
	case format.Boolean:
		c.Ints = widen(ctx.Ints(c.N), v.numbers(ctx, s), nil)
	case format.Int32:
		c.Ints = widen(ctx.Ints(c.N), view[int32](v.data)[s.start:s.end], s.picks)
	case format.Int64:
		c.Ints = pick(ctx.Ints, view[int64](v.data)[s.start:s.end:s.end], s.picks)
	case format.Float:
		c.Floats = widen(ctx.Floats(c.N), view[float32](v.data)[s.start:s.end], s.picks)
	case format.Double:
		c.Floats = pick(ctx.Floats, view[float64](v.data)[s.start:s.end:s.end], s.picks)
	default:
		c.Strs = v.texts(ctx, l.width, s)
	}
	if l.convert != nil {
		return l.convert(ctx, ctx.Header(c))
	}
	return ctx.Header(c)
}

func widen[To, From int32 | int64 | float32 | float64](dst []To, src []From, picks []int32) []To {
	if picks == nil {
		for i, number := range src[:len(dst)] {
			dst[i] = To(number)
		}
		return dst
	}
	for i, at := range picks[:len(dst)] {
		dst[i] = To(src[at])
	}
	return dst
}

// pick copies nothing if all the values are wanted.
func pick[T int64 | float64](room func(int) []T, src []T, picks []int32) []T {
	if picks == nil {
		return src
	}
	return widen(room(len(picks)), src, picks)
}

func (v *values) numbers(ctx *column.Context, s selection) []int32 {
	numbers := ctx.Rows(s.end - s.start)
	v.runs.unpack(numbers, s.start)
	return column.Compose(ctx, numbers, s.picks)
}

func (v *values) texts(ctx *column.Context, width int, s selection) []string {
	texts, data := ctx.Strs(s.count()), value.View(v.data)
	picks := column.OrAll(ctx, s.picks, len(texts))[:len(texts)]
	if width > 0 {
		for i, at := range picks {
			texts[i] = data[(s.start+int(at))*width:][:width]
		}
		return texts
	}
	offsets, gap := v.offsets[s.start:], v.gap
	for i, at := range picks {
		texts[i] = data[offsets[at]+gap : offsets[at+1]]
	}
	return texts
}
