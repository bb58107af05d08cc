package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"pigpipe/test/casefile"
)

// An operator writes the right side of a statement that reads in, and gives the resulting relation, as yet
// with no alias. It may write helping statements first. An empty text means that it does not fit in.
type operator func(g *generator, in relation) (relation, string)

// generate makes the case of one seed, without its answer.
func generate(seed uint64) *casefile.Case {
	g := newGenerator(seed)
	operators := slices.Concat(
		slices.Repeat([]operator{(*generator).foreach}, 6),
		slices.Repeat([]operator{(*generator).filter, (*generator).summary}, 3),
		slices.Repeat([]operator{(*generator).join, (*generator).union}, 2),
		[]operator{
			(*generator).block, (*generator).group, (*generator).cogroup, (*generator).cross, (*generator).distinct,
			(*generator).top, (*generator).split, (*generator).rank, (*generator).cube, (*generator).total, (*generator).pass,
			(*generator).reload,
		})
	last := g.chain(g.between(2, 5), operators)
	options := map[string]string{}
	if g.chance(12) && g.dumpSorted(last) {
		options["order"] = "rows"
	} else {
		g.store(last)
	}
	return g.finish(options)
}

// newGenerator starts a script with its LOADs.
func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
	for range g.between(1, 3) {
		g.relations = append(g.relations, g.load())
	}
	return g
}

// chain applies so many of the operators, most to the result of the one before, and returns the last result.
func (g *generator) chain(length int, operators []operator) relation {
	last := g.relations[0]
	for range length {
		if g.chance(15) {
			last = pick(g, g.relations)
		}
		last = g.apply(pick(g, operators), last)
	}
	return last
}

func (g *generator) finish(options map[string]string) *casefile.Case {
	if g.inexact {
		options["tolerance"] = "real"
	}
	g.files["script.pig"] = g.script.String()
	return &casefile.Case{Options: options, Files: g.files}
}

// apply writes one statement and returns its relation, or in if the operator does not fit.
func (g *generator) apply(op operator, in relation) relation {
	if len(in.fields) == 0 || in.rows > 400 {
		return in
	}
	out, text := op(g, in)
	if text == "" {
		return in
	}
	out = g.define(out, text)
	if len(out.fields) > 0 {
		g.relations = append(g.relations, out)
	}
	return out
}

func (g *generator) define(r relation, text string) relation {
	r.alias = g.fresh("R")
	g.say("%s = %s", r.alias, text)
	return r
}

// store writes out last, and often an earlier relation, which then has two readers.
func (g *generator) store(last relation) {
	outputs := []relation{last}
	if other := pick(g, g.relations); other.alias != last.alias && g.chance(60) {
		outputs = append(outputs, other)
	}
	for _, r := range outputs {
		g.say("DESCRIBE %s", r.alias)
	}
	for _, r := range outputs {
		if len(outputs) == 1 && g.chance(50) {
			g.say("DUMP %s", r.alias)
		} else {
			g.say("STORE %s INTO 'out_%s'%s", r.alias, r.alias, g.storer(r))
		}
	}
}

func (g *generator) storer(r relation) string {
	if !r.unknown && all(r.fields, isNamed) && g.chance(20) {
		return " USING JsonStorage()"
	}
	return g.sometimes(15, " USING PigStorage(';')")
}

func isNamed(f field) bool {
	return f.name != "" && all(f.fields, isNamed) && (f.isScalar() || f.fields != nil)
}

// reload stores a relation and loads it back.
func (g *generator) reload(in relation) (relation, string) {
	narrow, ok := g.comparable(in)
	if !ok {
		return in, ""
	}
	folder, using, as := g.fresh("saved"), g.word(`BinStorage() | PigStorage('|', '-schema') | JsonStorage() | PigStorage()`), ""
	g.say("STORE %s INTO '%s' USING %s;\nexec", narrow.alias, folder, using)
	if using == "BinStorage()" || using == "PigStorage()" {
		as = " AS (" + declare(narrow.fields) + ")"
	}
	return narrow, fmt.Sprintf("LOAD '%s' USING %s%s", folder, strings.Replace(using, "JsonStorage", "JsonLoader", 1), as)
}

func (g *generator) dumpSorted(in relation) bool {
	narrow, ok := g.comparable(in)
	if ok {
		g.say("DUMP %s", g.define(narrow, fmt.Sprintf("ORDER %s BY %s", narrow.alias, g.totalOrder(narrow.fields))).alias)
	}
	return ok
}

// comparable returns in, or a projection of it, with only named scalar fields.
func (g *generator) comparable(in relation) (relation, bool) {
	keys := filter(g.terms(in.fields), term.isScalar)
	if len(keys) == 0 {
		return in, false
	}
	if len(keys) == len(in.fields) && all(keys, func(t term) bool { return t.name != "" }) && g.chance(50) {
		return in, true
	}
	p := &projection{growth: 1}
	for _, key := range some(g, keys, 4) {
		g.addNamed(p, key, key.name == "")
	}
	return g.define(p.over(in), fmt.Sprintf("FOREACH %s GENERATE %s", in.alias, strings.Join(p.items, ", "))), true
}

