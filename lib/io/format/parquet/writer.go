package parquet

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/typedfile"
)

// formatOf returns the format for commands, or with pig that of ParquetStorer.
func formatOf(pig bool, codec string) *typedfile.Format {
	open := func(out io.Writer, fields []typedfile.Field) (typedfile.Encoder, error) {
		return newWriter(out, fields, compressorOf(codec))
	}
	return &typedfile.Format{Name: "Parquet", GroupRows: 128 << 10, GroupBytes: 64 << 20, Pig: pig, Open: open}
}

// writer writes one file. Every field is optional, and lists and maps have the standard three levels.
type writer struct {
	out     io.Writer
	written int64
	codec   compressor
	fields  []typedfile.Field
	footer  format.FileMetaData
	columns []columnType
}

// columnType is how one leaf is written.
type columnType struct {
	path           []string
	physical       format.Type
	maxDef, maxRep uint8
}

func newWriter(out io.Writer, fields []typedfile.Field, codec compressor) (typedfile.Encoder, error) {
	w := &writer{out: out, fields: fields, codec: codec}
	w.footer = format.FileMetaData{Version: 1, CreatedBy: "pigpipe version 1", RowGroups: []format.RowGroup{}}
	w.footer.Schema = append(w.footer.Schema, format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(fields)))})
	for _, f := range fields {
		w.describe(f, format.Optional, columnType{})
	}
	return w, w.write([]byte(magic))
}

func (w *writer) write(data []byte) error {
	n, err := w.out.Write(data)
	w.written += int64(n)
	return err
}

// add puts an element in the schema, and returns the path and levels below it.
func (w *writer) add(e format.SchemaElement, repetition format.FieldRepetitionType, at columnType) columnType {
	e.RepetitionType = thrift.New(repetition)
	w.footer.Schema = append(w.footer.Schema, e)
	at.path = append(at.path[:len(at.path):len(at.path)], e.Name)
	if repetition != format.Required {
		at.maxDef++
	}
	if repetition == format.Repeated {
		at.maxRep++
	}
	return at
}

func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
}

func (w *writer) describe(f typedfile.Field, repetition format.FieldRepetitionType, at columnType) {
	group := func(name string, children int) format.SchemaElement {
		return format.SchemaElement{Name: name, NumChildren: thrift.New(int32(children))}
	}
	switch f.Kind {
	case typedfile.Struct:
		at = w.add(group(f.Name, len(f.Fields)), repetition, at)
		for _, member := range f.Fields {
			w.describe(member, format.Optional, at)
		}
	case typedfile.List:
		e := group(f.Name, 1)
		annotate(&e, new(format.ListType), deprecated.List)
		at = w.add(group("list", 1), format.Repeated, w.add(e, repetition, at))
		w.describe(typedfile.Field{Name: "element", Type: *f.Elem}, format.Optional, at)
	case typedfile.Map:
		e := group(f.Name, 1)
		annotate(&e, new(format.MapType), deprecated.Map)
		at = w.add(group("key_value", 2), format.Repeated, w.add(e, repetition, at))
		w.describe(typedfile.Field{Name: "key", Type: typedfile.Type{Kind: typedfile.String}}, format.Required, at)
		w.describe(typedfile.Field{Name: "value", Type: *f.Elem}, format.Optional, at)
	default:
		e := leafElement(f)
		at = w.add(e, repetition, at)
		at.physical = e.Type.V
		w.columns = append(w.columns, at)
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
}

var physicalTypes = [...]format.Type{
	typedfile.Boolean: format.Boolean, typedfile.Int: format.Int32, typedfile.Long: format.Int64, typedfile.Float: format.Float,
	typedfile.Double: format.Double, typedfile.Decimal: format.Int64, typedfile.Date: format.Int32, typedfile.Timestamp: format.Int64,
	typedfile.String: format.ByteArray, typedfile.Binary: format.ByteArray,
}

// longDecimalBytes is the width of the only fixed-length type that is written.
const longDecimalBytes = 16

func leafElement(f typedfile.Field) format.SchemaElement {
	e := format.SchemaElement{Name: f.Name, Type: thrift.New(physicalTypes[f.Kind])}
	switch f.Kind {
	case typedfile.String:
		annotate(&e, new(format.StringType), deprecated.UTF8)
	case typedfile.Date:
		annotate(&e, new(format.DateType), deprecated.Date)
	case typedfile.Timestamp:
		micros := format.TimeUnit{Value: new(format.MicroSeconds)}
		annotate(&e, &format.TimestampType{IsAdjustedToUTC: !f.Local, Unit: micros}, deprecated.TimestampMicros)
	case typedfile.Decimal:
		precision, scale := int32(f.Precision), int32(f.Scale)
		annotate(&e, &format.DecimalType{Precision: precision, Scale: scale}, deprecated.Decimal)
		e.Precision, e.Scale = thrift.New(precision), thrift.New(scale)
		if f.Precision > typedfile.ShortPrecision {
			e.Type, e.TypeLength = thrift.New(format.FixedLenByteArray), thrift.New(int32(longDecimalBytes))
		}
	}
	return e
}

// Encode makes a row group whose offsets count from its own start, since its place is known only when it is committed.
func (w *writer) Encode(ctx *column.Context, g *typedfile.Group) (commit func() error, err error) {
	e := chunkEncoders.Get().(*chunkEncoder)
	e.out, e.codec = e.out[:0], w.codec
	meta := format.RowGroup{NumRows: int64(g.N)}
	for i := range w.fields {
		mark := ctx.Mark()
		v := g.Column(ctx, i)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		shred(ctx, v, &w.fields[i].Type, topLevel(ctx, g.N), func(v *typedfile.Vector, entries shredded) {
			chunk := e.encode(ctx, &w.columns[len(meta.Columns)], v, entries)
			meta.Columns = append(meta.Columns, format.ColumnChunk{MetaData: chunk})
			meta.TotalByteSize += chunk.TotalUncompressedSize
		})
		ctx.Release(mark)
	}
	return func() error {
		defer chunkEncoders.Put(e)
		for i := range meta.Columns {
			chunk := &meta.Columns[i].MetaData
			if chunk.DictionaryPageOffset >= 0 {
				chunk.DictionaryPageOffset += w.written
			} else {
				chunk.DictionaryPageOffset = 0
			}
			chunk.DataPageOffset += w.written
		}
		meta.FileOffset, meta.TotalCompressedSize, meta.Ordinal = w.written, int64(len(e.out)), int16(len(w.footer.RowGroups))
		w.footer.RowGroups, w.footer.NumRows = append(w.footer.RowGroups, meta), w.footer.NumRows+meta.NumRows
		return w.write(e.out)
	}, nil
}

func (w *writer) Close() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	return w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}
