package worker

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"strings"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

var errGarbled = errors.New("the reply from the worker is garbled")

// decoder reads what marshal.dumps wrote. A list becomes a bag whose items need not be tuples yet.
type decoder struct {
	arena *value.Arena
	rest  string
	depth int
	err   error
}

// decode returns a value whose text points into message.
func decode(arena *value.Arena, message string) (value.Value, error) {
	d := decoder{arena: arena, rest: message}
	if v := d.value(); d.err == nil {
		return v, nil
	}
	return value.Value{}, d.err
}

func (d *decoder) fail(err error) {
	d.rest = ""
	if d.err == nil {
		d.err = err
	}
}

// fixed takes up to eight bytes, which past the end are zero.
func (d *decoder) fixed(size int) uint64 {
	var word [8]byte
	copy(word[:], d.take(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (d *decoder) take(size int) (taken string) {
	if size > len(d.rest) {
		d.fail(errGarbled)
		return ""
	}
	taken, d.rest = d.rest[:size], d.rest[size:]
	return taken
}

func (d *decoder) accept(code byte) bool {
	found := d.rest != "" && d.rest[0] == code
	if found {
		d.rest = d.rest[1:]
	}
	return found
}

// count checks a number of things that each take a byte or more.
func (d *decoder) count(n int) int {
	if n > len(d.rest) {
		d.fail(errGarbled)
		return 0
	}
	return n
}

func (d *decoder) value() value.Value {
	switch code := d.fixed(1); code {
	case codeNone:
	case codeFalse, codeTrue:
		return value.Boolean(code == codeTrue)
	case codeInt:
		return value.Long(int64(int32(d.fixed(4))))
	case codeLong:
		return d.long(int(int32(d.fixed(4))))
	case codeFloat:
		return value.Double(math.Float64frombits(d.fixed(8)))
	case codeBytes:
		return value.Text(schema.Bytearray, d.take(int(d.fixed(4))))
	case codeText:
		return value.Chararray(unescaped(d.take(int(d.fixed(4)))))
	case codeTuple, codeList, codeDict:
		d.depth++
		if d.depth > value.MaxDepth {
			d.fail(errors.New("the result nests too deeply"))
		}
		v := d.nested(byte(code))
		d.depth--
		return v
	default:
		return d.exactValue(byte(code))
	}
	return value.Value{}
}

func (d *decoder) nested(code byte) value.Value {
	if code == codeDict {
		var items []value.Value
		for d.err == nil && !d.accept(codeDictEnd) {
			items = append(items, d.value(), d.value())
		}
		return value.Map(items)
	}
	n := d.count(int(d.fixed(4)))
	if code == codeTuple && n > 0 && d.accept(codeEllipsis) {
		return d.tagged()
	}
	items := d.arena.Values(n)
	for i := range items {
		items[i] = d.value()
	}
	if code == codeList {
		return value.Bag(items)
	}
	return value.Tuple(items)
}

func (d *decoder) tagged() value.Value {
	tag, first := d.value(), d.value()
	if tag.Kind == schema.Chararray && tag.Str() == tagDecimal {
		number, _ := value.Cast(d.arena, first, schema.Of(schema.BigDecimal)) // NaN is null
		return number
	}
	zone := datetime.DefaultZone()
	if offset := d.value(); !offset.IsNull() {
		zone = datetime.Zone(offset.Int64() % datetime.Day / datetime.Second * datetime.Second)
	}
	t, _ := zone.At(datetime.Local(first.Int64()))
	if micros := d.value(); datetime.CommandRules() {
		t.Micros = int32(uint64(micros.Int64()) % 1000)
	}
	return value.DateTime(t)
}

// long reads count digits, the lowest first. The count has the number's sign.
func (d *decoder) long(count int) value.Value {
	sign := int64(1)
	if count < 0 {
		sign, count = -1, -count
	}
	if count*digitBits < 64 {
		var n int64
		for i := range count {
			n |= int64(d.fixed(2)) << (i * digitBits)
		}
		return value.Long(sign * n)
	}
	n, digit := new(big.Int), new(big.Int)
	for i := range d.count(count) {
		n.Add(n, digit.Lsh(digit.SetInt64(sign*int64(d.fixed(2))), uint(i*digitBits)))
	}
	if n.IsInt64() {
		return value.Long(n.Int64())
	}
	return value.BigInteger(n)
}

// unescaped restores the bytes that were not UTF-8, which Python's surrogateescape holds as U+DC80 to U+DCFF.
func unescaped(text string) string {
	const surrogateStart = 0xed
	if strings.IndexByte(text, surrogateStart) < 0 {
		return text
	}
	restored := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == surrogateStart && i+2 < len(text) && text[i+1]&^1 == 0xb2 {
			c = text[i+1]<<6 | text[i+2]&0x3f
			i += 2
		}
		restored = append(restored, c)
	}
	return value.View(restored)
}
