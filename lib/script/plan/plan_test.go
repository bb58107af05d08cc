package plan

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"pigpipe/lib/lang/syntax"
)

const loads = "a = LOAD 'a' AS (k, x:int, y:int); b = LOAD 'b' AS (k, v:int, w:int);\n"

func add(s *Session, script string) error {
	for parser := syntax.NewParser(&syntax.Source{Name: "s.pig", Text: script}); ; {
		statement, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = s.Add(statement)
		}
		if err != nil {
			return err
		}
	}
}

// outline prints each pipeline on a line, without the options that only say how to read and write.
func outline(p *Plan) string {
	var lines []string
	for _, pipeline := range p.Pipelines {
		var stages []string
		for _, stage := range pipeline.Stages {
			stages = append(stages, outlineCommand(stage.Command()))
		}
		line := strings.Join(stages, " | ")
		if pipeline.Spool != nil {
			line += " > " + pipeline.Spool.Alias
		}
		for _, out := range pipeline.Commits {
			line += "; commit " + out.Path + "/" + out.Part
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func outlineCommand(c Command) string {
	text := c.Name
	for _, word := range slices.Concat(c.Options, c.Operands) {
		if word.Spool != nil {
			word.Text += "<" + word.Spool.Alias + ">"
		}
		switch {
		case slices.Contains([]string{"pig", "line", "load", "schema", "store", "alias", "into", "part"}, word.Option):
		case word.Switch:
			text += " --" + word.Option
		case word.Option != "":
			text += " " + word.Option + "[" + word.Text + "]"
		default:
			text += " " + word.Text
		}
	}
	return text
}

func TestPlans(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{
			"steps fold into a GROUP",
			"f = FILTER a BY x > 1; g = GROUP f BY k; s = FOREACH g GENERATE group, SUM(f.y) AS t; h = FILTER s BY t > 2; STORE h INTO 'o';",
			"piggroup where[x > 1] generate[group, SUM(f.y) AS t] having[t > 2] k a; commit o/part-r-00000",
		},
		{
			"filters and projections go before a join, and positions follow",
			"j = JOIN a BY k, b BY k; f = FILTER j BY y > 1 AND w > 2 AND y < w; p = FOREACH f GENERATE $5; STORE p INTO '-';",
			"pigjoin before[FILTER y > 1; GENERATE k, y] before[FILTER w > 2; GENERATE k, w] --unordered by[k] after[FILTER y < w; GENERATE $3] a b",
		},
		{
			"a filter stays after the padded side of a join",
			"j = JOIN a BY k LEFT, b BY k; f = FILTER j BY w IS NULL; STORE f INTO '-';",
			"pigjoin --left --unordered by[k] having[w IS NULL] a b",
		},
		{
			"a filter that may overflow sees only joined rows",
			"j = JOIN a BY k, b BY k; f = FILTER j BY x * x > 1; STORE f INTO '-';",
			"pigjoin --unordered by[k] having[x * x > 1] a b",
		},
		{
			"and so does one that may divide by zero",
			"j = JOIN a BY k, b BY k; f = FILTER j BY x % y == 0 AND x % 2 == 0; STORE f INTO '-';",
			"pigjoin before[FILTER x % 2 == 0] before[] --unordered by[k] having[x % y == 0] a b",
		},
		{
			"and one that narrows a long",
			"c = LOAD 'c' AS (k, n:long); j = JOIN c BY k, b BY k; f = FILTER j BY (int)n > 0 AND (int)c::k > 0; STORE f INTO '-';",
			"pigjoin before[FILTER (int)k > 0] before[] --unordered by[k] having[(int)n > 0] c b",
		},
		{
			"an OR of ANDs implies a filter for each side that every branch tests",
			"j = JOIN a BY k, b BY k; f = FILTER j BY (x == 1 AND v == 2 AND y < w) OR (x == 3 AND y > 4) OR (x == 5 AND w == 6); STORE f INTO '-';",
			"pigjoin before[FILTER x == 1 OR (x == 3 AND y > 4) OR x == 5] before[] --unordered by[k] " +
				"having[(x == 1 AND v == 2 AND y < w) OR (x == 3 AND y > 4) OR (x == 5 AND w == 6)] a b",
		},
		{
			"a filter on a join's key goes to both sides, from after it or before it",
			"c = FILTER b BY v < 9 AND w > 0; j = JOIN a BY x, c BY v; f = FILTER j BY x > 1; STORE f INTO '-';",
			"pigjoin before[FILTER x < 9; FILTER x > 1] before[FILTER v < 9 AND w > 0; FILTER v > 1] --unordered by[x] by[v] a b",
		},
		{
			"but not to a side whose unmatched rows are kept",
			"c = FILTER b BY v < 9; j = JOIN a BY x LEFT, c BY v; STORE j INTO '-';",
			"pigjoin before[] before[FILTER v < 9] --left --unordered by[x] by[v] a b",
		},
		{
			"a filter on a group's key goes before the GROUP",
			"g = GROUP a BY x; s = FOREACH g GENERATE group AS n, COUNT(a) AS c; f = FILTER s BY n > 1 AND c > 2; STORE f INTO '-';",
			"piggroup where[x > 1] generate[group AS n, COUNT(a) AS c] having[c > 2] x a",
		},
		{
			"an anti-join needs only the keys of its other input, and a FLATTEN only the wanted fields",
			"g = COGROUP a BY k, b BY k; f = FILTER g BY IsEmpty(b); p = FOREACH f GENERATE FLATTEN(a); q = FOREACH p GENERATE y; STORE q INTO '-';",
			"pigcogroup by[k] inner[a] after[FILTER IsEmpty(b); GENERATE FLATTEN(a.y) AS a::y] a b",
		},
		{
			"a COUNT of 0 does not say that a bag is empty",
			"g = COGROUP a BY k, b BY k; f = FILTER g BY COUNT(b) == 0; STORE f INTO '-';",
			"pigcogroup by[k] having[COUNT(b) == 0] a b",
		},
		{
			"a semi-join is INNER on both sides",
			"g = COGROUP a BY k, b BY k; f = FILTER g BY COUNT(b) > 0; p = FOREACH f GENERATE FLATTEN(a.x); STORE p INTO '-';",
			"pigcogroup by[k] inner[a] inner[b] after[FILTER COUNT(b) > 0; GENERATE FLATTEN(a.x)] a b",
		},
		{
			"a filter goes into each input of a union",
			"u = UNION a, b; f = FILTER u BY x > 1; p = FOREACH f GENERATE y; STORE p INTO 'o';",
			"pigunion before[FILTER x > 1; GENERATE y] before[FILTER v > 1; GENERATE w] a b; commit o/part-m-00000",
		},
		{
			"ORDER takes a LIMIT, and only the needed fields",
			"o = ORDER a BY y; p = FOREACH o GENERATE *, x + 1 AS z; l = LIMIT p 3; q = FOREACH l GENERATE k; STORE q INTO '-';",
			"pigsort map[k, y] limit[3] generate[k] y a",
		},
		{
			"only needed fields cross a pipe into a GROUP",
			"j = CROSS a, b; g = GROUP j BY v; s = FOREACH g GENERATE MAX(j.y); STORE s INTO '-';",
			"pigcross before[GENERATE y] before[GENERATE v] a b | piggroup generate[MAX(j.y)] v > result\npigfilter true <result>",
		},
		{
			"a counted DISTINCT is not sorted",
			"d = DISTINCT a; g = GROUP d ALL; n = FOREACH g GENERATE COUNT(d); STORE n INTO '-';",
			"pigdistinct --unordered generate[k] a | piggroup --all generate[COUNT(d)] > result\npigfilter true <result>",
		},
		{
			"what is cheap is read again, and what is not is spooled",
			"SPLIT a INTO c IF x > 1, d OTHERWISE; s = SAMPLE c 0.5; p = FOREACH s GENERATE y; u = UNION p, p; STORE u INTO '-'; STORE d INTO '-';",
			"pigsample where[x > 1] generate[y] 0.5 a > p\npigunion <p> <p>\npigfilter NOT (x > 1) a",
		},
		{
			"a command has one piped input",
			"c = DISTINCT a; d = DISTINCT b; u = UNION c, d; STORE u INTO '-';",
			"pigdistinct b > d\npigdistinct a | pigunion - <d>",
		},
		{
			"each meaning of a scalar's name has a name of its own",
			"m = LIMIT a 1; c = FILTER a BY x > m.x; m = LIMIT b 1; d = FILTER c BY y > m.v; STORE d INTO '-';",
			"piglimit 1 a > m\npiglimit 1 b > m\npigfilter scalar[m=<m>] scalar[m__2=<m>] where[x > m.x] y > m__2.v a",
		},
		{
			"a LOAD reads what was stored before it",
			"STORE a INTO 'o' USING JsonStorage(); c = LOAD 'o' USING JsonLoader(); p = FOREACH c GENERATE y; STORE p INTO '-';",
			"pigfilter true a; commit o/part-m-00000\npigforeach y o",
		},
		{
			"a LOAD does not see what is stored after it",
			"STORE a INTO 'a/o'; STORE a INTO '-';",
			"pigfilter true a\npigfilter true a; commit a/o/part-m-00000",
		},
	} {
		s := NewSession(Options{})
		if err := add(s, loads+c.script); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := outline(s.Flush()); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestPlansForLargeFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("a", nil, 0o600), os.Truncate("a", largeInput), os.WriteFile("b", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	const sums = "c = FILTER b BY w == 1; s = FOREACH (GROUP a BY (k, x)) GENERATE group.x AS n, SUM(a.y) AS t;"
	for script, want := range map[string]string{
		"c = FILTER a BY x > 1 AND x < 5; d = FILTER a BY x > 7 AND x < 9; u = UNION c, d; STORE u INTO '-';": "(x > 1 AND x < 5) OR (x > 7 AND x < 9) a > a\n",
		"c = FILTER a BY x > 1; d = FILTER a BY x > 7 AND x < 9; u = UNION c, d; STORE u INTO '-';":           "] a a",
		sums + "j = JOIN c BY v, s BY n; STORE j INTO 'o';":                                                   "--semi by[x] by[v] a <c> | piggroup",
		sums + "j = JOIN c BY v LEFT, s BY n; STORE j INTO 'o';":                                              "--semi",
		sums + "j = JOIN c BY v RIGHT, s BY n; STORE j INTO 'o';":                                             "k, x a | pigjoin",
		sums + "j = JOIN c BY v, s BY t; STORE j INTO 'o';":                                                   "k, x a | pigjoin",
		sums + "j = JOIN c BY v, s BY n; STORE j INTO 'o'; STORE s INTO 'p';":                                 "k, x a > s",
	} {
		s := NewSession(Options{})
		if err := add(s, loads+script); err != nil {
			t.Errorf("%s: %v", script, err)
		} else if got := outline(s.Flush()); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestOptimiserCanBeSwitchedOff(t *testing.T) {
	s := NewSession(Options{Disabled: []string{"all"}})
	if err := add(s, loads+"o = ORDER a BY y; f = FILTER o BY x > 1; l = LIMIT f 3; STORE l INTO '-';"); err != nil {
		t.Fatal(err)
	}
	if p := s.Flush(); outline(p) != "pigsort y a | pigfilter x > 1 | piglimit 3" || len(p.Notes) > 0 {
		t.Errorf("%s\n%q", outline(p), p.Notes)
	}
}

func TestLongChainsAreCut(t *testing.T) {
	s := NewSession(Options{})
	if err := add(s, loads+strings.Repeat("a = DISTINCT a;", 200)+"STORE a INTO 'o';"); err != nil {
		t.Fatal(err)
	}
	if p := s.Flush(); len(p.Pipelines) != 200/mostHoldingStages {
		t.Errorf("%d pipelines", len(p.Pipelines))
	}
}

func TestErrorsLeaveTheSessionAsItWas(t *testing.T) {
	for script, want := range map[string]string{
		"a = FILTER aa BY x > 1;":                        "s.pig:2: no relation is named aa; the nearest is a",
		"SPLIT a INTO c IF x > 1, d IF z > 1;":           "no field is named z",
		"a = JOIN b BY k, b BY v;":                       "same alias",
		"a = JOIN b BY k LEFT, (LOAD 'c') BY $0;":        "give it a schema",
		"a = LIMIT b -1;":                                "0 or more",
		"a = STREAM b THROUGH nothing;":                  "no command is named nothing",
		"a = LOAD '';":                                   "not a path",
		"STORE a INTO 'x/..';":                           "already exists",
		"STORE a INTO 'ftp://host/out';":                 "only local files and hdfs://, viewfs://, s3://",
		"STORE (LOAD 'c') INTO 'o' USING JsonStorage();": "needs to know the fields",
	} {
		s := NewSession(Options{})
		if err := add(s, loads+script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", script, err)
		}
		if a, _ := s.Describe("a"); a != "a: {k: bytearray,x: int,y: int}" || len(s.Aliases()) != 2 || s.Pending() {
			t.Errorf("%s leaves %s among %v", script, a, s.Aliases())
		}
	}
}

// FuzzPlan checks that whatever passes the checker can be planned, with and without the optimiser.
func FuzzPlan(f *testing.F) {
	f.Add("j = JOIN a BY k LEFT, b BY k; f = FILTER j BY y > w; c = FOREACH f GENERATE $1.., a::k; STORE c INTO 'o';")
	f.Add("g = COGROUP a BY k, b BY k; c = FOREACH g { d = DISTINCT a.x; GENERATE FLATTEN(b), COUNT(d); }; STORE c INTO 'o';")
	f.Add("SPLIT a INTO c IF x > b.v, d OTHERWISE; u = UNION ONSCHEMA c, b; r = RANK u BY x; STORE r INTO 'o'; STORE d INTO 'p';")
	f.Add("c = CUBE a BY ROLLUP(k, x); o = ORDER c BY group; l = LIMIT o 2; s = STREAM l THROUGH `cat`; x = CROSS s, b; STORE x INTO '-';")
	f.Fuzz(func(t *testing.T, script string) {
		if strings.Contains(script, "/") {
			return // a LOAD looks for side files, and is to stay near this folder
		}
		for _, disabled := range [][]string{nil, {"all"}} {
			s := NewSession(Options{Disabled: disabled})
			if add(s, loads+script) == nil && s.Pending() && outline(s.Flush()) == "" {
				t.Errorf("%q stores nothing", script)
			}
		}
	})
}
