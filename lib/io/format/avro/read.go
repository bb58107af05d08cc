package avro

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/codec/bounded"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/lang/schema"
)

const (
	// splitBytes bounds the blocks of one split, as they are stored.
	splitBytes = 256 << 10
	// A batch ends once it has batchValues fields, nested ones included.
	batchValues = 256 << 10
	valueBytes  = 24
)

// Open is the dataset.Opener of commands.
func Open(in *dataset.Input) (dataset.File, error) {
	return openFile(in, typer{style: commandStyle}, func(written *node) *node { return written })
}

// file is a container file that is being read.
type file struct {
	header
	in     *dataset.Input
	source *bufio.Reader
	limit  int
	fields schema.Schema
	// written has the types of a row's parts: a record's fields, or else one value.
	written []*node
	// isOptional says that the rows are a union of a record and null.
	isOptional bool
	// columns say where each of the fields comes from.
	columns []columnPlan
	// ended is io.EOF, or the error that follows the blocks that have been read.
	ended error
}

type columnPlan struct {
	// plan is nil for a field that the file lacks, which has its default.
	*plan
	part     int
	constant value.Value
}

// openFile reads a file as the type that wantedFor gives for its own.
func openFile(in *dataset.Input, t typer, wantedFor func(written *node) *node) (*file, error) {
	source, err := in.Stream()
	if err != nil {
		return nil, err
	}
	f := &file{in: in, source: bufio.NewReaderSize(source, 64<<10), limit: bounded.Limit(in.Memory)}
	f.header, err = readHeader(f.source, f.limit)
	if err != nil {
		return nil, err
	}
	wanted := wantedFor(f.schema)
	f.fields, err = t.fieldsOf(wanted)
	if err != nil {
		return nil, err
	}
	r := resolver{style: t.style, records: map[[2]*node]*plan{}}
	record := f.schema.required()
	if record.kind != recordKind || wanted.required().kind != recordKind {
		f.written, f.columns = []*node{f.schema}, []columnPlan{{plan: r.resolve(f.schema, wanted)}}
		return f, nil
	}
	p := r.resolveRecord(record, wanted.required())
	f.isOptional = record != f.schema
	for _, constant := range p.defaults {
		f.columns = append(f.columns, columnPlan{constant: constant})
	}
	for i, part := range p.parts {
		f.written = append(f.written, record.fields[i].node)
		if part != nil {
			f.columns[p.targets[i]] = columnPlan{plan: part, part: i}
		}
	}
	return f, p.mismatch
}

func (f *file) Schema() schema.Schema { return f.fields }
func (f *file) Rows() int64           { return -1 }

// blocks are a split's, as they are stored.
type blocks struct {
	data []byte
	ends []int
	rows []int
}

var spareBlocks = sync.Pool{New: func() any { return new(blocks) }}

// Next takes whole blocks. It does not wait for a second one, since the input may be live.
func (f *file) Next(scan *dataset.Scan) (*dataset.Split, error) {
	b := spareBlocks.Get().(*blocks)
	b.data, b.ends, b.rows = b.data[:0], b.ends[:0], b.rows[:0]
	var total int64
	for f.ended == nil && (total == 0 || total < int64(scan.SplitRows) && len(b.data) < splitBytes && f.source.Buffered() > 0) {
		var rows int64
		start := len(b.data)
		b.data, rows, f.ended = f.readBlock(b.data, f.source, f.limit)
		if rows == 0 || f.ended != nil {
			b.data = b.data[:start]
			continue
		}
		b.ends, b.rows, total = append(b.ends, len(b.data)), append(b.rows, int(rows)), total+rows
	}
	switch {
	case total > 0:
	case errors.Is(f.ended, io.EOF):
		return nil, nil
	default:
		return nil, f.ended
	}
	batchRows := scan.BatchRows
	return &dataset.Split{Rows: total, Memory: 4 * len(b.data), Read: func(ctx *column.Context, emit func(*column.Batch) error) error {
		defer spareBlocks.Put(b)
		return f.readBlocks(ctx, b, batchRows, emit)
	}}, nil
}

// readBlocks decompresses small blocks together, until they fill a batch.
func (f *file) readBlocks(ctx *column.Context, b *blocks, batchRows int, emit func(*column.Batch) error) (err error) {
	coder := coderOf(ctx)
	plain := coder.plain[:0]
	coder.plain = nil // a writer on this worker takes another
	defer func() { coder.plain = plain }()
	start, rows := 0, 0
	for i, end := range b.ends {
		plain, err = coder.decompress(plain, b.data[start:end], f.codec, f.limit)
		if err != nil {
			return err
		}
		start, rows = end, rows+b.rows[i]
		if rows < batchRows/2 && len(plain) < splitBytes && i+1 < len(b.ends) {
			continue
		}
		if err := f.readRows(ctx, plain, rows, batchRows, emit); err != nil {
			return err
		}
		plain, rows = plain[:0], 0
	}
	return nil
}

// readRows finds where each field of each row starts. A field is decoded only when it is asked for.
func (f *file) readRows(ctx *column.Context, data []byte, rows, batchRows int, emit func(*column.Batch) error) error {
	c := &cursor{data: data, mostValues: f.limit / valueBytes}
	for rows > 0 {
		mark := ctx.Mark()
		stride := min(rows, batchRows, batchValues/(len(f.written)+1)+1)
		offsets := ctx.Rows(stride * len(f.written))
		n := f.index(c, offsets, stride)
		rows -= n
		if rows == 0 && c.at < len(data) {
			c.fail(errDamaged)
		}
		if c.err != nil {
			return c.err
		}
		err := emit(column.Computed(n, len(f.columns), func(ctx *column.Context, i int, picked []int32) *column.Column {
			from := f.columns[i]
			if from.plan == nil {
				return column.Repeat(ctx, f.fields[i].Kind, from.constant, column.Count(picked, n))
			}
			reader := cursor{data: data, mostValues: c.mostValues}
			out := reader.column(ctx, from.plan, f.fields[i].Kind, column.Compose(ctx, offsets[from.part*stride:][:n], picked))
			if reader.err != nil {
				ctx.Fail(f.in.Error(reader.err))
			}
			return out
		}))
		ctx.Release(mark)
		if err != nil {
			return err
		}
	}
	return nil
}

// index fills in the offsets of up to stride rows, field by field, and returns their number.
func (f *file) index(c *cursor, offsets []int32, stride int) (n int) {
	for c.values = 0; n < stride && c.values < batchValues && c.err == nil; n++ {
		isNull := false
		if f.isOptional {
			branch := c.index(len(f.schema.branches))
			isNull = branch < 0 || f.schema.branches[branch].kind == nullKind
		}
		for i, part := range f.written {
			if isNull {
				offsets[i*stride+n] = absent
				continue
			}
			offsets[i*stride+n] = int32(c.at)
			c.skip(part, 0)
		}
	}
	return n
}
