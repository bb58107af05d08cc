package format

import (
	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/store"
)

var arrowWords = []string{"arrow", "feather"}

// The parts that package arrow fills.
var (
	ArrowReader       = heavy.NewPart[dataset.Opener]("Arrow", arrowWords...)
	ArrowWriter       = heavy.NewPart[store.Format]("writing Arrow", arrowWords...)
	ArrowStreamWriter = heavy.NewPart[store.Format]("writing an Arrow stream", arrowWords...)
)
