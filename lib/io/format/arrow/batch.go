package arrow

import (
	"bytes"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/pierrec/lz4/v4"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/codec/bounded"
)

var errDamaged = errors.New("the Arrow data is damaged: a buffer does not fit its field")

// body is the buffers of one message: in memory, or else in a file.
type body struct {
	data []byte
	file *io.SectionReader
	// codec is one of the constants below.
	codec int
	limit int
}

const (
	uncompressed = iota - 1
	lz4Frames
	zstdFrames
)

func (b *body) size() int64 {
	if b.file != nil {
		return b.file.Size()
	}
	return int64(len(b.data))
}

type span struct{ offset, size int64 }

// array is the values of one field in one batch. Its buffers are read when they are first needed.
type array struct {
	*field
	n        int
	hasNulls bool
	spans    []span
	children []*array
	// entries are the parts of the dictionary, as it stood at this batch.
	entries []*array
	body    *body

	loading sync.Once
	err     error
	// validity is nil if there are no nulls. The other buffers follow it.
	validity []byte
	buffers  [][]byte
}

// batchReader hands the nodes and buffers that a message lists to the fields, in order.
type batchReader struct {
	nodes, buffers, variadic []byte
	body                     *body
	dictionaries             map[int][]*array
	// unionsHaveValidity is for the format's version 4.
	unionsHaveValidity bool
	isDamaged          bool
}

func (r *batchReader) take(list *[]byte) int64 {
	if len(*list) < 8 {
		r.isDamaged = true
		return 0
	}
	n := signed((*list)[:8])
	*list = (*list)[8:]
	return n
}

func (r *batchReader) array(f *field) *array {
	n, nulls := r.take(&r.nodes), r.take(&r.nodes)
	a := &array{field: f, n: int(n), hasNulls: nulls != 0, body: r.body, entries: r.dictionaries[f.dictionaryID]}
	count := int64(bufferCounts[f.layout])
	if f.layout == views {
		count += max(r.take(&r.variadic), 0)
	}
	if r.unionsHaveValidity && (f.layout == sparse || f.layout == dense) {
		r.take(&r.buffers)
		r.take(&r.buffers)
	}
	r.isDamaged = r.isDamaged || n < 0 || n > math.MaxInt32 || count < 0
	for ; count > 0 && !r.isDamaged; count-- {
		s := span{r.take(&r.buffers), r.take(&r.buffers)}
		r.isDamaged = r.isDamaged || s.offset < 0 || s.size < 0 || s.size > 0 && s.size > r.body.size()-s.offset
		a.spans = append(a.spans, s)
	}
	for _, child := range f.children {
		a.children = append(a.children, r.array(child))
	}
	return a
}

// readBatch returns the columns of a RecordBatch table.
func readBatch(m *message, t table, fields []*field, dictionaries map[int][]*array) (columns []*array, rows int, err error) {
	r := batchReader{
		nodes: t.vector(1, 16), buffers: t.vector(2, 16), variadic: t.vector(4, 8),
		body: m.body, dictionaries: dictionaries, unionsHaveValidity: m.version < version5,
	}
	m.body.codec = uncompressed
	if t.child(3).at != 0 {
		m.body.codec = t.child(3).number(0, 1, lz4Frames)
	}
	rows = t.number(0, 8, 0)
	for _, f := range fields {
		a := r.array(f)
		columns, r.isDamaged = append(columns, a), r.isDamaged || a.n < rows
	}
	if r.isDamaged || t.isDamaged || rows < 0 || rows > math.MaxInt32 || m.body.codec > zstdFrames {
		return nil, 0, errMetadata
	}
	return columns, rows, nil
}

// values counts those of the array and its children.
func (a *array) values() int {
	n := a.n
	for _, child := range a.children {
		n += child.values()
	}
	return n
}

