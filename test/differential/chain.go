package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pigpipe/test/casefile"
)

// generateChain makes a case that gives the optimiser much to do: each operator is followed by a filter
// that may move, and only some of the fields are stored.
func generateChain(seed uint64) *casefile.Case {
	g := newGenerator(seed)
	var operators []operator
	for _, op := range []operator{
		(*generator).join, (*generator).join, (*generator).join, (*generator).union, (*generator).twice, (*generator).twice,
		(*generator).summary, (*generator).flatten,
		(*generator).foreach, (*generator).narrow, (*generator).group, (*generator).cross, (*generator).distinct,
		(*generator).top, (*generator).rank, (*generator).total, (*generator).total,
	} {
		operators = append(operators, filtered(op))
	}
	last := g.chain(g.between(2, 4), operators)
	for _, r := range []relation{last, pick(g, g.relations)}[:g.between(1, 2)] {
		r = g.apply((*generator).narrow, r)
		g.say("STORE %s INTO '%s'", r.alias, g.fresh("out"))
	}
	return g.finish(map[string]string{})
}

// filtered puts a FILTER after an operator, sometimes with a projection between them.
func filtered(op operator) operator {
	return func(g *generator, in relation) (relation, string) {
		in = g.apply(op, in)
		if g.chance(35) {
			in = g.apply((*generator).narrow, in)
		}
		return g.plainFilter(in)
	}
}

// plainFilter writes conditions that call nothing and can't fail, which are those that may pass a join.
func (g *generator) plainFilter(in relation) (relation, string) {
	terms := some(g, filter(append(g.terms(in.fields), g.totals...), term.isScalar), 2)
	if len(terms) == 0 {
		return in, ""
	}
	return in, fmt.Sprintf("FILTER %s BY %s", in.alias, join(terms, g.word(" AND  |  OR "), func(t term) string {
		if g.chance(50) {
			return t.text + g.word(" IS NOT NULL |  IS NOT NULL |  IS NOT NULL |  IS NULL")
		}
		return t.text + " != " + g.word(cmp.Or(constants[t.kind], "'1' | 'a'"))
	}))
}

// twice writes a UNION of inputs that have the same types.
func (g *generator) twice(in relation) (relation, string) {
	part := g.apply((*generator).plainFilter, in)
	in.rows *= 2
	return in, fmt.Sprintf("UNION %s, %s", in.alias, part.alias)
}

// flatten adds a field that decides the number of rows, even if nothing reads it.
func (g *generator) flatten(in relation) (relation, string) {
	if in.unknown {
		return in, ""
	}
	out := relation{fields: append(slices.Clone(in.fields), field{g.fresh("c"), scalar("int")}), rows: 2 * in.rows}
	return out, fmt.Sprintf("FOREACH %s GENERATE *, FLATTEN(TOBAG(1, 2)) AS %s", in.alias, out.fields[len(in.fields)].name)
}

// narrow keeps some of the fields as they are.
func (g *generator) narrow(in relation) (relation, string) {
	p := &projection{growth: 1}
	for _, t := range some(g, g.terms(in.fields), 6) {
		g.addNamed(p, t, p.clashes(t.field) || g.chance(50))
	}
	return p.over(in), fmt.Sprintf("FOREACH %s GENERATE %s", in.alias, strings.Join(p.items, ", "))
}
