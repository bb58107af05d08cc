package window

import (
	"math"
	"unsafe"

	"pigpipe/lib/base/memory"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// MaxFrameRows is the most rows of a moving average. One key's frame must fit in memory.
const MaxFrameRows = 1_000_000

func newMovingAverage(kind, result schema.Kind, rows int) *Func {
	return &Func{Parse: numberParser(kind), New: func() State { return &movingAverage{result: result, rows: rows} }}
}

func newMovingSum(kind, result schema.Kind, rows int) *Func {
	return &Func{Parse: numberParser(kind), New: func() State { return &movingAverage{result: result, rows: rows, sums: true} }}
}

type movingAverage struct {
	states[movingFrame]
	pile   memory.Pile
	result schema.Kind
	rows   int
	// sums leaves out the division.
	sums bool
}

type movingFrame struct {
	Frame[partialSum]
	// ring is in the pile, which keeps it alive. It grows until it has a place for each row of a full frame.
	ring []partialSum
}

// partialSum is the sum of count numbers: an exact decimal if that fits, and else a double.
type partialSum struct {
	digits int64 // or the double's bits, if the scale is boxed
	count  int32
	scale  int8
}

func inexactSum(sum float64, count int32) partialSum {
	return partialSum{int64(math.Float64bits(sum)), count, boxed}
}

func (p partialSum) decimal() number.Decimal {
	return number.Decimal{Digits: p.digits, Scale: int(max(p.scale, 0))}
}

func (p partialSum) float() float64 {
	if p.scale == boxed {
		return math.Float64frombits(uint64(p.digits))
	}
	return p.decimal().Float()
}

func (p partialSum) plus(q partialSum) partialSum {
	switch {
	case p.scale == q.scale && p.scale != boxed && isExact(p.digits+q.digits):
		return partialSum{p.digits + q.digits, p.count + q.count, p.scale}
	case p.count == 0:
		return q
	case q.count == 0:
		return p
	case p.scale != boxed && q.scale != boxed:
		if digits, scale, ok := addExact(p.digits, p.scale, q.digits, q.scale); ok {
			return partialSum{digits, p.count + q.count, scale}
		}
	}
	return inexactSum(p.float()+q.float(), p.count+q.count)
}

func (p partialSum) total(result schema.Kind) value.Value {
	switch {
	case p.count == 0:
		return value.Value{}
	case result == schema.Double:
		return value.Double(p.float())
	case p.scale == boxed:
		return value.Fraction(schema.Real, p.float())
	}
	return decimalValue(p.digits, p.scale)
}

func (p partialSum) mean(result schema.Kind) value.Value {
	kind := schema.Real
	if result != schema.Auto {
		kind = result
	}
	switch {
	case p.count == 0:
		return value.Value{}
	case p.scale == boxed:
		return value.Fraction(kind, p.float()/float64(p.count))
	case kind == schema.Real && p.digits%int64(p.count) == 0:
		return decimalValue(p.digits/int64(p.count), p.scale)
	}
	return value.Fraction(kind, p.decimal().Over(number.Decimal{Digits: int64(p.count)}))
}

func (m *movingAverage) Step(ctx *column.Context, keys []uint32, arg Arg) *column.Column {
	m.prefetch(keys)
	results := ctx.Values(len(keys))
	for i, key := range keys {
		row := partialSum{arg.numbers.Digits[i], 1, arg.numbers.Scales[i]}
		switch {
		case row.scale == number.Unread:
			row = partialSum{}
		case row.scale == boxed:
			row = inexactSum(arg.Value(i).Float64(), 1)
		case !isExact(row.digits):
			row = inexactSum(row.float(), 1)
		}
		f := &m.of[key]
		switch f.Len() {
		case m.rows:
			f.Pop(f.ring, partialSum.plus)
		case len(f.ring):
			full := f.ring
			f.ring = memory.TakeItems[partialSum](&m.pile, min(max(4*len(full), 2), m.rows))
			copy(f.ring, full)
		}
		f.Push(f.ring, row, partialSum.plus)
		sum := f.Total(f.ring, partialSum.plus)
		if m.sums {
			results[i] = sum.total(m.result)
		} else {
			results[i] = sum.mean(m.result)
		}
	}
	return column.FromValues(ctx, m.result, results)
}

func (m *movingAverage) Export(dst []byte, key int) []byte {
	f := &m.of[key]
	return append(append(dst, bytesOf(unsafe.Slice(&f.Frame, 1))...), bytesOf(f.ring)...)
}

func (m *movingAverage) Import(_ *column.Context, key int, state string) {
	f := &m.of[key]
	ring := state[copy(bytesOf(unsafe.Slice(&f.Frame, 1)), state):]
	if ring != "" {
		f.ring = memory.TakeItems[partialSum](&m.pile, len(ring)/int(unsafe.Sizeof(partialSum{})))
		copy(bytesOf(f.ring), ring)
	}
}

func (m *movingAverage) Bytes() int { return m.states.Bytes() + m.pile.Bytes() }

func (m *movingAverage) Reset() {
	m.states.Reset()
	m.pile.Reset()
}

func (m *movingAverage) Free() {
	m.states.Free()
	m.pile.Free()
}