// load reads and checks the buffers of a column, once. Offsets and indexes are checked when they are used.
func (a *array) load(ctx *column.Context) error {
	a.loading.Do(func() {
		left := a.body.limit
		a.err = a.read(column.Local(ctx, decodersKey{}, func() *decoders { return new(decoders) }), &left)
		if a.err == nil {
			a.err = a.loadDictionaries(ctx)
		}
	})
	return a.err
}

func (a *array) loadDictionaries(ctx *column.Context) error {
	for _, child := range a.children {
		if err := child.loadDictionaries(ctx); err != nil {
			return err
		}
	}
	if a.layout != indexes {
		return nil
	}
	for _, part := range a.entries {
		if err := part.load(ctx); err != nil {
			return err
		}
	}
	return nil
}

// read takes what it allocates off left.
func (a *array) read(d *decoders, left *int) error {
	for _, s := range a.spans {
		buffer, err := a.body.read(s, d, *left)
		if err != nil {
			return err
		}
		*left -= len(buffer)
		a.buffers = append(a.buffers, buffer)
	}
	if len(a.buffers) > 0 && a.layout != sparse && a.layout != dense {
		if a.hasNulls {
			a.validity = a.buffers[0]
		}
		a.buffers = a.buffers[1:]
		if a.hasNulls && len(a.validity) < (a.n+7)/8 {
			return errDamaged
		}
	}
	for _, child := range a.children {
		if err := child.read(d, left); err != nil {
			return err
		}
	}
	if a.n > 0 && !a.hasRoom() {
		return errDamaged
	}
	return nil
}

func (a *array) hasRoom() bool {
	switch a.layout {
	case bits:
		return len(a.buffers[0]) >= (a.n+7)/8
	case fixed, views, indexes:
		return len(a.buffers[0]) >= a.n*a.width
	case varying, lists:
		return len(a.buffers[0]) >= (a.n+1)*a.width
	case listViews:
		return min(len(a.buffers[0]), len(a.buffers[1])) >= a.n*a.width
	case sparse:
		return len(a.buffers[0]) >= a.n
	case dense:
		return len(a.buffers[0]) >= a.n && len(a.buffers[1]) >= 4*a.n
	}
	return true
}

// decoders are one worker's.
type decoders struct {
	zstd bounded.Zstd
	lz4  *lz4.Reader
}

type decodersKey struct{}

func (b *body) read(s span, d *decoders, left int) (stored []byte, err error) {
	switch {
	case s.size == 0:
		return nil, nil
	case s.size > int64(left):
		return nil, bounded.TooLarge("a column of one Arrow batch", b.limit)
	case b.file == nil:
		stored = b.data[s.offset:][:s.size]
	default:
		stored = make([]byte, s.size)
		if _, err := b.file.ReadAt(stored, s.offset); err != nil {
			return nil, bounded.Truncation(err)
		}
	}
	if b.codec == uncompressed {
		return stored, nil
	}
	if len(stored) < 8 {
		return nil, errDamaged
	}
	size, packed := int(signed(stored[:8])), stored[8:]
	switch {
	case size == -1 || size == 0: // it did not pay to compress it
		return packed[:len(packed)*-size], nil
	case size < 0 || size > left:
		return nil, bounded.TooLarge("a column of one Arrow batch", b.limit)
	}
	return d.decompress(packed, b.codec, size)
}

func (d *decoders) decompress(packed []byte, codec, size int) (plain []byte, err error) {
	const likelyRatio = 64
	plain = make([]byte, 0, min(size, likelyRatio*len(packed))+1)
	if codec == zstdFrames {
		plain, err = d.zstd.Append(plain, packed, max(size, 32<<20))
	} else {
		if d.lz4 == nil {
			d.lz4 = lz4.NewReader(nil)
		}
		d.lz4.Reset(bytes.NewReader(packed))
		plain, err = bounded.ReadAll(plain, d.lz4, max(size, 32<<20))
	}
	if err == nil && len(plain) != size {
		err = errDamaged
	}
	return plain, err
}
