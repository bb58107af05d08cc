package describe

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// scan is the one pass over the input.
type scan struct {
	schema     schema.Schema
	sorter     *spill.Sorter
	workers    []worker
	tableBytes int // for all the tables of one worker

	// These change only during a task's turn, so late fields are numbered in input order.
	rows   int64
	byName map[string]*field // the fields that the schema lacks
	fields []*field
}

type worker struct {
	tallies []*tally // by field number
	members []jsonl.Member
}

// cells are a field's values in one batch.
type cells struct {
	name   string // of a late field
	field  *field
	column *column.Column
	// rows says which row of the batch each value is in. Nil means every row.
	rows []int32
}

func newScan(in schema.Schema, sorter *spill.Sorter, workers, tableBytes int) *scan {
	s := &scan{schema: in, sorter: sorter, workers: make([]worker, workers), tableBytes: tableBytes, byName: map[string]*field{}}
	for i, f := range in {
		s.fields = append(s.fields, &field{name: in.Label(i), number: i, declared: f.Type})
	}
	return s
}

func (s *scan) add(w *stream.Worker, b *column.Batch) error {
	own := &s.workers[w.ID]
	late := slices.Concat(s.extraCells(w.Context, b), s.lateKeys(w.Context, own, b))
	var first int64
	var named []*field
	err := w.InOrder(func() error {
		first, s.rows = s.rows, s.rows+int64(b.N)
		err := s.findLateFields(late)
		named = s.fields[:len(s.schema)]
		return err
	})
	if err != nil {
		return err
	}
	levels := sampleLevels(first, b.N)
	for i, f := range named {
		if f.declared.Rest != schema.NoRest {
			continue
		}
		mark := w.Mark()
		if err := s.addCells(w, cells{field: f, column: b.Column(w.Context, i)}, first, levels); err != nil {
			return err
		}
		w.Release(mark)
	}
	for _, c := range late {
		if err := s.addCells(w, c, first, levels); err != nil {
			return err
		}
	}
	bytes := 0
	for _, t := range own.tallies {
		bytes += t.bytes()
	}
	if bytes > s.tableBytes {
		return s.flush(w, own)
	}
	return nil
}

// extraCells returns the cells past the schema, which are all of them if that is unknown.
func (s *scan) extraCells(ctx *column.Context, b *column.Batch) (found []cells) {
	if s.schema.Known() && !b.HasExtraCells(ctx) {
		return nil
	}
	widths, rows := b.Widths(ctx), ctx.AllRows(b.N)
	narrowest, widest := int(slices.Min(widths)), int(slices.Max(widths))
	for i := len(s.schema); i < min(widest, len(s.schema)+rest.MostKeys+1); i++ {
		c := cells{name: s.schema.Label(i)}
		if i >= narrowest {
			rows = slices.DeleteFunc(append(ctx.Rows(len(rows))[:0], rows...), func(row int32) bool { return int(widths[row]) <= i })
			c.rows = rows
		}
		c.column = b.Select(ctx, c.rows).Column(ctx, i)
		found = append(found, c)
	}
	return found
}

// lateKeys returns the members of JSON rows for which the schema has no field.
func (s *scan) lateKeys(ctx *column.Context, own *worker, b *column.Batch) (found []cells) {
	for _, position := range s.schema.Rests() {
		rests, places := b.Column(ctx, position), map[string]int{}
		for row := range b.N {
			own.members = rest.Others(own.members, ctx, rests.Value(row))
			for _, m := range own.members {
				at, isKnown := places[m.Key]
				if !isKnown {
					at, places[m.Key] = len(found), len(found)
					found = append(found, cells{name: s.schema[position].RestPrefix() + m.Key, column: &column.Column{Kind: schema.Any}})
				}
				c := &found[at]
				if c.column.N > 0 && c.rows[c.column.N-1] == int32(row) { // of a repeated key, the last counts
					c.rows, c.column.Vals = c.rows[:c.column.N-1], c.column.Vals[:c.column.N-1]
				}
				c.rows, c.column.Vals = append(c.rows, int32(row)), append(c.column.Vals, jsonl.Auto(&ctx.Arena, m.Value))
				c.column.N = len(c.rows)
			}
		}
	}
	return found
}

func (s *scan) findLateFields(late []cells) error {
	for i, c := range late {
		f := s.byName[c.name]
		if f == nil {
			if len(s.byName) == rest.MostKeys {
				return fmt.Errorf("the rows have more than %d fields, such as %s: pick some with --map", rest.MostKeys, column.Excerpt(c.name))
			}
			f = &field{name: strings.Clone(c.name), number: len(s.fields), declared: schema.Of(schema.Auto)}
			s.fields, s.byName[f.name] = append(s.fields, f), f
		}
		late[i].field = f
	}
	return nil
}

// addCells takes one field of a batch, whose first row has the given number in the input.
func (s *scan) addCells(w *stream.Worker, c cells, first int64, levels []sampled) error {
	own := &s.workers[w.ID]
	for len(own.tallies) <= c.field.number {
		own.tallies = append(own.tallies, nil)
	}
	if own.tallies[c.field.number] == nil {
		own.tallies[c.field.number] = &tally{field: c.field, summary: summary{mayBeText: !c.field.hasValueType()}}
	}
	t := own.tallies[c.field.number]
	texts, rows := textsOf(w.Context, c.column, &t.summary)
	rows = column.Compose(w.Context, c.rows, rows)
	if len(texts) == 0 {
		return nil
	}
	if err := s.addSample(w, c.field, texts, rows, levels); err != nil {
		return err
	}
	t.add(w.Context, texts, column.OrAll(w.Context, rows, len(texts)), first)
	return nil
}

// textsOf returns the text of the values that are not null, and their rows, which are nil if that is all of them.
func textsOf(ctx *column.Context, c *column.Column, into *summary) (texts []string, rows []int32) {
	if c.Kind.IsText() && c.Nulls == nil {
		return c.Strs, nil
	}
	asRead := c.Strs
	if c.Kind == schema.Int || c.Kind == schema.Long {
		asRead = c.SourceText(ctx)
	}
	texts, rows = ctx.Strs(c.N)[:0], ctx.Rows(c.N)[:0]
	for row := range c.N {
		if c.IsNull(row) {
			continue
		}
		rows = append(rows, int32(row))
		if asRead != nil {
			texts = append(texts, asRead[row])
			continue
		}
		v := c.Value(row)
		texts = append(texts, v.Text(&ctx.Arena))
		if v.IsQuoted() {
			into.kinds |= words
		}
	}
	return texts, rows
}

// flush empties a worker's tables.
func (s *scan) flush(w *stream.Worker, own *worker) error {
	for _, t := range own.tallies {
		if t == nil {
			continue
		}
		if err := t.flush(w, s.sorter); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) free() {
	for _, own := range s.workers {
		for _, t := range own.tallies {
			if t != nil {
				t.free()
			}
		}
	}
}
