package test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pigpipe/lib/io/format"
)

// awkwardCells are written as in a typed stream. Each could be taken for something else in some format.
var awkwardCells = []string{
	"", "", "", "a", "a b", " a", " ", "7", "1,5", "1.200", "a;b", "a|b", "a,b", `"`, `"a"`, `"a`, `a"`, `"a,b"`, ` "a"`, `a\\"b,`,
	`a\nb`, `a\r\nb`, `a\tb`, `\n`, `\\`, `\\N`, `a\\tb`, "sep=;", "#pig1x", "# note", "Total", "=1", "'=1",
	"null", "true", "007", "1e5", "NaN", `{"a":1}`, `{"a":\n1}`, "[1", "é\u2028", "\x01",
}

var awkwardNames = []string{"a", "b", "c", "`a b`", "`#id`", "`# note`", "`#pig1`", "`sep=;`", "`a;b`", "`a,b`", "`a|b`", "`\"q`"}

// writtenFiles are the arguments of -o, with some for each text format that is both written and read.
var writtenFiles = []string{"out.csv", "out.csv --separator ';'", "out.tsv", "out.jsonl", "out.json", "out.typed --to typed"}

func TestWrittenFilesReadBack(t *testing.T) {
	t.Parallel()
	for name := range strings.SplitSeq(format.WritableNames(), ", ") {
		if f := format.Named(name); f.Reader != nil && f.Magic == nil && !slices.Contains(writtenFiles, "out."+name) {
			t.Errorf("no rows are written as %s", name)
		}
	}
	s, random := newSandbox(t), rand.New(rand.NewPCG(14, 2))
	for range *rounds * 3 {
		names := slices.Clone(awkwardNames)
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		names = names[:1+random.IntN(3)]
		rows := "#pig1\t" + strings.Join(names, "\t") + "\n"
		// Few kinds of cell make the patterns that a guess goes by.
		kinds := make([]string, 1+random.IntN(5))
		for i := range kinds {
			kinds[i] = awkwardCells[random.IntN(len(awkwardCells))]
		}
		for range 1 + random.IntN(30) {
			cells := make([]string, len(names))
			for i := range cells {
				cells[i] = kinds[random.IntN(len(kinds))]
			}
			rows += strings.Join(cells, "\t") + "\n"
		}
		s.write("rows", rows)
		for _, file := range writtenFiles {
			s.expect(fmt.Sprintf("pigstore rows -o %s 2>/dev/null; PIG_TEST_BLOCK_BYTES=32 pigload %s 2>/dev/null | diff rows - >&2", file, strings.Fields(file)[0]), "")
		}
	}
}
