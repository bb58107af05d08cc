package parts

import (
	"pigpipe/lib/base/digest/algorithms"
	"pigpipe/lib/io/format/plot"
)

func init() {
	algorithms.Register()
	plot.Register()
}
