package piggroup

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// ranking is --order and --limit.
type ranking struct {
	keys  []syntax.SortKey
	limit int64
	// hidden counts the last fields of the rows, which are there only to be ordered by.
	hidden int
}

func parseRanking(c *command.Call, order string, limit *string) (r ranking, err error) {
	r.limit = key.NoLimit
	if order != "" {
		r.keys, err = command.Parse(c, order, syntax.ParseSortKeys)
	}
	for _, k := range r.keys {
		if literal, ok := k.X.(*syntax.Literal); ok && literal.Kind != schema.Chararray {
			return r, syntax.Errorf(literal.Pos, "a constant orders nothing; name a field, or count from $0 for the first")
		}
	}
	if limit != nil && err == nil {
		r.limit, err = c.RowCount(*limit)
	}
	return r, err
}

func (r ranking) isGiven() bool { return r.keys != nil || r.limit != key.NoLimit }

// withHiddenKeys checks -g and --having. As in SQL, a key may be an aggregate or a group's key that -g does not give.
func (r ranking) withHiddenKeys(c *command.Call, split func([]syntax.Step) (*expr.Split, error)) (ranking, *expr.Split, error) {
	steps := slices.Clone(c.After())
	shown, err := split(steps)
	if err != nil || !shown.Rest.Schema.Known() {
		return r, shown, err
	}
	at := slices.IndexFunc(steps, isGenerate)
	givesBags := at < 0
	if givesBags {
		at, steps = len(steps), append(steps, &syntax.Generate{Items: []*syntax.Item{{X: &syntax.Star{}}}})
	}
	generate := *steps[at].(*syntax.Generate)
	steps[at], r.keys = &generate, slices.Clone(r.keys)
	var firstErr error
	for i, k := range r.keys {
		_, err := c.Env.Keys([]syntax.Expr{k.X}, shown.Rest.Schema)
		if err == nil && (givesBags || !expr.HasAggregate(k.X)) {
			continue
		}
		if firstErr == nil && !expr.HasAggregate(k.X) {
			firstErr = err
		}
		name := fmt.Sprint("#", i)
		generate.Items = append(slices.Clip(generate.Items), &syntax.Item{Pos: k.X.Position(), X: k.X, As: schema.Schema{{Name: name}}})
		r.keys[i].X, r.hidden = &syntax.Name{Pos: k.X.Position(), Name: name}, r.hidden+1
	}
	if r.hidden == 0 {
		return r, shown, nil
	}
	all, err := split(steps)
	if err != nil && firstErr != nil {
		err = firstErr // which names the result's fields
	}
	return r, all, err
}

func isGenerate(step syntax.Step) bool {
	_, ok := step.(*syntax.Generate)
	return ok
}

// delivery writes the rows that produce gives to its argument.
type delivery func(produce func(write command.Visitor) error) error

// output starts the output of rows of the given schema.
func (r ranking) output(c *command.Call, rows schema.Schema) (delivery, error) {
	var keys []*expr.Expr
	var parts []key.Part
	for _, k := range r.keys {
		expanded, err := c.Env.Keys([]syntax.Expr{k.X}, rows)
		if err != nil {
			return nil, err
		}
		for _, x := range expanded {
			keys, parts = append(keys, x), append(parts, key.Part{Type: x.Field.Type, Desc: k.Desc})
		}
	}
	var hide []syntax.Step
	if r.hidden > 0 {
		shown := &syntax.Range{To: &syntax.Index{Index: len(rows) - r.hidden - 1}}
		hide = append(hide, &syntax.Generate{Items: []*syntax.Item{{X: shown}}})
	}
	steps, err := c.Env.Steps(hide, rows)
	if err != nil {
		return nil, err
	}
	out, err := c.OutputAfter(steps)
	return func(produce func(command.Visitor) error) error {
		if !r.isGiven() {
			return produce(out.Write)
		}
		share := resourcesOf(c).part(4)
		s := &resultSorter{
			resources: share, limit: r.limit, keys: keys, encoder: key.NewSurveying(parts...), sorter: share.sorter(nil),
			storage: stream.TypedLayout(rows, c.Env.Untyped()), best: make([]bestKeys, share.workers()),
		}
		defer s.sorter.Close()
		if err := produce(s.add); err != nil {
			return err
		}
		return s.write(out.Write)
	}, err
}

// resultSorter puts a grouping's results in order. Those with equal keys stay in the order of their groups.
type resultSorter struct {
	resources
	limit   int64
	keys    []*expr.Expr
	encoder *key.Encoder
	storage *stream.Layout
	sorter  *spill.Sorter
	best    []bestKeys // for each worker
}

// bestKeys keeps out of the sorter the rows that a worker has already seen limit better ones than.
type bestKeys struct {
	keys   []string
	bytes  int
	cutoff string
}

func (b *bestKeys) admits(k string, limit int64, mostBytes int) bool {
	const keyOverhead = 32
	if b.cutoff != "" && k >= b.cutoff {
		return false
	}
	if b.bytes > mostBytes { // the limit is too large to be worth it
		return true
	}
	b.keys, b.bytes = append(b.keys, strings.Clone(k)), b.bytes+len(k)+keyOverhead
	if int64(len(b.keys))/2 >= limit {
		slices.Sort(b.keys)
		for _, dropped := range b.keys[limit:] {
			b.bytes -= len(dropped) + keyOverhead
		}
		b.keys, b.cutoff = b.keys[:limit], b.keys[limit-1]
	}
	return true
}

func (s *resultSorter) add(w *stream.Worker, b *column.Batch) error {
	if s.limit == 0 {
		return nil
	}
	var keys []string
	if len(s.keys) == 0 {
		keys = slices.Repeat([]string{"\x00"}, b.N)
	} else {
		keys = s.encoder.SurveyAndEncode(w.Context, expr.EvalAll(w.Context, s.keys, b), "")
	}
	if s.limit != key.NoLimit && !s.encoder.Guessing() {
		rows, admitted := w.Rows(b.N)[:0], keys[:0]
		for row, k := range keys {
			if s.best[w.ID].admits(k, s.limit, s.memory/4/s.workers()) {
				rows, admitted = append(rows, int32(row)), append(admitted, k)
			}
		}
		b, keys = b.Filter(w.Context, rows), admitted
	}
	if b.N == 0 {
		return nil
	}
	return s.sorter.Add(w.ID, keys, s.storage.Encoder().Lines(w.Context, b), w.Positions(b.N))
}

func (s *resultSorter) write(write command.Visitor) error {
	partitions, err := s.encoder.Finish(s.sorter, s.limit, s.pool.Workers[0].Lenient)
	if err != nil {
		return err
	}
	var counter stream.RowCounter
	return s.pool.Each(partitions, func(w *stream.Worker, partition int) error {
		w.KeepTurn = true // a partition has several batches
		return s.sorter.Read(w.ID, partition, func(b *spill.Batch) error {
			defer w.Release(w.Mark())
			rows := b.Payloads
			if s.limit != key.NoLimit {
				first, err := counter.Take(w, len(rows))
				if err != nil {
					return err
				}
				if first >= s.limit {
					return stream.ErrEnough
				}
				rows = rows[:min(int64(len(rows)), s.limit-first)]
			}
			return write(w, s.storage.Unpack(w.Context, rows))
		})
	})
}
