package piggroup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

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

// A pivot is a grouping by the keys and then the pivot's value, so each group is a cell, and a row's cells are adjacent.
// The values are gathered as the input is read, and the header is known before the first group is merged.

const mostPivotColumns = 10_000

type pivot struct {
	*grouping
	call   *command.Call
	source syntax.Expr
	// cells turns a group into the row's keys, the pivot's value and the measures, which are what -g gives.
	cells          *expr.Steps
	rowKeys        schema.Schema
	valueType      []schema.Type
	measures       schema.Schema
	labels         []string // of --columns
	emptyMeasures  []value.Value
	seenByWorker   []hash.Table
	mu             sync.Mutex
	valuesByHashed map[string]*pivotValue
}

// pivotValue is one value of the pivot's expression.
type pivotValue struct {
	value value.Value
	// first is where the input had it first. Equal values may differ in spelling, as times do in their zones.
	first uint64
	place int // among the columns, or -1 if --columns leaves the value out
}

func (r *report) planPivot(keys []*expr.Expr, split func([]syntax.Step) (*expr.Split, error), group func(*expr.Split) (*grouping, error)) (func() error, error) {
	c, n := r.call, len(keys)-1
	if pivotKeys := r.by[len(r.by)-1]; syntax.IsWildcard(pivotKeys.X) {
		return nil, syntax.Errorf(pivotKeys.Pos, "--pivot takes one expression")
	}
	generate, cellFilters, rowSteps := r.pivotSteps(keys)
	s, err := split(append(cellFilters, generate))
	if err != nil {
		return nil, err
	}
	if len(s.Rest.Schema) <= len(keys) || !s.Rest.OneBatch() {
		return nil, command.Usagef("with --pivot, -g gives the values of a cell, such as 'SUM(total)', and cannot FLATTEN a bag")
	}
	p := &pivot{
		call: c, labels: r.columns, source: r.by[len(r.by)-1].X, cells: s.Rest, rowKeys: expr.Fields(keys[:n]), valueType: []schema.Type{keys[n].Field.Type},
		measures: s.Rest.Schema[n+1:], valuesByHashed: map[string]*pivotValue{}, seenByWorker: make([]hash.Table, len(c.Pool.Workers)),
	}
	unfiltered, err := split([]syntax.Step{generate})
	if err != nil {
		return nil, err
	}
	p.emptyMeasures = emptyGroup(unfiltered, len(keys))[n+1:]
	p.grouping, err = group(s)
	if err != nil {
		return nil, err
	}
	p.watchKeys(p.noteValues)
	p.partitionLength = ascending(p.rowKeys.Types(), p.rules.NullGroupLast).Len
	return func() error {
		defer p.free()
		return p.sort(func(sorter *spill.Sorter, partitions int) error {
			return p.write(sorter, partitions, rowSteps, r.ranking)
		})
	}, nil
}

// pivotSteps returns the GENERATE of a cell, and the other steps. A --having that aggregates filters the cells, and any other the rows.
func (r *report) pivotSteps(keys []*expr.Expr) (cell *syntax.Generate, cellFilters, rowSteps []syntax.Step) {
	written := &syntax.Generate{Items: []*syntax.Item{{X: &syntax.Call{Name: "COUNT", Args: []syntax.Expr{&syntax.Star{}}}}}}
	for i, step := range r.call.After() {
		switch filter, isFilter := step.(*syntax.Filter); {
		case i == 0 && !isFilter:
			written = step.(*syntax.Generate)
		case isFilter && expr.HasAggregate(filter.Cond):
			cellFilters = append(cellFilters, step)
		default:
			rowSteps = append(rowSteps, step)
		}
	}
	cell = &syntax.Generate{Pos: written.Pos, Block: written.Block}
	isKey := map[string]bool{"group": true, "$0": true}
	for i, k := range keys {
		var x syntax.Expr = &syntax.Index{}
		if len(keys) > 1 {
			x = &syntax.Project{X: x, Fields: []syntax.Expr{&syntax.Index{Index: i}}}
		}
		cell.Items = append(cell.Items, &syntax.Item{X: x, As: schema.Schema{{Name: fmt.Sprint("#", i)}}})
		isKey[strings.ToLower(syntax.String(&syntax.Name{Name: k.Field.Name}))] = true
	}
	for _, item := range r.by {
		isKey[strings.ToLower(syntax.String(item.X))] = true
	}
	for _, item := range written.Items {
		if !isKey[strings.ToLower(syntax.String(item.X))] { // the keys are written anyway
			cell.Items = append(cell.Items, item)
		}
	}
	return cell, cellFilters, rowSteps
}

