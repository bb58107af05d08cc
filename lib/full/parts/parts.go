// Package parts links every heavy part into the binary that imports it.
package parts

import (
	"pigpipe/lib/base/xpath"
	"pigpipe/lib/io/codec/extra"
	"pigpipe/lib/io/format/arrow"
	"pigpipe/lib/io/format/avro"
	"pigpipe/lib/io/format/parquet"
	"pigpipe/lib/io/format/xlsx"
	"pigpipe/lib/io/hdfs"
	"pigpipe/lib/io/remote/s3"
	"pigpipe/lib/io/remote/web"
	"pigpipe/lib/udf"
	"pigpipe/lib/udf/jvm"
	"pigpipe/lib/udf/jvm/storage"
)

func init() {
	arrow.Register()
	avro.Register()
	extra.Register()
	hdfs.Register()
	parquet.Register()
	s3.Register()
	web.Register()
	storage.Register()
	udf.Register()
	udf.JavaCode.Register(func(properties map[string]string) udf.Runtime { return jvm.Runtime{Properties: properties} })
	udf.RegisterScriptEngines(func(engine string, properties map[string]string) udf.Runtime {
		return jvm.Scripts{Runtime: jvm.Runtime{Properties: properties}, Engine: engine}
	})
	xlsx.Register()
	xpath.Register()
}
