package store

import (
	"io"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
)

// Vertical writes a line for each field, with its name in front, and an empty line between rows.
func Vertical(r *Request) *Writer {
	s, widest := r.Schema, len("$99")
	if s.Known() {
		widest = 0
	}
	for i := range s {
		_, width := appendVisible(nil, s.Label(i))
		widest = max(widest, min(width, maxPadding))
	}
	appendLabel := func(dst []byte, i int) []byte {
		dst, width := appendVisible(dst, s.Label(i))
		return appendRepeat(dst, " ", max(widest-width, 0)+1)
	}
	labels := make([][]byte, len(s))
	for i := range labels {
		labels[i] = appendLabel(nil, i)
	}
	w := r.batches(RowEncoder(func(ctx *column.Context, dst []byte, fields []value.Value) []byte {
		dst = append(dst, '\n')
		for i, v := range fields {
			text := plainText(ctx, v)
			switch {
			case text == "":
				dst, _ = appendVisible(dst, s.Label(i))
			case i < len(labels):
				dst, _ = appendVisible(append(dst, labels[i]...), text)
			default:
				dst, _ = appendVisible(appendLabel(dst, i), text)
			}
			dst = append(dst, '\n')
		}
		return dst
	}).append)
	w.Wrap = func(out io.Writer) Sink { return &skipFirstByte{passThrough: passThrough{out}} }
	return w
}

// skipFirstByte drops the empty line before the first row.
type skipFirstByte struct {
	passThrough
	skipped bool
}

func (s *skipFirstByte) Write(rows []byte) (int, error) {
	if s.skipped || len(rows) == 0 {
		return s.Writer.Write(rows)
	}
	s.skipped = true
	n, err := s.Writer.Write(rows[1:])
	return n + 1, err
}

// Visible returns text with an escape for whatever could drive a terminal.
func Visible(text string) string {
	out, _ := appendVisible(nil, text)
	return string(out)
}