// emptyGroup returns what a split gives for a group of no rows and null keys: 0 for a count, and null for a sum.
func emptyGroup(s *expr.Split, keys int) []value.Value {
	ctx, results := new(column.Context), make([]value.Value, len(s.Rest.Schema))
	if s.Rest.Sequential() {
		return results
	}
	columns := []*column.Column{column.Repeat(ctx, schema.Auto, value.Value{}, 1)}
	if keys > 1 {
		columns[0] = column.Repeat(ctx, schema.Tuple, value.Tuple(make([]value.Value, keys)), 1)
	}
	for _, use := range s.BagUses {
		if use.Aggregate == nil {
			columns = append(columns, column.Repeat(ctx, schema.Bag, value.Bag(nil), 1))
			continue
		}
		a := use.Aggregate.New()
		defer a.Free()
		a.Grow(1)
		columns = append(columns, a.Results(ctx, 0, 1))
	}
	// What fails for no rows is null.
	_ = s.Rest.Run(ctx, column.FromColumns(1, columns...), func(b *column.Batch) error {
		for i, v := range b.Tuples(ctx, s.Rest.Schema)[0].Items() {
			results[i] = v.Clone(new(value.Arena))
		}
		return nil
	})
	return results
}

func (p *pivot) free() {
	for i := range p.seenByWorker {
		p.seenByWorker[i].Free()
	}
	clear(p.valuesByHashed)
}

