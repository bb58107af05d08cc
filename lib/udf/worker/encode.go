package worker

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"unicode/utf8"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// The encoding is a subset of Python's marshal format, which Python reads and writes several times faster than any other.
// These are its type codes.
const (
	codeNone     = 'N'
	codeFalse    = 'F'
	codeTrue     = 'T'
	codeInt      = 'i'
	codeLong     = 'l'
	codeFloat    = 'g'
	codeBytes    = 's'
	codeText     = 'u'
	codeTuple    = '('
	codeList     = '['
	codeDict     = '{'
	codeDictEnd  = '0'
	codeEllipsis = '.'

	digitBits = 15 // of a long
)

// A value that marshal has no code for is a tuple of an ellipsis, one of these tags, and its parts.
const (
	tagDatetime = "datetime"
	tagDecimal  = "decimal"
	tagText     = "text" // that is not UTF-8
)

// encoder encodes values for marshal.loads.
type encoder struct {
	bytes []byte
	// tagged says that the worker must look through what has been written for tags and bytearrays.
	tagged bool
	// exact adds the codes of exact.go, and writes no tags.
	exact bool
}

func (e *encoder) header(code byte, n int) {
	e.bytes = binary.LittleEndian.AppendUint32(append(e.bytes, code), uint32(n))
}

func (e *encoder) text(code byte, s string) {
	e.header(code, len(s))
	e.bytes = append(e.bytes, s...)
}

// request starts a message, to which the caller adds this many arguments.
func (e *encoder) request(action string, arguments int) {
	e.bytes = e.bytes[:0]
	e.header(codeTuple, 1+arguments)
	e.text(codeText, action)
}

// path writes bytes, since a file's name need not be UTF-8.
func (e *encoder) path(path string) { e.text(codeBytes, path) }

func (e *encoder) tag(tag string, parts int) {
	e.header(codeTuple, 2+parts)
	e.bytes, e.tagged = append(e.bytes, codeEllipsis), true
	e.text(codeText, tag)
}

func (e *encoder) value(v value.Value) {
	if e.exact && e.exactValue(v) {
		return
	}
	switch v.Kind {
	case schema.Chararray, schema.Auto:
		if utf8.ValidString(v.Str()) {
			e.text(codeText, v.Str())
		} else {
			e.tag(tagText, 1)
			e.text(codeBytes, v.Str())
		}
	case schema.Bytearray:
		e.text(codeBytes, v.Str())
		e.tagged = true
	case schema.Boolean:
		e.bytes = append(e.bytes, [...]byte{codeFalse, codeTrue}[v.Int64()])
	case schema.Int, schema.Long:
		e.whole(v.Int64())
	case schema.Float, schema.Double, schema.Real:
		e.bytes = binary.LittleEndian.AppendUint64(append(e.bytes, codeFloat), math.Float64bits(v.Float64()))
	case schema.BigInteger:
		e.bigWhole(v.BigInt())
	case schema.BigDecimal:
		e.tag(tagDecimal, 1)
		e.text(codeText, v.Decimal().String())
	case schema.DateTime:
		e.tag(tagDatetime, 3)
		e.whole(v.Time().Millis)
		e.whole(v.Time().Zone.Offset(v.Time().Millis))
		e.whole(int64(v.Time().Micros))
	case schema.Tuple:
		e.header(codeTuple, len(v.Items()))
		e.values(v.Items())
	case schema.Bag:
		e.header(codeList, len(v.Items()))
		e.values(v.Items())
	case schema.Map:
		e.bytes = append(e.bytes, codeDict)
		e.values(v.Items())
		e.bytes = append(e.bytes, codeDictEnd)
	default:
		e.bytes = append(e.bytes, codeNone)
	}
}

func (e *encoder) values(values []value.Value) {
	for _, v := range values {
		e.value(v)
	}
}

func (e *encoder) whole(n int64) {
	if n == int64(int32(n)) {
		e.header(codeInt, int(n))
		return
	}
	sign, magnitude := 1, uint64(n)
	if n < 0 {
		sign, magnitude = -1, -magnitude
	}
	e.header(codeLong, sign*digitCount(bits.Len64(magnitude)))
	for ; magnitude > 0; magnitude >>= digitBits {
		e.digit(magnitude)
	}
}

func (e *encoder) bigWhole(n *big.Int) {
	e.header(codeLong, n.Sign()*digitCount(n.BitLen()))
	for magnitude := new(big.Int).Abs(n); magnitude.Sign() > 0; magnitude.Rsh(magnitude, digitBits) {
		e.digit(uint64(magnitude.Bits()[0]))
	}
}

func digitCount(bits int) int { return (bits + digitBits - 1) / digitBits }

func (e *encoder) digit(lowest uint64) {
	e.bytes = binary.LittleEndian.AppendUint16(e.bytes, uint16(lowest&(1<<digitBits-1)))
}

// fields writes a schema as the worker's class Schema takes it.
func (e *encoder) fields(fields schema.Schema) {
	e.header(codeList, len(fields))
	for _, f := range fields {
		e.header(codeTuple, 4)
		for _, text := range []string{f.Name, f.Kind.String(), f.Declare()} {
			e.text(codeText, text)
		}
		e.fields(f.Fields)
	}
}
