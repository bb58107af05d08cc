package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// The code of Parquet, which is a heavy part.
var (
	ParquetReader = heavy.NewPart[dataset.Opener]("parquet", "parquet", ".parq")
	// ParquetClassReader is for ParquetLoader, whose fields have Pig's types only.
	ParquetClassReader = heavy.NewPart[dataset.Opener]("ParquetLoader", "parquet")
	// ParquetWriter returns the format of commands, or with pig that of ParquetStorer.
	ParquetWriter = heavy.NewPart[func(pig bool, codec string) store.Format]("writing Parquet", "parquet", ".parq")
)

// ParquetCodecs are those that can be written, with the default first.
var ParquetCodecs = []string{"snappy", "gzip", "zstd", "brotli", "lz4_raw", "uncompressed"}

const parquetCodecProperty = "parquet.compression"

// parquetPackage ends in the one that the classes had before they came to Apache, so both names find them.
const parquetPackage = "org.apache.parquet.pig."

var (
	parquetLoader = Class{name: "ParquetLoader", javaPackage: parquetPackage, loads: true, most: 2, construct: newParquetLoader}
	parquetStorer = Class{name: "ParquetStorer", javaPackage: parquetPackage, stores: true, construct: newParquetStorer}
)

func writeParquet(r *store.Request) *store.Writer {
	writer, err := ParquetWriter.Get()
	if err != nil {
		return &store.Writer{Encode: func(ctx *column.Context, dst []byte, _ *column.Batch) []byte {
			ctx.Fail(err)
			return dst
		}}
	}
	return writer(false, ParquetCodecs[0])(r)
}

func newParquetLoader(s *Storage, args []string) (err error) {
	if strings.EqualFold(argument(args, 1, ""), "true") {
		return errors.New("columns are found by name: to rename them by position, give no arguments and use AS")
	}
	s.given, err = syntax.ParseSchema(argument(args, 0, ""), schema.Bytearray)
	if err != nil {
		return err
	}
	return s.readsBinary(ParquetClassReader)
}

func newParquetStorer(s *Storage, _ []string) error {
	writer, err := ParquetWriter.Get()
	if err != nil {
		return err
	}
	s.holdsSchema, s.suffix, s.parquetCodec = true, ".parquet", ParquetCodecs[0]
	s.newFormat = anywhere(func(r *store.Request) *store.Writer { return writer(true, s.parquetCodec)(r) })
	s.check = func(rows schema.Schema) error {
		if !rows.Known() {
			return errors.New("ParquetStorer needs to know the fields: give the relation a schema with AS")
		}
		return nil
	}
	return nil
}

func (s *Storage) configureParquet(properties map[string]string) error {
	_, codec := firstSet(properties, parquetCodecProperty)
	s.parquetCodec = cmp.Or(strings.ToLower(codec), ParquetCodecs[0])
	if !slices.Contains(ParquetCodecs, s.parquetCodec) {
		return fmt.Errorf("%s is %s, but must be one of %s", parquetCodecProperty, codec, strings.Join(ParquetCodecs, ", "))
	}
	return nil
}
