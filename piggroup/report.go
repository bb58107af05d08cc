package piggroup

import (
	"slices"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// reportOptions shape piggroup's result: its columns (pivot.go), its gaps (fill.go) and its order (order.go).
type reportOptions struct {
	pivot, columns, order string
	fill                  bool
	limit                 *string
}

func (o *reportOptions) declare(set *option.Set) {
	set.String(&o.pivot, "pivot", "make a column of each value of `EXPR`, whose cells are -g's aggregates, or counts")
	set.String(&o.columns, "columns", "with --pivot, make columns of just these `VALUES`, in this order, such as 'Mon, Tue'")
	set.Bool(&o.fill, "fill", "also give the BUCKETs between the first and the last that had no row")
	set.String(&o.order, "order", "write the results in the order of `KEYS`, such as 'n DESC'")
	option.Optional(set.String, &o.limit, "limit", "write only the first `N` results")
}

func (o *reportOptions) isGiven() bool { return *o != reportOptions{} }

// reports is a heavy part, which keeps piggroup small.
var reports = heavy.NewPart[func(*reportOptions, *command.Call, []*syntax.Item, string) (planner, error)](
	"--pivot, --fill, --order or --limit", "-pivot", "-columns", "-fill", "-order", "-limit")

// Register fills the package's heavy part.
func Register() { reports.Register((*reportOptions).parse) }

// planner reads the options before any input is waited for. by are the keys, and bag is the bag's name.
func (o *reportOptions) planner(c *command.Call, by []*syntax.Item, bag string) (planner, error) {
	parse, err := reports.Get()
	if err != nil {
		return nil, err
	}
	return parse(o, c, by, bag)
}

// report is a grouping under reportOptions.
type report struct {
	call    *command.Call
	by      []*syntax.Item // the last is the pivot's, if there is one
	pivots  bool
	columns []string // the labels of --columns
	fills   bool
	ranking ranking
}

func (o *reportOptions) parse(c *command.Call, by []*syntax.Item, bag string) (_ planner, err error) {
	r := &report{call: c, by: by, pivots: o.pivot != "", fills: o.fill}
	if r.pivots {
		x, err := command.Parse(c, o.pivot, syntax.ParseExpr)
		if err != nil {
			return nil, err
		}
		r.by = append(slices.Clip(by), &syntax.Item{Pos: x.Position(), X: x})
	}
	if o.columns != "" {
		if !r.pivots {
			return nil, command.Usagef("--columns goes with --pivot; -g picks the columns of other results")
		}
		for label := range strings.SplitSeq(o.columns, ",") {
			label = strings.TrimSpace(label)
			if label == "" || slices.Contains(r.columns, label) {
				return nil, command.Usagef("--columns takes different values with commas between them, and null for no value")
			}
			r.columns = append(r.columns, label)
		}
	}
	r.ranking, err = parseRanking(c, o.order, o.limit)
	return func(in *command.Input) (func() error, error) { return r.plan(in, bag) }, err
}

// plan checks the report against an input. The function that it returns reads the rows and writes the result.
func (r *report) plan(in *command.Input, bag string) (func() error, error) {
	c := r.call
	keys, err := c.Env.NamedKeys(r.by, in.Schema)
	if err != nil {
		return nil, err
	}
	grouped := schema.Grouped(expr.Fields(keys), in.Named(bag))
	split := func(steps []syntax.Step) (*expr.Split, error) { return c.Env.SplitGroup(steps, grouped, keys) }
	group := func(s *expr.Split) (*grouping, error) {
		share := resourcesOf(c)
		if r.fills || r.ranking.isGiven() {
			share = share.part(2)
		}
		g, err := newGrouping(share, c.Env, expr.Fields(keys), []source{{each: withKeys(in, keys)}}, s.BagUses)
		if err == nil && r.fills {
			err = planFill(c, g, r.by, in.Schema)
		}
		return g, err
	}
	if r.pivots {
		return r.planPivot(keys, split, group)
	}
	ranking, s, err := r.ranking.withHiddenKeys(c, split)
	if err != nil {
		return nil, err
	}
	g, err := group(s)
	if err != nil {
		return nil, err
	}
	deliver, err := ranking.output(c, s.Rest.Schema)
	return func() error {
		return deliver(func(write command.Visitor) error { return g.run(through(s.Rest, write)) })
	}, err
}

// through returns the visitor that runs steps on its rows, and passes the results on.
func through(steps *expr.Steps, next command.Visitor) command.Visitor {
	return func(w *stream.Worker, b *column.Batch) error {
		return steps.Run(w.Context, b, func(b *column.Batch) error { return next(w, b) })
	}
}

// watchKeys shows the keys of the grouping's one input to see, before they are grouped.
func (g *grouping) watchKeys(see func(w *stream.Worker, keys []*column.Column) error) {
	each := g.sources[0].each
	g.sources[0].each = func(visit keyVisitor) error {
		return each(func(w *stream.Worker, b *column.Batch, keys []*column.Column) error {
			if err := see(w, keys); err != nil {
				return err
			}
			return visit(w, b, keys)
		})
	}
}
