package parquet

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/typedfile"
)

// shredded is the entries of a field, with their levels so far.
type shredded struct {
	// rows has each entry's row in the field's vector, or -1 if something above it is null or empty.
	rows       []int32
	defs, reps []uint8
	// depth is the number of lists above.
	depth uint8
}

func topLevel(ctx *column.Context, n int) shredded {
	zeros := ctx.Buffer(n)
	clear(zeros)
	return shredded{rows: ctx.AllRows(n), defs: zeros, reps: zeros}
}

// shred calls leaf for each leaf of a type, in the order of the schema.
func shred(ctx *column.Context, v *typedfile.Vector, t *typedfile.Type, s shredded, leaf func(*typedfile.Vector, shredded)) {
	s = s.withoutNulls(ctx, v)
	switch t.Kind {
	case typedfile.Struct:
		for i := range t.Fields {
			shred(ctx, v.Children[i], &t.Fields[i].Type, s, leaf)
		}
	case typedfile.List:
		shred(ctx, v.Children[0], t.Elem, s.items(ctx, v), leaf)
	case typedfile.Map:
		pairs := s.items(ctx, v)
		leaf(v.Children[0], pairs)
		shred(ctx, v.Children[1], t.Elem, pairs, leaf)
	default:
		leaf(v, s)
	}
}

func (s shredded) withoutNulls(ctx *column.Context, v *typedfile.Vector) shredded {
	rows, defs := ctx.Rows(len(s.rows)), ctx.Buffer(len(s.rows))
	for i, row := range s.rows {
		rows[i], defs[i] = -1, s.defs[i]
		if row >= 0 && !v.IsNull(int(row)) {
			rows[i], defs[i] = row, s.defs[i]+1
		}
	}
	s.rows, s.defs = rows, defs
	return s
}

// items gives each item of a list an entry. An empty list keeps its own.
func (s shredded) items(ctx *column.Context, v *typedfile.Vector) shredded {
	most := len(s.rows) + int(v.Offsets[v.N])
	out := shredded{rows: ctx.Rows(most)[:0], defs: ctx.Buffer(most)[:0], reps: ctx.Buffer(most)[:0], depth: s.depth + 1}
	add := func(row int32, def, rep uint8) {
		out.rows, out.defs, out.reps = append(out.rows, row), append(out.defs, def), append(out.reps, rep)
	}
	for i, row := range s.rows {
		if row < 0 || v.Offsets[row] == v.Offsets[row+1] {
			add(-1, s.defs[i], s.reps[i])
			continue
		}
		add(v.Offsets[row], s.defs[i]+1, s.reps[i])
		for item := v.Offsets[row] + 1; item < v.Offsets[row+1]; item++ {
			add(item, s.defs[i]+1, out.depth)
		}
	}
	return out
}
