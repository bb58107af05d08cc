package casefile

import "testing"

func TestCheck(t *testing.T) {
	for _, test := range []struct {
		option, setting, want, got string
		same                       bool
	}{
		{"", "", "a\nb\n", "b\na\n", true},
		{"", "", "a\na\n", "a\n", false},
		{"order", "rows", "a\nb\n", "b\na\n", false},
		{"", "", "({(1,2),(3,4)})", "({(3,4),(1,2)})", true},
		{"", "", "({(1,2)})", "({(2,1)})", false},
		{"order", "bags", "{(1),(2)}", "{(2),(1)}", false},
		{"order", "bags", "[a#1,b#2]", "[b#2,a#1]", true},
		{"", "", "r: {a,b}", "r: {b,a}", false},
		{"", "", "(0.3)", "(0.30000000000000004)", false},
		{"tolerance", "real", "(0.3)", "(0.30000000000000004)", true},
		{"tolerance", "real", "(0.3)", "(0.3000001)", false},
	} {
		c := Case{Options: map[string]string{test.option: test.setting}, Want: Results{"stdout": test.want}}
		if err := c.Check(Results{"stdout": test.got}, ""); (err == nil) != test.same {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestCheckFailure(t *testing.T) {
	c := Case{Options: map[string]string{"mentions": "sheep"}, Want: Results{"fails": ""}}
	if err := c.Check(c.Want, "no field SHEEP"); err != nil {
		t.Error(err)
	}
	if c.Check(c.Want, "no field goats") == nil || c.Check(Results{"stdout": ""}, "sheep") == nil {
		t.Error("a wrong message or a success passed for the expected failure")
	}
}
