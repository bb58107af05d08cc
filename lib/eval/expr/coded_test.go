package expr

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/syntax"
)

// codedSource has each field as positions in a dictionary, and counts how often one is asked for as values.
type codedSource struct {
	dictionaries []*column.Column
	codes        [][]int32
	gathers      int
}

func (s *codedSource) Codes(ctx *column.Context, i int, rows []int32) column.Codes {
	return s.dictionaries[i].CodesOf(column.Compose(ctx, s.codes[i], rows))
}

func (s *codedSource) Field(ctx *column.Context, i int, rows []int32) *column.Column {
	s.gathers++
	return s.dictionaries[i].Gather(ctx, s.Codes(ctx, i, rows).Rows)
}

func (s *codedSource) Widths(ctx *column.Context, rows []int32) []int32 {
	return column.SameWidths(ctx, len(s.codes), column.Count(rows, len(s.codes[0])))
}

func TestConditionsOnDictionariesAgreeWithThoseOnRows(t *testing.T) {
	// Each condition says whether the dictionaries are enough for it.
	conditions := map[string]bool{
		"s >= 'b' AND s < 'd'": true, "n > 1 AND n < 4 AND s != 'a' AND s != 'c'": true, "s IN ('a', 'c') AND n % 2 == 0": true,
		"NOT (UPPER(s) MATCHES '[AB]')": true, "s == 'a' OR n == 3": true,
		"(int)s > 0": false, "n > 0 AND 6 / (n - 2) > 1": false, "s > 'a' AND s < (chararray)n": false, "(n == 1 ? null : n) > 2": false,
	}
	rapid.Check(t, func(t *rapid.T) {
		env, memory := command(), new(column.Context)
		in, text := parseSchema(t, env, "s:chararray, n:int"), rapid.SampledFrom(slices.Sorted(maps.Keys(conditions))).Draw(t, "condition")
		parsed, err := syntax.ParseExpr(text, grammar(env))
		if err != nil {
			t.Fatal(err)
		}
		condition, err := env.Condition(parsed, in)
		if err != nil {
			t.Fatal(err)
		}
		coded, plain := new(column.Context), new(column.Context)
		for _, values := range []string{"a|1;b|2;c|3;7|4", "c|4;7|3;a|2;b|1"} {
			const rows = 200
			source, dictionaries := new(codedSource), load(env, in, values)
			for i := range in {
				source.dictionaries = append(source.dictionaries, dictionaries.Column(memory, i))
				source.dictionaries[i].MarkDictionary()
				source.codes = append(source.codes, append(rapid.SliceOfN(rapid.Int32Range(0, 3), rows/2, rows/2).Draw(t, "codes"), slices.Repeat([]int32{0, 1, 2, 3}, rows/8)...))
			}
			got := condition.Select(coded, column.NewBatch(source, rows))
			isEnough := source.gathers == 0
			want := condition.Select(plain, column.Computed(rows, len(in), source.Field))
			if !slices.Equal(got, want) || conditions[text] && !isEnough {
				t.Fatalf("kept %v, want %v; the dictionaries were enough: %v", got, want, isEnough)
			}
		}
		if got, want := column.Warnings(coded), column.Warnings(plain); !slices.Equal(got, want) {
			t.Fatalf("warned %q, want %q", got, want)
		}
	})
}
