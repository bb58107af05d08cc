package parts

import (
	"pigpipe/lib/base/digest/algorithms"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/window"
	"pigpipe/lib/io/format/plot"
)

func init() {
	aggregate.Register()
	algorithms.Register()
	plot.Register()
	window.Register()
}
