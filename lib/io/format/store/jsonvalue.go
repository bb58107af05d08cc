package store

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// JSONEncoder returns the function that appends a value of type t as JSON.
func JSONEncoder(t schema.Type) func(ctx *column.Context, dst []byte, v value.Value) []byte {
	unknown := new(jsonShape)
	unknown.elem = unknown
	return unknown.of(t).appendValue
}

// AppendJSON appends a value of no declared type as JSON.
func AppendJSON(ctx *column.Context, dst []byte, v value.Value) []byte {
	return JSONEncoder(schema.Type{})(ctx, dst, v)
}
