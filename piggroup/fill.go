package piggroup

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

const mostFilled = 10_000_000

// filler gives the sorter an empty group for each bucket from the first to the last, in each series: a series is one
// combination of the other keys. An empty group merges into a real one without a trace.
type filler struct {
	*grouping
	call *syntax.Call
	at   int // among the keys
	// The width is period for times, and else width. bucket is BUCKET($0, width) of a fraction.
	period datetime.Period
	width  value.Value
	bucket *expr.Expr

	others  schema.Schema
	encoder *key.Encoder
	series  *spill.Sorter
	seen    []seenBuckets // for each worker
}

type seenBuckets struct {
	first, last value.Value
	series      hash.Table
}

func planFill(c *command.Call, g *grouping, by []*syntax.Item, in schema.Schema) (err error) {
	f := &filler{grouping: g}
	for _, item := range by {
		if call, ok := item.X.(*syntax.Call); ok && strings.EqualFold(call.Name, "BUCKET") {
			f.call = call
			break
		}
		keys, _ := c.Env.Keys([]syntax.Expr{item.X}, in) // they have been checked
		f.at += len(keys)
	}
	if f.call == nil {
		return command.Usagef(`--fill needs a key that is a BUCKET, as in 'BUCKET(time, "1m") AS minute' or 'BUCKET(n, 1)'`)
	}
	if err := f.readWidth(c.Env); err != nil {
		return err
	}
	for i, t := range g.keys.types {
		if i != f.at {
			f.others = append(f.others, schema.Field{Type: t})
		}
	}
	f.encoder = ascending(f.others.Types(), false)
	g.watchKeys(f.note)
	each := g.sources[0].each
	g.sources[0].each = func(visit keyVisitor) error { // each period starts afresh
		f.seen, f.series = make([]seenBuckets, g.workers()), g.part(4).sorter(func(k string) int { return len(k) })
		return each(visit)
	}
	g.addGroups = f.addTo
	return nil
}

func (f *filler) readWidth(env *expr.Env) error {
	width, err := env.Constant(f.call.Args[1], schema.Of(schema.Chararray))
	if err != nil {
		return err
	}
	kind := f.keys.types[f.at].Kind
	if kind == schema.DateTime {
		f.period, err = datetime.ParseBucket(width.Str())
		return err
	}
	f.width = value.AutoNumber(width.Str())
	probe := &syntax.Call{Pos: f.call.Pos, Name: f.call.Name, Args: []syntax.Expr{&syntax.Index{}, f.call.Args[1]}}
	f.bucket, err = env.Compile(probe, schema.Schema{{Type: schema.Of(kind)}})
	return err
}

func floatOf(v value.Value) float64 {
	if v.Kind.IsFraction() {
		return v.Float64()
	}
	return float64(v.Int64())
}

// compareBuckets tells the zones of one instant apart, so that the order of the rows does not choose among them.
func compareBuckets(a, b value.Value) int {
	switch {
	case a.Kind == schema.DateTime:
		return cmp.Or(cmp.Compare(a.Int64(), b.Int64()), cmp.Compare(a.Time().Zone, b.Time().Zone))
	case a.Kind.IsFraction() || b.Kind.IsFraction():
		return cmp.Compare(floatOf(a), floatOf(b))
	}
	return cmp.Compare(a.Int64(), b.Int64())
}

func (s *seenBuckets) add(v value.Value) {
	if v.IsNull() || v.Kind.IsFraction() && math.IsNaN(v.Float64()) {
		return
	}
	if s.first.IsNull() || compareBuckets(v, s.first) < 0 {
		s.first = v
	}
	if s.last.IsNull() || compareBuckets(v, s.last) > 0 {
		s.last = v
	}
}

func (f *filler) note(w *stream.Worker, keys []*column.Column) error {
	ctx, seen, buckets := w.Context, &f.seen[w.ID], keys[f.at]
	var previous value.Value
	for row := range buckets.N {
		if v := buckets.Value(row); v != previous {
			seen.add(v)
			previous = v
		}
	}
	if len(f.others) == 0 {
		return nil
	}
	if seen.series.Bytes() > f.memory/8/f.workers() {
		seen.series.Reset()
	}
	others, ids, known := slices.Delete(slices.Clone(keys), f.at, f.at+1), aggregate.Groups(ctx, buckets.N), seen.series.Len()
	seen.series.Insert(hash.Keys(ctx, f.others.Types(), others), ids)
	added := seen.series.Len() - known
	if added == 0 {
		return nil
	}
	others = gatherColumns(ctx, others, firstRows(ctx, ids, known, added))
	packed := ctx.Strs(added)
	for i, tuple := range column.FromColumns(added, others...).Tuples(ctx, f.others) {
		packed[i] = ctx.Keep(value.Pack(ctx.Scratch(), tuple))
	}
	return f.series.Add(w.ID, f.encoder.Encode(ctx, others), packed, w.Position)
}

// eachSeries passes a partition's series to visit, each once.
func (f *filler) eachSeries(worker, partition int, visit func(packed []string) error) error {
	var last []byte
	var packed []string
	return f.series.Read(worker, partition, func(b *spill.Batch) error {
		packed = packed[:0]
		for i, k := range b.Keys {
			if k != string(last) {
				last, packed = append(last[:0], k...), append(packed, b.Payloads[i])
			}
		}
		return visit(packed)
	})
}

