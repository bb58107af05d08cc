package pigjoin

import (
	"slices"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// --asof and --cidr both pair a left row with the last right row of its keys that starts no later and holds it.
// The right side is a sorted index (nearest_index.go), or past the budget both sides are sorted and swept (nearest_sorted.go).

// nearestOptions are --asof and --cidr.
type nearestOptions struct {
	asof option.PerInput[string]
	cidr bool
}

func (o *nearestOptions) declare(set *option.Set) {
	set.StringPerInput(&o.asof, "asof", "match the latest right row whose time or number `EXPR` is not after the left row's")
	set.Bool(&o.cidr, "cidr", "the last key is an address on the left and a network on the right: match the narrowest")
}

func (o *nearestOptions) given() bool { return o.asof.Given() || o.cidr }

// nearestJoin is a join by --asof or --cidr. The sides' keys are those that must be equal, of which there may be none.
type nearestJoin struct {
	*join
	// orders has each side's time, address or network.
	orders [2]*expr.Expr
	reader spanReader
	// keepsTies says that all the right rows of one span match. Otherwise only the last does.
	keepsTies bool
}

// parseNearestKeys returns each side's keys, of which the last is the one that orders its rows.
func (spec *joinSpec) parseNearestKeys(call *command.Call) ([][]syntax.Expr, error) {
	name := "--asof"
	if spec.nearest.cidr {
		name = "--cidr"
	}
	hasKeys := spec.on != nil || spec.by.Given()
	switch {
	case spec.nearest.cidr && spec.nearest.asof.Given():
		return nil, command.Usagef("--asof and --cidr cannot go together")
	case spec.sorted:
		return nil, command.Usagef("%s and --sorted cannot go together: the inputs may be in any order", name)
	case len(call.Operands) > 2:
		return nil, command.Usagef("%s takes two inputs, not %d", name, len(call.Operands))
	case spec.nearest.cidr && !hasKeys:
		return nil, command.Usagef("--cidr needs the address and the network, as in --by ip --by net")
	case spec.nearest.cidr:
		return spec.parseKeys(call)
	}
	texts, err := spec.nearest.asof.For(2)
	keys := make([][]syntax.Expr, 2)
	if err == nil && hasKeys {
		keys, err = spec.parseKeys(call)
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		var order syntax.Expr
		order, err = command.Parse(call, texts[i], syntax.ParseExpr)
		keys[i] = append(slices.Clip(keys[i]), order)
	}
	return keys, err
}

func (spec *joinSpec) runNearest(call *command.Call) error {
	keys, err := spec.parseNearestKeys(call)
	if err != nil {
		return err
	}
	j, err := newJoin(call, &spec.alias)
	if err != nil {
		return err
	}
	if err := j.chooseKind(spec); err != nil {
		return err
	}
	n := &nearestJoin{join: j, reader: new(timeline), keepsTies: spec.nearest.cidr}
	if spec.nearest.cidr {
		n.reader = networks{}
	}
	var orders [2]syntax.Expr
	for i := range orders {
		last := len(keys[i]) - 1
		orders[i], keys[i] = keys[i][last], keys[i][:last]
	}
	if err := j.compileKeys(spec, keys, orders[:]...); err != nil {
		return err
	}
	for i, s := range j.sides {
		n.orders[i], err = call.Env.Key(orders[i], s.input.Schema)
		if err != nil {
			return s.input.Blame(err)
		}
	}
	j.leftOrder = n.orders[0]
	if err := j.startResult(); err != nil {
		return err
	}
	return n.run()
}

// preferLeftOrder makes the bare name of the left side's time or address mean that field, though the right side has one too.
func (j *join) preferLeftOrder(joined schema.Schema) {
	if j.leftOrder == nil || j.call.Env.JoinKeys == nil {
		return
	}
	if field, ok := j.leftOrder.Column(); ok && field < len(joined) {
		j.call.Env.JoinKeys[strings.ToLower(j.leftOrder.Field.Name)] = []string{joined[field].Name}
	}
}

// placed is where the rows of a batch lie. A row with a null key is unreadable.
type placed struct {
	// keys is nil if the join has none.
	keys  []string
	spans []span
}

func (n *nearestJoin) place(ctx *column.Context, side int, b *column.Batch) (p placed) {
	order := n.orders[side].Eval(ctx, b)
	if side == 0 {
		p.spans = n.reader.left(ctx, order)
	} else {
		p.spans = n.reader.right(ctx, order)
	}
	s := n.sides[side]
	if len(s.keys) == 0 {
		return p
	}
	k := s.evalKeys(ctx, b)
	p.keys = s.hashKeys(ctx, k)
	for row, isNull := range k.null {
		if isNull {
			p.spans[row].family = unreadable
		}
	}
	return p
}

func (n *nearestJoin) run() error {
	index, right := newNearestIndex(n), n.sides[1]
	defer index.free()
	var sorted *sortedNearest
	err := right.each(func(w *stream.Worker, b *column.Batch) error {
		p, packed := n.place(w.Context, 1, b), right.pack(w.Context, b)
		isHeld := false
		err := w.InOrder(func() error {
			if sorted != nil {
				return nil
			}
			isHeld = true
			if index.add(w.Context, p, packed) {
				return nil
			}
			sorted = newSortedNearest(n)
			return index.moveTo(w, sorted)
		})
		if err != nil || isHeld {
			return err
		}
		return sorted.add(w, 1, p, packed, firstLaterPosition+w.Positions(b.N))
	})
	if sorted != nil {
		defer sorted.close()
	}
	switch {
	case err != nil:
		return err
	case sorted != nil:
		return sorted.finish()
	}
	return index.finish()
}

// emitMatch emits the current left row, which has a match, with a right row. It reports whether further ones are wanted.
func (n *nearestJoin) emitMatch(e *emitter, right string) bool {
	e.row[1] = right
	if n.keepMatched {
		e.add()
	}
	return n.pairs
}
