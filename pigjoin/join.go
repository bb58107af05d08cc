// Package pigjoin holds the operators that combine inputs: join and cross.
//
// A join builds hash tables of all inputs but one, and probes them with that one (hashjoin.go). If the build sides
// do not fit in memory, all inputs are partitioned into temporary files and joined a partition at a time (grace.go).
// Sorted inputs (presorted.go) and partitions that are still too large (oversized.go) take a merge join (merge.go).
package pigjoin

import (
	"slices"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Join is JOIN.
var Join = command.Definition{
	Name:    "pigjoin",
	Summary: "pair the rows of two inputs that have equal keys",
	Usage:   "{--on NAMES | --by KEYS | --asof EXPR | --diff} LEFT RIGHT [FILE...]",
	Description: "A result row has the left fields and then the right. Null keys match nothing.\n" +
		"--on writes each key once, in its place on the left. --by keeps the keys of both sides.\n" +
		"Rows follow the left input if the right one fits in memory. An option that\n" +
		"describes an input is given once for all of them or once for each.",
	Examples: []command.Example{
		{Comment: "add each host's team, and write CSV", Command: "pigjoin -H --on host requests.tsv hosts.tsv -o owned.csv"},
		{Comment: "requests to hosts that no team owns", Command: "pigjoin -H --anti --on host requests.tsv hosts.tsv"},
		{Comment: "the version that was running at each error", Command: "pigjoin --left --on host --asof time errors.csv deploys.csv"},
		{Comment: "the network of each address", Command: "pigjoin --left --cidr --by ip --by net access.log networks.csv -g 'ip, owner'"},
		{Comment: "what changed between two exports", Command: "pigjoin --diff --on sku prices-old.csv prices-new.csv"},
	},
	Spills:   true,
	Produces: true,
	NewSpec:  func() command.Spec { return new(joinSpec) },
}

type joinSpec struct {
	on                            *string
	by                            option.PerInput[string]
	left, right, full, semi, anti bool
	sorted, unordered             bool
	alias                         option.PerInput[string]
	nearest                       nearestOptions
	diff                          bool
}

func (spec *joinSpec) Declare(set *option.Set) {
	option.Optional(set.String, &spec.on, "on", "match rows on the fields `NAMES`, which every input has")
	set.StringPerInput(&spec.by, "by", "match rows on `KEYS`, which may be any expressions")
	spec.nearest.declare(set)
	set.Bool(&spec.diff, "diff", "write the rows that went (-) and came (+), in key order")
	set.Bool(&spec.left, "left", "keep left rows that have no match")
	set.Bool(&spec.right, "right", "keep right rows that have no match")
	set.Bool(&spec.full, "full", "keep both")
	set.Bool(&spec.semi, "semi", "write only the left row, once, if it has a match")
	set.Bool(&spec.anti, "anti", "write only the left row, if it has no match")
	set.Bool(&spec.sorted, "sorted", "stream two inputs that are in pigsort's order")
	set.Bool(&spec.unordered, "unordered", "give up the order, to hold the smaller input in memory")
	declareAlias(set, &spec.alias)
}

func declareAlias(set *option.Set, alias *option.PerInput[string]) {
	set.StringPerInput(alias, "alias", "put `NAME`:: before an input's names that clash (default left, right)")
}

// join is the plan of a join or a cross: its inputs, its kind and its output.
type join struct {
	call    *command.Call
	sides   []*side
	aliases []string // "" where --alias gives none
	probe   int
	sorted  bool
	// isHashed says that a hashJoin follows, which reads no more of the probe side than its keys and the result.
	isHashed bool
	// pairs is false for a semi or anti join, whose result has only the probe side's rows.
	pairs       bool
	keepMatched bool
	// merged is nil without --on.
	merged *mergedKeys
	// leftOrder is the left side's time or address in a nearestJoin.
	leftOrder *expr.Expr
	result    result
}

// rareJoins is a heavy part, which keeps pigjoin small.
var rareJoins = heavy.NewPart[func(*joinSpec, *command.Call) error]("--asof, --cidr or --diff", "-asof", "-cidr", "-diff")

// Register fills the package's heavy part.
func Register() {
	rareJoins.Register(func(spec *joinSpec, call *command.Call) error {
		if spec.diff {
			return spec.runDiff(call)
		}
		return spec.runNearest(call)
	})
}

func (spec *joinSpec) Run(call *command.Call) error {
	if spec.diff || spec.nearest.given() {
		run, err := rareJoins.Get()
		if err != nil {
			return err
		}
		return run(spec, call)
	}
	keys, err := spec.parseKeys(call)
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
	if err := j.compileKeys(spec, keys); err != nil {
		return err
	}
	if spec.unordered && j.pairs && !spec.sorted {
		j.probe, err = j.largestSide()
		if err != nil {
			return err
		}
	}
	j.isHashed = !spec.sorted
	if err := j.startResult(); err != nil {
		return err
	}
	if spec.sorted {
		return j.mergeSorted()
	}
	return j.hash()
}

// compileKeys checks each side's keys. orders has, for a nearestJoin, the expression that orders each side.
func (j *join) compileKeys(spec *joinSpec, keys [][]syntax.Expr, orders ...syntax.Expr) (err error) {
	call := j.call
	compiled := make([][]*expr.Expr, len(j.sides))
	hasFields := slices.ContainsFunc(j.sides, func(s *side) bool { return !s.input.IsVoid() })
	for i, s := range j.sides {
		if hasFields && s.input.IsVoid() && !call.Pig {
			if err := call.WhyNoNames(); err != nil {
				return err
			}
			s.assumeKeys(keys[i])
			if orders != nil {
				s.assumeKeys(orders[i : i+1])
			}
		}
		if spec.on != nil && j.pairs {
			if err := s.addLateKeys(keys[i]); err != nil {
				return err
			}
		}
		compiled[i], err = call.Env.Keys(keys[i], s.input.Schema)
		if err != nil {
			return s.input.Blame(err)
		}
		if len(compiled[i]) != len(compiled[0]) {
			return command.Usagef("a join needs as many keys for each input: the first has %d and input %d has %d", len(compiled[0]), i+1, len(compiled[i]))
		}
		s.setKeys(compiled[i])
	}
	if err := expr.Unify(compiled...); err != nil {
		return err
	}
	if spec.on != nil && j.pairs && len(keys[0]) > 0 {
		j.merged, err = newMergedKeys(keys[0], j.sides)
	}
	return err
}

// assumeKeys gives an input of no bytes, which has no header, the fields that its keys name.
func (s *side) assumeKeys(keys []syntax.Expr) {
	for _, key := range keys {
		if name, ok := key.(*syntax.Name); ok && !slices.Contains(s.schema.Names(), name.Name) {
			s.schema = append(s.schema, schema.Field{Name: name.Name, Type: schema.Of(schema.Auto)})
		}
	}
	s.input.Schema = s.schema
}

func (spec *joinSpec) parseKeys(call *command.Call) ([][]syntax.Expr, error) {
	inputs := max(len(call.Operands), 2)
	switch {
	case spec.on != nil && spec.by.Given():
		return nil, command.Usagef("--on and --by cannot go together")
	case spec.on != nil:
		names, err := parseNames(call, *spec.on)
		return slices.Repeat([][]syntax.Expr{names}, inputs), err
	case !spec.by.Given():
		return nil, command.Usagef("--on NAMES or --by KEYS is missing: it says which fields must be equal")
	}
	texts, err := spec.by.For(inputs)
	keys := make([][]syntax.Expr, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		keys[i], err = command.Parse(call, texts[i], syntax.ParseExprs)
	}
	return keys, err
}

func newJoin(call *command.Call, alias *option.PerInput[string]) (*join, error) {
	aliases, err := alias.For(max(len(call.Operands), 2))
	if err != nil {
		return nil, err
	}
	inputs, err := call.Inputs(2)
	j := &join{call: call, aliases: aliases, pairs: true, keepMatched: true}
	for _, in := range inputs {
		j.sides = append(j.sides, &side{input: in, each: in.Each, schema: in.Schema})
	}
	return j, err
}

func (j *join) chooseKind(spec *joinSpec) error {
	given := map[string]bool{"left": spec.left, "right": spec.right, "full": spec.full, "semi": spec.semi, "anti": spec.anti}
	kinds := slices.DeleteFunc([]string{"left", "right", "full", "semi", "anti"}, func(kind string) bool { return !given[kind] })
	if len(kinds) > 1 {
		return command.Usagef("--%s and --%s cannot go together", kinds[0], kinds[1])
	}
	if len(j.sides) > 2 && (len(kinds) > 0 || spec.sorted) {
		return command.Usagef("--%s takes two inputs, not %d", append(kinds, "sorted")[0], len(j.sides))
	}
	j.sorted = spec.sorted
	j.pairs = !spec.semi && !spec.anti
	j.keepMatched = !spec.anti
	j.sides[0].keepUnmatched = spec.left || spec.full || spec.anti
	j.sides[1].keepUnmatched = spec.right || spec.full
	return nil
}

// buildSides returns the numbers of all sides but the probe side.
func (j *join) buildSides() []int {
	var build []int
	for i := range j.sides {
		if i != j.probe {
			build = append(build, i)
		}
	}
	return build
}
