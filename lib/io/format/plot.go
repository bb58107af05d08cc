package format

import (
	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/format/store"
)

// The parts that package plot fills.
var (
	TextPlot = heavy.NewPart[store.Format]("plot", "plot")
	SVGPlot  = heavy.NewPart[store.Format]("svg", "svg")
)