func (f *filler) addTo(sorter *spill.Sorter) error {
	defer f.series.Close()
	var all seenBuckets
	for i := range f.seen {
		all.add(f.seen[i].first)
		all.add(f.seen[i].last)
		f.seen[i].series.Free()
	}
	if all.first.IsNull() {
		return nil
	}
	if len(f.others) == 0 {
		if err := f.series.Add(0, []string{"\x00"}, []string{string(value.Pack(nil, value.Tuple(nil)))}, 0); err != nil {
			return err
		}
	}
	partitions, err := f.series.Finish()
	series := 0
	for partition := 0; partition < partitions && err == nil; partition++ {
		err = f.eachSeries(0, partition, func(packed []string) error { series += len(packed); return nil })
	}
	if err != nil {
		return err
	}
	if count := f.count(all.first, all.last); count*float64(series) > mostFilled {
		return fmt.Errorf("--fill would make more than 10 million buckets: %s has %.0f from %s to %s, in each of %d series; widen them, or leave out stray rows with --where",
			syntax.String(f.call), count, value.AppendPlain(nil, all.first), value.AppendPlain(nil, all.last), series)
	}
	sink := newInputSink(f.grouping, 0, sorter, f.memory/4/f.workers())
	defer sink.free()
	return f.pool.Each(partitions, func(w *stream.Worker, partition int) error {
		return f.eachSeries(w.ID, partition, func(packed []string) error {
			for buckets := range f.buckets(w.Context, all.first, all.last) {
				for some := range slices.Chunk(packed, max(batchGroups/buckets.N, 1)) {
					if err := f.addEmpty(w, sink.table(w.ID), some, buckets); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

// count returns how many buckets there are from first to last. For times it may be one out, where the clocks change.
func (f *filler) count(first, last value.Value) float64 {
	switch {
	case f.period.Months > 0:
		return float64(last.Time().MonthsSince(first.Time())/int64(f.period.Months) + 1)
	case f.period.Millis > 0:
		return float64((last.Int64()-first.Int64())/f.period.Millis + 1)
	}
	return math.Round((floatOf(last)-floatOf(first))/floatOf(f.width)) + 1
}

// buckets yields the buckets from first to last, some at a time.
func (f *filler) buckets(ctx *column.Context, first, last value.Value) iter.Seq[*column.Column] {
	kind := f.keys.types[f.at].Kind
	isWhole := !first.Kind.IsFraction() && !last.Kind.IsFraction() && !f.width.Kind.IsFraction()
	return func(yield func(*column.Column) bool) {
		next, count, made := first, int64(f.count(first, last)), int64(0)
		hasMore := func() bool {
			return kind == schema.DateTime && next.Int64() <= last.Int64() || kind != schema.DateTime && made < count
		}
		for mark := ctx.Mark(); hasMore(); ctx.Release(mark) {
			vals := ctx.Values(batchGroups)[:0]
			for ; hasMore() && len(vals) < batchGroups; made++ {
				switch {
				case kind == schema.DateTime:
					vals, next = append(vals, next), value.DateTime(next.Time().NextBucket(f.period))
				case isWhole:
					vals = append(vals, value.Whole(first.Kind, first.Int64()+made*f.width.Int64()))
				default: // the middle of a bucket, which BUCKET rounds as it did the rows
					vals = append(vals, value.Fraction(fractionKind(kind), floatOf(first)+(float64(made)+0.5)*floatOf(f.width)))
				}
			}
			c := column.FromValues(ctx, kind, vals)
			if !isWhole {
				c = f.bucket.Eval(ctx, column.FromColumns(c.N, c))
			}
			if !yield(c) {
				return
			}
		}
	}
}

func fractionKind(declared schema.Kind) schema.Kind {
	if declared == schema.Auto {
		return schema.Real
	}
	return declared
}

// addEmpty gives the sorter a group of no rows for each of some buckets in each of some series.
func (f *filler) addEmpty(w *stream.Worker, t *table, packed []string, buckets *column.Column) error {
	ctx, n := w.Context, len(packed)*buckets.N
	defer ctx.Release(ctx.Mark())
	tuples, ofSeries, ofBucket := ctx.Values(len(packed)), ctx.Rows(n), ctx.Rows(n)
	for i := range packed {
		tuples[i], _ = value.Unpack(&ctx.Arena, packed[i])
	}
	for row := range n {
		ofSeries[row], ofBucket[row] = int32(row/buckets.N), int32(row%buckets.N)
	}
	others := gatherColumns(ctx, firstColumns(ctx, column.FromTuples(tuples, f.others, f.untyped), len(f.others)), ofSeries)
	keys := slices.Insert(others, f.at, buckets.Gather(ctx, ofBucket))
	if err := t.sink.markStrings(w, keys); err != nil {
		return err
	}
	t.unhashed = math.MaxInt // the keys all differ
	groups := t.findGroups(ctx, keys, n)
	for i, c := range keys[:f.keys.kept] {
		t.accumulators[i].Add(ctx, aggregate.Rows{Groups: groups, Arg: c, Positions: aggregate.Positions(ctx, w.Positions(n), n)})
	}
	return t.flushAndReset(w)
}
