package dataset

import (
	"fmt"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// binding says where one file has each field of the relation.
type binding struct {
	source *Source
	name   string
	own    schema.Schema
	fields []boundField
}

type boundField struct {
	// at is the field's place in the file. If it is -1, the field is constant: a folder's key, or null.
	at       int
	constant value.Value
	converts bool
	// isUnited says that the type is that of the other files, and not one that the user has asked for.
	isUnited bool
	label    string
}

func (s *Source) bind(p *part) (*binding, error) {
	b := &binding{source: s, name: nameOf(p.path), own: p.fields, fields: make([]boundField, len(s.Schema))}
	for i, stored := range s.stored {
		f := &b.fields[i]
		f.at, f.label = findField(p.fields, stored.Name, s.positions[i]), s.Schema.Label(i)
		if f.at < 0 {
			f.constant, _ = p.key(stored.Name)
			continue
		}
		from, to := p.fields[f.at].Type, s.Schema[i].Type
		f.converts, f.isUnited = !isSame(from, to), !s.request.Fields.Known() && isSame(stored.Type, to)
		if from.Kind != to.Kind && !value.CanCast(from, to) {
			return nil, fmt.Errorf("cannot read %s: its field %s has the type %s, which cannot be cast to %s", b.name, f.label, from, to)
		}
	}
	return b, nil
}

// constantBounds returns the bounds of a field that has one value throughout a file.
func constantBounds(v value.Value, t schema.Type) column.Bounds {
	if v.IsNull() {
		return column.Bounds{AllNull: true}
	}
	v, ok := value.Cast(new(value.Arena), v, t)
	if !ok || v.IsNull() {
		return column.Bounds{}
	}
	return column.Bounds{Min: v, Max: v, NoNulls: true, IsConstant: true}
}

// bounds turns what a file knows of its fields into the bounds of field i of the relation.
func (b *binding) bounds(i int, own func(int) column.Bounds) column.Bounds {
	f, to := &b.fields[i], b.source.Schema[i].Type
	if f.at < 0 {
		return constantBounds(f.constant, to)
	}
	bounds := own(f.at)
	switch {
	case b.source.request.Encoding != nil:
		return column.Bounds{}
	case !f.converts:
	case b.own[f.at].Kind == schema.Int && to.Kind == schema.Long && !bounds.Min.IsNull():
		bounds.Min, bounds.Max = value.Long(bounds.Min.Int64()), value.Long(bounds.Max.Int64())
	default:
		return column.Bounds{AllNull: bounds.AllNull}
	}
	return bounds
}

// batchSource shows a batch of a file under the fields of the relation.
type batchSource struct {
	*binding
	batch *column.Batch
	// first is the place of the batch's first row.
	first column.Place
}

func (s *batchSource) Place(row int) column.Place {
	place := s.first
	if place.Line > 0 {
		place.Line, place.Overall = place.Line+int64(row), place.Overall+int64(row)
	}
	return place
}

// CanSkip implements column.Skippable.
func (s *batchSource) CanSkip(i int) bool {
	return i < len(s.fields) && s.fields[i].at >= 0 && !s.fields[i].converts
}

// Codes implements column.Coded.
func (s *batchSource) Codes(ctx *column.Context, i int, rows []int32) column.Codes {
	if !s.CanSkip(i) || s.source.request.Encoding != nil {
		return column.Codes{}
	}
	return s.batch.Select(ctx, rows).Codes(ctx, s.fields[i].at)
}

func (s *batchSource) Widths(ctx *column.Context, rows []int32) []int32 {
	if !s.source.Schema.Known() {
		return s.batch.Select(ctx, rows).Widths(ctx)
	}
	return column.SameWidths(ctx, len(s.fields), column.Count(rows, s.batch.N))
}

func (s *batchSource) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	source, picked := s.batch.Source()
	if !s.source.Schema.Known() {
		return source.Field(ctx, i, column.Compose(ctx, picked, rows))
	}
	n := column.Count(rows, s.batch.N)
	if i >= len(s.fields) {
		return column.Repeat(ctx, schema.Auto, value.Value{}, n)
	}
	f, to := &s.fields[i], s.source.Schema[i].Type
	if f.at < 0 {
		one := column.Repeat(ctx, schema.Auto, f.constant, 1)
		one.ReadFrom(s, nil, f.label)
		return column.Repeat(ctx, to.Kind, column.Cast(ctx, one, to).Value(0), n)
	}
	c := source.Field(ctx, f.at, column.Compose(ctx, picked, rows))
	if s.source.request.Encoding != nil {
		c = toUTF8(ctx, c, s.source.request.Encoding)
	}
	c.ReadFrom(s, rows, f.label)
	if !f.converts {
		return c
	}
	// A value that the united type can't hold stops the run, as a null in its place would lose it.
	wasStrict := ctx.Strict
	ctx.Strict = wasStrict || f.isUnited
	c = convert(ctx, c, s.own[f.at].Type, to)
	ctx.Strict = wasStrict
	return c
}
