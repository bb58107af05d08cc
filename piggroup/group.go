package piggroup

import (
	"cmp"
	"time"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Group is piggroup.
var Group = &command.Definition{
	Name:    "piggroup",
	Summary: "gather rows by key, and aggregate them",
	Usage:   "{KEYS | --all} [FILE...]",
	Description: `Writes a row for each key, in key order: the key, named group, and a bag of its rows in input order.
Several keys make a tuple. With -g the bag is seldom built: an aggregate takes an expression over the
input row, as in SUM(price * qty), and COUNT(*) counts rows. The aggregates are COUNT, COUNT_STAR, SUM,
AVG, MIN, MAX, COUNT_DISTINCT, MEDIAN, PERCENTILE, STDDEV, VARIANCE, CORR, FIRST and LAST.
A key may be named, as in 'BUCKET(time, "5m") AS period', and -g may use it by that name.`,
	Examples: []command.Example{
		{Comment: "total a column of a CSV file", Command: `piggroup city -g 'city, SUM(total)' orders.csv`},
		{Comment: "count plain lines by their ninth field", Command: `piggroup -w '$8' -g 'group, COUNT(*)' access.log`},
		{Comment: "totals of the whole input", Command: `piggroup --all -g 'COUNT(*), AVG(ms), PERCENTILE(ms, 99)' events.jsonl`},
		{Comment: "the three busiest addresses", Command: `piggroup ip -g 'ip, COUNT(*) AS n' --order 'n DESC' --limit 3 access.log`},
		{Comment: "a column for each status", Command: `piggroup method --pivot status -g 'COUNT(*)' access.log`},
		{Comment: "every minute, also the quiet ones", Command: `piggroup 'BUCKET(time, "1m") AS minute' --fill -g 'minute, COUNT(*)' access.log`},
		{Comment: "the two slowest requests of each host", Command: `piggroup -H host -g '{ o = ORDER rows BY ms DESC; two = LIMIT o 2; GENERATE FLATTEN(two); }' requests.tsv`},
	},
	Spills:   true,
	Consumes: true,
	NewSpec:  func() command.Spec { return new(groupSpec) },
}

type groupSpec struct {
	alias    option.PerInput[string]
	every    *time.Duration
	all      bool
	report   reportOptions
	grouping groupingOptions
}

func (spec *groupSpec) Declare(set *option.Set) {
	declareAll(set, &spec.all)
	set.StringPerInput(&spec.alias, "alias", "call the bag `NAME`, not rows")
	option.Optional(set.Duration, &spec.every, "every", "report and start afresh each `PERIOD`, such as 5s, and at the end; $PERIOD is its start")
	spec.report.declare(set)
	spec.grouping.declare(set)
}

func declareAll(set *option.Set, all *bool) {
	set.Bool(all, "all", "put all rows in one group, named all")
}

// groupingOptions are those of every operator that groups.
type groupingOptions struct {
	// On a cluster, these choose the mapper's or the reducer's part of a grouping.
	combine bool
	merge   string
}

func (o *groupingOptions) declare(set *option.Set) {
	// Groups are merged by sorting them, so they come in order anyway.
	set.Bool(new(bool), "unordered", "allow the groups in any order")
	set.Bool(&o.combine, "combine", "in a cluster's mapper, write the aggregates' states, not their results")
	set.String(&o.merge, "merge", "in a cluster's reducer, add the states that --combine wrote to `FILE`")
}

func (spec *groupSpec) Run(c *command.Call) (err error) {
	period := option.OrZero(spec.every)
	if spec.every != nil && period < time.Millisecond {
		return command.Usagef("--every takes a period from 1ms up, such as 5s or 1m")
	}
	var by []*syntax.Item
	if !spec.all {
		by, err = command.ParseArgument(c, "KEYS", syntax.ParseNamedKeys)
		if err != nil {
			return err
		}
	}
	alias, err := spec.alias.One()
	if err != nil {
		return err
	}
	switch {
	case spec.report.pivot != "" && spec.report.columns == "" && period != 0:
		return command.Usagef("--pivot with --every needs the same columns in each period: list them, as in --columns '200, 404'")
	case spec.report.isGiven() && spec.grouping != (groupingOptions{}):
		return command.Usagef("--combine and --merge cannot go with --pivot, --fill, --order or --limit")
	}
	plan := func(in *command.Input) (func() error, error) {
		keys, err := c.Env.NamedKeys(by, in.Schema)
		if err != nil {
			return nil, err
		}
		return planGrouping(c, spec.grouping, keys, []schema.Input{in.Named(cmp.Or(alias, "rows"))}, []source{{each: withKeys(in, keys), input: in}})
	}
	if spec.report.isGiven() {
		plan, err = spec.report.planner(c, by, cmp.Or(alias, "rows"))
		if err != nil {
			return err
		}
	}
	if period != 0 {
		return reportEvery(c, period, spec.all && spec.report.pivot == "", plan) // a pivot of no rows has no row
	}
	in, err := c.Input()
	if err != nil {
		return err
	}
	report, err := plan(in)
	if err != nil {
		return err
	}
	return report()
}

// planGrouping checks the steps after a grouping and starts the output. keys are the first input's, and none mean ALL.
// The function that it returns reads the sources and writes their groups.
func planGrouping(c *command.Call, o groupingOptions, keys []*expr.Expr, inputs []schema.Input, sources []source) (func() error, error) {
	fields := expr.Fields(keys)
	grouped := schema.Grouped(fields, inputs...)
	split, err := c.Env.SplitGroup(c.After(), grouped, keys)
	if err != nil {
		return nil, err
	}
	if in := sources[0].input; in != nil {
		in.WillRead(split.Demand(0, keys))
	}
	g, err := newGrouping(resourcesOf(c), c.Env, fields, sources, split.BagUses)
	if err != nil {
		return nil, err
	}
	g.statesFile, g.partial = o.merge, o.combine || o.merge != ""
	if g.partial && !split.Combines() {
		return nil, command.Usagef("--combine and --merge need a -g that only aggregates, without DISTINCT, FIRST or LAST")
	}
	if o.combine {
		return g.planCombining(c)
	}
	out, err := c.OutputAfter(split.Rest)
	return func() error { return g.run(out.Write) }, err
}

func withKeys(in *command.Input, keys []*expr.Expr) func(keyVisitor) error {
	return func(visit keyVisitor) error {
		return in.Each(func(w *stream.Worker, b *column.Batch) error {
			return visit(w, b, expr.EvalAll(w.Context, keys, b))
		})
	}
}
