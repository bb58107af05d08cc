// Package parts links every heavy part into the binary that imports it.
package parts

import (
	"pigpipe/lib/base/xpath"
	"pigpipe/lib/io/codec/extra"
	"pigpipe/lib/io/hdfs"
	"pigpipe/lib/udf"
)

func init() {
	extra.Register()
	hdfs.Register()
	udf.Register()
	xpath.Register()
}
