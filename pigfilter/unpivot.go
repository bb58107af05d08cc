package pigfilter

import (
	"slices"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/schema"
)

// unpivoter makes a row of each chosen field: the other fields, the chosen one's name, and its value.
type unpivoter struct {
	*selection
	in    schema.Schema
	kept  []int
	names []string
	value schema.Type
}

func (e *editor) unpivot(patterns, into []fieldPattern) error {
	sel, err := e.closeAndSelect(patterns)
	if err != nil {
		return err
	}
	s, untyped := e.in.Schema, e.call.Env.Untyped()
	if !s.Known() && !sel.takesTail {
		return command.Usagef("the fields have no names, so --unpivot needs an open range, such as '$1..'; -H takes names from the first line")
	}
	u := &unpivoter{selection: sel, in: s, kept: sel.others(s), value: s.TypeAt(sel.positions[0], untyped)}
	for _, i := range sel.positions {
		u.names = append(u.names, s.Label(i))
		if !s.TypeAt(i, untyped).Equal(u.value) {
			u.value = schema.Of(untyped)
		}
	}
	var out schema.Schema
	for _, i := range u.kept {
		out = append(out, schema.Field{Type: s.TypeAt(i, untyped)})
		if s.Known() {
			out[len(out)-1] = s[i]
		}
	}
	for i, t := range []schema.Type{schema.Of(untyped), u.value} {
		if _, isTaken := out.Positions()[into[i].name()]; isTaken {
			return command.Usagef("there is a field named %s already: give --into two other names, as in --into 'measure, amount'", into[i])
		}
		out = append(out, schema.Field{Name: into[i].name(), Type: t})
	}
	nameKind := out[len(u.kept)].Kind
	apply := func(ctx *column.Context, b *column.Batch) (*column.Batch, []int32) {
		cells := u.evenCells
		if !s.Known() {
			cells = u.raggedCells
		}
		from, names, values := cells(ctx, b)
		columns := make([]*column.Column, 0, len(out))
		for _, i := range u.kept {
			columns = append(columns, b.Column(ctx, i).Gather(ctx, from))
		}
		columns = append(columns, ctx.Header(column.Column{Kind: nameKind, N: len(names), Strs: names}), values)
		return column.FromColumns(len(from), columns...), from
	}
	return e.in.Then(&expr.Transform{Schema: out, Fanout: max(len(sel.positions), 2), Apply: apply})
}

// evenCells returns the row, the name and the value of each result.
func (u *unpivoter) evenCells(ctx *column.Context, b *column.Batch) (from []int32, names []string, values *column.Column) {
	width := len(u.positions)
	from, names = ctx.Rows(b.N*width), ctx.Strs(b.N*width)
	parts := make([]column.Part, width)
	for n, i := range u.positions {
		c := b.Column(ctx, i)
		if u.in[i].Kind != u.value.Kind {
			c = column.Cast(ctx, c, u.value)
		}
		parts[n] = column.Part{Rows: ctx.Rows(b.N), Column: c}
		for row := range parts[n].Rows {
			at := row*width + n
			parts[n].Rows[row], from[at], names[at] = int32(at), int32(row), u.names[n]
		}
	}
	return from, names, column.Scatter(ctx, u.value.Kind, len(from), parts...)
}

// raggedCells is evenCells for rows of no schema, each of which gives as many results as it has cells.
func (u *unpivoter) raggedCells(ctx *column.Context, b *column.Batch) (from []int32, names []string, values *column.Column) {
	var labels []string
	var cells []value.Value
	from = []int32{}
	for row, tuple := range b.Tuples(ctx, nil) {
		for i, v := range tuple.Items() {
			if i == len(labels) {
				labels = append(labels, u.in.Label(i))
			}
			if !slices.Contains(u.kept, i) {
				from, names, cells = append(from, int32(row)), append(names, labels[i]), append(cells, v)
			}
		}
	}
	return from, names, column.FromValues(ctx, u.value.Kind, cells)
}
