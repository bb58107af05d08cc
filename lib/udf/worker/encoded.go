package worker

import (
	"encoding/binary"
	"strings"

	"pigpipe/lib/engine/value"
)

// This file lets other threads than a channel's own encode its requests and decode its replies.

// AppendEncoded appends a value as Request.AddEncoded takes it.
func AppendEncoded(dst []byte, v value.Value) []byte {
	e := encoder{bytes: dst, exact: true}
	e.value(v)
	return e.bytes
}

// AddEncoded appends arguments that are not counted, for a service that reads to the end of the request.
func (r *Request) AddEncoded(values []byte) { r.encoder.bytes = append(r.encoder.bytes, values...) }

// HasResults reports whether a reply has any.
func HasResults(reply []byte) bool {
	const countAt = 6 // after the header of the reply's tuple, and the code of its list
	return len(reply) >= countAt+4 && binary.LittleEndian.Uint32(reply[countAt:]) > 0
}

// DecodeReply returns the results, whose text points into the reply. With an Exception it returns those before it.
func DecodeReply(arena *value.Arena, message string) ([]value.Value, error) {
	reply, err := decode(arena, message)
	if cause := reply.Field(1); err == nil && !cause.IsNull() {
		err = Exception(strings.Clone(cause.Str()))
	}
	return reply.Field(0).Items(), err
}