func (p *pivot) noteValues(w *stream.Worker, keys []*column.Column) error {
	c, seen := keys[len(keys)-1], &p.seenByWorker[w.ID]
	hashed, ids, known := hash.Keys(w.Context, p.valueType, []*column.Column{c}), aggregate.Groups(w.Context, c.N), seen.Len()
	seen.Insert(hashed, ids)
	if seen.Len() == known {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, row := range firstRows(w.Context, ids, known, seen.Len()-known) {
		earlier := p.valuesByHashed[hashed[row]]
		if earlier == nil || earlier.first > w.Position {
			packed := string(value.Pack(nil, c.Value(int(row))))
			v, _ := value.Unpack(new(value.Arena), packed)
			p.valuesByHashed[strings.Clone(hashed[row])] = &pivotValue{value: v, first: w.Position}
		}
	}
	if p.labels != nil && len(p.valuesByHashed) > max(mostPivotColumns, len(p.labels)) {
		return fmt.Errorf("--pivot has met more than %d different values of %s: keep those of --columns with --where", mostPivotColumns, syntax.String(p.source))
	}
	if p.labels == nil && len(p.valuesByHashed)*len(p.measures) > mostPivotColumns {
		return fmt.Errorf("--pivot would make more than %d columns, as %s has so many different values: make it a key instead, or narrow it with BUCKET or --where",
			mostPivotColumns, syntax.String(p.source))
	}
	return nil
}

func (v *pivotValue) label() string {
	if v.value.IsNull() {
		return "null"
	}
	return cmp.Or(v.value.Text(new(value.Arena)), "null")
}

// placeListed finds each value among the labels of --columns.
func (p *pivot) placeListed() error {
	isTaken := make([]bool, len(p.labels))
	for _, v := range p.valuesByHashed {
		v.place = slices.Index(p.labels, v.label())
		if v.place < 0 {
			continue
		}
		if isTaken[v.place] {
			return fmt.Errorf("the column %s fits two different values of %s: make them one, with a cast or COALESCE", v.label(), syntax.String(p.source))
		}
		isTaken[v.place] = true
	}
	return nil
}

// placeInOrder puts the values in key order, and returns their labels.
func (p *pivot) placeInOrder() []string {
	ctx, found := new(column.Context), slices.Collect(maps.Values(p.valuesByHashed))
	vals := make([]value.Value, len(found))
	for i, v := range found {
		vals[i], v.place = v.value, i
	}
	columns := []*column.Column{column.FromValues(ctx, p.valueType[0].Kind, vals)}
	encoder := key.NewSurveying(ascendingParts(p.valueType, p.rules.NullGroupLast)...)
	encoder.SurveyAll(ctx, columns)
	encoder.Settle()
	order := encoder.Encode(ctx, columns)
	slices.SortFunc(found, func(a, b *pivotValue) int { return strings.Compare(order[a.place], order[b.place]) })
	labels := make([]string, len(found))
	for place, v := range found {
		v.place, labels[place] = place, v.label()
	}
	return labels
}

// fieldsFor returns the schema of the result.
func (p *pivot) fieldsFor(labels []string) schema.Schema {
	fields := slices.Clone(p.rowKeys)
	for _, label := range labels {
		for i, measure := range p.measures {
			measure.Name = label
			if len(p.measures) > 1 {
				measure.Name += "_" + p.measures.Label(i)
			}
			fields = append(fields, measure)
		}
	}
	fields.NumberRepeats()
	return fields
}

func (p *pivot) write(sorter *spill.Sorter, partitions int, rowSteps []syntax.Step, ranking ranking) error {
	labels := p.labels
	if labels == nil {
		labels = p.placeInOrder()
	} else if err := p.placeListed(); err != nil {
		return err
	}
	fields := p.fieldsFor(labels)
	steps, err := p.call.Env.Steps(rowSteps, fields)
	if err != nil {
		return err
	}
	p.call.Options.Header = len(fields) > 0 // even a plain stream must say which column is which
	deliver, err := ranking.output(p.call, steps.Schema)
	if err != nil {
		return err
	}
	return deliver(func(write command.Visitor) error {
		mergers, rows := make([]*merger, p.workers()), make([]pivotRows, p.workers())
		defer func() {
			for _, m := range mergers {
				m.free()
			}
		}()
		return p.pool.Each(partitions, func(w *stream.Worker, partition int) error {
			if mergers[w.ID] == nil {
				rows[w.ID] = pivotRows{pivot: p, fields: fields, columns: make([][]value.Value, len(fields)), write: through(steps, write)}
				mergers[w.ID] = newMerger(p.grouping, w, through(p.cells, rows[w.ID].add))
			}
			if err := mergers[w.ID].run(sorter, partition); err != nil {
				return err
			}
			return rows[w.ID].flush(w)
		})
	})
}

// pivotRows puts one worker's cells together. A row may span batches, but no partitions.
type pivotRows struct {
	*pivot
	fields schema.Schema
	write  command.Visitor

	columns [][]value.Value
	n       int
	lastKey []byte
	memory  value.Arena
}

func (r *pivotRows) add(w *stream.Worker, b *column.Batch) error {
	const mostCells = 1 << 14
	ctx, n := w.Context, len(r.rowKeys)
	columns := firstColumns(ctx, b, n+1+len(r.measures))
	hashed, rowKeys := hash.Keys(ctx, r.valueType, columns[n:n+1]), make([]string, b.N)
	if n > 0 {
		rowKeys = hash.Keys(ctx, r.rowKeys.Types(), columns[:n])
	}
	for cell, rowKey := range rowKeys {
		if r.n == 0 || rowKey != string(r.lastKey) {
			if r.n*len(r.fields) >= mostCells {
				if err := r.flush(w); err != nil {
					return err
				}
			}
			r.lastKey = append(r.lastKey[:0], rowKey...)
			r.startRow(columns[:n], cell)
		}
		place := r.valuesByHashed[hashed[cell]].place
		if place < 0 {
			continue
		}
		at := n + place*len(r.measures)
		for i, c := range columns[n+1:] {
			r.columns[at+i][r.n-1] = c.Value(cell).Clone(&r.memory)
		}
	}
	return nil
}

func (r *pivotRows) startRow(keys []*column.Column, cell int) {
	for i, c := range keys {
		r.columns[i] = append(r.columns[i], c.Value(cell).Clone(&r.memory))
	}
	for at := len(keys); at < len(r.columns); at += len(r.emptyMeasures) {
		for i, empty := range r.emptyMeasures {
			r.columns[at+i] = append(r.columns[at+i], empty)
		}
	}
	r.n++
}

func (r *pivotRows) flush(w *stream.Worker) error {
	if r.n == 0 {
		return nil
	}
	defer w.Release(w.Mark())
	columns := make([]*column.Column, len(r.columns))
	for i, vals := range r.columns {
		columns[i], r.columns[i] = column.FromValues(w.Context, r.fields[i].Kind, vals), vals[:0]
	}
	err := r.write(w, column.FromColumns(r.n, columns...))
	r.n = 0
	r.memory.Release(value.ArenaMark{})
	return err
}
