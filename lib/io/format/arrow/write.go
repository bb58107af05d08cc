package arrow

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/format/typedfile"
)

// writer writes the file form, whose reader must seek, unless the output is a pipe.
func writer(r *store.Request) *store.Writer { return formatOf(!r.ToPipe).Writer(r) }

func formatOf(isFile bool) *typedfile.Format {
	return &typedfile.Format{
		Name: "Arrow", GroupRows: 64 << 10, GroupBytes: 4 << 20, Streams: !isFile,
		Open: func(out io.Writer, fields []typedfile.Field) (typedfile.Encoder, error) {
			e, b := &encoder{out: out, fields: fields, isFile: isFile}, newBuilder()
			start := b.message(schemaMessage, b.schema(fields), 0)
			if isFile {
				start = append(padded([]byte(fileMagic)), start...)
			}
			return e, e.write(start)
		},
	}
}

type encoder struct {
	out     io.Writer
	fields  []typedfile.Field
	isFile  bool
	written int64
	// blocks has the offset, the header's size and the body's size of each batch.
	blocks []int64
}

func (e *encoder) write(b []byte) error {
	e.written += int64(len(b))
	_, err := e.out.Write(b)
	return err
}

func (e *encoder) Close() error {
	end := []byte(continuationBytes + "\x00\x00\x00\x00")
	if e.isFile {
		b := newBuilder()
		b.Finish(b.table(int16(version5), b.schema(e.fields), b.structs(nil, 3), b.structs(e.blocks, 3)))
		footer := b.FinishedBytes()
		end = append(binary.LittleEndian.AppendUint32(append(end, footer...), uint32(len(footer))), fileMagic...)
	}
	return e.write(end)
}

// bodyWriter is one worker's record batch. nodes and buffers are pairs, as the metadata lists them.
type bodyWriter struct {
	data           []byte
	nodes, buffers []int64
}

type bodyKey struct{}

func (e *encoder) Encode(ctx *column.Context, g *typedfile.Group) (func() error, error) {
	w := column.Local(ctx, bodyKey{}, func() *bodyWriter { return new(bodyWriter) })
	w.data, w.nodes, w.buffers = w.data[:0], w.nodes[:0], w.buffers[:0]
	for i := range e.fields {
		mark := ctx.Mark()
		w.addVector(g.Column(ctx, i), &e.fields[i].Type)
		ctx.Release(mark)
	}
	if len(w.data) > math.MaxInt32 {
		return nil, errors.New("cannot write a row of about 2 GB or more to Arrow")
	}
	b := newBuilder()
	header := b.message(batchMessage, b.table(int64(g.N), b.structs(w.nodes, 2), b.structs(w.buffers, 2)), len(w.data))
	return func() error {
		if e.isFile {
			e.blocks = append(e.blocks, e.written, int64(len(header)), int64(len(w.data)))
		}
		return cmp.Or(e.write(header), e.write(w.data))
	}, nil
}

// addBuffer takes the data with one more buffer appended.
func (w *bodyWriter) addBuffer(data []byte) {
	w.buffers = append(w.buffers, int64(len(w.data)), int64(len(data)-len(w.data)))
	w.data = padded(data)
}

func appendBits(dst []byte, n int, isSet func(i int) bool) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, (n+7)/8)...)
	for i := range n {
		if isSet(i) {
			dst[start+i>>3] |= 1 << (i & 7)
		}
	}
	return dst
}

func (w *bodyWriter) addNode(n int, nulls []bool) {
	count := 0
	for _, isNull := range nulls {
		if isNull {
			count++
		}
	}
	w.nodes = append(w.nodes, int64(n), int64(count))
	if count == 0 {
		n = 0
	}
	w.addBuffer(appendBits(w.data, n, func(i int) bool { return !nulls[i] }))
}

func (w *bodyWriter) addVector(v *typedfile.Vector, t *typedfile.Type) {
	w.addNode(v.N, v.Nulls)
	switch t.Kind {
	case typedfile.Struct:
		for i, child := range v.Children {
			w.addVector(child, &t.Fields[i].Type)
		}
	case typedfile.List, typedfile.Map:
		data := w.data
		for _, offset := range v.Offsets {
			data = binary.LittleEndian.AppendUint32(data, uint32(offset))
		}
		w.addBuffer(data)
		if t.Kind == typedfile.Map {
			w.addNode(v.Children[0].N, nil)
			w.addVector(v.Children[0], &typedfile.Type{Kind: typedfile.String})
		}
		w.addVector(v.Children[len(v.Children)-1], t.Elem)
	case typedfile.String, typedfile.Binary:
		w.addTexts(v.Strs)
	default:
		w.addBuffer(appendNumbers(w.data, v, t))
	}
}

func (w *bodyWriter) addTexts(texts []string) {
	data, end := binary.LittleEndian.AppendUint32(w.data, 0), 0
	for _, text := range texts {
		end += len(text)
		data = binary.LittleEndian.AppendUint32(data, uint32(end))
	}
	w.addBuffer(data)
	data = w.data
	for _, text := range texts {
		data = append(data, text...)
	}
	w.addBuffer(data)
}

func appendNumbers(dst []byte, v *typedfile.Vector, t *typedfile.Type) []byte {
	switch t.Kind {
	case typedfile.Boolean:
		return appendBits(dst, v.N, func(i int) bool { return v.Ints[i] != 0 })
	case typedfile.Int, typedfile.Date:
		for _, n := range v.Ints {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(n))
		}
	case typedfile.Float:
		for _, f := range v.Floats {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f)))
		}
	case typedfile.Double:
		for _, f := range v.Floats {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
		}
	case typedfile.Decimal:
		return appendDecimals(dst, v)
	default:
		for _, n := range v.Ints {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(n))
		}
	}
	return dst
}

func appendDecimals(dst []byte, v *typedfile.Vector) []byte {
	for _, n := range v.Ints {
		dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, uint64(n)), uint64(n>>63))
	}
	for _, digits := range v.Strs {
		var word [16]byte
		for i := range len(digits) {
			word[len(digits)-1-i] = digits[i]
		}
		dst = append(dst, word[:]...)
	}
	return dst
}
