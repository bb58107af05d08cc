package avro

import (
	"encoding/binary"
	"errors"
	"math"

	"pigpipe/lib/engine/value"
)

var (
	errDamaged = errors.New("the Avro data is damaged: a block does not fit the schema")
	errTooDeep = errors.New("an Avro value is nested too deeply")
	errTooMany = errors.New("a row has more values than fit in memory: the file is damaged, or --memory must be raised")
)

// cursor reads the values of a block. After an error it gives zeros.
type cursor struct {
	data []byte
	at   int
	err  error
	// values counts the items and fields of the nested values that were skipped, up to mostValues. Some take no bytes.
	values, mostValues int
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.at = len(c.data)
}

func (c *cursor) long() int64 {
	if c.at < len(c.data) && c.data[c.at] < 0x80 {
		b := int64(c.data[c.at])
		c.at++
		return b>>1 ^ -(b & 1)
	}
	return c.longer()
}

func (c *cursor) longer() int64 {
	n, size := binary.Varint(c.data[c.at:])
	if size <= 0 {
		c.fail(errDamaged)
		return 0
	}
	c.at += size
	return n
}

func (c *cursor) take(n int64) []byte {
	if uint64(n) > uint64(len(c.data)-c.at) {
		c.fail(errDamaged)
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at]
}

// index reads the number of a branch or a symbol. It is -1 after an error.
func (c *cursor) index(count int) int {
	i := c.long()
	if uint64(i) >= uint64(count) || c.err != nil {
		c.fail(errDamaged)
		return -1
	}
	return int(i)
}

// whole reads a boolean, an int or a long.
func (c *cursor) whole(k kind) int64 {
	if k != booleanKind {
		return c.long()
	}
	b := c.take(1)
	if b == nil {
		return 0
	}
	return int64(min(b[0], 1))
}

func (c *cursor) fraction(k kind) float64 {
	size := int64(8)
	if k == floatKind {
		size = 4
	}
	switch b := c.take(size); len(b) {
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
	}
	return 0
}

// text reads bytes, a string, a fixed or an enum.
func (c *cursor) text(n *node) string {
	switch n.kind {
	case fixedKind:
		return value.View(c.take(int64(n.size)))
	case enumKind:
		i := c.index(len(n.symbols))
		if i < 0 {
			return ""
		}
		return n.symbols[i]
	}
	return value.View(c.take(c.long()))
}

// items returns the length of the next run of an array or a map, which is 0 at its end.
func (c *cursor) items() int {
	n := c.long()
	if n < 0 {
		n = -n
		c.long() // the run's bytes
	}
	if n < 0 || n > int64(c.mostValues) {
		c.fail(errTooMany)
		return 0
	}
	return int(n)
}

func (c *cursor) count(values int) {
	c.values += values
	if c.values > c.mostValues {
		c.fail(errTooMany)
	}
}

// skip checks a value, and moves past it. What has passed is safe to decode.
func (c *cursor) skip(n *node, depth int) {
	if n.kind == unionKind {
		i := c.index(len(n.branches))
		if i < 0 {
			return
		}
		n = n.branches[i]
	}
	switch n.kind {
	case nullKind:
	case booleanKind:
		c.take(1)
	case intKind:
		if v := c.long(); v != int64(int32(v)) {
			c.fail(errDamaged)
		}
	case longKind:
		c.long()
	case floatKind:
		c.take(4)
	case doubleKind:
		c.take(8)
	case stringKind, bytesKind:
		c.take(c.long())
	case enumKind, fixedKind:
		c.text(n)
	default:
		c.skipNested(n, depth+1)
	}
}

func (c *cursor) skipNested(n *node, depth int) {
	if depth > value.MaxDepth/2 {
		c.fail(errTooDeep)
		return
	}
	c.count(len(n.fields))
	for i := 0; i < len(n.fields) && c.err == nil; i++ {
		c.skip(n.fields[i].node, depth)
	}
	if n.kind == recordKind {
		return
	}
	for run := c.items(); run > 0; run = c.items() {
		c.count(2 * run)
		for ; run > 0 && c.err == nil; run-- {
			if n.kind == mapKind {
				c.take(c.long())
			}
			c.skip(n.item, depth)
		}
	}
}
