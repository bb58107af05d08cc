package parquet

import (
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/store"
)

// Register fills the heavy parts of the table of formats.
func Register() {
	format.ParquetReader.Register(Open)
	format.ParquetClassReader.Register(func(in *dataset.Input) (dataset.File, error) { return open(in, false) })
	format.ParquetWriter.Register(func(pig bool, codec string) store.Format { return formatOf(pig, codec).Writer })
}
