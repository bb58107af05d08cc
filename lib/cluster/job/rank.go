package job

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/stream"
)

// A task of a RANK counts from 1, and leaves beside its part file the span of its ranks: how far they move those
// of later parts. Whoever reads a part adds the spans of the parts before it.

func spanPath(part string) string { return files.Join(files.Dir(part), "_ranks-"+filepath.Base(part)) }

// writeRankSpan measures a local part file: its number of rows, or if dense its last rank.
func writeRankSpan(part string, dense bool) error {
	file, err := os.Open(part)
	if err != nil {
		return err
	}
	lines, span := bufio.NewScanner(file), int64(0)
	lines.Buffer(nil, 2*stream.MaxRow)
	for lines.Scan(); lines.Scan(); { // the first line is the header
		span++
		if dense {
			_, span, _ = cutRank(lines.Bytes())
		}
	}
	return cmp.Or(lines.Err(), file.Close(), os.WriteFile(spanPath(part), strconv.AppendInt(nil, span, 10), 0o666))
}

// readRankSpan returns 0 for a part that holds no ranks.
func readRankSpan(part string) (int64, error) {
	text, err := files.ReadFile(spanPath(part))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return strconv.ParseInt(string(text), 10, 64)
}

// cutRank takes apart a typed line whose first field is a long. With no schema, its type comes before it.
func cutRank(line []byte) (before []byte, rank int64, after []byte) {
	start := bytes.IndexAny(line, "0123456789")
	for after = line[start:]; len(after) > 0 && after[0] >= '0' && after[0] <= '9'; after = after[1:] {
		rank = 10*rank + int64(after[0]-'0')
	}
	return line[:start], rank, after
}

func addToRank(line []byte, n int64) []byte {
	before, rank, after := cutRank(line)
	return append(strconv.AppendInt(slices.Clip(before), rank+n, 10), after...)
}
