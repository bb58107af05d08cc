package pigjoin

import (
	"fmt"
	"slices"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// side is one input of a join.
type side struct {
	input *command.Input
	each  func(command.Visitor) error
	// schema is the input's, or in a command as many unnamed fields as its widest row has.
	schema schema.Schema
	keys   []*expr.Expr
	// keyFields has the position of the field that each key is, or -1 for a computed key.
	keyFields     []int
	keepUnmatched bool

	// pack encodes each row as a string. absent is the packed row of nulls that pads an outer join.
	pack   func(ctx *column.Context, b *column.Batch) []string
	absent string
}

func (s *side) setKeys(keys []*expr.Expr) {
	s.keys = keys
	for _, key := range keys {
		field, isField := key.Column()
		if !isField {
			field = -1
		}
		s.keyFields = append(s.keyFields, field)
	}
}

// keyName returns the name of the field that key k is, or "".
func (s *side) keyName(k int) string {
	if field := s.keyFields[k]; field >= 0 && field < len(s.schema) {
		return s.schema[field].Name
	}
	return ""
}

// passesUnparsedCells reports whether the packed rows are a typed stream's own lines, with cells that may not fit their types.
func (s *side) passesUnparsedCells() bool {
	return s.input.KeepsLines() && s.input.Table.Layout.Form == stream.Typed &&
		slices.ContainsFunc(s.schema, func(f schema.Field) bool { return !f.Kind.IsText() })
}

// keyColumns holds the evaluated keys of a batch.
type keyColumns struct {
	columns []*column.Column
	// null marks the rows with a null in their key, which match nothing. It may be nil.
	null []bool
}

func (k keyColumns) isNull(row int) bool { return k.null != nil && k.null[row] }

func (s *side) evalKeys(ctx *column.Context, b *column.Batch) keyColumns {
	k := keyColumns{columns: expr.EvalAll(ctx, s.keys, b)}
	for _, c := range k.columns {
		if c.Nulls == nil && c.Kind != schema.Any {
			continue
		}
		if k.null == nil {
			k.null = ctx.Bools(b.N)
		}
		for row := range k.null {
			k.null[row] = k.null[row] || c.IsNull(row)
		}
	}
	return k
}

func (s *side) hashKeys(ctx *column.Context, k keyColumns) []string {
	return hash.Keys(ctx, expr.Fields(s.keys).Types(), k.columns)
}

// packedRows is packed rows with their hash keys.
type packedRows struct {
	keys, packed []string
	null         []bool // as in keyColumns
}

func (s *side) packWithKeys(ctx *column.Context, b *column.Batch) packedRows {
	k := s.evalKeys(ctx, b)
	return packedRows{s.hashKeys(ctx, k), s.pack(ctx, b), k.null}
}

// fixWidth gives a side without a schema the width of its widest row, so that the fields after it stay in line.
// A file is measured first. A pipe is held and measured, unless it may stream and its first rows are all as wide.
// A file whose steps may give other rows on a second reading is always held.
func (s *side) fixWidth(call *command.Call, mayStream bool) error {
	again, err := s.input.Again()
	if err != nil {
		return err
	}
	isRandomFile := s.input.Size >= 0 && s.input.Volatile()
	var width int
	switch {
	case again != nil:
		width, err = widestRow(call, again.Each, func(*stream.Worker, *column.Batch) error { return nil })
		s.each = refuseWider(width, s.each, "the input changed while it was read")
	case mayStream && !isRandomFile && s.sampleWidth() > 0:
		width = s.sampleWidth()
		s.each = refuseWider(width, s.each, "name all the fields with -s, or join from a file")
	default:
		width, err = s.holdAndMeasure(call)
	}
	s.input.Storage().NoteWidth(width)
	for _, key := range s.keys {
		if field, ok := key.Column(); ok && width == 0 {
			width = field + 1
		}
	}
	s.schema = slices.Repeat(schema.Schema{{Type: schema.Of(schema.Auto)}}, max(width, 1))
	return err
}

func widestRow(call *command.Call, each func(command.Visitor) error, visit command.Visitor) (int, error) {
	widest := make([]int32, len(call.Pool.Workers))
	err := each(func(w *stream.Worker, b *column.Batch) error {
		widest[w.ID] = max(widest[w.ID], slices.Max(b.Widths(w.Context)))
		return visit(w, b)
	})
	return int(slices.Max(widest)), err
}

// sampleWidth returns the width of the input's first rows if they all have the same, and else 0.
func (s *side) sampleWidth() int {
	table := s.input.Table
	if !s.input.KeepsLines() || len(table.Sample) == 0 {
		return 0
	}
	ctx := new(column.Context)
	widths := table.Layout.Batch(ctx, slices.Clone(table.Sample)).Widths(ctx)
	if slices.Min(widths) != slices.Max(widths) {
		return 0
	}
	return int(widths[0])
}

func refuseWider(width int, each func(command.Visitor) error, advice string) func(command.Visitor) error {
	return func(visit command.Visitor) error {
		return each(func(w *stream.Worker, b *column.Batch) error {
			for row, own := range b.Widths(w.Context) {
				if int(own) > width {
					return fmt.Errorf("the row%s has %d fields, where those already joined had %d; %s",
						b.Column(w.Context, 0).Where(row), own, width, advice)
				}
			}
			return visit(w, b)
		})
	}
}

func (s *side) holdAndMeasure(call *command.Call) (int, error) {
	// This comes on top of what the join itself holds.
	const memory = 4 << 20
	storage, rows := s.input.Storage(), spill.NewSpool(call.TmpDir, memory)
	encoder := storage.Encoder()
	width, err := widestRow(call, s.each, func(w *stream.Worker, b *column.Batch) error {
		lines := encoder.Lines(w.Context, b)
		return w.InOrder(func() error { return rows.AddAll(lines) })
	})
	s.each = func(visit command.Visitor) error {
		return s.input.Pool.Each(rows.Blocks(), func(w *stream.Worker, i int) error {
			lines, err := rows.Read(w.Context, i)
			if err != nil || len(lines) == 0 {
				return err
			}
			return visit(w, storage.Unpack(w.Context, lines))
		})
	}
	if err != nil {
		return 0, err
	}
	return width, rows.Spill()
}