func (g *generator) filter(in relation) (relation, string) {
	// Of two random conditions, one holds for enough rows to keep the rest of the script busy.
	scope := g.scope(in)
	condition := g.condition(scope)
	if g.chance(60) {
		condition += " OR " + g.condition(scope)
	}
	return in, fmt.Sprintf("FILTER %s BY %s", in.alias, condition)
}

func (g *generator) split(in relation) (relation, string) {
	scope := g.scope(in)
	first, second, rest := g.fresh("S"), g.fresh("S"), g.fresh("S")
	g.say("SPLIT %s INTO %s IF %s, %s IF %s, %s OTHERWISE%s",
		in.alias, first, g.condition(scope), second, g.condition(scope), rest, g.sometimes(30, " ALL"))
	return in, fmt.Sprintf("UNION %s, %s", pick(g, []string{first, second}), rest)
}

// pass writes an operator that keeps every row.
func (g *generator) pass(in relation) (relation, string) {
	switch g.IntN(5) {
	case 0:
		return in, fmt.Sprintf("SAMPLE %s 1.0", in.alias)
	case 1:
		return in, fmt.Sprintf("LIMIT %s 100000", in.alias)
	case 2:
		g.say("ASSERT %s BY $0 IS NULL OR $0 IS NOT NULL, 'holds'", in.alias)
		return in, in.alias
	}
	narrow, ok := g.comparable(in)
	if !ok {
		return in, ""
	}
	fields := slices.Clone(narrow.fields)
	for i := range fields {
		fields[i].name = g.fresh("c")
	}
	return relation{fields: fields, rows: in.rows}, fmt.Sprintf("STREAM %s THROUGH `cat` AS (%s)", narrow.alias, declare(fields))
}

func (g *generator) distinct(in relation) (relation, string) {
	narrow, ok := g.comparable(in)
	if !ok {
		return in, ""
	}
	return narrow, "DISTINCT " + narrow.alias
}

func (g *generator) top(in relation) (relation, string) {
	narrow, ok := g.comparable(in)
	if !ok {
		return in, ""
	}
	sorted := g.define(narrow, fmt.Sprintf("ORDER %s BY %s", narrow.alias, g.totalOrder(narrow.fields)))
	return narrow, fmt.Sprintf("LIMIT %s %d", sorted.alias, g.between(1, 6))
}

func (g *generator) rank(in relation) (relation, string) {
	keys := filter(g.terms(in.fields), term.isScalar)
	if len(keys) == 0 {
		return in, ""
	}
	out := relation{fields: append([]field{{"rank_" + in.alias, scalar("long")}}, in.fields...), rows: in.rows}
	if in.unknown {
		out.fields, out.unknown = untyped(len(out.fields)), true
	}
	if loaded := g.files[in.alias+".tsv"] != ""; loaded && g.chance(40) {
		return out, "RANK " + in.alias
	}
	order := join(some(g, keys, 2), ", ", func(t term) string { return t.text + g.sometimes(40, " DESC") })
	return out, fmt.Sprintf("RANK %s BY %s%s", in.alias, order, g.sometimes(40, " DENSE"))
}

// union joins in to another relation by name, to a relation of like types, or to one that Pig can't reconcile.
func (g *generator) union(in relation) (relation, string) {
	other := pick(g, g.relations)
	if other.alias != in.alias && (in.unknown || g.chance(25) && len(other.fields) != len(in.fields)) {
		out := relation{unknown: true, rows: in.rows + other.rows}
		if in.unknown && other.unknown {
			out.fields = in.fields
		}
		return out, fmt.Sprintf("UNION %s, %s", in.alias, other.alias)
	}
	narrow, ok := g.comparable(in)
	if !ok {
		return in, ""
	}
	byName := g.chance(50) && all(narrow.fields, func(f field) bool { return f.name != "" && !strings.Contains(f.name, "::") })
	out := relation{fields: slices.Clone(narrow.fields), rows: in.rows + other.rows}
	var items []string
	for i, f := range narrow.fields {
		kind := f.kind
		if rank := slices.Index(numbers[:4], kind); rank >= 0 {
			kind = pick(g, numbers[:4])
			out.fields[i].kind = numbers[max(rank, slices.Index(numbers, kind))]
		}
		text, ok := g.expression(g.scope(other), kind, g.IntN(2))
		switch {
		case byName && (!ok || g.chance(25)):
			out.fields[i] = f
		case !ok:
			return in, ""
		case byName:
			items = append(items, text+" AS "+f.name)
		default:
			items = append(items, text+" AS "+g.fresh("c"))
			out.fields[i].name = ""
		}
	}
	if byName {
		extra := g.computed(g.scope(other), 1)
		extra.name = g.fresh("c")
		slices.Reverse(items)
		out.fields = append(out.fields, extra.field)
		items = append(items, extra.text+" AS "+extra.name)
	}
	second := g.define(other, fmt.Sprintf("FOREACH %s GENERATE %s", other.alias, strings.Join(items, ", ")))
	if byName {
		return out, fmt.Sprintf("UNION ONSCHEMA %s, %s", narrow.alias, second.alias)
	}
	return out, fmt.Sprintf("UNION %s, %s", narrow.alias, second.alias)
}
