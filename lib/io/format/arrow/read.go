package arrow

import (
	"errors"
	"io"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/codec/bounded"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/lang/schema"
)

// Register puts Arrow into the table of formats.
func Register() {
	format.ArrowReader.Register(Open)
	format.ArrowWriter.Register(writer)
	format.ArrowStreamWriter.Register(formatOf(false).Writer)
}

// file is a file or a stream that is being read.
type file struct {
	in     *dataset.Input
	limit  int
	fields []*field
	next   func() (*message, error)
	// dictionaryTypes and dictionaries go by id. A dictionary has a part for each delta.
	dictionaryTypes map[int]*field
	dictionaries    map[int][]*array

	// columns are those of the record batch at hand, of whose rows those from start are left.
	columns     []*array
	start, rows int
}

// Open reads either form, whatever the file is called.
func Open(in *dataset.Input) (_ dataset.File, err error) {
	f := &file{in: in, limit: bounded.Limit(in.Memory), dictionaries: map[int][]*array{}}
	fields, err := f.begin()
	if err != nil {
		return nil, err
	}
	f.fields, f.dictionaryTypes, err = readSchema(fields, f.limit)
	return f, err
}

// begin returns the Schema table.
func (f *file) begin() (fields table, err error) {
	start, err := f.in.Peek(len(fileMagic))
	switch {
	case err != nil:
		return fields, err
	case len(start) >= 4 && string(start[:4]) == "FEA1":
		return fields, errors.New("it is Feather of version 1, which is not Arrow: write it again as version 2")
	case string(start) == fileMagic:
		stored, err := f.in.Random()
		if err == nil {
			fields, f.next, err = fileMessages(stored, f.limit)
		}
		return fields, err
	}
	source, err := f.in.Stream()
	if err != nil {
		return fields, err
	}
	f.next = streamMessages(source, f.limit)
	m, err := f.next()
	if err != nil {
		return fields, bounded.Truncation(err)
	}
	if m.kind != schemaMessage {
		return fields, errMetadata
	}
	return m.header, nil
}

func (f *file) Schema() schema.Schema { return fieldsOf(f.fields) }
func (f *file) Rows() int64           { return -1 }

// Next cuts a record batch into splits, which share its buffers.
func (f *file) Next(scan *dataset.Scan) (*dataset.Split, error) {
	for f.start == f.rows {
		m, err := f.next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err == nil {
			err = f.take(m)
		}
		if err != nil {
			return nil, err
		}
	}
	const batchValues = 256 << 10
	values := 1
	for i, a := range f.columns {
		if scan.Needs(i) {
			values += a.values()
		}
	}
	columns, batchRows := f.columns, min(scan.BatchRows, batchValues*f.rows/values+1)
	start, end := f.start, min(f.start+scan.SplitRows, f.rows)
	f.start = end
	return &dataset.Split{Rows: int64(end - start), Memory: 8 * values, Read: func(ctx *column.Context, emit func(*column.Batch) error) error {
		for first := start; first < end; first += batchRows {
			if err := emit(f.batch(columns, first, min(batchRows, end-first))); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

func (f *file) take(m *message) (err error) {
	switch m.kind {
	case batchMessage:
		f.start = 0
		f.columns, f.rows, err = readBatch(m, m.header, f.fields, f.dictionaries)
		return err
	case dictionaryMessage:
		return f.takeDictionary(m)
	case schemaMessage:
		before := f.Schema().Declare(",")
		f.fields, f.dictionaryTypes, err = readSchema(m.header, f.limit)
		if err == nil && f.Schema().Declare(",") != before {
			err = errors.New("a second Arrow stream follows the first, with other fields")
		}
		return err
	}
	return errors.New("it holds Arrow tensors, and no table")
}

func (f *file) takeDictionary(m *message) error {
	id, isDelta := m.header.number(0, 8, 0), m.header.number(2, 1, 0) != 0
	if f.dictionaryTypes[id] == nil {
		return errMetadata
	}
	part, _, err := readBatch(m, m.header.child(1), []*field{f.dictionaryTypes[id]}, f.dictionaries)
	if isDelta {
		part = slices.Concat(f.dictionaries[id], part)
	}
	f.dictionaries[id] = part
	return err
}

func (f *file) batch(columns []*array, first, n int) *column.Batch {
	return column.Computed(n, len(columns), func(ctx *column.Context, i int, rows []int32) (out *column.Column) {
		d := decoder{ctx: ctx, limit: f.limit / 2, err: columns[i].load(ctx)}
		if d.err == nil {
			out = d.column(columns[i], first, column.OrAll(ctx, rows, n))
		}
		if d.err != nil {
			ctx.Fail(f.in.Error(d.err))
			return column.Repeat(ctx, columns[i].Kind, value.Value{}, column.Count(rows, n))
		}
		return out
	})
}
