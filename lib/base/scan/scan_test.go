package scan

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func allocate(n int) []int32 { return make([]int32, n) }

func drawLines(t *rapid.T) []byte {
	alphabet := rapid.SampledFrom([]string{"a\t\n", "abcdefghij\t \n\r\x00\xff", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa \t\n", "\n", "\t"}).Draw(t, "alphabet")
	return append(rapid.SliceOfN(rapid.SampledFrom([]byte(alphabet)), 0, 400).Draw(t, "data"), '\n')
}

func checkFields(t *rapid.T) {
	data := drawLines(t)
	var m Masks
	watched := m.Classify(data, &Classes{First: [2]byte{'\n', '\n'}, Second: [2]byte{'\t', '\n'}, Watched: [2]byte{'\r', 0}})
	if want := bytes.ContainsAny(data, "\r\x00"); watched != want {
		t.Fatalf("watched = %v", watched)
	}
	x := Locate(m.Second, m.First, allocate)
	compare(t, data, x, func(line string) []string { return strings.Split(line, "\t") }, func(marks []int32) (fields []string) {
		for i := range len(marks) - 1 {
			fields = append(fields, string(data[marks[i]+1:marks[i+1]]))
		}
		return fields
	})
}

func checkWords(t *rapid.T) {
	data := drawLines(t)
	var m Masks
	m.Classify(data, &Classes{First: [2]byte{'\n', '\n'}, Second: [2]byte{'\t', ' '}})
	Edges(m.Second, m.First)
	x := Locate(m.Second, m.First, allocate)
	split := func(line string) []string {
		return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	compare(t, data, x, split, func(marks []int32) (words []string) {
		for i := 1; i < len(marks); i += 2 {
			words = append(words, string(data[marks[i]:marks[i+1]]))
		}
		return words
	})
}

func compare(t *rapid.T, data []byte, x Index, split func(string) []string, cut func(marks []int32) []string) {
	lines := strings.Split(string(data[:len(data)-1]), "\n")
	if len(x.Rows) != len(lines)+1 || int(x.Rows[len(lines)]) != len(x.Marks)-1 {
		t.Fatalf("%d lines gave the index %v", len(lines), x)
	}
	for r, line := range lines {
		if got, want := cut(x.Marks[x.Rows[r]:x.Rows[r+1]+1]), split(line); !slices.Equal(got, want) {
			t.Fatalf("row %d is %q, want %q", r, got, want)
		}
	}
}

func checkJoinRows(t *rapid.T) {
	// Cells are cut from one buffer of several pages, so that some end near a page's end.
	text := strings.Repeat("0123456789abcdefghijklmnopqrstuvwxyz", 400)
	columns := make([][]string, rapid.IntRange(1, 5).Draw(t, "width"))
	want := "before"
	for range rapid.IntRange(0, 60).Draw(t, "rows") {
		var cells []string
		for i := range columns {
			start := rapid.IntRange(0, len(text)-200).Draw(t, "start")
			cells = append(cells, text[start:start+rapid.IntRange(0, 200).Draw(t, "length")])
			columns[i] = append(columns[i], cells[i])
		}
		want += strings.Join(cells, ",") + "\n"
	}
	if got := string(JoinRows([]byte("before"), columns, ',')); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func checkPack(t *rapid.T) {
	text := strings.Repeat("0123456789abcdefghijklmnopqrstuvwxyz", 400)
	texts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		start := rapid.OneOf(rapid.IntRange(0, len(text)-50), rapid.IntRange(4050, 4100)).Draw(t, "start")
		return text[start:][:rapid.IntRange(0, 40).Draw(t, "length")]
	}), 1, 60).Draw(t, "texts")
	want, most, ends := strings.Join(texts, ""), rapid.IntRange(0, 2000).Draw(t, "most"), allocate(len(texts))
	packed, fits := Pack([]byte("before"), texts, ends, most)
	if fits != (len(want) <= most) || fits && string(packed) != "before"+want {
		t.Fatalf("got %q, %v, want %q", packed, fits, want)
	}
	if !fits {
		return
	}
	last, all, some := len(texts)-1, make([]string, len(texts)), make([]string, 2)
	Unpack(all, (want + "after")[:len(want)], ends, nil)
	Unpack(some, want, ends, []int32{int32(last), 0})
	if !slices.Equal(all, texts) || !slices.Equal(some, []string{texts[last], texts[0]}) {
		t.Fatalf("unpacked %q and %q", all, some)
	}
}

func checkKernels(t *testing.T) {
	t.Run("fields", rapid.MakeCheck(checkFields))
	t.Run("words", rapid.MakeCheck(checkWords))
	t.Run("join", rapid.MakeCheck(checkJoinRows))
	t.Run("pack", rapid.MakeCheck(checkPack))
}

func TestKernelsAgreeWithPackageStrings(t *testing.T) { checkKernels(t) }
