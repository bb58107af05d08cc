package plan

import (
	"slices"
	"testing"

	"pigpipe/lib/eval/window"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

func init() { window.Register() } // for RUNNING_SUM

// bareOp implements none of the optional interfaces.
type bareOp struct{}

func (bareOp) traits() traits                          { return traits{keyword: "BARE"} }
func (bareOp) check(c *checker) (schema.Schema, error) { return c.input(), nil }
func (op bareOp) rewrite(rewriter) operator            { return op }
func (bareOp) command(_ *Node, c *Command)             { c.Name = "pigbare" }

func TestDefaultsOfAnOperatorAreSafe(t *testing.T) {
	s := NewSession(Options{Cluster: true})
	if err := add(s, loads+"o = ORDER a BY k;"); err != nil {
		t.Fatal(err)
	}
	s.name("bare", s.aliases["o"].followedBy(bareOp{}))
	if err := add(s, "f = FILTER bare BY x > 1; p = FOREACH f GENERATE y; STORE p INTO '-';"); err != nil {
		t.Fatal(err)
	}
	p := s.Flush()
	if got, want := outline(p), "pigsort k a | pigbare after[FILTER x > 1; GENERATE y]"; got != want {
		t.Errorf("a filter or a projection has passed it:\n got %s\nwant %s", got, want)
	}
	if jobs := p.Pipelines[0].Jobs; len(jobs) != 2 || jobs[1].Reducers != 1 {
		t.Errorf("it does not have one reducer to itself: %d jobs", len(jobs))
	}
}

func TestStagesFollowTheTraitsOfFunctions(t *testing.T) {
	for _, c := range []struct {
		call              string
		clock, oneReducer bool
	}{
		{"ABS(x)", false, false},
		{"CurrentTime()", true, false},
		{"org.apache.pig.builtin.CurrentTime()", true, false},
		{"now()", true, false},
		{"PREV(x)", false, true},
		{"total(x)", false, true},
		{"notPREV(x)", false, false},
	} {
		s := NewSession(Options{Cluster: true})
		defines := "DEFINE now CurrentTime(); DEFINE total RUNNING_SUM(); DEFINE notPREV ABS();"
		if err := add(s, loads+defines+"p = FOREACH a GENERATE "+c.call+"; STORE p INTO '-';"); err != nil {
			t.Fatal(err)
		}
		p := s.Flush().Pipelines[0]
		clock, oneReducer := slices.ContainsFunc(p.Stages, (*Stage).NeedsClock), p.Jobs[0].Reducers == 1
		if clock != c.clock || oneReducer != c.oneReducer {
			t.Errorf("%s: clock %t, one reducer %t", c.call, clock, oneReducer)
		}
	}
}

func TestRewriteLeavesTheOperatorUnchanged(t *testing.T) {
	s := NewSession(Options{})
	err := add(s, loads+`f = FILTER a BY x > 1; p = FOREACH a GENERATE x; g = COGROUP a BY x, b BY v; j = JOIN a BY x, b BY v;
		o = ORDER a BY x; r = RANK a BY x; c = CUBE a BY CUBE(x); l = LIMIT a 1; m = SAMPLE a 0.5; ASSERT b BY v > 1;`)
	if err != nil {
		t.Fatal(err)
	}
	for _, alias := range []string{"f", "p", "g", "j", "o", "r", "c", "l", "m", "b"} {
		n := s.aliases[alias]
		text := func(op operator) string {
			var c Command
			op.command(n, &c)
			return outlineCommand(c)
		}
		before := text(n.op)
		rewritten := n.op.rewrite(func(int, syntax.Expr) syntax.Expr { return &syntax.Name{Name: "other"} })
		if text(n.op) != before || text(rewritten) == before {
			t.Errorf("%s became %s, and its copy is %s", before, text(n.op), text(rewritten))
		}
	}
}
