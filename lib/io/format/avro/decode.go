package avro

import (
	"encoding/binary"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/logical"
	"pigpipe/lib/lang/schema"
)

// absent is the offset of a field of a row that is null as a whole.
const absent = -1

// column decodes the values that start at the offsets.
func (c *cursor) column(ctx *column.Context, p *plan, declared schema.Kind, offsets []int32) *column.Column {
	inner, isUnion := p, p.written.kind == unionKind && !p.asJSON
	if isUnion {
		inner = p.onlyBranch()
	}
	if inner == nil || inner.logical != nil || inner.kind != declared || declared != primitiveKinds[min(inner.written.kind, stringKind)] || declared == schema.Null {
		vals := ctx.Values(len(offsets))
		for row, offset := range offsets {
			vals[row] = value.Value{}
			if offset != absent {
				c.at = int(offset)
				vals[row] = c.value(&ctx.Arena, p)
			}
		}
		return column.FromValues(ctx, declared, vals)
	}
	out, written := ctx.New(declared, len(offsets)), inner.written
	for row, offset := range offsets {
		c.at = int(offset)
		switch {
		case offset == absent || isUnion && p.parts[c.long()] != inner:
			out.SetNull(ctx, row)
		case written.kind <= longKind:
			out.Ints[row] = c.whole(written.kind)
		case written.kind <= doubleKind:
			out.Floats[row] = c.fraction(written.kind)
		default:
			out.Strs[row] = c.text(written)
		}
	}
	return out
}

// onlyBranch returns the plan of a union's only branch besides null, or nil.
func (p *plan) onlyBranch() *plan {
	for _, branch := range p.parts {
		if branch.written == p.written.required() {
			return branch
		}
	}
	return nil
}

// value decodes a value that skip has passed.
func (c *cursor) value(a *value.Arena, p *plan) value.Value {
	switch k := p.written.kind; {
	case p.asJSON:
		return jsonl.Auto(a, a.Clone(value.View(c.appendJSON(a, nil, p.written))))
	case p.mismatch != nil:
		c.fail(p.mismatch)
		return value.Value{}
	case c.err != nil || k == nullKind:
		return value.Value{}
	case k == unionKind:
		return c.value(a, p.parts[c.long()])
	case k == recordKind:
		return c.tuple(a, p)
	case k == arrayKind || k == mapKind:
		return c.collection(a, p)
	case k <= longKind && p.logical != nil:
		return p.logical.FromWhole(a, c.long())
	case p.logical != nil:
		return p.logical.FromBytes(a, c.text(p.written))
	case k <= longKind && p.kind == schema.Float:
		return value.Fraction(p.kind, float64(float32(c.long())))
	case k <= longKind && p.kind == schema.Double:
		return value.Double(float64(c.long()))
	case k <= longKind:
		return value.Whole(p.kind, c.whole(k))
	case k <= doubleKind:
		return value.Fraction(p.kind, c.fraction(k))
	}
	return value.Text(p.kind, c.text(p.written))
}

func (c *cursor) tuple(a *value.Arena, p *plan) value.Value {
	fields := a.Values(len(p.defaults))
	copy(fields, p.defaults)
	for i, part := range p.parts {
		if part == nil {
			c.values = 0
			c.skip(p.written.fields[i].node, 0)
		} else {
			fields[p.targets[i]] = c.value(a, part)
		}
	}
	return value.Tuple(fields)
}

func (c *cursor) collection(a *value.Arena, p *plan) value.Value {
	var items []value.Value
	isMap := p.written.kind == mapKind
	for run := c.items(); run > 0; run = c.items() {
		if items == nil && isMap {
			items = a.Values(2 * run)[: 0 : 2*run]
		} else if items == nil {
			items = a.Values(run)[:0:run]
		}
		for range run {
			if isMap {
				items = append(items, value.Chararray(value.View(c.take(c.long()))))
			}
			item := c.value(a, p.parts[0])
			if !isMap && (p.wraps || p.wrapsNulls && item.IsNull()) {
				item = logical.Wrap(a, item)
			}
			items = append(items, item)
		}
	}
	if isMap && p.sorts {
		return value.Map(value.MapOfPairs(items).SortedItems())
	}
	if isMap {
		return value.MapOfPairs(items)
	}
	return value.Bag(items)
}

// appendJSON decodes a value as plain JSON, in which a union's branch has no label.
func (c *cursor) appendJSON(a *value.Arena, dst []byte, n *node) []byte {
	switch n.kind {
	case unionKind:
		return c.appendJSON(a, dst, n.branches[c.long()])
	case recordKind:
		dst = append(dst, '{')
		for i, f := range n.fields {
			dst, _ = jsonl.AppendString(append(dst, ","[:min(i, 1)]...), f.name)
			dst = c.appendJSON(a, append(dst, ':'), f.node)
		}
		return append(dst, '}')
	case arrayKind, mapKind:
		return c.appendJSONItems(a, dst, n)
	}
	p := plan{written: n, kind: primitiveKinds[n.kind], logical: logicalOf(n)}
	return logical.AppendJSON(a, dst, c.value(a, &p))
}

func (c *cursor) appendJSONItems(a *value.Arena, dst []byte, n *node) []byte {
	brackets := "[]"
	if n.kind == mapKind {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	start := len(dst)
	for run := c.items(); run > 0; run = c.items() {
		for range run {
			dst = append(dst, ","[:min(len(dst)-start, 1)]...)
			if n.kind == mapKind {
				dst, _ = jsonl.AppendString(dst, value.View(c.take(c.long())))
				dst = append(dst, ':')
			}
			dst = c.appendJSON(a, dst, n.item)
		}
	}
	return append(dst, brackets[1])
}

func durationOf(a *value.Arena, fixed string) value.Value {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32([]byte(fixed[4*i:][:4]))) }
	return logical.Period(a, part(0), part(1), part(2), logical.Millis)
}
