package jvm

import (
	"encoding/binary"
	"slices"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/udf/worker"
)

// combine returns an algebraic function as an aggregate of its bag's tuples, or nil if another argument is no constant.
func (s *site) combine(call *builtin.Call) *aggregate.Spec {
	args := make([]value.Value, len(call.Args))
	for i, constant := range call.Consts {
		switch {
		case i == s.bags[0]:
			args[i] = value.Bag(nil)
		case constant == nil:
			return nil
		default:
			args[i], _ = value.Cast(new(value.Arena), *constant, s.params[i].Type) // what can't be read is null
		}
	}
	return &aggregate.Spec{
		Param: schema.TupleOf(call.Args[s.bags[0]].Fields), Result: s.result.Type,
		New: func() aggregate.Accumulator { return &combiner{site: s, args: args} },
	}
}

// combiner holds each group's partial results, which the function's intermediate stage makes and merges.
type combiner struct {
	*site
	// args are those of the call, with an empty bag.
	args   []value.Value
	groups []partials
	bytes  int
}

// partials are packed tuples, one after another.
type partials struct {
	packed []byte
	// merged is their size after the last merge.
	merged int
}

// isDue reports whether to merge. Waiting until the size has doubled keeps a state that grows from costing its square.
func (p *partials) isDue() bool { return len(p.packed) > 2*p.merged+128 }

func (c *combiner) Grow(n int) {
	c.groups = append(c.groups, make([]partials, max(0, n-len(c.groups)))...)
}

func (c *combiner) Add(ctx *column.Context, rows aggregate.Rows) {
	defer ctx.Release(ctx.Mark())
	order := make([]uint64, len(rows.Groups))
	for row, group := range rows.Groups {
		order[row] = uint64(group)<<32 | uint64(row)
	}
	slices.Sort(order)
	tuples := ctx.Values(len(order))
	var groups []uint32
	var bags []value.Value
	start := 0
	for i, entry := range order {
		tuples[i] = rows.Arg.Value(int(uint32(entry)))
		if i+1 == len(order) || order[i+1]>>32 != entry>>32 {
			groups, bags, start = append(groups, uint32(entry>>32)), append(bags, value.Bag(tuples[start:i+1])), i+1
		}
	}
	c.merge(ctx, groups, bags)
}

// merge gives each of these different groups a further partial result: of its bag, and of its earlier ones if that is due.
func (c *combiner) merge(ctx *column.Context, groups []uint32, bags []value.Value) {
	if ctx.Err() != nil {
		return
	}
	args := slices.Clone(c.args)
	results, err := c.rows(ctx, "combine", len(args), len(groups), func(request *worker.Request, i int) {
		args[c.bags[0]] = bags[i]
		addAll(request, args)
		var earlier []byte
		if p := &c.groups[groups[i]]; p.isDue() {
			earlier = p.packed
		}
		request.Add(unpacked(ctx, earlier))
	})
	c.failOnGroup(ctx, err)
	for i, result := range results {
		p := &c.groups[groups[i]]
		c.bytes -= cap(p.packed)
		if p.isDue() {
			p.packed = value.Pack(nil, result)
			p.merged = len(p.packed)
		} else {
			p.packed = value.Pack(p.packed, result)
		}
		c.bytes += cap(p.packed)
	}
}

func unpacked(ctx *column.Context, packed []byte) value.Value {
	var tuples []value.Value
	for rest := value.View(packed); rest != ""; {
		var tuple value.Value
		tuple, rest = value.Unpack(&ctx.Arena, rest)
		tuples = append(tuples, tuple)
	}
	return value.Bag(tuples)
}

func (c *combiner) Export(dst []byte, group int) []byte {
	packed := c.groups[group].packed
	return append(binary.AppendUvarint(dst, uint64(len(packed))), packed...)
}

func (c *combiner) Import(ctx *column.Context, groups []uint32, states []string) {
	defer ctx.Release(ctx.Mark())
	var due []uint32
	for i, group := range groups {
		size, rest := number.CutUvarint(states[i])
		p := &c.groups[group]
		c.bytes -= cap(p.packed)
		if len(p.packed) == 0 {
			p.merged = int(size)
		}
		p.packed, states[i] = append(p.packed, rest[:size]...), rest[size:]
		c.bytes += cap(p.packed)
		if p.isDue() {
			due = append(due, group)
		}
	}
	slices.Sort(due)
	due = slices.Compact(due)
	c.merge(ctx, due, slices.Repeat([]value.Value{value.Bag(nil)}, len(due)))
}

func (c *combiner) Results(ctx *column.Context, start, end int) *column.Column {
	results, err := c.rows(ctx, "conclude", len(c.args), end-start, func(request *worker.Request, i int) {
		addAll(request, c.args)
		request.Add(unpacked(ctx, c.groups[start+i].packed))
	})
	c.failOnGroup(ctx, err)
	return c.column(ctx, results, end-start)
}

func (c *combiner) Bytes() int {
	const bytesOfPartials = 32
	return c.bytes + len(c.groups)*bytesOfPartials
}

func (c *combiner) Reset() {
	clear(c.groups)
	c.groups, c.bytes = c.groups[:0], 0
}

func (c *combiner) Free() { c.groups, c.bytes = nil, 0 }
