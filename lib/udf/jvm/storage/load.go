package storage

import (
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/udf/jvm"
	"pigpipe/lib/udf/loadstore"
	"pigpipe/lib/udf/worker"
)

const loadService = "pigpipe.Loads"

func (r runtime) DescribeLoad(l loadstore.Load) (loadstore.LoadInfo, error) {
	channel, results, err := r.describe(loadService, l.Target, jvm.Schema(l.As))
	if err != nil {
		return loadstore.LoadInfo{}, err
	}
	channel.Close()
	r.releaseIf(isTrue(results[3]))
	return loadstore.LoadInfo{
		Schema: jvm.SchemaOf(results[0]), MayGiveSchema: isTrue(results[1]), HasOwnCaster: isTrue(results[2]), IsExclusive: isTrue(results[3]),
	}, nil
}

// reader is a LOAD whose splits have been found.
type reader struct {
	guest   *jvm.Guest
	target  loadstore.Target
	options loadstore.ReadOptions
	// frontEnd keeps the splits in the JVM, under the signature.
	frontEnd  *jvm.Channel
	signature string
	splits    int
	size      int64
	applied   []value.Value

	// schema is that of the rows. own is the loader's, or nil if it gives none that fits.
	schema, own schema.Schema
}

func (r runtime) OpenLoad(l loadstore.Load, o loadstore.ReadOptions) (loadstore.Reader, error) {
	channel, results, err := r.describe(loadService, l.Target, jvm.Schema(l.As))
	if err != nil {
		return nil, err
	}
	rows := &reader{guest: r.guest, target: l.Target, options: o, frontEnd: channel, schema: l.As, own: jvm.SchemaOf(results[0])}
	if !o.KeepsSchema {
		rows.schema, err = format.Declared(l.As, rows.own)
	}
	if len(rows.own) != len(rows.schema) {
		rows.own = nil
	}
	if err == nil {
		err = r.guest.LinkFiles(l.Using)
	}
	if err == nil {
		err = rows.plan()
	}
	if err != nil {
		channel.Close()
		return nil, blame(l.Target, err)
	}
	return rows, nil
}

// plan pushes the conditions and the fields down, and has the splits found.
func (r *reader) plan() error {
	o := &r.options
	o.Fields = slices.DeleteFunc(slices.Clone(o.Fields), func(field int) bool { return field >= len(r.schema) })
	var conditions, fields []value.Value
	for _, condition := range o.Conditions {
		conditions = append(conditions, expression(condition, r.schema))
	}
	for _, field := range o.Fields {
		fields = append(fields, value.Int(int32(field)))
	}
	results, err := r.frontEnd.Ask("plan", jvm.Schema(r.schema), value.Tuple(conditions), value.Tuple(fields),
		value.Long(int64(o.Share.Index)), value.Long(int64(max(o.Share.Count, 1))))
	if err != nil {
		return err
	}
	r.signature, r.splits, r.size = strings.Clone(results[0].Str()), int(results[1].Int64()), results[2].Int64()
	o.Threads, r.applied = max(1, min(o.Threads, int(results[3].Int64()), r.splits)), results[4].Items()
	if r.size <= 0 && r.splits > 0 {
		r.size = -1
	}
	return nil
}

func (r *reader) Schema() schema.Schema      { return r.schema }
func (r *reader) Size() int64                { return r.size }
func (r *reader) Applies(condition int) bool { return isTrue(r.applied[condition]) }

// Each makes a task of each batch, in the order of the splits. The workers decode the batches side by side.
func (r *reader) Each(pool *stream.Pool, visit stream.Visitor) error {
	ahead := r.readAhead()
	defer ahead.stop()
	return pool.Run(func(w *stream.Worker) (func() error, error) {
		reply, err := ahead.next()
		if reply == nil {
			return nil, blame(r.target, err)
		}
		return func() error {
			defer ahead.recycle(reply)
			rows, err := worker.DecodeReply(&w.Arena, value.View(reply))
			if err != nil {
				return blame(r.target, err)
			}
			return visit(w, r.batch(rows))
		}, nil
	})
}

// batch pads or cuts rows to the schema, and casts the fields that the loader does not give in their declared types.
func (r *reader) batch(tuples []value.Value) *column.Batch {
	rows := column.FromTuples(tuples, nil, schema.Bytearray)
	if !r.schema.Known() {
		return rows
	}
	return column.Computed(rows.N, len(r.schema), func(ctx *column.Context, i int, picked []int32) *column.Column {
		field, position, isRead := r.schema[i], i, true
		if len(r.options.Fields) > 0 {
			position, isRead = slices.BinarySearch(r.options.Fields, i)
		}
		if !isRead {
			return column.Repeat(ctx, field.Kind, value.Value{}, column.Count(picked, rows.N))
		}
		source, _ := rows.Source()
		c := source.Field(ctx, position, picked)
		switch {
		case field.Kind == schema.Bytearray:
			return c
		case field.Kind == schema.Auto || field.Kind.IsNested() && r.own != nil && r.own[i].Equal(field.Type):
			return column.FromValues(ctx, field.Kind, c.Boxed(ctx))
		}
		c.ReadFrom(nil, picked, r.schema.Label(i))
		return column.Cast(ctx, c, field.Type)
	})
}
