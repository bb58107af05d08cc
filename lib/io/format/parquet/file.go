// Package parquet reads and writes Parquet files by pages.
//
// A batch is a range of a row group's rows, and decodes a column when that is asked for. So only the pages that hold
// a wanted value are read. A loaded page gives any of its values, which lets several workers share one row group.
package parquet

import (
	"io"
	"math"
	"sync/atomic"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/lang/schema"
)

// leastLimit is the memory that a row group may hold under any budget: some writers' pages reach 100 MB.
const leastLimit = 128 << 20

type file struct {
	input    *dataset.Input
	data     *io.SectionReader
	isRemote bool
	footer   *footer
	// dataEnd is where the footer starts.
	dataEnd int64
	fields  []*node
	leaves  []*leaf
	rows    int64
	limit   int

	// group is the one that splits are being taken from, and next is the number of the one after it.
	group     *group
	next      int
	batchRows int
	scratch   column.Context
	// isUsed marks the leaves that have been read, and peak is the most memory that a group has held.
	isUsed []atomic.Bool
	peak   atomic.Int64
}

// Open reads a file's footer.
func Open(in *dataset.Input) (dataset.File, error) { return open(in, true) }

// open gives no field the type auto unless hasAuto is set.
func open(in *dataset.Input, hasAuto bool) (dataset.File, error) {
	data, err := in.Random()
	if err != nil {
		return nil, err
	}
	f := &file{input: in, data: data, isRemote: in.IsRemote(), limit: max(in.Memory, leastLimit)}
	f.footer, f.dataEnd, err = readFooter(data, f.limit)
	if err != nil {
		return nil, err
	}
	f.fields, f.leaves, err = readSchema(f.footer.Schema, hasAuto)
	if err != nil {
		return nil, err
	}
	if len(f.leaves) == 0 {
		f.footer.RowGroups = nil
	}
	f.isUsed = make([]atomic.Bool, len(f.leaves))
	return f, f.countRows()
}

func (f *file) countRows() error {
	for i := range f.footer.RowGroups {
		g := &f.footer.RowGroups[i]
		if len(g.Columns) != len(f.leaves) || g.Rows < 0 || g.Rows > math.MaxInt64/2-f.rows {
			return damaged("row group %d has the wrong number of columns or rows", i+1)
		}
		for j, l := range f.leaves {
			entries := g.Columns[j].Meta.Entries
			if !g.Columns[j].Encryption.Valid && (entries < g.Rows || l.maxRep == 0 && entries != g.Rows) {
				return damaged("row group %d has %d rows, but its column %s has %d values", i+1, g.Rows, column.Excerpt(l.path), entries)
			}
		}
		f.rows += g.Rows
	}
	return nil
}

func (f *file) Rows() int64 { return f.rows }

func (f *file) Schema() schema.Schema {
	fields := make(schema.Schema, len(f.fields))
	for i, n := range f.fields {
		fields[i] = n.Field
	}
	return fields
}

func (f *file) Next(scan *dataset.Scan) (*dataset.Split, error) {
	for f.group == nil || f.group.claimed == f.group.rows {
		if f.next == len(f.footer.RowGroups) {
			return nil, nil
		}
		meta := &f.footer.RowGroups[f.next]
		f.next++
		f.scratch.Release(column.Mark{})
		if meta.Rows == 0 || !scan.MayMatch(func(i int) column.Bounds { return f.bounds(&f.scratch, meta, f.fields[i]) }) {
			return &dataset.Split{Rows: meta.Rows}, nil
		}
		f.startGroup(meta, scan.BatchRows)
	}
	g, batchRows := f.group, min(f.batchRows, scan.BatchRows)
	rows := scan.SplitRows
	if rows <= scan.BatchRows {
		rows = batchRows
	}
	s := g.claim(int64(rows))
	return &dataset.Split{Rows: s.end - s.start, Memory: int(f.peak.Load()), Read: func(ctx *column.Context, emit func(*column.Batch) error) error {
		return g.read(ctx, s, batchRows, emit)
	}}, nil
}

func (f *file) startGroup(meta *groupMeta, batchRows int) {
	g := &group{file: f, meta: meta, number: f.next - 1, rows: meta.Rows, chunks: make([]*chunk, len(f.leaves))}
	g.account.limit = f.limit
	// Long rows come in smaller batches. Until it is known which leaves are used, all count.
	const batchBytes, entryBytes = 2 << 20, 16
	var all, used float64
	for i, l := range f.leaves {
		m := &meta.Columns[i].Meta
		size := max(float64(m.PlainBytes), float64(m.Entries)*entryBytes)
		all += size
		if !f.isUsed[i].Load() {
			continue
		}
		used += size
		if f.isRemote {
			go g.chunk(l).prefetch()
		}
	}
	if used == 0 {
		used = all
	}
	f.group, f.batchRows = g, int(min(max(batchBytes*float64(meta.Rows)/used, 1), float64(batchRows)))
}

// prefetch asks a server for a chunk while the group's others are on their way too.
func (c *chunk) prefetch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil && c.window == nil && c.offset < c.file.dataEnd {
		_, _ = c.peek(headerBytes) // the read that needs it tries again
	}
}
