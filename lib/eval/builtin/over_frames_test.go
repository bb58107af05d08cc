package builtin

import (
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
)

// foldRows joins the letters in each row's window, and counts the additions and merges.
func foldRows(letters string, before, after, refoldUpTo int) (results []value.Value, steps int) {
	w := &bagWindow{Args: &Args{Context: new(column.Context)}, before: before, after: after}
	for i := range letters {
		w.tuples = append(w.tuples, value.Tuple([]value.Value{value.Chararray(letters[i : i+1])}))
	}
	results = make([]value.Value, len(letters))
	windowFold[string]{
		read:       func(_ *Args, v value.Value) value.Value { return v },
		add:        func(_ *Args, s *string, v value.Value) { *s += v.Str(); steps++ },
		merge:      func(s, later *string) { *s += *later; steps++ },
		result:     func(_ *Args, s *string) value.Value { return value.Chararray(*s) },
		refoldUpTo: refoldUpTo,
	}.compute(w, results)
	return results, steps
}

func TestWindowsHoldTheirRowsInOrderAndTakeLinearTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.StringMatching("[a-z]{0,60}").Draw(t, "letters")
		before, after := rapid.IntRange(-4, 30).Draw(t, "before"), rapid.IntRange(-4, 30).Draw(t, "after")
		refoldUpTo := rapid.IntRange(0, 3).Draw(t, "refold")
		results, steps := foldRows(letters, before, after, refoldUpTo)
		for row, got := range results {
			want := ""
			for i := range letters {
				if (before == unbounded || i >= row-before) && (after == unbounded || i <= row+after) {
					want += letters[i : i+1]
				}
			}
			if got.Str() != want {
				t.Fatalf("row %d: got %q, want %q", row, got.Str(), want)
			}
		}
		if steps > (4+refoldUpTo)*len(letters) {
			t.Fatalf("%d steps for %d rows", steps, len(letters))
		}
	})
}
