package job

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pigpipe/lib/io/location"
)

// read returns what a mapper gets of a split.
func (s *split) read(t *rapid.T) string {
	var text strings.Builder
	err := s.writeLines(&text)
	if err == nil && s.Location != location.StandardInput {
		err = joinFiles(&text, s.Location)
	}
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func writeParts(t *rapid.T, folder string, texts []string) string {
	folder, err := os.MkdirTemp(folder, "a,{b")
	for i := 0; i < len(texts) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(folder, fmt.Sprint("part-", i)), []byte(texts[i]), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func splitsOf(t *rapid.T, using, where string) []split {
	source, err := newSource(using, where)
	if err != nil {
		t.Fatal(err)
	}
	splits, _, err := source.splits(rapid.Int64Range(1, 40).Draw(t, "size"))
	if err != nil {
		t.Fatal(err)
	}
	return splits
}

func TestSplitsHoldEveryLineOnce(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`[ab\n\r]{0,60}`), 0, 4).Draw(t, "files")
		var got string
		for _, s := range splitsOf(t, "PigStorage()", location.Literal(writeParts(t, folder, texts))) {
			got += s.read(t)
		}
		if want := strings.Join(texts, ""); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestLinesLongerThanTheBuffer(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "long"), strings.Repeat(strings.Repeat("x", 3*bufferBytes)+"\ny\n", 3)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for start := int64(0); start < int64(len(text)); start += bufferBytes {
		s := split{Location: location.StandardInput, Pieces: []piece{{Path: path, Start: start, End: start + bufferBytes}}}
		if err := s.writeLines(&got); err != nil {
			t.Fatal(err)
		}
	}
	if got.String() != text {
		t.Errorf("got %d bytes of %d", got.Len(), len(text))
	}
}

func TestRanksCountOnAcrossParts(t *testing.T) {
	const header = "#pig1\n"
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dense := rapid.Bool().Draw(t, "dense")
		var texts []string
		var want string
		before := 0
		for _, ranks := range rapid.SliceOfN(rapid.IntRange(0, 12), 1, 4).Draw(t, "ranks") {
			text := header
			// Each rank is held by two rows.
			for row := range 2 * ranks {
				rank := 1 + row - row%2
				if dense {
					rank = 1 + row/2
				}
				text += fmt.Sprintf("\\@long:%d\t7\n", rank)
				want += fmt.Sprintf("\\@long:%d\t7\n", before+rank)
			}
			if texts, before = append(texts, text), before+ranks; !dense {
				before += ranks
			}
		}
		parts := writeParts(t, folder, texts)
		for i := range texts {
			if err := writeRankSpan(filepath.Join(parts, fmt.Sprint("part-", i)), dense); err != nil {
				t.Fatal(err)
			}
		}
		var got string
		for _, s := range splitsOf(t, "", parts) {
			rows, headed := strings.CutPrefix(s.read(t), header)
			if got += rows; !headed {
				t.Fatalf("split %v has no header", s)
			}
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
