package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pigpipe/test/built"
)

// TestOptimiserKeepsAnswers runs random scripts with and without the optimiser.
// PIG_TEST_SCRIPTS says how many, for a longer hunt.
func TestOptimiserKeepsAnswers(t *testing.T) {
	built.Use(t)
	count, err := strconv.Atoi(os.Getenv("PIG_TEST_SCRIPTS"))
	if err != nil {
		count = 40
	}
	for seed := range count {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			g := &scriptMaker{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			dir := t.TempDir()
			for name, text := range map[string]string{"0.tsv": g.rows(), "1.tsv": g.rows(), "s.pig": g.script()} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, got := sortedOutput(t, dir, "-t", "All", "s.pig"), sortedOutput(t, dir, "s.pig")
			if !slices.Equal(got, want) {
				t.Errorf("%s\n got %.20q\nwant %.20q", g.text.String(), got, want)
			}
		})
	}
}

func sortedOutput(t *testing.T, dir string, args ...string) []string {
	var messages strings.Builder
	cmd := exec.Command("pig", args...)
	cmd.Dir, cmd.Stderr = dir, &messages
	output, err := cmd.Output()
	if err != nil {
		script, _ := os.ReadFile(filepath.Join(dir, "s.pig"))
		t.Fatalf("pig %s: %v\n%s\n%s", args, err, messages.String(), script)
	}
	return slices.Sorted(strings.Lines(string(output)))
}

// scriptMaker writes well-typed scripts whose answers do not depend on any order that Pig leaves open.
// Every field is a number, and has a name of its own or none.
type scriptMaker struct {
	*rand.Rand
	text      strings.Builder
	relations []madeRelation
	names     int
}

type madeRelation struct {
	alias  string
	fields []string
}

func (g *scriptMaker) rows() string {
	var text strings.Builder
	for i := range 4 * 12 {
		text.WriteString(g.oneOf("", "0", "1", "1", "2", "2", "3", "4") + string("\t\t\t\n"[i%4]))
	}
	return text.String()
}

func (g *scriptMaker) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *scriptMaker) newNames(n int) (names []string) {
	for range n {
		g.names++
		names = append(names, "f"+strconv.Itoa(g.names))
	}
	return names
}

// relation favours the latest, so that chains grow long.
func (g *scriptMaker) relation() madeRelation {
	if g.IntN(3) > 0 {
		return g.relations[len(g.relations)-1]
	}
	return g.relations[g.IntN(len(g.relations))]
}

func (g *scriptMaker) field(r madeRelation) string {
	i := g.IntN(len(r.fields))
	if r.fields[i] == "" || g.IntN(3) == 0 {
		return "$" + strconv.Itoa(i)
	}
	return r.fields[i]
}

func (g *scriptMaker) condition(r madeRelation) string {
	term := g.field(r) + g.oneOf(" > 0", " != 2", " IS NULL", " IS NOT NULL", " + 1 < 4", " <= "+g.field(r))
	if g.IntN(3) == 0 {
		return term + g.oneOf(" AND ", " AND ", " OR ") + g.condition(r)
	}
	return term
}

func (g *scriptMaker) define(fields []string, format string, args ...any) madeRelation {
	r := madeRelation{"r" + strconv.Itoa(len(g.relations)), fields}
	fmt.Fprintf(&g.text, "%s = %s;\n", r.alias, fmt.Sprintf(format, args...))
	g.relations = append(g.relations, r)
	return r
}

// generate defines a FOREACH that gives each item a new name.
func (g *scriptMaker) generate(head, tail string, items ...string) madeRelation {
	names := g.newNames(len(items))
	for i := range items {
		items[i] += " AS " + names[i]
	}
	return g.define(names, "FOREACH %s GENERATE %s%s", head, strings.Join(items, ", "), tail)
}

func (g *scriptMaker) picked(r madeRelation, n int) madeRelation {
	items := make([]string, n)
	for i := range items {
		items[i] = g.oneOf("", "", "", "(long)", "1 + ") + g.field(r)
	}
	return g.generate(r.alias, "", items...)
}

