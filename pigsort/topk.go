package pigsort

import (
	"cmp"
	"strings"

	"github.com/google/btree"

	"pigpipe/lib/column"
	"pigpipe/lib/command"
	"pigpipe/lib/expr"
	"pigpipe/lib/spill"
	"pigpipe/lib/stream"
)

// topK keeps out of a sorter the rows that cannot be among the first limit.
type topK struct {
	order  *order
	limit  int
	pack   packer
	sorter *spill.Sorter
}

// candidate is a row that is among the best so far.
type candidate struct {
	key, payload string
	position     uint64
}

func (c candidate) before(d candidate) bool {
	return cmp.Or(strings.Compare(c.key, d.key), cmp.Compare(c.position, d.position)) < 0
}

// bytes allows for the tree's nodes, which may be half empty.
func (c candidate) bytes() int { return len(c.key) + len(c.payload) + 96 }

// shortlist is the best rows that one worker has met.
type shortlist struct {
	tree  *btree.BTreeG[candidate]
	bytes int
	// cutoff, once set, is a key that limit of this worker's rows reach or beat.
	// A worker's rows come in input order, so a later row has to beat it outright.
	cutoff string
}

func (s *shortlist) admits(key string) bool { return s.cutoff == "" || key < s.cutoff }

func (s *shortlist) insert(c candidate, limit int) {
	joined := c.key + "\x00" + c.payload // one copy of both, even if one is empty
	c.key, c.payload = joined[:len(c.key)], joined[len(c.key)+1:]
	s.tree.ReplaceOrInsert(c)
	s.bytes += c.bytes()
	if s.tree.Len() > limit {
		worst, _ := s.tree.DeleteMax()
		s.bytes -= worst.bytes()
	}
	if s.tree.Len() == limit {
		worst, _ := s.tree.Max()
		s.cutoff = worst.key
	}
}

// moveTo empties the tree into the sorter. The cutoff still holds.
func (s *shortlist) moveTo(sorter *spill.Sorter, worker int) (err error) {
	s.tree.Ascend(func(c candidate) bool {
		err = sorter.Add(worker, []string{c.key}, []string{c.payload}, c.position)
		return err == nil
	})
	s.tree.Clear(false)
	s.bytes = 0
	return err
}

const treeDegree = 16

// addBest reads the input. Its trees take at most the given memory, and past that overflow into the sorter.
func (t *topK) addBest(in *command.Input, workers, memory int) error {
	lists := make([]shortlist, workers)
	for i := range lists {
		lists[i].tree = btree.NewG(treeDegree, candidate.before)
	}
	err := in.Each(func(w *stream.Worker, b *column.Batch) error {
		list := &lists[w.ID]
		if t.offer(w, list, b); list.bytes > memory/workers {
			return list.moveTo(t.sorter, w.ID)
		}
		return nil
	})
	for i := 0; i < workers && err == nil; i++ {
		err = lists[i].moveTo(t.sorter, i)
	}
	return err
}

// offer narrows a batch in steps that each cost more: by the first key's value, by the whole key, and in the tree.
func (t *topK) offer(w *stream.Worker, list *shortlist, b *column.Batch) {
	ctx, position := w.Context, w.Positions(b.N)
	first := t.order.keys[0].Eval(ctx, b)
	rows := t.screen(ctx, list, first)
	if len(rows) == 0 {
		return
	}
	others := expr.EvalAll(ctx, t.order.keys[1:], b.Filter(ctx, rows))
	keys := t.order.encoder.Encode(ctx, append([]*column.Column{first.Gather(ctx, rows)}, others...))
	admitted := ctx.Rows(len(rows))[:0]
	for i, key := range keys {
		if list.admits(key) {
			keys[len(admitted)] = key
			admitted = append(admitted, rows[i])
		}
	}
	if len(admitted) == 0 {
		return
	}
	for i, payload := range t.pack(ctx, b.Filter(ctx, admitted)) {
		if list.admits(keys[i]) {
			list.insert(candidate{keys[i], payload, position + uint64(admitted[i])}, t.limit)
		}
	}
}

// screen returns the rows whose first key does not rule them out.
func (t *topK) screen(ctx *column.Context, list *shortlist, first *column.Column) []int32 {
	part, rows := t.order.parts[0], ctx.AllRows(first.N)
	if list.cutoff != "" {
		bound := t.order.encoder.Decode(ctx, []string{list.cutoff})[0].Value(0)
		rows = notAfter(ctx, part, first, rows, bound)
	}
	// Where the input runs against the order, as a log does under 'time DESC', every row beats
	// the cutoff. But any limit rows set a bound, and there the last ones set the best.
	if len(rows) > 2*t.limit {
		rows = notAfter(ctx, part, first, rows, last(part, first, rows[len(rows)-t.limit:]))
	}
	return rows
}
