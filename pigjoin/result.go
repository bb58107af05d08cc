package pigjoin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// result writes joined rows, given as a list of packed rows for each side.
type result struct {
	write func(w *stream.Worker, parts [][]string) error
	// writeBeside, if set, takes the probe side's rows unpacked, so that only the fields in use are looked at.
	writeBeside func(w *stream.Worker, parts [][]string, probe *column.Batch) error
}

// startResult starts the output, and settles how each side's rows are packed.
func (j *join) startResult() error {
	if !j.pairs {
		return j.startLeftRows()
	}
	named := make([]schema.Input, len(j.sides))
	for i, s := range j.sides {
		if s.input.Table != nil {
			s.input.Table.CountsExtraCells = true
		}
		if !s.schema.Known() && !j.call.Rules.SchemaFixesWidth {
			if err := s.fixWidth(j.call, i == j.probe || j.sorted); err != nil {
				return err
			}
		}
		named[i] = schema.Input{Alias: cmp.Or(j.aliases[i], defaultAlias(i)), Schema: s.schema}
	}
	joined := schema.Joined(j.call.Rules.PigFieldNames, named...)
	if j.merged != nil {
		joined = j.merged.resultSchema(j.call.Rules.PigFieldNames, named)
		j.call.Env.JoinKeys = map[string][]string{} // no other name is a key
	} else if !j.call.Rules.PigFieldNames {
		j.call.Env.JoinKeys = j.sharedKeyNames(joined)
	}
	j.preferLeftOrder(joined)
	out, err := j.call.Output(joined)
	switch {
	case err != nil:
		return err
	case out.Direct() && (j.merged == nil || j.merged.canEditLines(out.Encoder)):
		j.packAs(out.Encoder)
		j.result.write = func(w *stream.Worker, parts [][]string) error { return out.WriteLines(w, parts...) }
		if j.merged != nil {
			j.merged.editLines(j)
		}
	case joined.Known():
		j.startBatches(out)
	default:
		// Where a field stands depends on the rows before it, so the whole row is put together and split again.
		layout := stream.TypedLayout(nil, j.call.Env.Untyped())
		encoder := layout.Encoder()
		j.packAs(encoder)
		j.result.write = func(w *stream.Worker, parts [][]string) error {
			return out.Write(w, layout.Batch(w.Context, encoder.AppendLines(nil, parts...)))
		}
	}
	return nil
}

func defaultAlias(i int) string {
	if i < 2 {
		return []string{"left", "right"}[i]
	}
	return fmt.Sprint("input", i+1)
}

func (j *join) startLeftRows() error {
	left := j.sides[0]
	out, err := j.call.OutputOf(left.input)
	if err != nil {
		return err
	}
	packer := out.Packer(left.input)
	left.pack = packer.Pack
	j.sides[1].pack = func(ctx *column.Context, b *column.Batch) []string {
		nothing := ctx.Strs(b.N)
		clear(nothing)
		return nothing
	}
	j.result = result{
		write:       func(w *stream.Worker, parts [][]string) error { return packer.Write(w, parts[0]) },
		writeBeside: func(w *stream.Worker, _ [][]string, probe *column.Batch) error { return out.Write(w, probe) },
	}
	return nil
}

// packAs packs each side's rows as their part of whole's lines.
func (j *join) packAs(whole *stream.Encoder) {
	first := 0
	for _, s := range j.sides {
		part := &stream.Encoder{Form: whole.Form, Delimiter: whole.Delimiter, Untyped: whole.Untyped, Schema: s.schema, DropsExtraCells: true}
		if j.merged == nil { // else the fields move
			part.Declined = whole.Declined.From(first)
		}
		first += len(s.schema)
		if !whole.Schema.Known() {
			part.Schema = slices.Repeat(schema.Schema{{Type: schema.Of(whole.Untyped)}}, len(s.schema))
		}
		s.pack = part.FinalLines
		s.absent = strings.Repeat(string([]byte{whole.Delimiter}), max(len(s.schema)-1, 0))
	}
}

func (j *join) startBatches(out *command.Output) {
	layouts := make([]*stream.Layout, len(j.sides))
	for i, s := range j.sides {
		// The empty line that stands for an absent row must read as nulls, which TextLoader's does not.
		layouts[i] = s.input.Storage()
		if layouts[i].Delimiter == '\n' {
			layouts[i] = stream.TypedLayout(s.input.Schema, layouts[i].Untyped)
		}
		s.pack = layouts[i].Encoder().Lines
	}
	project := func(joined *column.Batch) *column.Batch { return joined }
	if j.merged != nil {
		project = j.merged.projection(j.sides)
	}
	j.result.writeBeside = func(w *stream.Worker, parts [][]string, probe *column.Batch) error {
		var joined *column.Batch
		width := 0
		for i, s := range j.sides {
			rows := probe
			if i != j.probe || probe == nil {
				layout := layouts[i]
				if !slices.ContainsFunc(parts[i], func(row string) bool { return row != s.absent }) {
					layout = layout.WithSchema(layout.Schema) // a copy, or the input would be blamed for lacking the fields
				}
				rows = layout.Unpack(w.Context, parts[i])
			}
			if i > 0 {
				rows = column.Beside(joined, width, rows, len(s.schema))
			}
			joined, width = rows, width+len(s.schema)
		}
		return out.Write(w, project(joined))
	}
	j.result.write = func(w *stream.Worker, parts [][]string) error { return j.result.writeBeside(w, parts, nil) }
}

// sharedKeyNames finds the keys of --by that are a field of the same name in every input, for expr.Env.JoinKeys.
func (j *join) sharedKeyNames(joined schema.Schema) map[string][]string {
	shared := map[string][]string{}
	for k := range j.sides[0].keyFields {
		name := j.sides[0].keyName(k)
		var qualified []string
		start := 0
		for _, s := range j.sides {
			if name != "" && s.keyName(k) == name {
				qualified = append(qualified, joined[start+s.keyFields[k]].Name)
			}
			start += len(s.schema)
		}
		if len(qualified) < len(j.sides) || qualified[0] == qualified[1] {
			continue
		}
		if !j.sides[1].keepUnmatched {
			qualified = qualified[:1]
		}
		shared[strings.ToLower(name)] = qualified
	}
	return shared
}
