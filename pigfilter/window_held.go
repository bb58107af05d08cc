package pigfilter

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// noColumn is packed in place of a value of a nil column. Any other value follows its column's kind.
const noColumn = 0xff

// appendPacked appends one row of some columns, which may be nil.
func appendPacked(dst []byte, columns []*column.Column, row int) []byte {
	for _, c := range columns {
		if c == nil {
			dst = append(dst, noColumn)
		} else {
			dst = value.Pack(append(dst, byte(c.Kind)), c.Value(row))
		}
	}
	return dst
}

func packColumns(ctx *column.Context, columns []*column.Column, n int) []string {
	packed := ctx.Strs(n)
	for row := range packed {
		packed[row] = ctx.Keep(appendPacked(ctx.Scratch(), columns, row))
	}
	return packed
}

// unpackColumns cuts what appendPacked wrote off the start of each row. The rows may come from several batches.
func unpackColumns(ctx *column.Context, rows []string, width int) []*column.Column {
	columns := make([]*column.Column, width)
	for i := range columns {
		if rows[0][0] == noColumn {
			for row := range rows {
				rows[row] = rows[row][1:]
			}
			continue
		}
		kind, vals := schema.Kind(rows[0][0]), ctx.Values(len(rows))
		for row, packed := range rows {
			if schema.Kind(packed[0]) != kind {
				kind = schema.Any
			}
			vals[row], rows[row] = value.Unpack(&ctx.Arena, packed[1:])
		}
		if kind == schema.Any {
			columns[i] = ctx.Header(column.Column{Kind: kind, N: len(vals), Vals: vals})
		} else {
			columns[i] = column.FromValues(ctx, kind, vals)
		}
	}
	return columns
}

// packRows returns a string for each row: its attached values, and then its line.
func (p *pass) packRows(ctx *column.Context, b *column.Batch) []string {
	attached, packed := p.attached(ctx, b), ctx.Strs(b.N)
	for row, line := range p.storage.Encoder().Lines(ctx, p.narrow(b)) {
		packed[row] = ctx.Keep(append(appendPacked(ctx.Scratch(), attached, row), line...))
	}
	return packed
}

func (p *pass) unpackRows(ctx *column.Context, packed []string) *column.Batch {
	lines := append(ctx.Strs(len(packed))[:0], packed...)
	attached := unpackColumns(ctx, lines, p.places)
	b := p.storage.Unpack(ctx, lines)
	b.Attach(attached)
	return b
}

// heldRows keeps batches in memory, and past its share of the budget in a temporary file, until they are replayed.
type heldRows struct {
	*pass
	mu     sync.Mutex
	blocks []heldBlock
	pile   memory.Pile
	file   *spill.File
}

// heldBlock is one batch: the numbers of its keys, its attached columns, and its lines.
type heldBlock struct {
	position uint64
	// data is nil if the block is in the file.
	data                []byte
	offset              int64
	size, ids, attached int
}

func (p *pass) newHeldRows() *heldRows {
	return &heldRows{pass: p, pile: memory.Pile{Limit: p.memory / 2}, file: spill.NewFile(p.TmpDir)}
}

func (h *heldRows) close() {
	h.pile.Free()
	h.file.Close()
}

func idBytes(ids []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(ids))), 4*len(ids))
}

// add keeps a batch, with the numbers of its keys unless those are nil.
func (h *heldRows) add(w *stream.Worker, b *column.Batch, ids []uint32) (err error) {
	buffer := column.Local(w.Context, &heldBuffer, func() *[]byte { return new([]byte) })
	data := append((*buffer)[:0], idBytes(ids)...)
	block := heldBlock{position: w.Positions(b.N), ids: len(data)}
	data = appendColumns(data, h.attached(w.Context, b))
	block.attached = len(data)
	data = h.storage.Encoder().Append(w.Context, data, h.narrow(b))
	*buffer, block.size = data, len(data)

	h.mu.Lock()
	if h.pile.Bytes()+len(data) <= h.pile.Limit {
		block.data = h.pile.Take(len(data))
	}
	h.mu.Unlock()
	if block.data != nil {
		copy(block.data, data)
	} else {
		block.offset, err = h.file.Append(data)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.blocks = append(h.blocks, block)
	return err
}

// heldBuffer names the buffer in which a worker puts a block together.
var heldBuffer byte

// appendColumns packs whole columns, which may be nil.
func appendColumns(dst []byte, columns []*column.Column) []byte {
	for _, c := range columns {
		if c == nil {
			dst = append(dst, noColumn)
			continue
		}
		dst = append(dst, byte(c.Kind))
		for row := range c.N {
			dst = value.Pack(dst, c.Value(row))
		}
	}
	return dst
}

func cutColumns(ctx *column.Context, packed string, n int) (columns []*column.Column) {
	for packed != "" {
		var c *column.Column
		kind := packed[0]
		packed = packed[1:]
		if kind != noColumn {
			c = ctx.New(schema.Kind(kind), n)
			for row := range n {
				var v value.Value
				v, packed = value.Unpack(&ctx.Arena, packed)
				c.Set(ctx, row, v)
			}
		}
		columns = append(columns, c)
	}
	return columns
}

// replay visits the batches in the order in which they came, or the last first, and then releases them.
func (h *heldRows) replay(lastFirst bool, visit func(w *stream.Worker, b *column.Batch, ids []uint32) error) error {
	defer h.close()
	slices.SortFunc(h.blocks, func(a, b heldBlock) int { return cmp.Compare(a.position, b.position) })
	if lastFirst {
		slices.Reverse(h.blocks)
	}
	return h.Pool.Each(len(h.blocks), func(w *stream.Worker, i int) error {
		w.KeepTurn = h.KeepTurn
		block := h.blocks[i]
		if block.data == nil {
			block.data = w.Buffer(block.size)
			if _, err := h.file.ReadAt(block.data, block.offset); err != nil {
				return err
			}
		}
		b := h.storage.UnpackJoined(w.Context, block.data[block.attached:])
		b.Attach(cutColumns(w.Context, value.View(block.data[block.ids:block.attached]), b.N))
		ids := aggregate.Groups(w.Context, block.ids/4)
		copy(idBytes(ids), block.data)
		return visit(w, b, ids)
	})
}

// reversed visits the held rows from last to first.
func (h *heldRows) reversed(visit command.Visitor) error {
	return h.replay(true, func(w *stream.Worker, b *column.Batch, _ []uint32) error {
		rows := append(w.Rows(b.N)[:0], w.AllRows(b.N)...)
		slices.Reverse(rows)
		return visit(w, b.Select(w.Context, rows))
	})
}

// lookAhead computes windows that take the rows in reverse. It turns the rows round, and then back.
func (p *pass) lookAhead(read rowSource, visit command.Visitor) error {
	forwards, backwards := p.newHeldRows(), p.newHeldRows()
	defer forwards.close()
	defer backwards.close()
	if err := read(forwards.addRows); err != nil {
		return err
	}
	if err := p.running(forwards.reversed)(backwards.addRows); err != nil {
		return err
	}
	return backwards.reversed(visit)
}

func (h *heldRows) addRows(w *stream.Worker, b *column.Batch) error { return h.add(w, b, nil) }