func (g *scriptMaker) script() string {
	for file := range 2 {
		names := g.newNames(4)
		g.define(names, "LOAD '%d.tsv' AS (%s:int)", file, strings.Join(names, ":int, "))
	}
	for range 3 + g.IntN(8) {
		g.statement(g.relation())
	}
	for range 1 + g.IntN(2) {
		r := g.relation()
		fmt.Fprintf(&g.text, "STORE %s INTO '-';\n", g.picked(r, 1+g.IntN(3)).alias)
	}
	return g.text.String()
}

func (g *scriptMaker) statement(r madeRelation) {
	switch g.IntN(14) {
	case 0, 1, 2:
		g.define(r.fields, "FILTER %s BY %s", r.alias, g.condition(r))
	case 3:
		g.picked(r, 1+g.IntN(4))
	case 4:
		from := g.IntN(len(r.fields))
		g.define(append(slices.Clone(r.fields[from:]), ""), "FOREACH %s GENERATE $%d.., FLATTEN(TOBAG(1, 2))", r.alias, from)
	case 5, 6:
		g.join(r)
	case 7, 8:
		g.group(r)
	case 9:
		left, right := g.picked(r, 3), g.picked(g.relation(), 3)
		g.define(left.fields, "UNION %s, %s", left.alias, right.alias)
	case 10:
		g.define(r.fields, g.oneOf("DISTINCT %s", "ORDER %s BY $0 DESC"), r.alias)
	case 11:
		sorted := g.define(r.fields, "ORDER %s BY *", r.alias)
		if g.IntN(2) == 0 {
			sorted = g.picked(sorted, 2)
		}
		g.define(sorted.fields, "LIMIT %s %d", sorted.alias, g.IntN(8))
	case 12:
		ranked := g.define(append([]string{""}, r.fields...), "RANK %s BY %s", r.alias, g.field(r))
		g.picked(ranked, 3)
	default:
		scalar := g.generate("(GROUP "+r.alias+" ALL)", "", "MAX($1."+g.field(r)+")")
		r = g.relations[g.IntN(len(g.relations))]
		g.define(r.fields, "FILTER %s BY %s < %s.$0", r.alias, g.field(r), scalar.alias)
	}
}

func (g *scriptMaker) join(left madeRelation) {
	right := g.picked(g.relations[g.IntN(len(g.relations))], 2)
	fields := slices.Concat(left.fields, right.fields)
	if g.IntN(6) == 0 {
		few := g.define(right.fields, "LIMIT (ORDER %s BY *) 2", right.alias)
		g.define(fields, "CROSS %s, %s", left.alias, few.alias)
		return
	}
	g.define(fields, "JOIN %s BY %s %s, %s BY %s", left.alias, g.field(left), g.oneOf("", "", "LEFT", "RIGHT", "FULL"), right.alias, g.field(right))
}

func (g *scriptMaker) group(r madeRelation) {
	other := g.picked(g.relations[0], 2)
	groups := g.define(nil, g.oneOf("GROUP %[1]s BY %[2]s", "COGROUP %[1]s BY %[2]s, %[3]s BY $0"), r.alias, g.field(r), other.alias)
	if g.IntN(3) == 0 {
		groups = g.define(nil, "FILTER %s BY COUNT(%s) > 1", groups.alias, r.alias)
	}
	bag, start := r.alias, len(g.relations)
	for range 1 + g.IntN(2) {
		switch g.IntN(3) {
		case 0:
			g.generate(groups.alias, "", "group", "COUNT("+bag+")", "SUM("+bag+"."+g.field(r)+")", "MIN($1."+g.field(r)+")")
		case 1:
			g.generate(groups.alias, "", "COUNT_STAR("+bag+")", "FLATTEN("+bag+"."+g.field(r)+")")
		default:
			block := fmt.Sprintf("%s { k = FILTER %s BY %s; d = DISTINCT k.%s; unused = $1.%s;", groups.alias, bag, g.condition(r), g.field(r), g.field(r))
			g.generate(block, "; }", "group", "COUNT(d)", "MAX(k."+g.field(r)+")")
		}
	}
	// Later statements must not pick the groups themselves.
	for i := range start {
		if g.relations[i].fields == nil {
			g.relations[i] = r
		}
	}
}
