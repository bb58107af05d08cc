package parquet

import (
	"errors"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

var errMisaligned = errors.New("the levels of its parts do not agree")

// assembler builds the values of a nested field from its leaves, a node at a time.
type assembler struct {
	ctx *column.Context
	// read returns a leaf's entries. leaves keeps them, since all the nodes above a first leaf use it.
	read   func(*leaf) (entries, error)
	leaves map[*leaf]entries
}

// slots says which entries stand for one value of a node, be it null: those that start an item of the nearest list above.
type slots struct{ def, rep uint8 }

func (e *entries) levels(i int) (def, rep uint8) {
	if e.defs != nil {
		def = e.defs[i]
	}
	if e.reps != nil {
		rep = e.reps[i]
	}
	return def, rep
}

// values returns the node's value for each slot.
func (a *assembler) values(n *node, s slots) ([]value.Value, error) {
	if n.isVariant {
		return a.variants(n, s)
	}
	e, isRead := a.leaves[n.leaf]
	if !isRead {
		var err error
		e, err = a.read(n.leaf)
		if err != nil {
			return nil, err
		}
		a.leaves[n.leaf] = e
	}
	if n.children == nil {
		out := a.ctx.Values(e.N)[:0]
		for i := range e.N {
			if def, rep := e.levels(i); def >= s.def && rep <= s.rep {
				out = append(out, e.Value(i))
			}
		}
		return out, nil
	}
	inner := s
	if n.Kind != schema.Tuple {
		inner = slots{n.def + 1, n.rep}
	}
	items, count, err := a.interleave(n.children, inner)
	if err != nil {
		return nil, err
	}
	if n.Kind == schema.Tuple {
		return a.tuples(n, s, e, items, count)
	}
	return a.collections(n, s, e, items)
}

// interleave returns the values of the nodes for the first slot, then those for the second, and so on.
func (a *assembler) interleave(nodes []*node, s slots) (items []value.Value, count int, err error) {
	for i, child := range nodes {
		values, err := a.values(child, s)
		if err != nil || len(nodes) == 1 {
			return values, len(values), err
		}
		if i == 0 {
			items, count = a.ctx.Values(len(values)*len(nodes)), len(values)
		}
		if len(values) != count {
			return nil, 0, errMisaligned
		}
		for slot, v := range values {
			items[slot*len(nodes)+i] = v
		}
	}
	return items, count, nil
}

func (a *assembler) tuples(n *node, s slots, e entries, fields []value.Value, count int) ([]value.Value, error) {
	out, width := a.ctx.Values(count)[:0], len(n.children)
	for i := range e.N {
		def, rep := e.levels(i)
		switch {
		case def < s.def || rep > s.rep:
		case len(out) == count:
			return nil, errMisaligned
		case def < n.def:
			out = append(out, value.Value{})
		default:
			out = append(out, value.Tuple(fields[len(out)*width:][:width]))
		}
	}
	return out, nil
}

// collections returns bags or maps.
func (a *assembler) collections(n *node, s slots, e entries, items []value.Value) ([]value.Value, error) {
	width := len(n.children)
	if n.Kind == schema.Map {
		for i := 0; i < len(items); i += 2 {
			items[i] = value.Chararray(items[i].Text(&a.ctx.Arena))
		}
	} else if n.children[0].Kind != schema.Tuple {
		tuples := a.ctx.Values(len(items))
		for i := range items {
			tuples[i] = value.Tuple(items[i : i+1])
		}
		items = tuples
	}
	out := a.ctx.Values(e.N)[:0]
	for i := 0; i < e.N; {
		def, rep := e.levels(i)
		count := 0
		for start := i; i < e.N && (i == start || e.reps[i] > s.rep); i++ {
			if e.defs[i] > n.def && e.reps[i] <= n.rep {
				count += width
			}
		}
		if count > len(items) || rep > s.rep || count > 0 && def <= n.def {
			return nil, errMisaligned
		}
		switch {
		case def < s.def:
		case def < n.def:
			out = append(out, value.Value{})
		case n.Kind == schema.Map:
			out = append(out, value.MapOfPairs(items[:count]))
		default:
			out = append(out, value.Bag(items[:count]))
		}
		items = items[count:]
	}
	return out, nil
}
