package expr

import (
	"fmt"
	"maps"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// variable checks a command's $NAME.
func (s *scope) variable(x *syntax.Variable) *term {
	if text, ok := s.env.Params[x.Name]; ok {
		return constant(schema.Of(schema.Auto), value.Text(schema.Auto, text))
	}
	switch x.Name {
	case "LINE":
		return s.line(x)
	case "PERIOD":
		return s.period(x)
	case "NF":
		return s.width()
	case "NR":
		s.env.usesRowNumbers = true
		return s.keptPlace(place(x, schema.Long, func(p column.Place) value.Value { return value.Long(p.Overall) }))
	case "FNR":
		return s.keptPlace(place(x, schema.Long, func(p column.Place) value.Value { return value.Long(p.Line) }))
	case "FILENAME":
		return s.keptPlace(place(x, schema.Chararray, func(p column.Place) value.Value { return value.Chararray(p.File) }))
	}
	if s.has(x.Name) {
		return s.fail(x, "$%s is not set: for the field of that name, leave out the $", x.Name)
	}
	known := append(slices.Sorted(maps.Keys(s.env.Params)), "LINE", "NR", "FNR", "NF", "FILENAME")
	return s.fail(x, "$%s is not set: give it with -p %s=VALUE; the nearest is $%s", x.Name, x.Name, schema.Nearest(x.Name, known))
}

// period gives $PERIOD, which the command sets before each period's rows.
func (s *scope) period(x *syntax.Variable) *term {
	env := s.env
	if env.Period.IsNull() {
		return s.fail(x, "$PERIOD is the start of a period of piggroup --every, and there are none here")
	}
	return &term{Field: schema.Field{Name: "period", Type: schema.Of(schema.DateTime)}, eval: func(ctx *column.Context, f *frame) *column.Column {
		return column.Repeat(ctx, schema.DateTime, env.Period, f.N)
	}}
}

// wholeRow notes that x may read any field.
func (s *scope) wholeRow(x syntax.Expr) {
	s.uses.all = true
	if s.group != nil {
		s.fail(x, "%s describes an input row: after grouping, use it inside an aggregate", syntax.String(x))
	}
}

// line gives the row as it was read, or as it would be written if it was built.
func (s *scope) line(x syntax.Expr) *term {
	s.wholeRow(x)
	return computed(schema.Of(schema.Auto), func(ctx *column.Context, f *frame) *column.Column {
		var lines []string
		source, rows := f.Source()
		if read, ok := source.(column.LineSource); ok && !showsRest(source, s.schema) {
			lines = read.Lines(ctx, rows)
		} else {
			lines = joinFields(ctx, f.Tuples(ctx, s.schema), s.schema)
		}
		out := ctx.Header(column.Column{Kind: schema.Auto, N: f.N, Strs: lines})
		for i, line := range lines {
			if line == "" {
				out.SetNull(ctx, i)
			}
		}
		return out
	})
}

// showsRest reports whether a source's lines have a rest field in them, as a typed stream's do and a JSON file's don't.
func showsRest(source column.Source, s schema.Schema) bool {
	_, isFormat := source.(interface{ HasLinesOfFormat() })
	return !isFormat && s.Rests() != nil
}

// joinFields puts tabs between the values of each row. A rest field stands for the values of the keys that have no field.
func joinFields(ctx *column.Context, tuples []value.Value, s schema.Schema) []string {
	lines := ctx.Strs(len(tuples))
	var fields []value.Value
	var members []jsonl.Member
	for i, tuple := range tuples {
		fields = fields[:0]
		for j, field := range tuple.Items() {
			if j >= len(s) || s[j].Rest == schema.NoRest {
				fields = append(fields, field)
				continue
			}
			members = rest.Others(members, ctx, field)
			for _, m := range members {
				fields = append(fields, jsonl.Auto(&ctx.Arena, m.Value))
			}
		}
		line := ctx.Scratch()
		for j, field := range fields {
			if j > 0 {
				line = append(line, '\t')
			}
			line = value.AppendPlain(line, field)
		}
		lines[i] = ctx.Keep(line)
	}
	return lines
}

// place gives a fact about where each row was read.
func place(x *syntax.Variable, kind schema.Kind, fact func(column.Place) value.Value) *term {
	return computed(schema.Of(kind), func(ctx *column.Context, f *frame) *column.Column {
		source, rows := f.Source()
		placer, ok := source.(column.Placer)
		if !ok || f.N > 0 && placer.Place(0).Line == 0 {
			ctx.Fail(fmt.Errorf("$%s is known only while a row is as it was read: make it a field first, as with --map '*, $%s'", x.Name, x.Name))
			return column.Repeat(ctx, kind, value.Value{}, f.N)
		}
		out := ctx.New(kind, f.N)
		for i, row := range column.OrAll(ctx, rows, f.N) {
			out.Set(ctx, i, fact(placer.Place(int(row))))
		}
		return out
	})
}

// width gives NF.
func (s *scope) width() *term {
	s.uses.all = true
	if s.group != nil {
		return constant(schema.Of(schema.Long), value.Long(int64(len(s.schema))))
	}
	hidden := 0
	if len(s.schema) > 0 && s.schema[len(s.schema)-1].Rest != schema.NoRest {
		hidden = 1
	}
	return computed(schema.Of(schema.Long), func(ctx *column.Context, f *frame) *column.Column {
		out := ctx.New(schema.Long, f.N)
		for i, width := range f.Widths(ctx) {
			out.Ints[i] = int64(int(width) - hidden)
		}
		return out
	})
}

// indirect gives $(X): the field whose number, counted from one, is X.
func (s *scope) indirect(x *syntax.Indirect) *term {
	s.wholeRow(x)
	// Here NF is the row's width even if a field has that name.
	count := syntax.Rewrite(x.X, func(part syntax.Expr) syntax.Expr {
		if name, ok := part.(*syntax.Name); ok && name.Name == "NF" {
			return &syntax.Variable{Pos: name.Pos, Name: name.Name}
		}
		return nil
	})
	number := s.checkedCast(x.X, s.value(count), schema.Of(schema.Long))
	if number.constant != nil {
		return s.fail(x, "$(...) counts from the end of the row, as in $(NF-1): for a fixed field write $0, $1, ...")
	}
	label := syntax.String(x)
	return computed(schema.Of(schema.Auto), func(ctx *column.Context, f *frame) *column.Column {
		numbers, widths := number.eval(ctx, f), f.Widths(ctx)
		positions := ctx.Rows(f.N)
		for i, n := range numbers.Ints {
			positions[i] = int32(n - 1)
			if n < 1 || n > int64(widths[i]) || numbers.IsNull(i) {
				positions[i] = -1
			}
		}
		var parts []column.Part
		for position, rows := range partition(ctx, positions) {
			if position < 0 {
				continue
			}
			c := asUntyped(ctx, f.Filter(ctx, rows).Column(ctx, position), schema.Auto)
			if len(rows) == f.N {
				return c
			}
			parts = append(parts, column.Part{Rows: rows, Column: c})
		}
		out := column.Scatter(ctx, schema.Auto, f.N, parts...)
		source, rows := f.Source()
		placer, _ := source.(column.Placer)
		out.ReadFrom(placer, rows, label)
		return out
	})
}
