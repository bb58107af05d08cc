package pigjoin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// result writes joined rows, given as a list of packed rows for each side.
type result struct {
	write func(w *stream.Worker, parts [][]string) error
	// writeBatches, if set, takes a batch of each side, so that only the fields in use are looked at.
	writeBatches func(w *stream.Worker, sides []*column.Batch) error
	// layouts unpack each side's rows for writeBatches, and widths are their numbers of fields. A semi or anti join has neither.
	layouts []*stream.Layout
	widths  []int
	// offer is set if write is the faster, unless the output's reader takes frames.
	offer *stream.Offer
}

func (r *result) prefersBatches() bool {
	return r.writeBatches != nil && (r.offer == nil || r.offer.Stands())
}

// writeBeside unpacks the rows of each side, or with a probe batch those of the other sides, and writes them.
func (j *join) writeBeside(w *stream.Worker, parts [][]string, probe *column.Batch) error {
	batches := make([]*column.Batch, len(j.sides))
	batches[j.probe] = probe
	for i, layout := range j.result.layouts {
		if batches[i] != nil {
			continue
		}
		if !slices.ContainsFunc(parts[i], func(row string) bool { return row != j.sides[i].absent }) {
			layout = layout.WithSchema(layout.Schema) // a copy, or the input would be blamed for lacking the fields
		}
		batches[i] = layout.Unpack(w.Context, parts[i])
	}
	return j.result.writeBatches(w, batches)
}

// beside puts a batch of each side into one.
func (r *result) beside(sides []*column.Batch) *column.Batch {
	joined, width := sides[0], r.widths[0]
	for i := 1; i < len(sides); i++ {
		joined, width = column.Beside(joined, width, sides[i], r.widths[i]), width+r.widths[i]
	}
	return joined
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
		j.allowFrames(out)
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
		write:        func(w *stream.Worker, parts [][]string) error { return packer.Write(w, parts[0]) },
		writeBatches: func(w *stream.Worker, sides []*column.Batch) error { return out.Write(w, sides[0]) },
	}
	return nil
}

// packAs packs each side's rows as their part of whole's lines.
func (j *join) packAs(whole *stream.Encoder) {
	first := 0
	for _, s := range j.sides {
		part := &stream.Encoder{Form: whole.Form, Delimiter: whole.Delimiter, Untyped: whole.Untyped, Schema: s.schema, DropsExtraCells: true}
		if j.merged == nil && whole.Schema.Known() { // else the fields move
			part.Offer = whole.Offer.From(first)
		}
		first += len(s.schema)
		if !whole.Schema.Known() {
			part.Schema = slices.Repeat(schema.Schema{{Type: schema.Of(whole.Untyped)}}, len(s.schema))
		}
		s.pack = part.FinalLines
		s.absent = strings.Repeat(string([]byte{whole.Delimiter}), max(len(s.schema)-1, 0))
	}
}

// allowFrames lets a join that packs its rows as the output's lines give columns instead, to a reader that takes them.
func (j *join) allowFrames(out *command.Output) {
	r := &j.result
	if out.Encoder.Offer == nil || !out.Encoder.Schema.Known() || j.merged != nil && (j.merged.coalesce || j.probe > 0) {
		return
	}
	if slices.ContainsFunc(j.sides, (*side).passesUnparsedCells) { // a bad one is the reader's to report
		return
	}
	rest := out.Encoder.Schema
	for i, s := range j.sides {
		width := len(s.schema)
		if j.merged != nil {
			width = len(j.merged.resultFields(i, width))
		}
		r.layouts, r.widths = append(r.layouts, stream.TypedLayout(rest[:width], out.Encoder.Untyped)), append(r.widths, width)
		rest = rest[width:]
	}
	r.offer = out.Encoder.Offer
	r.writeBatches = func(w *stream.Worker, sides []*column.Batch) error { return out.Write(w, r.beside(sides)) }
}

func (j *join) startBatches(out *command.Output) {
	r := &j.result
	for _, s := range j.sides {
		// The empty line that stands for an absent row must read as nulls, which TextLoader's does not.
		layout := s.input.Storage()
		if layout.Delimiter == '\n' {
			layout = stream.TypedLayout(s.input.Schema, layout.Untyped)
		}
		s.pack = layout.Encoder().Lines
		r.layouts, r.widths = append(r.layouts, layout), append(r.widths, len(s.schema))
	}
	project, read := func(joined *column.Batch) *column.Batch { return joined }, out.Reads()
	if j.merged != nil {
		project, read = j.merged.projection(j.sides), nil
	}
	j.demandOfProbe(read)
	r.writeBatches = func(w *stream.Worker, sides []*column.Batch) error { return out.Write(w, project(r.beside(sides))) }
	r.write = func(w *stream.Worker, parts [][]string) error { return j.writeBeside(w, parts, nil) }
}

// demandOfProbe tells the probe side's input which fields are used, given those of the joined rows.
func (j *join) demandOfProbe(read expr.Positions) {
	probe, first := j.sides[j.probe], 0
	for _, width := range j.result.widths[:j.probe] {
		first += width
	}
	var fields []int
	for field := range probe.schema {
		if read.Has(first + field) {
			fields = append(fields, field)
		}
	}
	if j.isHashed && probe.input.Schema.Known() {
		probe.input.WillRead(expr.DemandOf(probe.keys, fields))
	}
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
