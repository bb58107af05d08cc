package aggregate

import (
	"encoding/binary"
	"math"

	"pigpipe/lib/column"
	"pigpipe/lib/schema"
	"pigpipe/lib/value"
)

const (
	// A rank key is the nearest double, and then how far a whole number is from that.
	rankKeyBytes = 10
	noRemainder  = 1 << 15
)

// RankKeys returns the rows of a Ranked aggregate's argument that hold a number, and for each
// of those a key. The keys have one length, and sort as the numbers do.
func RankKeys(ctx *column.Context, arg *column.Column) (keys []string, rows []int32) {
	arg = numbers(ctx, arg)
	keys, rows = ctx.Strs(arg.N)[:0], ctx.Rows(arg.N)[:0]
	buffer := ctx.Buffer(arg.N * rankKeyBytes)
	for i := range arg.N {
		v := arg.Value(i)
		if v.IsNull() {
			continue
		}
		nearest, remainder := v.Float64(), 0.0
		if !isFraction(v) {
			whole := preciseWhole(v.Int64())
			nearest, remainder = whole.high, whole.low
		} else if math.IsNaN(nearest) {
			nearest = math.NaN() // of any sign, it sorts last
		}
		key := buffer[i*rankKeyBytes:][:rankKeyBytes]
		binary.BigEndian.PutUint64(key, floatPlace(nearest))
		binary.BigEndian.PutUint16(key[8:], uint16(remainder+noRemainder))
		keys, rows = append(keys, value.View(key)), append(rows, int32(i))
	}
	return keys, rows
}

func rankedNumber(key string) precise {
	bytes := []byte(key[:rankKeyBytes])
	return precise{floatAt(binary.BigEndian.Uint64(bytes)), float64(binary.BigEndian.Uint16(bytes[8:])) - noRemainder}
}

// percentile is MEDIAN and PERCENTILE.
type percentile struct {
	counter
	// picks is used only from Pick on.
	picks   states[neighbours]
	result  schema.Kind
	percent float64
}

// neighbours are the numbers on either side of the wanted rank.
type neighbours struct {
	below, above precise
	passed       int64
}

func (p *percentile) Add(ctx *column.Context, rows Rows) {
	rows.Arg = numbers(ctx, rows.Arg)
	p.counter.Add(ctx, rows)
}

// rank returns the place of the lower neighbour, and how far it is from there to the next.
func (p *percentile) rank(group int) (lower int64, share float64) {
	hundredths := p.percent * float64(p.of[group]-1)
	lower = int64(hundredths / 100)
	return lower, max(hundredths-100*float64(lower), 0) / 100
}

func (p *percentile) Pick(groups []uint32, keys []string) {
	p.picks.Grow(len(p.of))
	for start, end := 0, 0; start < len(groups); start = end {
		group := groups[start]
		for end < len(groups) && groups[end] == group {
			end++
		}
		picks, run := &p.picks.of[group], keys[start:end]
		lower, _ := p.rank(int(group))
		if i := lower - picks.passed; i >= 0 && i < int64(len(run)) {
			picks.below = rankedNumber(run[i])
		}
		if i := lower + 1 - picks.passed; i >= 0 && i < int64(len(run)) {
			picks.above = rankedNumber(run[i])
		}
		picks.passed += int64(len(run))
	}
}

func (p *percentile) Results(ctx *column.Context, start, end int) *column.Column {
	return results(ctx, p.result, start, end, func(group int) value.Value {
		if p.of[group] == 0 {
			return value.Value{}
		}
		below, above := p.picks.of[group].below, p.picks.of[group].above
		switch _, share := p.rank(group); {
		case share == 0 || below == above:
		case math.IsInf(above.high-below.high, 0):
			return fraction(p.result, below.high*(1-share)+above.high*share)
		default:
			return fraction(p.result, below.plus(above.minus(below).normal().times(precise{high: share})).rounded())
		}
		if below.low != 0 || p.result == schema.Auto && below.high == math.Trunc(below.high) && math.Abs(below.high) < 1<<63 {
			return value.Long(below.whole())
		}
		return fraction(p.result, below.high)
	})
}

func (p *percentile) Reset() {
	p.counter.Reset()
	p.picks.Reset()
}

func (p *percentile) Free() {
	p.counter.Free()
	p.picks.Free()
}
